// A range over time: its durations, and the times between its starts. No line joins two runs.

/** Where the figures of some courses go.
 * @typedef {object} Canvas
 * @property {Data} data
 * @property {View} view
 * @property {Course[]} courses
 * @property {(course: Course, at_ms: number) => string | number} when
 * @property {object} xaxis
 * @property {(Incident & {place: number, course: Course})[]} incidents */

/** One kind of miss: its name, its place among a point's counts, the alarms of its incidents, and its figure.
 * @typedef {[name: string, count: number, alarms: string[], figure: (point: Point, judged: Judged) => number | null | undefined]} Miss */

/** Dates are used if all the runs have them, and fill a quarter of the time from the first to the last.
 * @param {Data} data
 * @param {View} view
 * @param {Course[]} courses
 * @returns {Canvas} */
function canvasFor(data, view, courses) {
  /** @type {(isDated: boolean) => number[]} */
  const reach = (isDated) => {
    const ends = courses.flatMap((course) => course.extent_ms.map((end) => end + (isDated ? Number(course.origin_ms) : 0)));
    return ends.length ? [Math.min(...ends), Math.max(...ends)] : [0, 1];
  };
  const covered = courses.reduce((sum, { extent_ms: [from, to] }) => sum + to - from, 0);
  const isFilled = courses.some((course) => course.run === null) || 4 * covered >= reach(true)[1] - reach(true)[0];
  const isDated = isFilled && courses.every((course) => course.origin_ms !== null);
  /** A date without a zone is shown as it is written. @type {(ms: number) => string | number} */
  const place = (ms) => (isDated ? new Date(Math.min(ms, 8e15)).toISOString().slice(0, -1) : ms / 1000);
  // All of each run, so that a range that has stopped running shows as one.
  const [from, to] = reach(isDated);
  const range = [from - 0.015 * (to - from) - 1, to + 0.015 * (to - from) + 1].map(place);
  const title = isDated ? "UTC" : `seconds into ${courses.length > 1 ? "each" : "the"} run`;
  const incidents = data.incidents.flatMap((it, place) => {
    const course = courses.find((course) => course.run === it.run);
    return it.row === view.range && course ? [{ ...it, place, course }] : [];
  });
  return {
    data, view, courses, incidents,
    when: (course, at_ms) => place(at_ms + (isDated ? Number(course.origin_ms) : 0)),
    xaxis: { ...axis(title, { type: isDated ? "date" : "linear", range, tickangle: 0 }), nticks: labelsAlong("over-time", isDated ? 130 : 70) },
  };
}

/** @param {Canvas} canvas
 * @param {Course} course
 * @returns {string} */
function nameOf({ data }, course) {
  return course.run === null ? counted(course.run_count, "other run") : data.runs[course.run].name;
}

/** A figure of each point: across its windows, or at its maximum. The line breaks where the range paused.
 * @param {Canvas} canvas
 * @param {Course} course
 * @param {{name: string, isPeak?: boolean, shade: string, dash: string}} style
 * @param {(place: number) => number | null} figure
 * @param {(place: number) => string} about
 * @returns {object} */
function courseLine(canvas, course, { name, isPeak, shade, dash }, figure, about) {
  /** @type {{x: (string | number | null)[], y: (number | null)[], text: (string | null)[]}} */
  const { x, y, text } = { x: [], y: [], text: [] };
  const [longest, whose] = [Math.max(...course.points.map((point) => point[1])), canvas.courses.length > 1 ? `${inert(nameOf(canvas, course))}<br>` : ""];
  course.points.forEach(([from, length, peak], place) => {
    const before = course.points[place - 1];
    if (before && from - before[0] - before[1] > longest / 2 + 1) [x, y, text].forEach((all) => all.push(null));
    for (const at of isPeak ? [from + peak] : [from, from + length]) {
      x.push(canvas.when(course, at));
      y.push(figure(place));
      text.push(whose + about(place));
    }
  });
  // The points of several runs that share a course follow no one line.
  const mode = course.run === null ? "markers" : isPeak ? "lines+markers" : "lines";
  const [tint, hovertemplate] = [colour(canvas.courses.length > 1 ? shadeOf(canvas, course) : shade), "%{x}<br>%{text}<extra></extra>"];
  return { name, mode, x, y, text, hovertemplate, line: { color: tint, width: 1.4, dash: canvas.courses.length > 1 ? dash : "solid" }, marker: { color: tint, size: 4 } };
}

/** @param {Canvas} canvas
 * @param {Course} course
 * @returns {string} */
function shadeOf({ courses }, course) {
  return course.run === null ? "quiet" : `run-${courses.indexOf(course)}`;
}

/** A miss stands where its instance began. If the log knows only its window, a bar reaches across that.
 * @param {Canvas} canvas
 * @param {Miss} miss
 * @param {number} unit
 * @returns {{name: string, x: unknown[]}} */
function missTrace(canvas, [name, which, alarms, figure], unit) {
  const found = canvas.courses.flatMap((course) =>
    course.judged.flatMap((judged, place) => {
      const [point, misses] = [course.points[place], judged[2][which]];
      const [[from, length, peak], nanos] = [point, figure(point, judged) ?? null];
      if (misses === 0 || nanos === null) return [];
      /** A sample may be collected a little after its window has closed. @type {(it: Incident) => boolean} */
      const endsHere = (it) => Math.abs(it.at_ms + it.observed_ns / 1e6 - from - length / 2) <= length / 2 + 20;
      const incident = canvas.incidents.find((it) => it.course === course && alarms.includes(it.alarm) && endsHere(it));
      const known = which === 0 && judged[0] ? from + peak : incident?.at_ms;
      const text = `${count(misses)} ${name}${known === undefined ? ", somewhere in this time" : ""}<br>${duration(nanos)} at worst`;
      const [at, spread] = [canvas.when(course, known ?? from + length / 2), known === undefined ? length / 2 : 0];
      return [{ at, spread: typeof at === "string" ? spread : spread / 1000, height: nanos / unit, text }];
    }),
  );
  const style = { mode: "markers", marker: { color: colour("bad"), size: 7 }, hovertemplate: "%{x}<br>%{text}<extra></extra>" };
  const spreads = { error_x: { array: found.map((it) => it.spread), color: colour("bad"), thickness: 1, width: 0 } };
  const places = { x: found.map((it) => it.at), y: found.map((it) => it.height), text: found.map((it) => it.text) };
  return { name, ...places, ...style, ...spreads };
}

/** @param {Canvas} canvas
 * @param {string} id
 * @param {{title: string, unitName: string, unit: number, traces: object[], keys: Key[], misses: Miss[], limits: Limit[], incidents: Canvas["incidents"]}} parts
 * @param {Go} go */
function drawCourses(canvas, id, { title, unitName, unit, traces, keys, misses, limits, incidents }, go) {
  const { view, courses, when } = canvas;
  const missed = misses.map((miss) => missTrace(canvas, miss, unit)).filter((trace) => trace.x.length);
  const triangles = {
    name: "incident",
    mode: "markers",
    x: incidents.map((it) => when(it.course, it.at_ms)),
    y: incidents.map(() => 0.5),
    yaxis: "y2",
    customdata: incidents.map((it) => it.place),
    text: incidents.map((it) => inert(it.what)),
    hovertemplate: "%{text}<br>Click to open it<extra></extra>",
    marker: { symbol: "triangle-down", size: 9, color: colour("quiet") },
  };
  legend(`${id}-legend`, [
    ...keys,
    ...(courses.length > 1 ? courses.map((course) => /** @type {Key} */ (["■", shadeOf(canvas, course), nameOf(canvas, course)])) : []),
    ...limitKeys(limits),
    ...missed.map((trace) => /** @type {Key} */ (["●", "bad", trace.name])),
    ...(incidents.length ? [/** @type {Key} */ (["▼", "quiet", "incident"])] : []),
  ]);
  // With a format, the ticks between two powers of ten have all their digits.
  const scale = view.logarithmic ? { type: "log", tickformat: "~r" } : { type: "linear", rangemode: "tozero" };
  const layout = {
    xaxis: { ...canvas.xaxis },
    yaxis: axis(`${title}, ${unitName}`, { ...scale, domain: [0, incidents.length ? 0.94 : 1] }),
    yaxis2: { domain: [0.94, 1], range: [0, 1], visible: false, fixedrange: true },
    shapes: limits.map((limit) => limitLine("y", limit[1] / unit, styleOf(limit)[0])),
  };
  draw(id, `${view.range} ${view.run}`, [...traces, ...missed, triangles], structuredClone(layout)).then((plot) =>
    plot.on("plotly_click", ({ points }) => points[0]?.customdata !== undefined && go({ incident: points[0].customdata, show: "incident" })),
  );
}

/** @param {Canvas} canvas
 * @param {[name: string, shade: string, dash: string, sign: string][]} styles
 * @returns {Key[]} */
function lineKeys({ courses }, styles) {
  return styles.map(([name, shade, , sign]) => (courses.length > 1 ? [sign, "text", name] : ["──", shade, name]));
}

/** @param {Canvas} canvas
 * @param {Row} row
 * @param {Go} go */
function drawDurations(canvas, row, go) {
  const [unitName, unit] = unitFor(Math.max(0, ...canvas.courses.map((course) => course.max_ns)));
  const rough = row.times?.is_thinned ? "~" : "";
  /** @type {[name: string, shade: string, dash: string, sign: string][]} */
  const styles = [["p50", "p50", "dot", "┈┈"], ["p99", "p99", "dash", "╌╌"], ["max", "max", "solid", "──"]];
  const traces = canvas.courses.flatMap((course) => {
    /** @type {(place: number) => string} */
    const about = (place) => {
      const [, , , p50, p99, max, instances] = course.points[place];
      return `max ${duration(max)}<br>p99 ${rough}${duration(p99)}<br>p50 ${rough}${duration(p50)}<br>${counted(instances, "instance")}`;
    };
    const lines = styles.map(([name, shade, dash], field) => {
      /** @type {(place: number) => number | null} */
      const figure = (place) => scaled(course.points[place][3 + field], unit);
      return courseLine(canvas, course, { name, shade, dash, isPeak: name === "max" }, figure, about);
    });
    // Its window may be lost, and so on no line.
    const marker = { symbol: "circle-open", size: 12, color: colour("text") };
    const [x, y] = [course.worst ? [course.worst.at_ms] : course.extent_ms, course.max_ns / unit];
    const isOnLine = course.count === 0 || course.points.some((point) => point[5] === course.max_ns);
    const text = inert(course.worst?.text ?? "The observed maximum, in a window that is not in the log");
    const worst = { name: "worst", mode: course.worst ? "markers" : "lines", x: x.map((at) => canvas.when(course, at)), y: x.map(() => y), text, hoverinfo: "text", marker, line: { color: colour("max"), dash: "dot" } };
    return [...(course.run === null ? lines.slice(2) : lines), ...(course.worst || !isOnLine ? [worst] : [])];
  });
  /** @type {Miss[]} */
  const misses = [["over max", 0, ["overrun", "stall"], (point) => point[5]], ["under min", 1, ["underrun"], (_, judged) => judged[1]]];
  /** @type {Key[]} */
  const keys = [...lineKeys(canvas, styles), ["○", "text", "worst"]];
  drawCourses(canvas, "over-time", { title: "duration", unitName, unit, traces, keys, misses, limits: row.limits, incidents: canvas.incidents }, go);
}

/** @param {Canvas} canvas
 * @param {Row} row
 * @param {Go} go */
function drawGaps(canvas, row, go) {
  const gaps = canvas.courses.flatMap((course) => course.judged.flatMap((judged) => judged[3]?.[1] ?? []));
  byId("starts").hidden = gaps.length === 0;
  if (gaps.length === 0) return;
  const [unitName, unit] = unitFor(Math.max(...gaps));
  /** @type {[name: string, shade: string, dash: string, sign: string][]} */
  const styles = [["shortest", "p50", "dot", "┈┈"], ["longest", "max", "solid", "──"]];
  const traces = canvas.courses.flatMap((course) =>
    styles.map(([name, shade, dash], side) => {
      /** @type {(place: number) => number | undefined} */
      const nanos = (place) => course.judged[place]?.[3]?.[side];
      return courseLine(canvas, course, { name, shade, dash }, (place) => scaled(nanos(place), unit), (place) => `${name} ${duration(nanos(place))}`);
    }),
  );
  /** @type {Miss[]} */
  const misses = [["late", 2, ["late", "missing"], (_, judged) => judged[3]?.[1]], ["early", 3, ["early"], (_, judged) => judged[3]?.[0]]];
  const incidents = canvas.incidents.filter((it) => misses.some((miss) => miss[2].includes(it.alarm)));
  drawCourses(canvas, "gaps", { title: "start to start", unitName, unit, traces, keys: lineKeys(canvas, styles), misses, limits: row.gap_limits, incidents }, go);
}

/** @param {number | null | undefined} nanos
 * @param {number} unit
 * @returns {number | null} */
function scaled(nanos, unit) {
  return nanos === null || nanos === undefined ? null : nanos / unit;
}
