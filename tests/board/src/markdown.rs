//! Markdown tables that also line up in a terminal.

use std::fmt;

pub struct Table(Vec<Vec<String>>);

impl Table {
    pub fn new(header: &[&str]) -> Self {
        Self(vec![header.iter().map(ToString::to_string).collect()])
    }

    /// A short row is filled up with empty cells.
    pub fn row(&mut self, label: &str, cells: impl IntoIterator<Item = String>) {
        let mut row: Vec<_> = [label.into()].into_iter().chain(cells).collect();
        row.resize(self.0[0].len(), String::new());
        self.0.push(row);
    }
}

/// The first column is set left, and the figures right.
impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column: usize| {
            self.0.iter().map(|row| row[column].chars().count()).fold(3, usize::max)
        };
        for (number, row) in self.0.iter().enumerate() {
            write!(out, "| {:1$} |", row[0], width(0))?;
            for (column, cell) in row.iter().enumerate().skip(1) {
                write!(out, " {cell:>0$} |", width(column))?;
            }
            writeln!(out)?;
            if number == 0 {
                write!(out, "|{}|", "-".repeat(width(0) + 2))?;
                for column in 1..row.len() {
                    write!(out, "{}:|", "-".repeat(width(column) + 1))?;
                }
                writeln!(out)?;
            }
        }
        Ok(())
    }
}
