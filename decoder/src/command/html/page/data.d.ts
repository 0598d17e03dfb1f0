// What the Rust side puts into the page, and the part of plotly.js that the page uses.

interface Data {
  title: string;
  coverage: string;
  filter: string | null;
  origin_ms: number | null;
  extent_ms: [from: number, to: number];
  attention: Concern[];
  rows: Row[];
  incidents: Incident[];
  names: string[];
  on_incidents: string;
  open: string[];
  runs: string[];
  notes: string[];
  version: string;
}

interface Concern {
  concern: string;
  text: string;
  row: number | null;
}

interface Row {
  name: string;
  domain: string;
  kind: string;
  group: string | null;
  count: number;
  budgets: { max_ns: number | null; min_ns: number | null }[];
  misses: number | null;
  headroom_ns: number | null;
  values: [last: string, min: string, mean: string, max: string] | null;
  value_limits: string[];
  times: Times | null;
  notes: string[];
}

interface Times {
  total_ns: number;
  mean_ns: number | null;
  min_ns: number | null;
  p50_ns: number | null;
  p90_ns: number | null;
  p99_ns: number | null;
  max_ns: number | null;
  is_thinned: boolean;
  worst: { at_ms: number | null; text: string } | null;
  bars: [low_ns: number, high_ns: number, count: number][];
  points: (Point | null)[];
  point_ms: number;
}

type Point = [at_ms: number, p50_ns: number | null, p99_ns: number | null, max_ns: number, count: number, misses: number];

interface Incident {
  what: string;
  when: string;
  at_ms: number | null;
  row: number | null;
  limit_ns: number | null;
  observed_ns: number;
  is_ending: boolean;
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

interface Column {
  title: string;
  /** What it is sorted by. Texts are set to the left. */
  key: (row: Row) => number | string | null;
  cell: (row: Row) => string;
  isText?: boolean;
  isBad?: (row: Row) => boolean;
}

interface Plot extends HTMLElement {
  on(event: "plotly_click", listener: (event: { points: { customdata?: number }[] }) => void): void;
}

declare const Plotly: {
  newPlot(element: HTMLElement, traces: object[], layout: object, options: object): Promise<Plot>;
};
