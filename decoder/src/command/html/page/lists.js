// What needs attention, the incidents and the runs.

/** Of one concern, more than this are folded away. */
const LISTED_CONCERNS = 5;

/** What a line that needs attention opens, if anything.
 * @param {Data} data
 * @param {Concern} item
 * @returns {Partial<View> | null} */
function viewOfConcern(data, { row, chain, run, incident }) {
  if (chain !== null) return { chain, incident: null, show: "chain" };
  if (row !== null && data.rows[row].times) return { range: row, run: ownRun(data, row, run), incident, show: "range" };
  if (incident !== null) return { incident, show: "incident" };
  return row === null ? null : { incident: null, search: "", show: "values" };
}

/** @param {Data} data
 * @param {Go} go */
function listConcerns(data, go) {
  /** @type {(tag: string, className: string, content: Node | string) => HTMLElement} */
  const line = (tag, className, content) => element("li", "", element("span", `tag ${className}`, tag), content);
  const lines = [...new Set(data.attention.map((item) => item.concern))].flatMap((concern) => {
    const all = data.attention
      .filter((item) => item.concern === concern)
      .map((item) => {
        const changes = viewOfConcern(data, item);
        return line(concern, concern, changes ? button(() => go(changes), item.text) : element("span", "", item.text));
      });
    if (all.length <= LISTED_CONCERNS + 1) return all;
    const rest = all.splice(LISTED_CONCERNS);
    const unfold = () => {
      more.replaceWith(...rest);
      rest[0].querySelector("button")?.focus();
    };
    const more = line("", "", link(unfold, `and ${count(rest.length)} more`));
    return [...all, more];
  });
  if (data.filter !== null) lines.push(line("filtered", "filtered", `This page has only the rows of ${data.filter}, and says nothing of the others.`));
  const hasBudgets = data.rows.some((row) => row.is_judged) || data.chains.some((chain) => chain.limit);
  const clear = hasBudgets ? "No budget was missed, and no data is lost." : "No data is lost. No range had a budget, so none could be missed.";
  byId("attention").replaceChildren(...(lines.length ? lines : [line("nothing", "clear", clear)]));
}

/** @param {Data} data
 * @param {Go} go
 * @returns {HTMLElement[]} Their buttons. */
function listIncidents(data, go) {
  const buttons = data.incidents.map((it, place) => {
    const cause = it.cause ? [" ", element("span", "cause", it.cause)] : [];
    return button(() => go({ incident: place, show: "incident" }), it.what, ...cause, element("span", "quiet", ` · ${it.when}`));
  });
  byId("incidents").replaceChildren(...buttons.map((it) => element("li", "", it)));
  rove(byId("incidents"), "button");
  return buttons;
}

/** @param {Data} data
 * @param {Go} go */
function listRuns(data, go) {
  const lines = data.runs.flatMap((run, place) => {
    const incident = data.incidents.findIndex((it) => it.alarm === "end" && it.run === place);
    const last = incident < 0 ? [] : [" ", link(() => go({ incident, show: "incident" }), "Show its last moments")];
    return run.is_listed ? [element("li", "", element("p", "", run.about), element("p", "", element("span", run.is_orderly ? "" : "bad", run.ending), ...last))] : [];
  });
  const more = data.run_count - lines.length;
  byId("runs").replaceChildren(...lines, ...(more ? [element("li", "", `and ${count(more)} more`)] : []));
}
