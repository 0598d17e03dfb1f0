// One range: what is wrong with it, its plots, its worst instance, and its callers and callees.

/** @param {Data} data
 * @param {View} view
 * @param {Go} go */
function drawRange(data, view, go) {
  const row = view.range === null ? null : data.rows[view.range];
  byId("range").hidden = !row?.times;
  if (!row?.times) return;
  const { times } = row;
  byId("range-name").replaceChildren(row.name, element("span", "quiet", ["", row.domain, kindOf(row), row.group].filter((it, place) => it || !place).join(" · ")));
  fill("range-concerns", "p", data.attention.filter((item) => item.row === view.range).map((item) => item.text));
  /** @type {HTMLInputElement} */ (byId("logarithmic")).checked = view.logarithmic;
  const runs = times.courses.reduce((sum, course) => sum + course.run_count, 0);
  const options = times.courses.flatMap(({ run }) => (run === null ? [] : [new Option(data.runs[run].name, String(run), false, run === view.run)]));
  byId("run").replaceChildren(new Option(`all ${counted(runs, "run")}`, "all"), ...options);
  byId("run").hidden = runs < 2;

  const courses = times.courses.filter((course) => view.run === null || course.run === view.run);
  const longest = Math.max(0, ...courses.map((course) => Math.max(0, ...course.points.map((point) => point[1]))));
  const thinning = `A point stands for up to ${duration(longest * 1e6)}, with the maximum of that time and the percentiles of its histogram. Drag to zoom.`;
  const [own] = courses;
  const worst = view.run === null ? times.worst : `This run has ${counted(own.count, "instance")}. ` + (own.worst ? `Its worst: ${own.worst.text}` : "");
  const figures = view.run === null ? times.figures : `The distribution and these figures are of all its runs. ${times.figures}`;
  const frames = data.calls.frames.map((frame, place) => ({ ...frame, place })).filter((frame) => frame.row === view.range);
  const widest = frames.sort((a, b) => b.width_ns - a.width_ns)[0];
  const { incident } = view;
  const hasIncident = incident !== null && data.incidents[incident].row === view.range;
  const isLacking = !hasIncident && data.attention.some((item) => item.row === view.range && item.incident === null);
  byId("range-facts").replaceChildren(
    element("p", "", worst),
    element("p", "quiet", [figures, thinning, ...row.notes, isLacking ? "The page has no incident that explains this." : ""].join(" ")),
    element(
      "p",
      "links",
      ...(hasIncident ? [link(() => go({ show: "incident" }), "Go to its incident")] : []),
      ...(widest ? [link(() => go({ frame: widest.place, show: "tree" }), "Show it in the flame graph")] : []),
    ),
  );
  listRelatives(data, view, go);
  const canvas = canvasFor(data, view, courses);
  drawDurations(canvas, row, go);
  drawGaps(canvas, row, go);
  drawDistribution(view, row, times);
}

/** The view of a row, with its own incident in place of another's.
 * @param {Data} data
 * @param {number} range
 * @returns {Partial<View>} */
function viewOfRange(data, range) {
  return { range, run: null, incident: incidentOf(data, range, null), show: "range" };
}

/** @param {Data} data
 * @param {View} view
 * @param {Go} go */
function listRelatives(data, view, go) {
  const { nodes, pairs } = data.calls;
  const own = nodes.findIndex(([, row]) => row === view.range);
  byId("relatives").hidden = own < 0;
  for (const [id, title, side] of /** @type {const} */ ([["callers", "runs inside", 0], ["callees", "contains", 1]])) {
    const lines = pairs.filter((pair) => pair[1 - side] === own).slice(0, MOST_ROWS).map((pair) => {
      const [name, row] = nodes[pair[side]];
      return [row === null ? name : link(() => go(viewOfRange(data, row)), name), ...pair[3]];
    });
    plainTable(id, [title, "count", "total", "observed max"], lines.length ? lines : [["no other range", "", "", ""]]);
    stopAt([...byId(id).querySelectorAll("button")], undefined);
  }
}

/** Both axes are logarithmic, so that one slow instance shows beside a million others.
 * @param {View} view
 * @param {Row} row
 * @param {Times} times */
function drawDistribution(view, row, times) {
  /** @type {(nanos: number) => number} */
  const place = (nanos) => Math.log10(Math.max(nanos, 0.5));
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
  const reached = [...times.bars.flatMap(([low, high]) => [low, high + 1]), ...row.limits.map((limit) => limit[1])].map(place);
  const [from, to] = reached.length ? [Math.min(...reached) - 0.08, Math.max(...reached) + 0.08] : [0, 1];
  // The finest steps whose labels do not meet.
  const least = (to - from) / labelsAlong("distribution", 60);
  const steps = least <= 0.08 ? [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8] : least <= 0.15 ? [1, 1.5, 2.2, 3.3, 5, 7] : least <= 0.3 ? [1, 2, 5] : least <= 0.48 ? [1, 3] : [1];
  const decades = Array.from({ length: 20 }, (_, power) => 10 ** power).filter((_, power) => power % Math.ceil(least) === 0);
  const ticks = decades.flatMap((decade) => steps.map((step) => step * decade));
  const ticktext = ticks.map((nanos) => `${Number((nanos / unitFor(nanos)[1]).toPrecision(3))} ${unitFor(nanos)[0]}`);
  const most = Math.max(1, ...bars.y);
  legend("distribution-legend", [["■", "p50", "distribution"]]);
  draw("distribution", String(view.range), [bars], {
    xaxis: axis("duration", { range: [from, to], tickvals: ticks.map(place), ticktext, tickangle: 0 }),
    yaxis: { ...axis("instances", { range: [-0.3, Math.log10(most) + 0.2], dtick: 1 }), type: "log" },
    shapes: row.limits.map((limit) => limitLine("x", place(limit[1]), styleOf(limit)[0])),
  });
}
