//! Folds frames into the state of each run. Memory follows runs, names and gaps.

mod calendar;
mod histogram;
mod open;
mod row;
mod run;
mod texts;

pub use calendar::When;
pub use histogram::Histogram;
pub use open::Open;
pub use row::{Row, Worst, add_launches};
pub use run::Run;

use crate::input::{Damage, Frame, Input};
use anyhow::Result;
use indexmap::IndexMap;

/// All that has been read.
#[derive(Default)]
pub struct Log {
    /// By id, in the order of their first frames.
    pub runs: IndexMap<u64, Run>,
    /// Nothing tells to which run a damaged frame belonged.
    pub damage: Damage,
}

impl Log {
    pub fn read(&mut self, input: Input) -> Result<()> {
        self.read_with(input, |_| Ok(()))
    }

    /// Also hands each frame to `take`, unless it has been read before.
    pub fn read_with(
        &mut self,
        input: Input,
        mut take: impl FnMut(&Frame<'_>) -> Result<()>,
    ) -> Result<()> {
        let damage = input.read(|frame| {
            let is_new = self.runs.entry(frame.header.run).or_default().add(frame);
            if is_new { take(frame) } else { Ok(()) }
        })?;
        self.damage.frames += damage.frames;
        self.damage.bytes += damage.bytes;
        Ok(())
    }
}

/// A record that decodes, but contradicts itself.
struct Malformed;

/// The value that came in the frame with the highest sequence number.
pub struct Latest<T>(Option<(u64, T)>);

impl<T> Latest<T> {
    fn offer(&mut self, sequence: u64, value: T) {
        if self.0.as_ref().is_none_or(|(latest, _)| sequence >= *latest) {
            self.0 = Some((sequence, value));
        }
    }

    pub fn get(&self) -> Option<&T> {
        self.0.as_ref().map(|(_, value)| value)
    }
}

impl<T> Default for Latest<T> {
    fn default() -> Self {
        Self(None)
    }
}
