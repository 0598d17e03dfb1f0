// One incident: a timeline with a band for each thread.

const LINE_PIXELS = 24;

/** Gives each span a line of its lane: that of its depth, or a further one where spans overlap.
 * @param {Incident} incident
 * @returns {{lines: number[], bands: [first: number, count: number][]}} */
function stack(incident) {
  const lines = incident.spans.map(() => 0);
  let first = 0;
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
    first += free.length + 0.4;
    return /** @type {[number, number]} */ ([first - free.length - 0.4, free.length]);
  });
  return { lines, bands };
}

/** @param {Data} data
 * @param {Incident} incident */
function drawIncident(data, incident) {
  byId("incident").hidden = false;
  byId("incident-what").textContent = incident.what;
  byId("incident-when").textContent = incident.when;
  fill("incident-facts", "p", incident.sentences);
  byId("timeline").hidden = incident.spans.length === 0;
  if (incident.spans.length === 0) return;

  const { lines, bands } = stack(incident);
  // A range that has been open for long would leave the incident a sliver, so the view starts narrower.
  const subject = incident.spans.find((span) => span[6] === 1);
  const length = Math.max(incident.observed_ns, subject?.[4] ?? 0);
  const [from, to] = length > 0 ? [-0.25 * length, 1.25 * Math.max(length, incident.limit_ns ?? 0)] : [-200e6, 10e6];
  const [unitName, unit] = unitFor(to - from);
  const spans = incident.spans.map(([, , name, offset, took, usual, role, isOpen], place) => {
    const label = inert(data.names[name] ?? "");
    const time = took === 0 ? "" : `<br>${isOpen ? "open for" : "took"} ${duration(took)}` + (usual === null ? "" : `, usually ${duration(usual)}`);
    return { label, role, line: lines[place], start: offset / unit, length: took / unit, about: `${label}<br>at ${duration(offset)}${time}` };
  });
  /** @type {[name: string, fill: string][]} */
  const roles = [["other", "span"], ["the instance", "subject"], [incident.is_ending ? "unusual" : "likely culprit", "culprit"]];
  /** @type {object[]} */
  const traces = roles.map(([name, fill], role) => {
    const own = spans.filter((span) => span.role === role && span.length > 0);
    return {
      name, type: "bar", orientation: "h", width: 0.88,
      y: own.map((span) => span.line), base: own.map((span) => span.start), x: own.map((span) => span.length),
      text: own.map((span) => span.label), textposition: "inside", insidetextanchor: "middle", textangle: 0, insidetextfont: { color: colour("text") },
      hovertext: own.map((span) => span.about), hoverinfo: "text",
      marker: { color: colour(fill), line: { color: colour("quiet"), width: 0.5 } },
    };
  });
  const instants = spans.filter((span) => span.length === 0);
  traces.push({
    name: "mark", mode: "markers", x: instants.map((span) => span.start), y: instants.map((span) => span.line),
    hovertext: instants.map((span) => span.about), hoverinfo: "text", marker: { symbol: "diamond", size: 8, color: colour("p99") },
  });

  const height = Math.max(...bands.map(([first, count]) => first + count));
  const shapes = bands.slice(1).map(([first]) => ({ ...limitLine("y", first - 0.7, ""), line: { color: colour("line"), width: 1 } }));
  byId("timeline").style.height = `${110 + LINE_PIXELS * height}px`;
  draw("timeline", traces, {
    barmode: "overlay",
    margin: { l: 10, r: 10, t: 30, b: 50 },
    uniformtext: { mode: "hide", minsize: 11 },
    xaxis: axis(`${unitName} from the incident's start`, { range: [from / unit, to / unit] }),
    yaxis: axis("", { range: [height - 0.4, -0.6], tickvals: bands.map(([first]) => first), ticktext: incident.lanes.map(inert), ticklabelstandoff: 8, showgrid: false, zeroline: false, fixedrange: true }),
    shapes: incident.limit_ns === null ? shapes : [...shapes, limitLine("x", incident.limit_ns / unit, `limit ${duration(incident.limit_ns)}`)],
  });
}
