// What all plots have in common.

/** @param {string} name
 * @returns {string} */
function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** @param {string} title
 * @param {object} more
 * @returns {object} */
function axis(title, more) {
  const line = colour("line");
  return { title: { text: title, standoff: 6 }, gridcolor: line, linecolor: line, zerolinecolor: line, automargin: true, ...more };
}

/** A line across a plot.
 * @param {"x" | "y"} along The axis that `value` is on.
 * @param {number} value
 * @param {string} dash
 * @returns {object} */
function limitLine(along, value, dash) {
  const across = along === "x" ? "y" : "x";
  return {
    type: "line",
    [`${across}ref`]: "paper", [`${across}0`]: 0, [`${across}1`]: 1,
    [`${along}0`]: value, [`${along}1`]: value,
    line: { color: colour("bad"), width: 1.5, dash },
  };
}

/** Upper limits are dashed, and lower ones dotted.
 * @param {Limit} limit
 * @returns {[dash: string, sign: string]} */
function styleOf([text]) {
  return text.includes("min") ? ["dot", "┈┈"] : ["dash", "╌╌"];
}

/** @param {Limit[]} limits
 * @returns {Key[]} */
function limitKeys(limits) {
  return limits.map((limit) => [styleOf(limit)[1], "bad", limit[0]]);
}

/** How many labels of so many pixels fit along a plot.
 * @param {string} id
 * @param {number} pixels
 * @returns {number} */
function labelsAlong(id, pixels) {
  return Math.max(2, Math.floor((byId(id).clientWidth - 60) / pixels));
}

/** The changes that would give a new plot this one's zoom.
 * @param {Plot} plot
 * @param {boolean} isLogarithmic The new one's vertical axis.
 * @returns {object} */
function zoomOf({ layout }, isLogarithmic) {
  if (!layout) return {};
  const { xaxis, yaxis } = layout;
  const [low, high] = yaxis.range.map((end) => (yaxis.type === "log" ? 10 ** Number(end) : Number(end)));
  const vertical = isLogarithmic ? [low > 0 ? low : high / 1000, high].map(Math.log10) : [low, high];
  return { "xaxis.range": [...xaxis.range], ...(yaxis.autorange || !vertical.every(Number.isFinite) ? {} : { "yaxis.range": vertical }) };
}

/** A plot that is drawn again with the same `subject` keeps its zoom.
 * @param {string} id
 * @param {string} subject
 * @param {object[]} traces
 * @param {{yaxis: {type?: string}, [more: string]: unknown}} layout
 * @returns {Promise<Plot>} */
async function draw(id, subject, traces, layout) {
  const plot = /** @type {Plot} */ (byId(id));
  const zoom = plot.dataset.subject === subject ? zoomOf(plot, layout.yaxis.type === "log") : null;
  plot.dataset.subject = subject;
  const common = {
    paper_bgcolor: colour("card"),
    plot_bgcolor: colour("card"),
    font: { color: colour("text"), family: getComputedStyle(document.body).fontFamily, size: 12 },
    margin: { l: 10, r: 24, t: 24, b: 10 },
    showlegend: false,
    hovermode: "closest",
    hoverlabel: { bgcolor: colour("card"), bordercolor: colour("quiet"), font: { color: colour("text") } },
  };
  const options = { displaylogo: false, modeBarButtons: [["zoom2d", "pan2d", "resetScale2d", "toImage"]], doubleClick: "reset" };
  // A double click goes back to what was drawn first, so the zoom comes after that.
  await Plotly.newPlot(plot, traces, { ...common, ...layout }, options);
  return zoom && plot.dataset.subject === subject ? Plotly.relayout(plot, zoom) : plot;
}
