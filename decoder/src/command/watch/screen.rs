//! Lays a snapshot out as the lines of a terminal.

use super::alerts;
use super::live::{HISTORY, RECENT_WINDOWS};
use super::live_columns::{CELL, Key};
use super::snapshot::{Peak, Recent, Runs, Snapshot};
use super::view::{HELP, View};
use crate::command::units;
use crate::report::Row;
use crate::text;
use clap::ValueEnum;
use crossterm::style::{ContentStyle, StyledContent, Stylize};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// The lines that are not rows: three above them, and one below.
pub const FRAME_LINES: usize = 4;
/// Columns are given up to leave this much to the names, and to the sparklines.
const LEAST_NAME: usize = 20;
const LEAST_SPARKLINE: usize = SPARKLINE.len();
const SPARKLINE: &str = "max by window";
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

pub type Line = Vec<StyledContent<String>>;

struct Layout {
    name: usize,
    keys: Vec<Key>,
    sparkline: usize,
}

/// Just `height` lines, none wider than `width`.
pub fn lines(title: &str, snapshot: &Snapshot, view: &mut View, size: (u16, u16)) -> Vec<Line> {
    let (width, height) = (usize::from(size.0), usize::from(size.1));
    let (rows, page) = (view.rows(snapshot), height.saturating_sub(FRAME_LINES));
    view.top = view.top.min(rows.len().saturating_sub(page));
    let longest = rows.iter().map(|(name, row, _)| name.width() + value(*row).width()).max();
    let layout = Layout::new(longest.unwrap_or(0), view.sort, width);

    let alerts = vec![alerts::all(snapshot).join(", ").red()];
    let mut lines = vec![status(title, snapshot, view), alerts, layout.heading(view)];
    let shown = rows.iter().skip(view.top).take(page);
    lines.extend(shown.map(|(name, row, recent)| layout.row(name, *row, recent)));
    lines.resize(height.saturating_sub(1).max(1), Line::new());
    lines.push(footer(view, rows.len(), page));
    lines.into_iter().take(height).map(|line| clipped(line, width)).collect()
}

fn status(title: &str, snapshot: &Snapshot, view: &View) -> Line {
    let Runs { live, quiet, capped, .. } = snapshot.runs;
    let state = match snapshot.silence {
        _ if view.is_paused => "PAUSED".to_owned().yellow(),
        None => "WAITING for frames".to_owned().yellow(),
        Some(_) if live > 0 => "LIVE".to_owned().green(),
        Some(silence) if quiet > 0 => {
            format!("QUIET for {}", units::duration(silence.as_nanos() as f64)).red()
        }
        Some(_) if capped > 0 => "CAPPED".to_owned().red(),
        Some(_) => "ENDED".to_owned().stylize(),
    };
    let counts = snapshot.runs.by_state().into_iter().filter(|(_, count)| *count > 0);
    let counts: Vec<_> = counts.map(|(state, count)| format!("{count} {state}")).collect();
    let runs =
        if counts.is_empty() { String::new() } else { format!("  runs: {}", counts.join(", ")) };
    let recent = format!("  (rates and times of the last {RECENT_WINDOWS} windows)");
    vec![state.bold(), format!("  {title}{runs}").stylize(), recent.dim()]
}

fn footer(view: &View, rows: usize, page: usize) -> Line {
    let filter = text::printable(&view.filter);
    if view.is_typing {
        let help = "  Enter keeps it, Esc clears it".to_owned();
        return vec![format!("filter: {filter}▏").bold(), help.dim()];
    }
    let filter =
        if filter.is_empty() { filter } else { format!("filter: {filter} (Esc clears)  ") };
    let part = format!("{}-{} of {rows}  ", view.top + 1, view.top + page);
    vec![(filter + if rows > page { &part } else { "" }).bold(), HELP.to_owned().dim()]
}

impl Layout {
    fn new(longest_name: usize, sort: Key, width: usize) -> Self {
        let mut keys = Key::value_variants()[1..].to_vec();
        let left = |keys: &[Key]| width.saturating_sub(keys.len() * CELL);
        let wanted = longest_name.max(CELL);
        while keys.len() > 1 && left(&keys) < wanted.min(LEAST_NAME) + 2 + LEAST_SPARKLINE {
            let least = keys.iter().copied().min_by_key(|key| (*key == sort, key.importance()));
            keys.retain(|key| Some(*key) != least);
        }
        let name = wanted.min(left(&keys).saturating_sub(2 + LEAST_SPARKLINE)).max(CELL);
        Self { sparkline: left(&keys).saturating_sub(name + 2).min(HISTORY), name, keys }
    }

    fn heading(&self, view: &View) -> Line {
        let arrow = if view.is_reversed == (view.sort == Key::Name) { "▾" } else { "▴" };
        let title =
            |key: Key| format!("{}{}", if key == view.sort { arrow } else { "" }, key.heading());
        let cells: String = self.keys.iter().map(|key| format!("{:>CELL$}", title(*key))).collect();
        let name = padded(&title(Key::Name), self.name);
        vec![format!("{name}{cells}  {SPARKLINE:<0$}", self.sparkline).reverse()]
    }

    fn row(&self, name: &str, row: Row<'_>, recent: &Recent) -> Line {
        let style = if recent.is_live { ContentStyle::new() } else { ContentStyle::new().dim() };
        let marked = |has_fault| if has_fault { style.red().bold() } else { style };
        let cells: String =
            self.keys.iter().map(|key| format!("{:>CELL$}", key.cell(row, recent))).collect();
        let name =
            marked(recent.has_fault).apply(padded(&(name.to_owned() + &value(row)), self.name));
        let peaks = &recent.peaks[..recent.peaks.len().min(self.sparkline)];
        let top = peaks.iter().flatten().map(|peak| peak.height).max().unwrap_or(0).max(1);
        let bar = |Peak { height, has_fault }| {
            let level =
                (u128::from(height) * BARS.len() as u128).div_ceil(top.into()).saturating_sub(1);
            marked(has_fault).apply(BARS[level as usize].into())
        };
        let bars = peaks.iter().rev().map(|peak| peak.map_or(style.apply(" ".into()), bar));
        let cells = style.apply(cells + &" ".repeat(2 + self.sparkline - peaks.len()));
        [name, cells].into_iter().chain(bars).collect()
    }
}

/// A counter's last sample, to stand after its name.
fn value(row: Row<'_>) -> String {
    match row {
        Row::Series(series) if series.last.0.to_f64().is_some() => {
            format!(" = {}", units::number(series.last))
        }
        _ => String::new(),
    }
}

fn padded(text: &str, width: usize) -> String {
    let text =
        if text.width() > width { cut(text, width - 1).to_owned() + "…" } else { text.into() };
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

fn cut(text: &str, width: usize) -> &str {
    let mut used = 0;
    let is_past = |c: char| {
        used += c.width().unwrap_or(0);
        used > width
    };
    &text[..text.find(is_past).unwrap_or(text.len())]
}

fn clipped(line: Line, mut width: usize) -> Line {
    let pieces = line.into_iter().map(|piece| {
        let text = cut(piece.content(), width);
        width = width.saturating_sub(piece.content().width());
        piece.style().apply(text.to_owned())
    });
    pieces.collect()
}
