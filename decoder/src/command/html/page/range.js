// One range: its figures over time, its distribution and its worst instance.

/** @param {Data} data
 * @param {Row} row
 * @param {(place: number) => void} openIncident */
function drawRange(data, row, openIncident) {
  const times = row.times;
  if (!times) return;
  byId("range").hidden = false;
  byId("range-name").replaceChildren(row.name, element("span", "quiet", ["", row.domain, kindOf(row), row.group].filter((it, place) => it || !place).join(" · ")));
  const worst = times.worst ? `Worst instance: ${times.worst.text}.` : row.count ? "The frame with its worst instance is not in the log." : "No instance of it has finished.";
  const figures = `Shortest ${duration(times.min_ns)}, p50 ${duration(times.p50_ns)}, p90 ${duration(times.p90_ns)}, p99 ${duration(times.p99_ns)}.`;
  const thinning = `A point stands for up to ${duration(times.point_ms * 1e6)}, with the maximum of that time and the percentiles of its histogram. Drag to zoom.`;
  byId("range-facts").replaceChildren(element("p", "", worst), element("p", "quiet", [figures, thinning, ...row.notes].join(" ")));
  drawOverTime(data, row, times, openIncident);
  drawDistribution(row, times);
}

/** @param {Data} data
 * @param {Row} row
 * @param {Times} times
 * @param {(place: number) => void} openIncident */
function drawOverTime(data, row, times, openIncident) {
  const [unitName, unit] = unitFor(times.max_ns ?? 0);
  const [origin, rough] = [data.origin_ms, times.is_thinned ? "~" : ""];
  /** A date without a zone is shown as it is written. @type {(at_ms: number) => string | number} */
  const when = (at_ms) => (origin === null ? at_ms / 1000 : new Date(origin + at_ms).toISOString().slice(0, -1));
  /** @type {(point: Point) => string} */
  const about = ([, p50, p99, max, instances, misses]) =>
    `max ${duration(max)}<br>p99 ${rough}${duration(p99)}<br>p50 ${rough}${duration(p50)}<br>${count(instances)} instances` + (row.misses === null ? "" : `, ${count(misses)} missed`);
  /** @type {(name: string, field: 1 | 2 | 3, points: (Point | null)[], style: object) => object} */
  const trace = (name, field, points, style) => ({
    name,
    x: points.map((point) => point && when(point[0])),
    y: points.map((point) => (point && point[field] !== null ? point[field] / unit : null)),
    text: points.map((point) => point && about(point)),
    hovertemplate: "%{x}<br>%{text}<extra></extra>",
    ...style,
  });
  /** @type {(name: string, field: 1 | 2 | 3) => object} */
  const line = (name, field) => trace(name, field, times.points, { mode: "lines+markers", line: { color: colour(name), width: 1.3 }, marker: { size: 3 } });
  const missed = times.points.filter((point) => point?.[5]);
  const traces = [line("p50", 1), line("p99", 2), line("max", 3), trace("missed", 3, missed, { mode: "markers", marker: { color: colour("bad"), size: 6 } })];

  const incidents = data.incidents.flatMap((it, place) => (it.row !== null && data.rows[it.row] === row && it.at_ms !== null ? [{ ...it, at_ms: it.at_ms, place }] : []));
  traces.push({
    name: "incident",
    mode: "markers",
    x: incidents.map((it) => when(it.at_ms)),
    y: incidents.map(() => 0.5),
    yaxis: "y2",
    customdata: incidents.map((it) => it.place),
    text: incidents.map((it) => inert(it.what)),
    hovertemplate: "%{text}<br>Click to open it<extra></extra>",
    marker: { symbol: "triangle-down", size: 9, color: colour("quiet") },
  });
  // It may be of a window that is lost, and so on no line.
  const worstAt = times.worst?.at_ms ?? null;
  if (times.worst && worstAt !== null && times.max_ns !== null) {
    const marker = { symbol: "circle-open", size: 12, color: colour("text") };
    traces.push({ name: "worst", mode: "markers", x: [when(worstAt)], y: [times.max_ns / unit], text: [inert(times.worst.text)], hoverinfo: "text", marker });
  }

  const budgets = [...limits(row, "max_ns"), ...limits(row, "min_ns")];
  const shapes = budgets.map((nanos) => limitLine("y", nanos / unit, `budget ${duration(nanos)}`));
  if (times.max_ns !== null && !times.points.some((point) => point?.[3] === times.max_ns) && worstAt === null) {
    shapes.push({ ...limitLine("y", times.max_ns / unit, "observed max, outside these windows"), line: { color: colour("max"), dash: "dot" } });
  }
  const isLogarithmic = /** @type {HTMLInputElement} */ (byId("logarithmic")).checked;
  // All of the log, so that a range that has stopped running shows as one.
  const [from, to] = data.extent_ms;
  const range = [from - 0.015 * (to - from) - 1, to + 0.015 * (to - from) + 1].map(when);
  const layout = {
    xaxis: axis(origin === null ? "seconds into the run" : "UTC", { type: origin === null ? "linear" : "date", range, tickangle: 0, nticks: 8 }),
    yaxis: axis(unitName, { type: isLogarithmic ? "log" : "linear", rangemode: "tozero", domain: [0, incidents.length ? 0.94 : 1] }),
    yaxis2: { domain: [0.94, 1], range: [0, 1], visible: false, fixedrange: true },
    shapes,
  };
  draw("over-time", traces, layout).then((plot) =>
    plot.on("plotly_click", ({ points }) => points[0]?.customdata !== undefined && openIncident(points[0].customdata)),
  );
}

/** Both axes are logarithmic, so that one slow instance shows beside a million others.
 * @param {Row} row
 * @param {Times} times */
function drawDistribution(row, times) {
  /** @type {(nanos: number) => number} */
  const place = (nanos) => Math.log10(Math.max(nanos, 0.5));
  const budgets = [...limits(row, "max_ns"), ...limits(row, "min_ns")];
  const bars = {
    name: "distribution",
    type: "bar",
    x: times.bars.map(([low, high]) => (place(low) + place(high + 1)) / 2),
    width: times.bars.map(([low, high]) => place(high + 1) - place(low)),
    y: times.bars.map(([, , instances]) => instances),
    hovertext: times.bars.map(([low, high, instances]) => `${count(instances)} from ${duration(low)} to ${duration(high)}`),
    hoverinfo: "text",
    marker: { color: colour("p50") },
  };
  const reached = [...times.bars.flatMap(([low, high]) => [low, high + 1]), ...budgets].map(place);
  const [from, to] = reached.length ? [Math.min(...reached) - 0.08, Math.max(...reached) + 0.08] : [0, 1];
  const steps = to - from > 2 ? [1] : to - from > 0.7 ? [1, 2, 5] : [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8];
  const decades = Array.from({ length: 20 }, (_, power) => 10 ** power).filter((_, power) => to - from < 6 || power % 3 === 0);
  const ticks = decades.flatMap((decade) => steps.map((step) => step * decade));
  const ticktext = ticks.map((nanos) => `${Number((nanos / unitFor(nanos)[1]).toPrecision(3))} ${unitFor(nanos)[0]}`);
  const most = Math.max(1, ...bars.y);
  draw("distribution", [bars], {
    xaxis: axis("duration", { range: [from, to], tickvals: ticks.map(place), ticktext }),
    yaxis: axis("instances", { type: "log", range: [-0.3, Math.log10(most) + 0.2], dtick: 1 }),
    shapes: budgets.map((nanos) => limitLine("x", place(nanos), "")),
  });
}
