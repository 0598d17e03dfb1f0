// One incident: a timeline with a band for each thread.

const LINE_PIXELS = 24;
/** That of a wide letter, about. */
const LETTER_PIXELS = 7;

/** Gives each span a line of its lane: that of its depth, or a further one where spans overlap. The line above
 * a lane is for its name.
 * @param {Incident} incident
 * @returns {{lines: number[], bands: [first: number, count: number][]}} */
function stack(incident) {
  const lines = incident.spans.map(() => 0);
  let first = 1;
  const bands = incident.lanes.map((_, lane) => {
    /** The time from which each line is free. @type {number[]} */
    const free = [];
    const own = incident.spans.map((span, place) => ({ span, place })).filter(({ span }) => span[0] === lane);
    for (const { span: [, depth, , offset, length], place } of own.sort((a, b) => a.span[3] - b.span[3])) {
      let line = depth;
      // Starts and durations are rounded apart.
      while (length > 0 && (free[line] ?? -Infinity) > offset + 2) line += 1;
      free[line] = Math.max(offset + length, free[line] ?? -Infinity);
      lines[place] = first + line;
    }
    first += free.length + 1;
    return /** @type {[number, number]} */ ([first - free.length - 1, free.length]);
  });
  return { lines, bands };
}

/** Each bar's name begins with it, and may reach up to the next. The culprit's is always whole.
 * @param {{name: string, role: number, line: number, start: number, length: number}[]} spans
 * @param {number[]} range What is in view.
 * @param {number} pixels
 * @returns {{x: number[][], y: number[][], text: string[][]}} */
function barNames(spans, [from, to], pixels) {
  const letter = (LETTER_PIXELS * (to - from)) / pixels;
  const inView = spans.filter((span) => span.start < to && span.start + span.length >= from).sort((a, b) => a.line - b.line || a.start - b.start);
  let [free, named] = [from, from];
  const names = inView.flatMap((span, place) => {
    if (inView[place - 1]?.line !== span.line) [free, named] = [from, from];
    const [next, begin, letters] = [inView[place + 1], Math.max(span.start, from), [...span.name]];
    const limit = span.role !== 2 && next?.line === span.line ? Math.max(next.start, span.start + span.length) : to;
    const x = Math.max(Math.min(begin, Math.min(limit, to) - (letters.length + 1) * letter), Math.min(free, begin), named);
    const room = Math.floor((Math.min(limit, to) - x) / letter) - 1;
    free = Math.max(free, span.start + span.length);
    if (room < Math.min(3, letters.length) || x > Math.max(begin, span.start + span.length / 2)) return [];
    named = x + (Math.min(room, letters.length) + 1) * letter;
    return [{ x, y: span.line, text: inert(room < letters.length ? `${letters.slice(0, room - 1).join("")}…` : span.name) }];
  });
  return { x: [names.map((it) => it.x)], y: [names.map((it) => it.y)], text: [names.map((it) => it.text)] };
}

/** @param {Incident} incident */
function drawCause({ spent_ns: spent }) {
  byId("cause").hidden = !spent;
  if (!spent) return;
  const [whole, shades] = [Math.max(1, spent[0] + spent[1] + spent[2]), ["p50", "max", "p99"]];
  legend("spent-legend", ["running", "blocked", "pre-empted"].map((name, part) => ["■", shades[part], `${name} about ${Math.round((100 * spent[part]) / whole)}%`]));
  const starts = [0, spent[0], spent[0] + spent[1]];
  byId("spent").replaceChildren(...spent.flatMap((nanos, part) => (nanos ? [bar(shades[part], starts[part] / whole, nanos / whole)] : [])));
}

/** @param {Data} data
 * @param {View} view */
function drawIncident(data, view) {
  const incident = view.incident === null ? null : data.incidents[view.incident];
  byId("incident").hidden = !incident;
  if (!incident) return;
  byId("incident-what").textContent = incident.what;
  byId("incident-when").textContent = incident.when;
  fill("incident-facts", "p", incident.sentences);
  drawCause(incident);
  byId("spans").hidden = incident.spans.length === 0;
  if (incident.spans.length > 0) drawTimeline(data, view, incident);
}

/** @param {Data} data
 * @param {View} view
 * @param {Incident} incident */
function drawTimeline(data, view, incident) {
  const { lines, bands } = stack(incident);
  // A range that has been open for long would leave the incident a sliver, so the view starts narrower.
  const subject = incident.spans.find((span) => span[6] === 1);
  const length = Math.max(incident.observed_ns, subject?.[4] ?? 0);
  const [from, to] = length > 0 ? [-0.25 * length, 1.25 * Math.max(length, incident.limit_ns ?? 0)] : [-200e6, 10e6];
  const [unitName, unit] = unitFor(to - from);
  const spans = incident.spans.map(([, , number, offset, took, usual, role, isOpen], place) => {
    const name = data.names[number] ?? "";
    const time = took === 0 ? "" : `<br>${isOpen ? "open for" : "took"} ${duration(took)}` + (usual === null ? "" : `, usually ${duration(usual)}`);
    return { name, role, line: lines[place], start: offset / unit, length: took / unit, about: `${inert(name)}<br>at ${duration(offset)}${time}` };
  });
  /** @type {[name: string, fill: string][]} */
  const roles = [["other", "span"], ["the instance", "subject"], [incident.alarm === "end" ? "unusual" : "likely culprit", "culprit"]];
  /** @type {object[]} */
  const traces = roles.map(([name, fill], role) => {
    const own = spans.filter((span) => span.role === role && span.length > 0);
    return {
      name, type: "bar", orientation: "h", width: 0.88,
      y: own.map((span) => span.line), base: own.map((span) => span.start), x: own.map((span) => span.length),
      hovertext: own.map((span) => span.about), hoverinfo: "text",
      marker: { color: colour(fill), line: { color: colour("quiet"), width: 0.5 } },
    };
  });
  const [instants, bars] = [spans.filter((span) => span.length === 0), spans.filter((span) => span.length > 0)];
  traces.push(
    {
      name: "mark", mode: "markers", x: instants.map((span) => span.start), y: instants.map((span) => span.line),
      hovertext: instants.map((span) => span.about), hoverinfo: "text", marker: { symbol: "diamond", size: 8, color: colour("p99") },
    },
    { name: "names", mode: "text", x: [], y: [], text: [], textposition: "middle right", hoverinfo: "skip", textfont: { size: 11 } },
  );
  const limit = incident.limit_ns;
  legend("timeline-legend", [
    ...roles.filter((_, role) => bars.some((span) => span.role === role)).map(([name, fill]) => /** @type {Key} */ (["■", fill, name])),
    ...(instants.length ? [/** @type {Key} */ (["◆", "p99", "mark"])] : []),
    ...(limit === null ? [] : [/** @type {Key} */ (["╌╌", "bad", `limit ${duration(limit)}`])]),
  ]);

  const height = Math.max(...bands.map(([first, count]) => first + count));
  const shapes = bands.slice(1).map(([first]) => ({ ...limitLine("y", first - 1.45, "solid"), line: { color: colour("line"), width: 1 } }));
  byId("timeline").style.height = `${74 + LINE_PIXELS * height}px`;
  const layout = {
    barmode: "overlay",
    margin: { l: 10, r: 14, t: 24, b: 50 },
    xaxis: axis(`${unitName} from the incident's start`, { range: [from / unit, to / unit], nticks: labelsAlong("timeline", 60), tickangle: 0 }),
    yaxis: { range: [height - 0.4, -0.5], visible: false, fixedrange: true, type: "linear" },
    annotations: bands.map(([first], lane) => ({ text: inert(incident.lanes[lane]), xref: "paper", x: 0, xanchor: "left", y: first - 0.95, showarrow: false, font: { color: colour("quiet") } })),
    shapes: limit === null ? shapes : [...shapes, limitLine("x", limit / unit, "dash")],
  };
  draw("timeline", String(view.incident), traces, layout).then((plot) => {
    if (plot.dataset.subject !== String(view.incident)) return;
    const name = () => Plotly.restyle(plot, barNames(bars, (plot.layout?.xaxis.range ?? []).map(Number), plot.clientWidth - 24), [traces.length - 1]);
    plot.on("plotly_relayout", name);
    name();
  });
}
