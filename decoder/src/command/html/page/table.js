// Tables that can be sorted and searched.

/** More rows than this make a page slow, so the rest wait for a search or another order. */
const MOST_ROWS = 1500;
/** The columns that tell a line from the others. Those that are empty in all lines are left out. */
const NAME_HEADINGS = ["name", "domain", "kind", "group"];
/** Above zero, these are faults. */
const FAULT_HEADINGS = ["misses", "breaches", "stalls", "late", "missing", "early", "stale"];

/** @typedef {{place: number, cells: Cell[], words: string, element?: HTMLElement}} Line */

class Table {
  /** Adds it to the page.
   * @param {Data} data
   * @param {TableData} own
   * @param {(place: number) => void} open
   * @param {(order: Order) => void} sort */
  constructor(data, own, open, sort) {
    this.id = own.id;
    this.open = open;
    this.canOpen = (/** @type {number} */ place) => own.id === "chains" || data.rows[place].times !== null;
    const names = own.lines.map(([place, name]) => {
      if (own.id === "chains") return [data.chains[place].name, "", "", data.chains[place].group ?? ""];
      const row = data.rows[place];
      return [name ?? row.name, row.domain, ["gpu", "copies"].includes(own.id) ? "" : kindOf(row), row.group ?? ""];
    });
    const used = NAME_HEADINGS.map((_, column) => column === 0 || names.some((texts) => texts[column]));
    this.headings = [...NAME_HEADINGS.filter((_, column) => used[column]), ...own.headings];
    /** @type {Line[]} */
    this.lines = own.lines.map(([place, , cells], line) => ({
      place,
      cells: [...names[line].filter((_, column) => used[column]).map((text) => /** @type {Cell} */ ([text, null])), ...cells],
      words: names[line].join(" ").toLowerCase(),
    }));
    /** @type {Line[]} */
    this.listed = [];
    /** @type {Order | undefined} */
    this.order = undefined;
    /** What the lines were last chosen and ordered by. */
    this.arrangement = "";

    const sorters = this.headings.map((heading) =>
      button(() => sort({ heading, isRising: this.order?.heading === heading ? !this.order.isRising : isText(heading) || heading === "headroom" }), heading),
    );
    stopAt(sorters, undefined);
    this.head = element("tr", "", ...sorters.map((sorter, column) => element("th", classOf(this.headings[column]), sorter)));
    this.body = element("tbody", "");
    rove(this.head, "button");
    rove(this.body, "tr");
    const table = element("table", "", element("thead", "", this.head), this.body);
    this.box = element("div", "scroll", table);
    this.status = element("span", "quiet");
    this.section = element("section", "", element("div", "heading", element("h2", "", own.title), this.status), this.box, ...own.notes.map((note) => element("p", "quiet", note)));
    [table.id, this.status.id, this.status.role, this.box.tabIndex] = [own.id, `${own.id}-shown`, "status", -1];
    byId(own.home).append(this.section);
  }

  /** @param {View} view
   * @param {number | null} chosen */
  show(view, chosen) {
    const arrangement = JSON.stringify([view.search, view.sorts[this.id]]);
    if (arrangement !== this.arrangement) this.arrange(view);
    this.arrangement = arrangement;
    const elements = this.listed.map((line) => this.elementOf(line));
    elements.forEach((element, place) => (element.ariaCurrent = String(this.listed[place].place === chosen)));
    stopAt(elements, elements.find((element) => element === document.activeElement));
  }

  /** Scrolls to the line that is chosen, and has Tab lead there. */
  reveal() {
    const elements = this.listed.map((line) => this.elementOf(line));
    const chosen = elements.find((element) => element.ariaCurrent === "true");
    if (chosen) bringUp(chosen);
    stopAt(elements, chosen);
  }

  /** @param {View} view */
  arrange(view) {
    const words = view.search.toLowerCase().split(/\s+/);
    const found = this.lines.filter((line) => words.every((word) => line.words.includes(word)));
    const order = (this.order = view.sorts[this.id]);
    const column = this.headings.indexOf(order?.heading);
    if (column >= 0) found.sort((a, b) => compare(a.cells[column], b.cells[column], order.isRising));
    [...this.head.children].forEach((heading, place) => (heading.ariaSort = place !== column ? null : order.isRising ? "ascending" : "descending"));
    this.listed = found.slice(0, MOST_ROWS);
    this.body.replaceChildren(...this.listed.map((line) => this.elementOf(line)));
    this.box.scrollTop = 0;
    const part = found.length < this.lines.length ? `${count(found.length)} of ` : "";
    const why = found.length > MOST_ROWS ? `; the first ${count(MOST_ROWS)} are listed` : part && !found.length ? ": none matches the search" : "";
    this.status.textContent = part + count(this.lines.length) + why;
  }

  /** @param {Line} line
   * @returns {HTMLElement} */
  elementOf(line) {
    if (line.element) return line.element;
    const cells = line.cells.map(([text, key], column) => {
      const heading = this.headings[column];
      const isBad = heading === "headroom" ? Number(key) < 0 : FAULT_HEADINGS.includes(heading) && Number(key) > 0;
      return element("td", isBad ? "bad" : classOf(heading), text);
    });
    const made = element("tr", this.canOpen(line.place) ? "opens" : "", ...cells);
    if (this.canOpen(line.place)) {
      made.addEventListener("click", () => this.open(line.place));
      made.addEventListener("keydown", (event) => {
        if (!["Enter", " "].includes(event.key)) return;
        event.preventDefault();
        this.open(line.place);
      });
    }
    return (line.element = made);
  }
}

/** @param {string} heading
 * @returns {boolean} */
function isText(heading) {
  return [...NAME_HEADINGS, "runs inside"].includes(heading);
}

/** @param {string} heading
 * @returns {string} */
function classOf(heading) {
  return ["name", "runs inside"].includes(heading) ? "text long" : isText(heading) ? "text" : "";
}

/** Figures come before texts, and what is not known last, either way.
 * @param {Cell} a
 * @param {Cell} b
 * @param {boolean} isRising
 * @returns {number} */
function compare(a, b, isRising) {
  const [first, second] = [a, b].map(([text, key]) => (key !== null ? 0 : text === ABSENT || text === "" ? 2 : 1));
  if (first !== second) return first - second;
  const order = a[1] !== null && b[1] !== null ? a[1] - b[1] : a[0].localeCompare(b[0], "en", { numeric: true });
  return isRising ? order : -order;
}
