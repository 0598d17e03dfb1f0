// Figures as people read them.

const ABSENT = "-";

/** Each with the time from which it is used, as in the tables. @type {[name: string, nanos: number, from: number][]} */
const UNITS = [["h", 3600e9, 5997e9], ["min", 60e9, 999.5e9], ["s", 1e9, 999.5e6], ["ms", 1e6, 999.5e3], ["µs", 1e3, 999.5]];

/** The unit that suits a time.
 * @param {number} nanos
 * @returns {[name: string, nanos: number]} */
function unitFor(nanos) {
  const [name, unit] = UNITS.find(([, , from]) => Math.abs(nanos) >= from) ?? ["ns", 1];
  return [name, unit];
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

/** @param {number} value
 * @returns {string} */
function count(value) {
  return value.toLocaleString("en-US");
}

/** "1 run", "2 runs".
 * @param {number} value
 * @param {string} noun
 * @returns {string} */
function counted(value, noun) {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** @param {Row} row
 * @returns {string} */
function kindOf(row) {
  /** @type {Record<string, string>} */
  const words = { push_pop: "", start_end: "start/end" };
  return words[row.kind] ?? row.kind;
}
