// Tables that can be sorted and searched.

/** More rows than this make a page slow, so the rest wait for a search or another order. */
const MOST_ROWS = 1500;

/** @type {Column} */
const MISSES = { title: "misses", key: (row) => row.misses, cell: (row) => count(row.misses), isBad: (row) => Boolean(row.misses) };

class Table {
  /** @param {string} id
   * @param {Column[]} columns
   * @param {Row[]} rows In the order that they have until a column is chosen.
   * @param {((row: Row) => void) | null} open */
  constructor(id, columns, rows, open) {
    this.table = byId(id);
    this.columns = columns;
    this.rows = rows;
    this.open = open;
    /** @type {string[]} */
    this.words = [];
    /** @type {{column: Column, isRising: boolean} | null} */
    this.order = null;
    /** @type {Row | null} */
    this.chosen = null;
    /** @type {Map<Row, HTMLElement>} */
    this.lines = new Map();
    this.body = element("tbody", "");
    this.headings = columns.map((column) => element("th", column.isText ? "text" : "", button(() => this.sort(column), column.title)));
    this.table.replaceChildren(element("thead", "", element("tr", "", ...this.headings)), this.body);
  }

  /** @param {Column} column */
  sort(column) {
    const isRising = this.order?.column === column ? !this.order.isRising : Boolean(column.isText);
    this.order = { column, isRising };
    this.headings.forEach((heading, place) => {
      heading.ariaSort = this.columns[place] !== column ? null : isRising ? "ascending" : "descending";
    });
    this.draw();
  }

  /** Keeps the rows that have each word of the query.
   * @param {string} query
   * @returns {string} How many are shown. */
  search(query) {
    this.words = query.toLowerCase().split(/\s+/);
    const found = this.draw();
    const part = found > MOST_ROWS ? `; the first ${count(MOST_ROWS)} are listed` : "";
    return (found < this.rows.length ? `${count(found)} of ` : "") + count(this.rows.length) + part;
  }

  /** @param {Row} row */
  choose(row) {
    this.chosen = row;
    this.lines.forEach((line, its) => (line.ariaCurrent = String(its === row)));
  }

  /** @returns {number} How many rows match. */
  draw() {
    const texts = this.columns.filter((column) => column.isText);
    const rows = this.rows.filter((row) => {
      const text = texts.map((column) => column.cell(row)).join(" ").toLowerCase();
      return this.words.every((word) => text.includes(word));
    });
    if (this.order) {
      const { column, isRising } = this.order;
      rows.sort((a, b) => compare(column.key(a), column.key(b), isRising));
    }
    this.lines = new Map(rows.slice(0, MOST_ROWS).map((row) => [row, this.lines.get(row) ?? this.line(row)]));
    this.body.replaceChildren(...this.lines.values());
    return rows.length;
  }

  /** @param {Row} row
   * @returns {HTMLElement} */
  line(row) {
    const cells = this.columns.map((column) => element("td", column.isText ? "text" : column.isBad?.(row) ? "bad" : "", column.cell(row)));
    const line = element("tr", "", ...cells);
    const open = this.open;
    if (open) {
      line.tabIndex = 0;
      line.ariaCurrent = String(row === this.chosen);
      line.addEventListener("click", () => open(row));
      line.addEventListener("keydown", (event) => event.key === "Enter" && open(row));
    }
    return line;
  }
}

/** What is not known comes last either way.
 * @param {number | string | null} a
 * @param {number | string | null} b
 * @param {boolean} isRising
 * @returns {number} */
function compare(a, b, isRising) {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  const order = typeof a === "number" && typeof b === "number" ? a - b : String(a).localeCompare(String(b), "en", { numeric: true });
  return isRising ? order : -order;
}

/** Those that tell a row from the others, unless they are empty in all of these.
 * @param {Row[]} rows
 * @returns {Column[]} */
function nameColumns(rows) {
  /** @type {[string, (row: Row) => string][]} */
  const all = [["name", (row) => row.name], ["domain", (row) => row.domain], ["kind", kindOf], ["group", (row) => row.group ?? ""]];
  const used = all.filter(([title, text]) => title === "name" || rows.some(text));
  return used.map(([title, text]) => ({ title, key: text, cell: text, isText: true }));
}

/** @param {Row[]} rows
 * @returns {Column[]} */
function rangeColumns(rows) {
  /** @type {(title: string, key: (row: Row) => number | null | undefined) => Column} */
  const time = (title, key) => ({ title, key: (row) => key(row) ?? null, cell: (row) => duration(key(row)) });
  /** @type {(title: string, field: "p50_ns" | "p99_ns") => Column} */
  const percentile = (title, field) => ({
    ...time(title, (row) => row.times?.[field]),
    cell: (row) => (row.times?.is_thinned && row.times[field] !== null ? "~" : "") + duration(row.times?.[field]),
  });
  /** @type {Column[]} */
  const supervised = [
    {
      ...time("budget", (row) => limits(row, "max_ns")[0]),
      cell: (row) => (limits(row, "max_ns").length > 1 ? "mixed" : duration(limits(row, "max_ns")[0])),
    },
    { ...time("headroom", (row) => row.headroom_ns), isBad: (row) => Number(row.headroom_ns) < 0 },
    MISSES,
  ];
  return [
    ...nameColumns(rows),
    { title: "count", key: (row) => row.count, cell: (row) => count(row.count) },
    time("total", (row) => row.times?.total_ns),
    time("mean", (row) => row.times?.mean_ns),
    percentile("p50", "p50_ns"),
    percentile("p99", "p99_ns"),
    time("observed max", (row) => row.times?.max_ns),
    ...(rows.some((row) => row.misses !== null) ? supervised : []),
  ];
}

/** @param {Row[]} rows
 * @returns {Column[]} */
function valueColumns(rows) {
  const values = ["last", "min", "mean", "max"].map((title, place) => {
    /** @type {(row: Row) => string} */
    const cell = (row) => row.values?.[place] ?? ABSENT;
    /** @type {(row: Row) => number | null} */
    const key = (row) => (/\d/.test(cell(row)) ? Number(cell(row).replaceAll(",", "")) : null);
    return { title, key, cell };
  });
  /** @type {(row: Row) => string | null} */
  const budget = (row) => (row.value_limits.length > 1 ? "mixed" : (row.value_limits[0] ?? null));
  /** @type {Column[]} */
  const supervised = rows.some((row) => row.misses !== null) ? [{ title: "budget", key: budget, cell: (row) => budget(row) ?? ABSENT }, MISSES] : [];
  return [...nameColumns(rows), { title: "count", key: (row) => row.count, cell: (row) => count(row.count) }, ...values, ...supervised];
}
