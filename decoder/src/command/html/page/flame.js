// The call tree as a flame graph, with the outermost ranges on top.

const FRAME_PIXELS = 22;
/** Narrower frames that lie side by side are drawn as one. */
const LEAST_FRAME_PIXELS = 3;

/** @param {Data} data
 * @param {View} view
 * @param {Go} go */
function drawFlame(data, view, go) {
  const { frames, notes } = data.calls;
  byId("tree").hidden = !frames.some((frame) => frame.width_ns > 0);
  if (byId("tree").hidden) return;
  // Each frame's parent, and its left edge in the whole graph.
  /** @type {{parent: number | null, left: number}[]} */
  const places = [];
  const [path, edges] = [/** @type {number[]} */ ([]), [0]];
  frames.forEach(({ depth, width_ns }, place) => {
    places.push({ parent: path[depth - 1] ?? null, left: edges[depth] });
    [path[depth], edges[depth + 1], edges[depth]] = [place, edges[depth], edges[depth] + width_ns];
  });
  const chosen = view.frame;
  const [from, whole, top] = chosen === null ? [0, edges[0], -1] : [places[chosen].left, Math.max(1, frames[chosen].width_ns), frames[chosen].depth];
  const above = [];
  for (let place = chosen; place !== null; place = places[place].parent) above.unshift(place);
  const next = frames.findIndex((frame, place) => chosen !== null && place > chosen && frame.depth <= top);
  const below = [...frames.keys()].slice((chosen ?? -1) + 1, next < 0 ? undefined : next);

  /** @type {(made: HTMLElement, depth: number, left: number, share: number) => HTMLElement} */
  const lay = (made, depth, left, share) => {
    Object.assign(made.style, { top: `${(depth + 1) * FRAME_PIXELS}px`, left: `${100 * left}%`, width: `${100 * share}%` });
    return made;
  };
  /** @type {(place: number | null, left: number, share: number) => HTMLElement} */
  const frameAt = (place, left, share) => {
    const frame = place === null ? { name: "all ranges", figures: "", depth: -1, row: NaN } : frames[place];
    const made = button(() => go({ frame: place, show: "tree" }), frame.name);
    [made.title, made.className] = [`${frame.name}\n${frame.figures}`, frame.row === view.range ? "frame subject" : "frame"];
    made.ariaCurrent = String(place === chosen);
    return lay(made, frame.depth, left, share);
  };
  const least = (LEAST_FRAME_PIXELS / Math.max(1, byId("flame").clientWidth)) * whole;
  const wide = below.filter((place) => frames[place].width_ns >= least);
  const buttons = [...[null, ...above].map((place) => frameAt(place, 0, 1)), ...wide.map((place) => frameAt(place, (places[place].left - from) / whole, frames[place].width_ns / whole))];
  /** @type {Map<number | null, number[]>} */
  const narrow = new Map();
  for (const place of below.filter((place) => frames[place].width_ns < least)) {
    const { parent } = places[place];
    if (parent === chosen || (parent !== null && frames[parent].width_ns >= least)) narrow.set(parent, [...(narrow.get(parent) ?? []), place]);
  }
  const rests = [...narrow.values()].flatMap((all) => {
    const width = all.reduce((sum, place) => sum + frames[place].width_ns, 0);
    const made = element("span", "frame rest", `${counted(all.length, "narrow range")}: ${duration(width)}`);
    made.title = `${made.textContent}. Widen the range above, or choose one in the table.`;
    return width < least ? [] : [lay(made, frames[all[0]].depth, (places[all[0]].left - from) / whole, width / whole)];
  });

  const hadFocus = byId("flame").contains(document.activeElement);
  byId("flame").replaceChildren(...rests, ...buttons);
  const deepest = Math.max(top, ...[...wide, ...[...narrow.values()].map((all) => all[0])].map((place) => frames[place].depth));
  byId("flame").style.height = `${(deepest + 2) * FRAME_PIXELS}px`;
  stopAt(buttons, buttons[above.length]);
  if (hadFocus) buttons[above.length].focus({ preventScroll: true });
  const frame = chosen === null ? null : frames[chosen];
  const row = frame?.row ?? null;
  byId("frame-facts").replaceChildren(...(frame ? [`${frame.name}: ${frame.figures}. `] : []), ...(row === null ? [] : [link(() => go(viewOfRange(data, row)), "Open this range")]));
  fill("tree-notes", "p", notes);
}
