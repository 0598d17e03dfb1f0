// One chain: a waterfall of its usual input, and one of its worst.

/** @param {Data} data
 * @param {View} view */
function drawChain(data, view) {
  const chain = view.chain === null ? null : data.chains[view.chain];
  byId("chain").hidden = !chain;
  if (!chain) return;
  const { stages, limit } = chain;
  byId("chain-name").replaceChildren(chain.name, element("span", "quiet", chain.group ? ` · ${chain.group}` : ""));
  fill("chain-facts", "p", chain.sentences);
  /** @type {["usual_ns" | "worst_ns", string][]} */
  const kinds = stages.length ? [["usual_ns", "A usual input: the median of each part"], ["worst_ns", "The worst input"]] : [];
  const whole = 1.02 * Math.max(1, limit?.[1] ?? 0, ...kinds.map(([kind]) => stages.reduce((sum, stage) => sum + stage[kind][0] + stage[kind][1], 0)));
  const waterfalls = kinds.map(([kind, title]) => {
    let reached = 0;
    const steps = stages.flatMap((stage, place) => {
      const [wait, run] = stage[kind];
      const track = element("div", "track", bar("span", reached / whole, wait / whole), bar("p50", (reached + wait) / whole, run / whole));
      if (limit) track.append(bar("bad", limit[1] / whole, 0));
      reached += wait + run;
      return [element("p", "", stage.name, element("span", "quiet", ` · ${place ? `waited ${duration(wait)}, ` : ""}ran ${duration(run)}`)), track];
    });
    return element("div", "waterfall", element("h4", "", title), ...steps);
  });
  byId("waterfalls").replaceChildren(...waterfalls);
  legend("chain-legend", stages.length ? [["■", "span", "waiting"], ["■", "p50", "running"], ...(limit ? [/** @type {Key} */ (["│", "bad", limit[0]])] : [])] : []);
  plainTable("stages", ["stage", ...chain.headings], stages.map((stage) => [stage.name, ...stage.cells]));
}
