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

/** A dashed line across a plot.
 * @param {"x" | "y"} along The axis that `value` is on.
 * @param {number} value
 * @param {string} text
 * @returns {object} */
function limitLine(along, value, text) {
  const across = along === "x" ? "y" : "x";
  return {
    type: "line",
    [`${across}ref`]: "paper", [`${across}0`]: 0, [`${across}1`]: 1,
    [`${along}0`]: value, [`${along}1`]: value,
    line: { color: colour("bad"), width: 1.5, dash: "dash" },
    name: text,
    showlegend: text !== "",
  };
}

/** @param {string} id
 * @param {object[]} traces
 * @param {object} layout
 * @returns {Promise<Plot>} */
function draw(id, traces, layout) {
  const common = {
    paper_bgcolor: colour("card"),
    plot_bgcolor: colour("card"),
    font: { color: colour("text"), family: getComputedStyle(document.body).fontFamily, size: 12 },
    margin: { l: 10, r: 10, t: 30, b: 10 },
    showlegend: true,
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    hovermode: "closest",
    hoverlabel: { bgcolor: colour("card"), bordercolor: colour("quiet"), font: { color: colour("text") } },
  };
  const options = { responsive: true, displaylogo: false, modeBarButtons: [["zoom2d", "pan2d", "resetScale2d", "toImage"]], doubleClick: "reset" };
  return Plotly.newPlot(byId(id), traces, { ...common, ...layout }, options);
}
