// Fills the page, and keeps what is open in its address, so that a link can point at it and Back leads back.

class Page {
  /** @param {Data} data */
  constructor(data) {
    this.data = data;
    this.view = firstView(data);
    /** What each panel was last drawn for. @type {Record<string, string>} */
    this.drawn = {};
    /** @type {Go} */
    this.go = (changes) => {
      const address = addressOf(this.data, { ...this.view, ...changes });
      if (address !== location.hash) history.pushState(null, "", address);
      this.show({ ...this.view, ...changes }, []);
      this.reveal("nearest");
    };
    this.query = /** @type {HTMLInputElement} */ (byId("search"));
    this.tables = data.tables.map((own) => {
      /** @type {(place: number) => void} */
      const open = (place) => this.go(own.id === "chains" ? { chain: place, show: "chain" } : viewOfRange(data, place));
      return new Table(data, own, open, (order) => this.adjust({ sorts: { ...this.view.sorts, [own.id]: order }, show: own.id }));
    });
    this.tables[0].status.after(this.query);
    this.incidents = listIncidents(data, this.go);
    listConcerns(data, this.go);
    listRuns(data, this.go);
  }

  /** Changes the view without a step of its own.
   * @param {Partial<View>} changes */
  adjust(changes) {
    history.replaceState(null, "", addressOf(this.data, { ...this.view, ...changes }));
    this.show({ ...this.view, ...changes }, []);
  }

  followAddress() {
    const { view, faults } = readAddress(this.data, location.hash.slice(1));
    this.show(view, faults);
    if (faults.length) byId("top").scrollIntoView();
    else this.reveal("start");
  }

  /** @param {View} view
   * @param {string[]} faults Those of the link that led here. */
  show(view, faults) {
    const { data, go } = this;
    this.view = view;
    byId("notice").hidden = faults.length === 0;
    byId("notice").textContent = faults.length ? `This link does not fit this page, and may be of another. ${faults.join(" ")} The rest of it is shown.` : "";
    if (this.query.value !== view.search) this.query.value = view.search;
    this.tables.forEach((table) => table.show(view, table.id === "chains" ? view.chain : view.range));
    this.incidents.forEach((line, place) => (line.ariaCurrent = String(place === view.incident)));
    stopAt(this.incidents, this.incidents[view.incident ?? 0]);

    // The panel follows its range's table, so that both are in view and Tab leads from one to the other.
    const [panel, home] = [byId("range"), this.tables.find((table) => table.lines.some((line) => line.place === view.range) && table.id !== "chains")];
    if (home && home.section.nextElementSibling !== panel) home.section.after(panel);
    const hadFocus = panel.contains(document.activeElement);
    /** @type {[name: string, restsOn: unknown[], draw: () => void][]} */
    const panels = [
      ["range", [view.range, view.run, view.logarithmic, view.incident], () => drawRange(data, view, go)],
      ["tree", [view.frame, view.range], () => drawFlame(data, view, go)],
      ["chain", [view.chain], () => drawChain(data, view)],
      ["incident", [view.incident], () => drawIncident(data, view)],
    ];
    for (const [name, restsOn, draw] of panels) {
      const key = JSON.stringify([restsOn, colour("text"), document.body.clientWidth]);
      if (this.drawn[name] !== key) draw();
      this.drawn[name] = key;
    }
    if (hadFocus && !panel.contains(document.activeElement)) panel.focus({ preventScroll: true });
  }

  /** @param {ScrollLogicalPosition} block */
  reveal(block) {
    const { show, incident } = this.view;
    const table = this.tables.find((it) => it.id === show);
    if (!table) this.tables.forEach((it) => it.reveal());
    if (incident !== null) bringUp(this.incidents[incident]);
    const [subject, focused] = [table?.section ?? byId(show), document.activeElement];
    if (show === "top") scrollTo(0, 0);
    else subject.scrollIntoView({ block });
    // Whoever chose it by keyboard goes on from there, and must not lose sight of the focus.
    if (block === "nearest" && focused instanceof HTMLElement && focused.matches(":focus-visible")) {
      if (subject.previousElementSibling?.contains(focused) || subject.contains(focused)) focused.scrollIntoView({ block: "nearest" });
      else Object.assign(subject, { tabIndex: -1 }).focus({ preventScroll: true });
    }
  }
}

function main() {
  /** @type {Data} */
  const data = JSON.parse(byId("data").textContent ?? "");
  document.title = `${data.title} – Rangekeeper`;
  const texts = { title: data.title, coverage: data.coverage, "on-incidents": data.on_incidents, version: data.version };
  Object.entries(texts).forEach(([id, text]) => (byId(id).textContent = text));
  fill("open", "li", data.open);
  byId("unfinished").hidden = data.open.length === 0;
  fill("notes", "p", data.notes);
  ["flame", "callers", "callees"].forEach((id) => rove(byId(id), "button"));

  const page = new Page(data);
  const [logarithmic, run] = [/** @type {HTMLInputElement} */ (byId("logarithmic")), /** @type {HTMLSelectElement} */ (byId("run"))];
  page.query.addEventListener("input", () => page.adjust({ search: page.query.value, show: "ranges" }));
  page.query.addEventListener("keydown", (event) => {
    const first = document.querySelector("section > .scroll tbody tr");
    if (!["ArrowDown", "Enter"].includes(event.key) || !(first instanceof HTMLElement)) return;
    event.preventDefault();
    first.focus();
  });
  logarithmic.addEventListener("change", () => page.adjust({ logarithmic: logarithmic.checked, show: "range" }));
  run.addEventListener("change", () => {
    const chosen = run.value === "all" ? null : Number(run.value);
    page.go({ run: chosen, incident: incidentOf(data, page.view.range, chosen), show: "range" });
  });
  const redraw = () => page.show(page.view, readAddress(data, location.hash.slice(1)).faults);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
  let pending = 0;
  addEventListener("resize", () => {
    clearTimeout(pending);
    pending = setTimeout(redraw, 100);
  });
  history.scrollRestoration = "manual";
  addEventListener("hashchange", () => page.followAddress());
  page.followAddress();
}

main();
