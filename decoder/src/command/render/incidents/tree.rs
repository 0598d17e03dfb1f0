//! An incident's spans as a tree, each beside its usual time and its place in the incident.

use super::words;
use crate::command::incident::{Elsewhere, Incident, Span};
use crate::command::render::grid::{Column, GAP, Grid, Line};
use crate::command::render::labels;
use crate::command::units::{self, ABSENT, nanos};
use crate::report::Kind;
use indexmap::IndexMap;
use std::ops::RangeInclusive;
use unicode_width::UnicodeWidthStr;

const COLUMNS: [Column; 4] = [
    Column::new("start", 2),
    Column::new("took", 4),
    Column::new("usual", 3),
    Column::new("timeline", 1),
];
/// So many ordinary siblings of one row share a line.
const FOLDED: usize = 4;
/// The widths of the timeline.
const BAR: RangeInclusive<usize> = 12..=48;

struct Tree<'a> {
    spans: &'a [Span],
    /// The spans that keep a line of their own.
    is_notable: Vec<bool>,
    /// Ordinary spans from just before and after the incident are not.
    is_shown: Vec<bool>,
    culprits: &'a [usize],
    /// Each line, and what its timeline shows.
    lines: Vec<(Line, Vec<Stroke>)>,
}

struct Stroke {
    start_ns: i64,
    duration_ns: u64,
    kind: Kind,
}

pub fn render(incident: &Incident, expand: bool, columns: usize) -> Option<String> {
    let spans = &incident.spans[..];
    let (from_ns, to_ns) = incident.summary.interval.clone().into_inner();
    let subject_end_ns = spans.iter().find(|span| span.is_subject).map_or(0, Span::end_ns);
    let interval = from_ns..=to_ns.max(subject_end_ns).max(from_ns + 1);
    let culprits = incident.diagnosis.culprit.as_ref().map_or(&[][..], |culprit| &culprit.spans);
    let is_notable =
        if expand { vec![true; spans.len()] } else { notable(incident, to_ns - from_ns) };
    // GPU work is placed at its launch, so earlier work may well have run at the time.
    let shows_margins = incident.summary.id.kind.is_gpu_work();
    let meets = |span: &Span| span.offset_ns <= *interval.end() && span.end_ns() >= from_ns;
    let both = spans.iter().zip(&is_notable);
    let is_shown: Vec<_> =
        both.map(|(span, notable)| *notable || shows_margins || meets(span)).collect();
    let roots: Vec<_> =
        (0..spans.len()).filter(|at| spans[*at].parent.is_none() && is_shown[*at]).collect();
    let mut tree = Tree { spans, is_notable, is_shown, culprits, lines: Vec::new() };
    for lane in roots.chunk_by(|a, b| spans[*a].lane() == spans[*b].lane()) {
        let name = match spans[lane[0]].lane() {
            None => "start/end ranges".into(),
            Some(id) => {
                let own = spans.iter().filter(|span| span.thread == id);
                labels::thread(id, own.filter_map(|span| span.thread_name.as_deref()).next())
            }
        };
        tree.lines.push((Line { indent: 0, name, cells: Vec::new() }, Vec::new()));
        tree.add(lane, "", FOLDED);
    }
    incident.elsewhere.iter().for_each(|process| tree.add_process(process));
    let bar_width = columns.saturating_sub(width(&tree.lines)?).clamp(*BAR.start(), *BAR.end());
    let lines = tree.lines.into_iter().map(|(mut line, strokes)| {
        line.cells.extend((!strokes.is_empty()).then(|| bar(&strokes, &interval, bar_width)));
        line
    });
    Grid { title: "What ran", columns: &COLUMNS, lines: lines.collect() }.render(columns)
}

/// The subject, the suspects, what is open or far slower than usual, and all that is around those.
fn notable(Incident { spans, diagnosis, .. }: &Incident, length_ns: i64) -> Vec<bool> {
    let is_slow = |span: &Span| {
        let usual_ns = span.usual_ns.unwrap_or(u64::MAX);
        span.duration_ns.saturating_sub(usual_ns) > usual_ns.max(length_ns.unsigned_abs() / 10)
    };
    let mut notable: Vec<_> =
        spans.iter().map(|it| it.is_subject || it.is_open || is_slow(it)).collect();
    for suspect in diagnosis.culprit.iter().chain(&diagnosis.waited_in).chain(&diagnosis.meanwhile)
    {
        suspect.spans.iter().for_each(|at| notable[*at] |= suspect.spans.len() < FOLDED);
    }
    for (at, span) in spans.iter().enumerate().rev() {
        if let Some(parent) = span.parent {
            notable[parent] |= notable[at];
        }
    }
    notable
}

impl Tree<'_> {
    fn add(&mut self, siblings: &[usize], prefix: &str, folded: usize) {
        let groups = self.fold(siblings, folded);
        for (place, members) in groups.iter().enumerate() {
            let is_last = place + 1 == groups.len();
            let (branch, trunk) = if is_last { ("└ ", "  ") } else { ("├ ", "│ ") };
            let name = format!("{prefix}{branch}{}", self.label(members));
            let cells = self.cells(members);
            let stroke = |it: &Span| Stroke {
                start_ns: it.offset_ns,
                duration_ns: it.duration_ns,
                kind: it.id.kind,
            };
            let strokes = members.iter().map(|at| stroke(&self.spans[*at])).collect();
            self.lines.push((Line { indent: 0, name, cells }, strokes));
            let inner = members.iter().flat_map(|at| &self.spans[*at].children).copied();
            let folded = if members.len() > 1 { 2 } else { FOLDED };
            self.add(&Vec::from_iter(inner), &format!("{prefix}{trunk}"), folded);
        }
    }

    fn add_process(&mut self, process: &Elsewhere) {
        let name = words::program(process.executable.as_deref(), process.process_id);
        let name = format!("in {name}{}", words::by_clock(process.compared_by));
        self.lines.push((Line { indent: 0, name, cells: Vec::new() }, Vec::new()));
        for (place, span) in process.spans.iter().enumerate() {
            let branch = if place + 1 == process.spans.len() { "└ " } else { "├ " };
            let took =
                format!("{}{}", if span.is_open { "open " } else { "" }, nanos(span.duration_ns));
            let times = [took, span.usual_ns.map_or(ABSENT.into(), nanos)];
            let times = if span.id.kind.is_instant() { Default::default() } else { times };
            let cells = [units::signed(span.offset_ns)].into_iter().chain(times).collect();
            let stroke = Stroke {
                start_ns: span.offset_ns,
                duration_ns: span.duration_ns,
                kind: span.id.kind,
            };
            self.lines.push((
                Line { indent: 0, name: format!("{branch}{}", labels::row(&span.id)), cells },
                vec![stroke],
            ));
        }
    }

    /// Siblings need not be neighbours to share a line, because a loop has several stages.
    fn fold(&self, siblings: &[usize], folded: usize) -> Vec<Vec<usize>> {
        let mut by_row = IndexMap::<_, Vec<_>>::new();
        for &at in siblings.iter().filter(|at| self.is_shown[**at]) {
            let key = (self.spans[at].row, self.is_notable[at].then_some(at));
            by_row.entry(key).or_default().push(at);
        }
        let (mut groups, few): (Vec<_>, _) =
            by_row.into_values().partition(|all| all.len() >= folded);
        groups.extend(few.into_iter().flatten().map(|at| vec![at]));
        groups.sort();
        groups
    }

    fn label(&self, members: &[usize]) -> String {
        let first = &self.spans[members[0]];
        let mut label = labels::row(&first.id);
        if let (Some(id), [_]) = (&first.instance_id, members) {
            label += &format!(", id {id}");
        }
        match first.id.kind {
            kind if kind.is_gpu_work() => label.insert_str(0, "GPU: "),
            Kind::Mark if first.is_subject => {
                label += &format!(" (mark) = {}", units::number(first.payload))
            }
            Kind::Counter if members.len() == 1 => {
                label += &format!(" = {}", units::number(first.payload))
            }
            Kind::Counter => label += " (counter)",
            Kind::Mark => label += " (mark)",
            Kind::Trigger => label += " (trigger)",
            _ => {}
        }
        if members.len() > 1 {
            label += &format!(" ×{}", units::count(members.len() as u64));
        }
        if members.len() > 1 && !first.id.kind.is_instant() {
            let total_ns = members.iter().map(|at| self.spans[*at].duration_ns as f64).sum();
            label += &format!(", in all {}", units::duration(total_ns));
        }
        if members.iter().any(|at| self.culprits.contains(at)) {
            label += " ◀";
        }
        label
    }

    fn cells(&self, members: &[usize]) -> Vec<String> {
        let first = &self.spans[members[0]];
        let start = if first.offset_ns == 0 { "0".into() } else { units::signed(first.offset_ns) };
        if first.id.kind.is_instant() {
            return vec![start, String::new(), String::new()];
        }
        let longest =
            nanos(members.iter().map(|at| self.spans[*at].duration_ns).max().unwrap_or(0));
        let took = match members {
            [_] if first.is_open => format!("open {longest}"),
            [_] => longest,
            _ => format!("≤{longest}"),
        };
        vec![start, took, first.usual_ns.map_or(ABSENT.into(), nanos)]
    }
}

/// What the lines take without the timeline, if there are any.
fn width(lines: &[(Line, Vec<Stroke>)]) -> Option<usize> {
    let rows = || lines.iter().map(|(line, _)| line).filter(|line| !line.cells.is_empty());
    let column = |at: usize| {
        rows().map(|it| it.cells[at].width()).fold(COLUMNS[at].heading.len(), usize::max)
    };
    let names = rows().map(|line| line.name.width()).max()?;
    Some(names + (0..COLUMNS.len() - 1).map(column).sum::<usize>() + COLUMNS.len() * GAP)
}

/// Where in the incident's time the spans ran.
fn bar(strokes: &[Stroke], interval: &RangeInclusive<i64>, width: usize) -> String {
    let (from_ns, to_ns) = (*interval.start(), *interval.end());
    let place = |at_ns: i64| (at_ns - from_ns) as f64 / (to_ns - from_ns) as f64 * width as f64;
    let mut cells = vec!['·'; width];
    let end_ns = |it: &Stroke| it.start_ns + it.duration_ns.min(1 << 60).cast_signed();
    for it in strokes.iter().filter(|it| it.start_ns <= to_ns && end_ns(it) >= from_ns) {
        let (start, end) = (place(it.start_ns).max(0.0), place(end_ns(it)).min(width as f64));
        if end - start >= 1.0 {
            let stroke = if it.kind.is_gpu_work() { '═' } else { '━' };
            cells[start.round() as usize..end.round() as usize].fill(stroke);
        } else if let cell @ '·' = &mut cells[(start as usize).min(width - 1)] {
            *cell = '•';
        }
    }
    cells.into_iter().collect()
}
