//! What the user has chosen to see, and the keys that change it.

use super::live_columns::Key;
use super::snapshot::{Recent, Snapshot};
use crate::command::render::labels;
use crate::report::Row;
use clap::ValueEnum;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use std::ops::ControlFlow;

pub const HELP: &str = "q quit  ←→ sort  r reverse  / filter  ↑↓ scroll  space pause";

#[derive(Default)]
pub struct View {
    pub sort: Key,
    pub is_reversed: bool,
    pub filter: String,
    pub is_typing: bool,
    pub is_paused: bool,
    /// The first row that is shown. Drawing keeps it within the table.
    pub top: usize,
}

impl View {
    /// `page` is how many rows fit.
    pub fn press(&mut self, key: KeyEvent, page: usize) -> ControlFlow<()> {
        let has_control = key.modifiers.contains(KeyModifiers::CONTROL);
        match key.code {
            KeyCode::Char('c') if has_control => return ControlFlow::Break(()),
            KeyCode::Char(_) if has_control => {}
            KeyCode::Char(c) if self.is_typing => {
                self.filter.push(c);
                self.top = 0;
            }
            KeyCode::Backspace if self.is_typing => _ = self.filter.pop(),
            KeyCode::Enter => self.is_typing = false,
            KeyCode::Esc => (self.filter, self.is_typing) = (String::new(), false),
            KeyCode::Char('q' | 'Q') => return ControlFlow::Break(()),
            KeyCode::Char('/') => self.is_typing = true,
            KeyCode::Char('r') => self.is_reversed ^= true,
            KeyCode::Char(' ') => self.is_paused ^= true,
            KeyCode::Left | KeyCode::Char('<') => self.move_sort(-1),
            KeyCode::Right | KeyCode::Char('>') => self.move_sort(1),
            KeyCode::Up => self.top = self.top.saturating_sub(1),
            KeyCode::Down => self.top = self.top.saturating_add(1),
            KeyCode::PageUp => self.top = self.top.saturating_sub(page),
            KeyCode::PageDown => self.top = self.top.saturating_add(page),
            KeyCode::Home => self.top = 0,
            KeyCode::End => self.top = usize::MAX,
            _ => {}
        }
        ControlFlow::Continue(())
    }

    fn move_sort(&mut self, step: isize) {
        let keys = Key::value_variants();
        self.sort = keys[(self.sort as isize + step).rem_euclid(keys.len() as isize) as usize];
        (self.is_reversed, self.top) = (false, 0);
    }

    /// Those that the filter admits, in order, each with its name.
    pub fn rows<'a>(&self, snapshot: &'a Snapshot) -> Vec<(String, Row<'a>, &'a Recent)> {
        let filter = self.filter.to_lowercase();
        let named = snapshot
            .chains()
            .chain(snapshot.rows())
            .map(|(row, recent)| (labels::path(row.id()), row, recent));
        let mut rows: Vec<_> =
            named.filter(|(name, ..)| name.to_lowercase().contains(&filter)).collect();
        // Floats that are not negative order as their bits do.
        rows.sort_by_cached_key(|(name, row, recent)| {
            (std::cmp::Reverse(self.sort.figure(*row, recent).map(f64::to_bits)), name.clone())
        });
        if self.is_reversed {
            rows.reverse();
        }
        rows
    }
}
