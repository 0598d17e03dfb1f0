// Fills the page, and keeps what is open in its address, so that a link can point at it.

/** Of one concern, more than this are folded away. */
const LISTED_CONCERNS = 5;

/** @param {Data} data
 * @param {(place: number) => void} openRow */
function listConcerns(data, openRow) {
  /** @type {(tag: string, className: string, content: Node | string) => HTMLElement} */
  const line = (tag, className, content) => element("li", "", element("span", `tag ${className}`, tag), content);
  const lines = [...new Set(data.attention.map((item) => item.concern))].flatMap((concern) => {
    const all = data.attention
      .filter((item) => item.concern === concern)
      .map(({ text, row }) => line(concern, concern, row === null ? element("span", "", text) : button(() => openRow(row), text)));
    if (all.length <= LISTED_CONCERNS + 1) return all;
    const rest = all.splice(LISTED_CONCERNS);
    const more = line("", "", button(() => more.replaceWith(...rest), element("span", "link", `and ${count(rest.length)} more`)));
    return [...all, more];
  });
  if (data.filter !== null) lines.push(line("filtered", "filtered", `This page has only the rows of ${data.filter}, and says nothing of the others.`));
  const hasBudgets = data.rows.some((row) => row.misses !== null || row.budgets.length > 0);
  const clear = hasBudgets ? "No budget was missed, and no data is lost." : "No data is lost. No range had a budget, so none could be missed.";
  byId("attention").replaceChildren(...(lines.length ? lines : [line("nothing", "clear", clear)]));
}

function main() {
  /** @type {Data} */
  const data = JSON.parse(byId("data").textContent ?? "");
  document.title = `${data.title} – Rangekeeper`;
  const texts = { title: data.title, coverage: data.coverage, "on-incidents": data.on_incidents, version: data.version };
  Object.entries(texts).forEach(([id, text]) => (byId(id).textContent = text));
  fill("open", "li", data.open);
  byId("unfinished").hidden = data.open.length === 0;
  fill("runs", "li", data.runs);
  fill("notes", "p", data.notes);

  const asked = new URLSearchParams(location.hash.slice(1));
  const flagged = data.attention.find(({ row }) => row !== null && data.rows[row]?.times)?.row;
  const open = { range: Number(asked.get("range") ?? flagged ?? 0), incident: Number(asked.get("incident") ?? 0) };
  const [ranges, series] = [data.rows.filter((row) => row.times), data.rows.filter((row) => !row.times)];
  const table = new Table("ranges", rangeColumns(ranges), ranges, (row) => choose("range", data.rows.indexOf(row)));
  const values = new Table("values", valueColumns(series), series, null);
  byId("series").hidden = series.length === 0;
  const incidents = data.incidents.map((it, place) =>
    element("li", "", button(() => choose("incident", place), it.what, element("span", "quiet", ` · ${it.when}`))),
  );
  byId("incidents").replaceChildren(...incidents);

  const show = {
    range() {
      const row = data.rows[open.range];
      if (!row) return;
      table.choose(row);
      drawRange(data, row, (place) => choose("incident", place));
    },
    incident() {
      const incident = data.incidents[open.incident];
      incidents.forEach((line, place) => (line.ariaCurrent = String(place === open.incident)));
      if (incident) drawIncident(data, incident);
    },
  };

  /** @param {"range" | "incident"} panel
   * @param {number} place */
  function choose(panel, place) {
    if (panel === "range" && !data.rows[place]?.times) return byId("series").scrollIntoView();
    open[panel] = place;
    location.replace(`#range=${open.range}&incident=${open.incident}`);
    show[panel]();
    byId(panel).scrollIntoView({ block: "nearest" });
  }

  const query = /** @type {HTMLInputElement} */ (byId("search"));
  const search = () => {
    byId("shown").textContent = table.search(query.value);
    values.search(query.value);
  };
  const showBoth = () => Object.values(show).forEach((panel) => panel());
  query.addEventListener("input", search);
  byId("logarithmic").addEventListener("change", show.range);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", showBoth);
  listConcerns(data, (place) => choose("range", place));
  search();
  showBoth();
}

main();
