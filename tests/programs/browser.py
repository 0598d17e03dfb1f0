"""Uses HTML reports in a headless browser: browser.py BROWSER MARKUP SCENARIO...

A scenario's page is SCENARIO.html, and SCENARIO.txt is the table of the same report.
"""

import itertools
import re
import shutil
import sys
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
WIDE, NARROW = {"width": 1280, "height": 800}, {"width": 400, "height": 800}


def column(page, title, table="ranges"):
    titles = page.locator(f"#{table} th").all_text_contents()
    return page.locator(f"#{table} td:nth-child({titles.index(title) + 1})").all_text_contents()


def row(page, name, table="ranges"):
    return page.locator(f"#{table} tr").filter(has=page.locator("td:first-child", has_text=re.compile(f"^{name}$")))


def traces(page, name, plot="over-time"):
    return page.evaluate("([id, name]) => document.getElementById(id).data.filter(it => it.name === name)", [plot, name])


def until(page, expression):
    """The page's security policy forbids the `eval` that `wait_for_function` uses."""
    for _ in range(600):
        if page.evaluate(expression):
            return
        page.wait_for_timeout(100)
    raise TimeoutError(expression)


def boxes(page, selector):
    return page.eval_on_selector_all(selector, "all => all.map(it => it.getBoundingClientRect().toJSON())")


def assert_apart(page, selector):
    shown = [it for it in boxes(page, selector) if it["width"]]
    assert len(shown) > 1, selector
    for a, b in itertools.combinations(shown, 2):
        assert a["right"] <= b["left"] or b["right"] <= a["left"] or a["bottom"] <= b["top"] + 1 or b["bottom"] <= a["top"] + 1, selector


def assert_like_table(page, text):
    """Each figure of the terminal's tables is in the page's, under the same heading and beside the same name."""
    ids = {"Range": "ranges", "GPU work": "gpu", "GPU copy": "copies", "Mark": "values", "Counter": "values", "Chain": "chains"}
    ids |= {"Budget": "budget", "Period": "period", "Stage": "stages"}
    compared = 0
    for block in text.split("\n\n"):
        lines = [re.split(r" {2,}", line.strip()) for line in block.splitlines()]
        if len(lines) < 3 or not lines[1][0].startswith("─"):
            continue
        table = ids[lines[0][0]]
        cells = "lines => lines.map(line => [...line.children].map(it => it.textContent))"
        titles, *own = page.eval_on_selector_all(f"#{table} tr", cells)
        for name, *figures in (line for line in lines[2:] if len(line) > 1):
            found = [[line[titles.index(title)] for title in lines[0][1:]] for line in own if line[0] == name]
            assert figures in found, (table, name, figures, found)
            compared += len(figures)
    assert compared > 20


def sorting_and_incidents(page):
    expect(page.locator("#attention li").first).to_contain_text('"cycle" (planning) missed its budget of 12 ms')
    expect(page.locator("#range-name")).to_contain_text("cycle")
    expect(page.locator("#over-time-legend")).to_contain_text("budget: max 12 ms")
    expect(page.locator("#range-facts")).to_contain_text("on thread planner, payload")
    assert page.locator("#distribution .bars .point").count() > 20

    assert column(page, "name") == ["frame", "detect", "cycle", "search", "predict", "replan route"]
    page.locator("#ranges th button", has_text="name").click()
    assert column(page, "name") == ["cycle", "detect", "frame", "predict", "replan route", "search"]
    # By the figure, and not by its text: 607 µs is the least.
    page.locator("#ranges th button", has_text="p50").click()
    assert column(page, "name") == ["replan route", "frame", "detect", "cycle", "search", "predict"]
    page.locator("#ranges th button", has_text="p50").click()
    assert column(page, "name")[0] == "predict"

    page.get_by_label("Search names").fill("PLANNING  re")
    assert column(page, "name") == ["predict", "replan route"]
    expect(page.locator("#ranges-shown")).to_have_text("2 of 6")
    expect(page.locator("#values-shown")).to_have_text("0 of 1: none matches the search")
    page.get_by_label("Search names").fill("")

    third = page.locator("#incidents button").nth(2)
    what = third.text_content().split(" · ")[0]
    expect(page.locator("#incident-what")).not_to_have_text(what)
    third.click()
    expect(page.locator("#incident-what")).to_have_text(what)
    expect(page.locator("#timeline .annotation").first).to_contain_text("thread planner")
    expect(page.locator("#timeline .textpoint", has_text="replan route")).to_be_visible()
    expect(page.locator("#incident-facts")).to_contain_text('Likely culprit: "replan route"')


def links(page):
    address = page.url.split("#")[0]
    row(page, "cycle").click()
    page.locator("#incidents button").nth(1).click()
    what = page.locator("#incident-what").text_content()
    row(page, "predict").click()
    expect(page.locator("#incident")).to_be_hidden()
    page.evaluate("history.back()")
    expect(page.locator("#range-name")).to_contain_text("cycle")
    expect(page.locator("#incident-what")).to_have_text(what)
    expect(page.locator("#incident-what")).to_be_in_viewport()

    page.get_by_label("Search names").fill("planning")
    page.locator("#ranges th button", has_text="observed max").click()
    row(page, "search").click()
    names, shared = column(page, "name"), page.evaluate("location.hash")
    for paste in ["hash => { location.hash = hash }", "hash => { location.hash = hash; location.reload() }"]:
        page.evaluate("location.hash = '#range=1'")
        expect(page.locator("#range-name")).to_contain_text("detect")
        assert len(column(page, "name")) == 6
        page.evaluate(paste, shared)
        expect(page.locator("#range-name")).to_contain_text("search")
        expect(page.locator("#range-name")).to_be_in_viewport()
        expect(page.get_by_label("Search names")).to_have_value("planning")
        assert column(page, "name") == names
        expect(page.locator("#notice")).to_be_hidden()
    page.goto("about:blank")
    page.goto(address)
    for fragment, said in [("range=99", 'the range "99", and this page has those from 0 to 5'), ("incident=x", 'the incident "x"'), ("sort=ranges.no", "sort=ranges.no"), ("page=x&range=1", "page of other logs")]:
        page.evaluate("fragment => { location.hash = fragment }", fragment)
        expect(page.locator("#notice")).to_contain_text(said)
        expect(page.locator("#notice")).to_be_in_viewport()
    row(page, "cycle").click()
    expect(page.locator("#notice")).to_be_hidden()


def parts(page):
    assert dict(zip(column(page, "name"), column(page, "runs inside")))["search"] == "cycle"
    expect(page.locator("#callees")).to_contain_text("planning: predict")
    page.locator("#callees button", has_text="search").click()
    expect(page.locator("#callers")).to_contain_text("planning: cycle")
    cycle, search = (page.locator("#flame button", has_text=f"planning: {name}") for name in ["cycle", "search"])
    outer, inner = cycle.bounding_box(), search.bounding_box()
    assert inner["y"] > outer["y"] and 0.7 < inner["width"] / outer["width"] < 0.8
    search.click()
    assert search.bounding_box()["width"] > 1000
    expect(page.locator("#frame-facts")).to_contain_text("count 6,000")
    expect(page.locator("#runs")).to_contain_text("It finished.")


def logarithmic(page):
    row(page, "cycle").click()
    span = page.evaluate("document.getElementById('over-time').layout.xaxis.range")
    zoom = [traces(page, "max")[0]["x"][place] for place in (10, 90)]
    page.evaluate("zoom => Plotly.relayout('over-time', {'xaxis.range': zoom, 'yaxis.range': [1, 30]}).then(() => {})", zoom)
    page.get_by_label("logarithmic").check()
    expect(page.locator("#over-time .ytick", has_text=re.compile("^20$"))).to_be_visible()
    axes = page.evaluate("(({xaxis, yaxis}) => [xaxis.range, yaxis.type, yaxis.range.map(it => Math.round(10 ** it))])(document.getElementById('over-time').layout)")
    assert axes == [zoom, "log", [1, 30]] and zoom != span, axes


def narrow(page):
    page.set_viewport_size(NARROW)
    until(page, "['over-time', 'timeline'].every(id => document.querySelector(`#${id} svg`).clientWidth < 400)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    area = boxes(page, "#over-time .nsewdrag")[0]
    assert area["width"] > 250 and area["height"] > 180, area
    for name in ["cycle", "search", "replan route"]:
        expect(page.locator("#timeline .textpoint", has_text=name).first).to_be_visible()
    for selector in ["#over-time .xtick text", "#distribution .xtick text", "#timeline .xtick text", "#timeline .textpoint text"]:
        assert_apart(page, selector)


def drive(page):
    for steps in [sorting_and_incidents, parts, logarithmic, links, narrow]:
        steps(page)


def dark(page):
    def colours():
        return page.evaluate("[getComputedStyle(document.body).color, document.getElementById('timeline').layout.font.color]")

    light = colours()
    page.emulate_media(color_scheme="dark")
    until(page, f"document.getElementById('timeline').layout.font.color !== '{light[1]}'")
    assert colours()[0] != light[0]


def stored(page):
    """The logs of tests/logs, merged."""
    assert all(", run " in text for text in page.locator("#attention li").all_text_contents())
    assert (column(page, "launches", "gpu")[0], column(page, "timed", "gpu")[0]) != ("", "")
    assert "≥2.50 ms" in column(page, "total", "gpu") and column(page, "bytes", "copies") == ["8.00 MB"]

    page.locator("#attention button", has_text='"plan" (arm) missed').click()
    expect(page.locator("#range-concerns")).to_contain_text("1 took less than its min of 2 ms")
    expect(page.locator("#over-time-legend")).to_contain_text("budget: max 6 ms┈┈budget: min 2 ms")
    expect(page.locator("#incident-what")).to_contain_text('"plan" (arm)')
    assert traces(page, "over max")[0]["x"] == traces(page, "incident")[0]["x"]
    assert traces(page, "under min")[0]["error_x"]["array"][0] > 0

    page.locator("#attention button", has_text='"cycle" was overdue').click()
    expect(page.locator("#range-concerns")).to_contain_text("past its period of 10 ms and a tolerance of 1 ms")
    expect(page.locator("#range-facts")).to_contain_text("In supervised (process 17784)")
    expect(page.locator("#gaps-legend")).to_contain_text("period and tolerance: 11 ms")
    expect(page.locator("#incident")).to_be_hidden()
    page.get_by_label("Run", exact=True).select_option("all")
    until(page, "document.getElementById('over-time').data.filter(it => it.name === 'p50').length === 3")
    spans = sorted(max(line["x"]) - min(line["x"]) for line in traces(page, "p50"))
    assert [round(span) for span in spans] == [3, 5, 10], spans


def stack(page):
    """Two runs of a chain, of which one was killed."""
    page.locator("#attention button", has_text="missed its limit").click()
    expect(page.locator("#chain-name")).to_be_in_viewport()
    expect(page.locator("#chain-facts")).to_contain_text("The worst input")
    usual, worst = (boxes(page, f".waterfall:nth-child({nth}) .bar:nth-child(2)") for nth in (1, 2))
    assert worst[0]["right"] <= worst[1]["left"] + 1 and worst[1]["width"] > 3 * usual[1]["width"]
    expect(page.locator("#runs li").first).to_contain_text("It died of SIGABRT")
    page.get_by_role("button", name="Show its last moments").click()
    expect(page.locator("#incident-what")).to_contain_text("How the run ended")
    page.locator("#incidents button", has=page.locator(".cause")).first.click()
    expect(page.locator("#spent-legend")).to_contain_text("blocked about")
    expect(page.locator("#incident-facts")).to_contain_text("Cause: ")


def markup(page):
    name = sys.argv[2]
    assert column(page, "name") == column(page, "domain") == [name]
    for place in ["#title", "#attention", "#range-name", "#range-facts", "#incident-what", "#values", "#runs", "#flame"]:
        expect(page.locator(place)).to_contain_text(name)
    for place in ["#timeline .annotation", "#timeline .textpoint"]:
        expect(page.locator(place, has_text=name).first).to_be_visible()
    hover = "([id, name]) => Plotly.Fx.hover(id, [{curveNumber: document.getElementById(id).data.findIndex(it => it.name === name), pointNumber: 0}], name == 'incident' ? 'xy2' : 'xy')"
    for plot, trace in [("timeline", "the instance"), ("over-time", "incident"), ("over-time", "worst")]:
        page.evaluate(hover, [plot, trace])
        expect(page.locator(f"#{plot} .hovertext")).to_contain_text(name)
    page.evaluate("name => { location.hash = `range=${encodeURIComponent(name)}` }", name)
    expect(page.locator("#notice")).to_contain_text(name)
    assert page.locator("img, b, main a[href], main a[*|href]").count() == 0
    assert page.evaluate("window.hit") is None


def many(page):
    """500 ranges, by keyboard."""
    assert len(column(page, "name")) == 500
    scroll = "document.getElementById('ranges').parentElement.scrollTop"
    for change in [page.locator("#ranges th button", has_text="observed max").click, lambda: page.get_by_label("Search names").fill("a")]:
        page.evaluate(f"{scroll} = 3000")
        change()
        assert page.evaluate(scroll) == 0
    page.get_by_label("Search names").focus()
    for key in ["Tab", "Tab", "End", *["ArrowUp"] * 30]:
        page.keyboard.press(key)
    focused, heading = boxes(page, "#ranges tr:focus")[0], boxes(page, "#ranges th")[0]
    assert focused["top"] >= heading["bottom"] - 1
    page.keyboard.press("Enter")
    expect(page.locator("#range-name")).to_contain_text(column(page, "name")[-31])
    page.keyboard.press("Tab")
    expect(page.get_by_label("logarithmic")).to_be_focused()


def day(page):
    page.get_by_label("Search names").fill("aah")
    row(page, "aah").click()
    maxima = traces(page, "max")[0]["y"]
    assert 200 < len(maxima) < 1440 and max(maxima) == 4.321


def use(browser, scenario):
    page, address, faults = browser.new_page(viewport=WIDE), Path(f"{scenario}.html").resolve().as_uri(), []
    page.set_default_timeout(60_000)
    page.on("console", lambda message: message.type in ("error", "warning") and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.split("#")[0] == address or faults.append(request.url))
    page.goto(address)
    if scenario in ("drive", "stored", "stack"):
        assert_like_table(page, Path(f"{scenario}.txt").read_text())
    globals()[scenario](page)
    assert not faults, faults
    page.close()


with sync_playwright() as playwright:
    expect.set_options(timeout=60_000)
    if sys.argv[1] == "firefox":
        browser = playwright.firefox.launch(channel="moz-firefox", executable_path=shutil.which("firefox-esr"))
    else:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
    for name in sys.argv[3:]:
        use(browser, name)
