//! A comparison for people.

use super::{Change, ChangeKind, Diff, Measured, Step};
use crate::command::render::grid::{self, Column, Grid, Line};
use crate::command::render::labels;
use crate::command::units::{self, ABSENT};

const COMPARED: [Column; 10] = [
    Column::new("old mean", 4),
    Column::new("new mean", 4),
    Column::new("mean", 7),
    Column::new("noise", 3),
    Column::new("min", 5),
    Column::new("p50", 5),
    Column::new("p99", 5),
    Column::new("old max", 1),
    Column::new("new max", 1),
    Column::new("verdict", 7),
];
const ALONE: [Column; 4] = [
    Column::new("count", 3),
    Column::new("total", 1),
    Column::new("mean", 4),
    Column { heading: "observed max", brief: "obs. max", importance: 2 },
];
const LEGEND: &str = "A shift: the figure has moved by more than it varies within each side. \
    \"noise\" is how far the mean could have moved by chance.";

/// Of new rows, of vanished ones, and of the notes on rows, so many are listed and the rest counted.
const LISTED: usize = 5;

/// What is listed, besides the shifts.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Brief,
    /// The unclear rows that may be slower.
    Unclear,
    All,
}

pub fn render(diff: &Diff, extent: Extent, columns: Option<usize>) -> String {
    let columns = columns.unwrap_or(usize::MAX);
    let prose = |lead, text: &str| grid::prose(lead, text, columns);
    let grid = |title, layout, lines| Grid { title, columns: layout, lines }.render(columns);
    let most = if extent == Extent::All { usize::MAX } else { LISTED };
    let more = |count: usize| {
        (count > most)
            .then(|| prose("", &format!("and {} more", units::count((count - most) as u64))))
    };

    let shown =
        diff.changes.iter().filter(|it| extent == Extent::All || it.verdict <= ChangeKind::Faster);
    let shown = shown.chain(diff.maybe_slower().filter(|_| extent == Extent::Unclear));
    let compared = grid("Range", &COMPARED, shown.filter_map(compared).collect());
    let legend = compared.as_ref().map(|_| prose("* ", LEGEND));
    let [new, vanished] =
        [("New", ChangeKind::New), ("Vanished", ChangeKind::Vanished)].map(|(title, verdict)| {
            let listed =
                grid(title, &ALONE, diff.of(verdict).take(most).filter_map(alone).collect())?;
            Some(listed + &more(diff.of(verdict).count()).unwrap_or_default())
        });
    let listed =
        diff.notes.iter().take(most.saturating_add(diff.notes_on_sides)).map(|it| prose("! ", it));
    let notes: String = listed.chain(more(diff.notes.len() - diff.notes_on_sides)).collect();
    let notes = Some(notes).filter(|notes| !notes.is_empty());
    let blocks = [compared, legend, new, vanished, notes, Some(prose("", &summary(diff, extent)))];
    blocks.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

pub fn on_rate(change: &Change) -> Option<String> {
    let [old, new] =
        change.rates()?.map(|per_second| units::count((per_second * 60.0).round() as u64));
    Some(format!("{} ran {new} times a minute, and before {old}.", labels::quoted(&change.id)))
}

fn compared(change: &Change) -> Option<Line> {
    let sides = [change.old.as_ref()?, change.new.as_ref()?];
    let [old_mean, new_mean] = sides.map(|row| units::duration(row.mean_ns));
    let [old_max, new_max] = sides.map(|row| units::nanos(row.max_ns));
    let [mean, min, p50, p99] = [change.mean, change.min, change.p50, change.p99].map(step);
    let noise =
        change.mean?.noise_percent.map_or("?".into(), |noise| format!("±{}", percent(noise)));
    let verdict = word(change.verdict).into();
    let cells = vec![old_mean, new_mean, mean, noise, min, p50, p99, old_max, new_max, verdict];
    Some(Line { indent: 0, name: labels::path(&change.id), cells })
}

fn alone(change: &Change) -> Option<Line> {
    let Measured { count, total_ns, mean_ns, max_ns, .. } =
        *change.new.as_ref().or(change.old.as_ref())?;
    let [total, max] = [total_ns, max_ns].map(units::nanos);
    let cells = vec![units::count(count), total, units::duration(mean_ns), max];
    Some(Line { indent: 0, name: labels::path(&change.id), cells })
}

fn step(step: Option<Step>) -> String {
    let Some(Step { percent: moved, is_shift, .. }) = step else { return format!("{ABSENT} ") };
    let sign = if moved < 0.0 { "-" } else { "+" };
    format!("{sign}{}{}", percent(moved.abs()), if is_shift { "*" } else { " " })
}

fn percent(value: f64) -> String {
    if value < 99.95 {
        format!("{value:.1}%")
    } else {
        format!("{}%", units::count(value.round() as u64))
    }
}

fn word(verdict: ChangeKind) -> &'static str {
    match verdict {
        ChangeKind::Slower => "SLOWER",
        ChangeKind::Faster => "faster",
        ChangeKind::Unclear => "unclear",
        ChangeKind::Same => "same",
        ChangeKind::New => "new",
        ChangeKind::Vanished => "vanished",
    }
}

fn summary(diff: &Diff, extent: Extent) -> String {
    use ChangeKind::{Faster, New, Same, Slower, Unclear, Vanished};
    let count = |verdict| diff.of(verdict).count() as u64;
    let verdicts = [Slower, Faster, Unclear, Same, New, Vanished].into_iter();
    let shown = verdicts.filter(|it| *it == Slower || count(*it) > 0);
    let counted = |it| format!("{} {}", units::count(count(it)), word(it).to_lowercase());
    let counts = Vec::from_iter(shown.map(counted));
    let mut text = format!("At a threshold of {}%: {}.", diff.threshold_percent, counts.join(", "));
    if count(Unclear) > 0 {
        text += " An unclear row has moved, but varies too much to tell: more instances or more runs settle it.";
    }
    if let Some(most) = diff.maybe_slower().next().filter(|_| extent == Extent::Brief) {
        let (name, moved) = (labels::in_full(&most.id), step(most.growth(diff.threshold_percent)));
        text += &format!(
            " That which has grown most is {name}, by {}; --fail-on-unclear fails on such rows.",
            moved.trim_end()
        );
    }
    if extent != Extent::All && count(Slower) + count(Faster) < diff.changes.len() as u64 {
        text += " --all lists every row.";
    }
    text
}
