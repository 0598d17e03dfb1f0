// The view, as the page's address holds it.

/** The parts that a link may bring into view, besides the tables. */
const SUBJECTS = ["top", "range", "incident", "chain", "tree", "endings"];

/** The worst of a row's incidents.
 * @param {Data} data
 * @param {number | null} row
 * @param {number | null} run
 * @returns {number | null} */
function incidentOf(data, row, run) {
  const place = data.incidents.findIndex((it) => row !== null && it.row === row && (run === null || it.run === run));
  return place < 0 ? null : place;
}

/** A row's run, if the row has several and that is one of those that it shows apart.
 * @param {Data} data
 * @param {number | null} row
 * @param {number | null} run
 * @returns {number | null} */
function ownRun(data, row, run) {
  const courses = (row !== null && data.rows[row].times?.courses) || [];
  return courses.length > 1 && courses.some((course) => course.run === run) ? run : null;
}

/** What the page opens on.
 * @param {Data} data
 * @returns {View} */
function firstView(data) {
  const concern = data.attention.find(({ row }) => row !== null && data.rows[row].times);
  const range = concern?.row ?? (data.rows[0]?.times ? 0 : null);
  return {
    range,
    run: ownRun(data, range, concern?.run ?? null),
    incident: concern ? concern.incident : data.incidents.length ? 0 : null,
    chain: data.chains.length ? 0 : null,
    frame: null,
    show: "top",
    search: "",
    sorts: {},
    logarithmic: false,
  };
}

/** A link names its subjects by their places, which differ in a page of other logs. This tells such pages apart.
 * @param {Data} data
 * @returns {string} */
function idOf(data) {
  const subjects = [data.rows.map((it) => [it.name, it.domain]), data.runs.map((it) => it.name), data.incidents.map((it) => it.what), data.coverage, data.filter];
  data.id ??= [...JSON.stringify(subjects)].reduce((hash, letter) => Math.imul(hash ^ letter.charCodeAt(0), 16777619) >>> 0, 2166136261).toString(36);
  return data.id;
}

/** @param {Data} data
 * @param {string} fragment
 * @returns {{view: View, faults: string[]}} */
function readAddress(data, fragment) {
  const [asked, view] = [new URLSearchParams(fragment), firstView(data)];
  /** @type {string[]} */
  const faults = [];
  const counts = { range: data.rows.filter((row) => row.times).length, run: data.runs.length, incident: data.incidents.length, chain: data.chains.length, frame: data.calls.frames.length };
  const isForeign = (asked.get("page") ?? idOf(data)) !== idOf(data);
  asked.delete("page");
  if (isForeign) faults.push("It is from a page of other logs, where its range and incident have other places.");
  for (const key of /** @type {const} */ (["range", "run", "incident", "chain", "frame"])) {
    const text = asked.get(key);
    asked.delete(key);
    if (text === null || isForeign) continue;
    if (text !== "none" && !(/^\d+$/.test(text) && Number(text) < counts[key])) {
      faults.push(`It names the ${key} "${text}", and this page has ${counts[key] ? `those from 0 to ${count(counts[key] - 1)}` : "none"}.`);
      continue;
    }
    view[key] = text === "none" ? null : Number(text);
    if (key === "range") view.run = null;
    if (key === "range" || key === "run") view.incident = incidentOf(data, view.range, view.run);
    if (view.show === "top" && key !== "run" && text !== "none") view.show = key === "frame" ? "tree" : key;
  }
  if (view.run !== null && !data.rows[view.range ?? -1]?.times?.courses.some((course) => course.run === view.run)) {
    faults.push("The range that it names has no plot of that run.");
  }
  view.run = ownRun(data, view.range, view.run);
  for (const [key, text] of asked) {
    const [id, heading, direction] = text.split(".");
    const table = data.tables.find((it) => it.id === id);
    if (key === "search") view.search = text;
    else if (key === "logarithmic") view.logarithmic = text !== "0";
    else if (key === "show" && (SUBJECTS.includes(text) || table?.id === text)) view.show = text;
    else if (key === "sort" && table && [...NAME_HEADINGS, ...table.headings].includes(heading)) view.sorts[id] = { heading, isRising: direction === "rising" };
    else faults.push(`This page has nothing that "${key}${text && "="}${text}" could mean.`);
  }
  return { view, faults };
}

/** @param {Data} data
 * @param {View} view
 * @returns {string} */
function addressOf(data, view) {
  const all = new URLSearchParams({ page: idOf(data), range: String(view.range ?? "none"), incident: String(view.incident ?? "none") });
  for (const key of /** @type {const} */ (["run", "chain", "frame"])) if (view[key] !== null) all.set(key, String(view[key]));
  all.set("show", view.show);
  if (view.search) all.set("search", view.search);
  for (const [id, { heading, isRising }] of Object.entries(view.sorts)) all.append("sort", `${id}.${heading}.${isRising ? "rising" : "falling"}`);
  if (view.logarithmic) all.set("logarithmic", "1");
  return `#${all}`;
}
