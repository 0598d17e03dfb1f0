// Figures as people read them.

const ABSENT = "–";

/** @type {[name: string, nanos: number][]} */
const UNITS = [["h", 3600e9], ["s", 1e9], ["ms", 1e6], ["µs", 1e3], ["ns", 1]];

/** The unit that suits a time.
 * @param {number} nanos
 * @returns {[name: string, nanos: number]} */
function unitFor(nanos) {
  return UNITS.find(([, unit]) => Math.abs(nanos) >= 0.9995 * unit) ?? ["ns", 1];
}

/** To three significant digits.
 * @param {number | null | undefined} nanos
 * @returns {string} */
function duration(nanos) {
  if (nanos === null || nanos === undefined) return ABSENT;
  const [name, unit] = unitFor(nanos);
  const size = Math.abs(nanos / unit);
  const decimals = unit === 1 ? 0 : Number(size < 9.995) + Number(size < 99.95);
  return `${(nanos / unit).toFixed(decimals)} ${name}`;
}

/** @param {number | null} value
 * @returns {string} */
function count(value) {
  return value === null ? ABSENT : value.toLocaleString("en-US");
}

/** @param {Row} row
 * @returns {string} */
function kindOf(row) {
  /** @type {Record<string, string>} */
  const words = { push_pop: "", start_end: "start/end", kernel: "GPU kernel", graph: "GPU graph", copy: "GPU copy", span: "GPU span" };
  return words[row.kind] ?? row.kind;
}

/** The distinct limits of one side among a row's budgets.
 * @param {Row} row
 * @param {"max_ns" | "min_ns"} side
 * @returns {number[]} */
function limits(row, side) {
  return [...new Set(row.budgets.flatMap((budget) => budget[side] ?? []))];
}
