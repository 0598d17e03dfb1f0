// The only ways in which text gets into the page. None of them parses it.

/** @param {string} id
 * @returns {HTMLElement} */
function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/** @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 * @returns {HTMLElement} */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @param {() => void} action
 * @param {...(Node | string)} children
 * @returns {HTMLElement} */
function button(action, ...children) {
  const made = element("button", "", ...children);
  made.addEventListener("click", action);
  return made;
}

/** @param {string} id
 * @param {string} tag
 * @param {string[]} texts */
function fill(id, tag, texts) {
  byId(id).replaceChildren(...texts.map((text) => element(tag, "", text)));
}

/** For plotly.js, which takes some tags in its texts for markup.
 * @param {string} text
 * @returns {string} */
function inert(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** @param {() => void} action
 * @param {string} text
 * @returns {HTMLElement} */
function link(action, text) {
  const made = button(action, text);
  made.className = "link";
  return made;
}

/** @param {string} id
 * @param {Key[]} keys */
function legend(id, keys) {
  const entries = keys.map(([sign, name, text]) => {
    const swatch = element("span", "sign", sign);
    swatch.style.color = `var(--${name})`;
    return element("span", "key", swatch, text);
  });
  byId(id).classList.add("legend");
  byId(id).replaceChildren(...entries);
}

/** A part of a track.
 * @param {string} name That of its colour.
 * @param {number} from
 * @param {number} width Both are shares of the track.
 * @returns {HTMLElement} */
function bar(name, from, width) {
  const made = element("span", "bar");
  Object.assign(made.style, { left: `${100 * from}%`, width: `${100 * width}%`, background: `var(--${name})` });
  return made;
}

/** Makes the items in `list` one stop for Tab, and lets the arrows move among them.
 * @param {HTMLElement} list
 * @param {string} selector */
function rove(list, selector) {
  const items = () => /** @type {HTMLElement[]} */ ([...list.querySelectorAll(selector)]);
  list.addEventListener("focusin", ({ target }) => {
    if (target instanceof HTMLElement && target.matches(selector)) stopAt(items(), target);
  });
  list.addEventListener("keydown", (event) => {
    /** @type {Record<string, number>} */
    const steps = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity };
    const all = items();
    const [step, place] = [steps[event.key], all.findIndex((item) => item === event.target)];
    // Left and right scroll a table that is too wide.
    const isSideways = ["ArrowLeft", "ArrowRight"].includes(event.key) && selector === "tr";
    if (step === undefined || place < 0 || isSideways || event.altKey) return;
    event.preventDefault();
    const next = all[Math.min(Math.max(place + step, 0), all.length - 1)];
    next.focus({ preventScroll: true });
    next.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
}

/** @param {HTMLElement[]} items
 * @param {HTMLElement | undefined} chosen The one that Tab leads to, or else the first. */
function stopAt(items, chosen) {
  items.forEach((item) => (item.tabIndex = item === (chosen ?? items[0]) ? 0 : -1));
}

/** Scrolls the box around `item`, and not the page.
 * @param {HTMLElement} item */
function bringUp(item) {
  const box = item.closest(".scroll");
  if (!box) return;
  const [own, outer] = [item.getBoundingClientRect(), box.getBoundingClientRect()];
  const top = outer.top + (box.querySelector("thead")?.getBoundingClientRect().height ?? 0);
  if (own.top < top || own.bottom > outer.bottom) box.scrollTop += own.top - (top + outer.bottom - own.height) / 2;
}

/** A table that neither sorts nor searches.
 * @param {string} id
 * @param {string[]} headings
 * @param {(Node | string)[][]} lines */
function plainTable(id, headings, lines) {
  /** @type {(tag: string, cells: (Node | string)[]) => HTMLElement} */
  const line = (tag, cells) => element("tr", "", ...cells.map((cell, place) => element(tag, place ? "" : "text", cell)));
  byId(id).replaceChildren(element("thead", "", line("th", headings)), element("tbody", "", ...lines.map((cells) => line("td", cells))));
}
