//! How long a row usually took as its run went on, in a few bytes and whatever the order of the windows.

use rangekeeper_core::model::Timing;

/// So a long run has from half as many.
const MOST_STRETCHES: usize = 23;
/// Levels are integers, whose sums do not depend on their order.
const LEVELS_IN_A_DOUBLING: f32 = 1024.0;

/// Most rows of a fleet are names with an id, which have one window and so need no memory of their own.
#[derive(Clone, Default)]
pub enum Course {
    #[default]
    Empty,
    One {
        window: u32,
        level: u32,
    },
    Many(Box<Stretches>),
}

/// Windows share a stretch if their numbers agree but for the lowest `shift` bits.
#[derive(Clone, Default)]
pub struct Stretches {
    shift: u32,
    /// By rising `key`.
    all: Vec<Stretch>,
}

#[derive(Clone, Copy)]
struct Stretch {
    key: u32,
    windows: u32,
    levels: u64,
}

impl Course {
    /// A window's level is the logarithm of its mean, without its longest instance.
    pub(super) fn add(&mut self, window: u64, &Timing { count, total_ns, max_ns, .. }: &Timing) {
        let usual_ns = match count {
            0 => return,
            1 => total_ns as f32,
            _ => total_ns.saturating_sub(max_ns) as f32 / (count - 1) as f32,
        };
        let level = (usual_ns.max(1.0).log2() * LEVELS_IN_A_DOUBLING).round() as u32;
        let window = window.try_into().unwrap_or(u32::MAX);
        match self {
            Self::Empty => *self = Self::One { window, level },
            Self::One { .. } => {
                let mut both = Stretches::default();
                both.merge(self);
                both.add_window(window, level);
                *self = Self::Many(both.into());
            }
            Self::Many(stretches) => stretches.add_window(window, level),
        }
    }
}

impl Stretches {
    pub fn merge(&mut self, course: &Course) {
        match course {
            Course::Empty => {}
            Course::One { window, level } => self.add_window(*window, *level),
            Course::Many(other) => {
                while self.shift < other.shift {
                    self.thin();
                }
                for it in &other.all {
                    self.add(Stretch { key: it.key >> (self.shift - other.shift), ..*it });
                }
            }
        }
    }

    /// Of each stretch in turn, the mean of its windows' logarithms to base 2 of nanoseconds.
    pub fn levels(&self) -> Vec<f64> {
        let level = |it: &Stretch| it.levels as f64 / f64::from(it.windows);
        self.all.iter().map(|it| level(it) / f64::from(LEVELS_IN_A_DOUBLING)).collect()
    }

    /// How many windows its stretches reach over.
    pub fn reach(&self) -> u64 {
        (self.all.len() as u64) << self.shift
    }

    fn add_window(&mut self, window: u32, level: u32) {
        self.add(Stretch { key: window >> self.shift, windows: 1, levels: level.into() });
    }

    fn add(&mut self, more: Stretch) {
        // It is most often the last.
        let at = self.all.iter().rposition(|it| it.key <= more.key);
        if let Some(known) = at.map(|at| &mut self.all[at]).filter(|it| it.key == more.key) {
            return known.add(&more);
        }
        if self.all.len() == self.all.capacity() {
            self.all.reserve_exact(4);
        }
        self.all.insert(at.map_or(0, |at| at + 1), more);
        while self.all.len() > MOST_STRETCHES {
            self.thin();
        }
    }

    fn thin(&mut self) {
        self.shift += 1;
        self.all.iter_mut().for_each(|it| it.key >>= 1);
        self.all.dedup_by(|later, kept| {
            if later.key == kept.key {
                kept.add(later);
            }
            later.key == kept.key
        });
    }
}

impl Stretch {
    fn add(&mut self, other: &Self) {
        self.windows = self.windows.saturating_add(other.windows);
        self.levels = self.levels.saturating_add(other.levels);
    }
}
