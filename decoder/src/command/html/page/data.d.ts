// What the Rust side puts into the page, and the part of plotly.js that the page uses.

interface Data {
  /** Set by `idOf`. */
  id?: string;
  title: string;
  coverage: string;
  filter: string | null;
  attention: Concern[];
  rows: Row[];
  tables: TableData[];
  calls: Calls;
  chains: Chain[];
  incidents: Incident[];
  names: string[];
  on_incidents: string;
  open: string[];
  runs: Run[];
  run_count: number;
  notes: string[];
  version: string;
}

interface Concern {
  concern: string;
  text: string;
  row: number | null;
  chain: number | null;
  run: number | null;
  incident: number | null;
}

type Limit = [text: string, nanos: number];

interface Row {
  name: string;
  domain: string;
  kind: string;
  group: string | null;
  is_judged: boolean;
  limits: Limit[];
  gap_limits: Limit[];
  times: Times | null;
  notes: string[];
}

interface Times {
  figures: string;
  worst: string;
  is_thinned: boolean;
  bars: [low_ns: number, high_ns: number, count: number][];
  courses: Course[];
}

interface Course {
  run: number | null;
  run_count: number;
  origin_ms: number | null;
  extent_ms: [from: number, to: number];
  count: number;
  max_ns: number;
  worst: { at_ms: number; text: string } | null;
  points: Point[];
  judged: Judged[];
}

type Point = [from_ms: number, length_ms: number, peak_ms: number, p50_ns: number | null, p99_ns: number | null, max_ns: number | null, count: number];
type Judged = [
  is_peak_known: boolean,
  min_ns: number | null,
  counts: [overruns: number, underruns: number, late: number, early: number],
  gaps_ns: [shortest: number, longest: number] | null,
];

type Cell = [text: string, key: number | null];

interface TableData {
  id: string;
  title: string;
  home: string;
  headings: string[];
  lines: [place: number, name: string | null, cells: Cell[]][];
  notes: string[];
}

interface Calls {
  nodes: [name: string, row: number | null][];
  pairs: [caller: number, callee: number, total_ns: number, cells: string[]][];
  frames: Frame[];
  notes: string[];
}

interface Frame {
  name: string;
  row: number | null;
  depth: number;
  width_ns: number;
  figures: string;
}

interface Chain {
  name: string;
  group: string | null;
  limit: Limit | null;
  headings: string[];
  stages: { name: string; cells: string[]; usual_ns: [wait: number, run: number]; worst_ns: [wait: number, run: number] }[];
  sentences: string[];
}

interface Incident {
  what: string;
  when: string;
  alarm: string;
  run: number;
  row: number | null;
  at_ms: number;
  cause: string | null;
  spent_ns: [running: number, blocked: number, preempted: number] | null;
  limit_ns: number | null;
  observed_ns: number;
  sentences: string[];
  lanes: string[];
  spans: Span[];
}

type Span = [
  lane: number,
  depth: number,
  name: number,
  offset_ns: number,
  duration_ns: number,
  usual_ns: number | null,
  role: 0 | 1 | 2,
  is_open: boolean,
];

interface Run {
  name: string;
  about: string;
  ending: string;
  is_orderly: boolean;
  is_listed: boolean;
  origin_ms: number | null;
  extent_ms: [from: number, to: number];
}

/** What is open, which the address holds. Numbers are places in the data. */
interface View {
  range: number | null;
  run: number | null;
  incident: number | null;
  chain: number | null;
  frame: number | null;
  /** The element to bring into view. */
  show: string;
  search: string;
  /** By table. */
  sorts: Record<string, Order>;
  logarithmic: boolean;
}

interface Order {
  heading: string;
  isRising: boolean;
}

/** Opens something, as a step that Back undoes. */
type Go = (changes: Partial<View>) => void;

/** A sign, its colour, and what it stands for. */
type Key = [sign: string, colour: string, text: string];

interface PlotAxis {
  range: (number | string)[];
  autorange?: boolean;
  type?: string;
}

interface Plot extends HTMLElement {
  layout?: { xaxis: PlotAxis; yaxis: PlotAxis };
  on(event: "plotly_click", listener: (event: { points: { customdata?: number }[] }) => void): void;
  on(event: "plotly_relayout", listener: () => void): void;
}

declare const Plotly: {
  newPlot(element: HTMLElement, traces: object[], layout: object, options: object): Promise<Plot>;
  relayout(element: HTMLElement, changes: object): Promise<Plot>;
  restyle(element: HTMLElement, changes: object, traces: number[]): Promise<Plot>;
};
