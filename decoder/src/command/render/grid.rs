//! Lays out names and figures in columns that fit a width. No name is ever shortened.

use crate::command::units::TIME;
use textwrap::core::Word;
use unicode_width::UnicodeWidthStr;

/// Spaces between columns.
pub const GAP: usize = 2;
/// Columns of figures are given up to leave the names this much.
const LEAST_NAME_WIDTH: usize = 12;

/// Sentences are wrapped here, also in a wider terminal.
const PROSE_COLUMNS: usize = 100;

#[derive(Clone, Copy)]
pub struct Column {
    pub heading: &'static str,
    /// The heading where space is short.
    pub brief: &'static str,
    /// In a narrow terminal, the columns with the least of this go first.
    pub importance: u8,
}

impl Column {
    pub const fn new(heading: &'static str, importance: u8) -> Self {
        Self { heading, brief: heading, importance }
    }
}

pub struct Line {
    pub indent: usize,
    pub name: String,
    /// One for each column, or none in a line that heads a group.
    pub cells: Vec<String>,
}

pub struct Grid<'a> {
    pub title: &'static str,
    pub columns: &'a [Column],
    pub lines: Vec<Line>,
}

/// A column that is shown.
struct Slot {
    index: usize,
    heading: &'static str,
    width: usize,
}

impl Grid<'_> {
    /// Nothing, if it has no line.
    pub fn render(&self, limit: usize) -> Option<String> {
        self.lines.first()?;
        let (name_width, slots) = self.fit(limit);
        let row = |name: &str, cell: &dyn Fn(&Slot) -> String| {
            let mut row = format!("{name}{}", spaces(name_width, name));
            for slot in &slots {
                let cell = cell(slot);
                row += &(spaces(GAP + slot.width, &cell) + &cell);
            }
            row + "\n"
        };
        let mut out = row(self.title, &|slot| slot.heading.into());
        out += &"─".repeat(name_width + width_of(&slots));
        out += "\n";
        for line in &self.lines {
            let indent = " ".repeat(line.indent);
            let mut name = format!("{indent}{}", line.name);
            if line.cells.is_empty() || name.width() > name_width {
                out += &wrap(&line.name, limit, &indent, &indent);
                name.clear();
            }
            if !line.cells.is_empty() {
                out += &row(&name, &|slot| line.cells[slot.index].clone());
            }
        }
        Some(out)
    }

    /// The width of the names, and the columns that fit beside them.
    fn fit(&self, limit: usize) -> (usize, Vec<Slot>) {
        let rows = self.lines.iter().filter(|line| !line.cells.is_empty());
        let names = rows.map(|line| line.indent + line.name.width());
        let wanted = names.fold(self.title.width(), usize::max);
        let mut slots = self.slots(|column| column.heading);
        if wanted + width_of(&slots) > limit {
            slots = self.slots(|column| column.brief);
        }
        while slots.len() > 1 && wanted.min(LEAST_NAME_WIDTH) + width_of(&slots) > limit {
            let least = slots.iter().map(|slot| self.columns[slot.index].importance).min();
            slots.retain(|slot| Some(self.columns[slot.index].importance) != least);
        }
        let available = limit.saturating_sub(width_of(&slots)).max(self.title.width());
        (wanted.min(available), slots)
    }

    fn slots(&self, heading: fn(&Column) -> &'static str) -> Vec<Slot> {
        let slot = |(index, heading): (usize, &'static str)| {
            let cells = self.lines.iter().filter_map(|line| line.cells.get(index));
            let width = cells.map(|cell| cell.width()).fold(heading.width(), usize::max);
            Slot { index, heading, width }
        };
        self.columns.iter().map(heading).enumerate().map(slot).collect()
    }
}

fn width_of(slots: &[Slot]) -> usize {
    slots.iter().map(|slot| GAP + slot.width).sum()
}

/// What `text` lacks to be `width` wide.
fn spaces(width: usize, text: &str) -> String {
    " ".repeat(width.saturating_sub(text.width()))
}

/// A paragraph that hangs from `lead`.
pub fn prose(lead: &str, text: &str, columns: usize) -> String {
    indented(text, columns, lead, &" ".repeat(lead.chars().count()))
}

pub fn indented(text: &str, columns: usize, first: &str, rest: &str) -> String {
    wrap(text, columns.min(PROSE_COLUMNS), first, rest)
}

/// `text` as whole lines, the first after `first` and the others after `rest`.
pub fn wrap(text: &str, width: usize, first: &str, rest: &str) -> String {
    // Given several lines at once, textwrap measures each one's start by the first indent.
    let fill = |(index, line)| {
        let options = textwrap::Options::new(width)
            .word_separator(textwrap::WordSeparator::Custom(words))
            .word_splitter(textwrap::WordSplitter::NoHyphenation)
            .initial_indent(if index == 0 { first } else { rest })
            .subsequent_indent(rest);
        textwrap::fill(line, options) + "\n"
    };
    text.split('\n').enumerate().map(fill).collect()
}

/// A figure stays on one line with its unit.
fn words(line: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
    let is_symbol = |word| {
        TIME[..5].iter().any(|(_, names)| names[0] == word) || ["MHz", "GHz"].contains(&word)
    };
    let may_break = move |at: &usize| {
        let (before, after) = line.split_at(*at);
        let next = after.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        let is_unit = before.trim_end().ends_with(|c: char| c.is_ascii_digit()) && is_symbol(next);
        !after.starts_with(' ') && !is_unit
    };
    let breaks = line.match_indices(' ').map(|(at, _)| at + 1).filter(may_break);
    let mut start = 0;
    let pieces =
        breaks.chain([line.len()]).map(move |end| &line[std::mem::replace(&mut start, end)..end]);
    Box::new(pieces.filter(|piece| !piece.is_empty()).map(Word::from))
}
