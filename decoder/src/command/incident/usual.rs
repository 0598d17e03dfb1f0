//! What is usual for a row in one program, and there in the range around it.

use crate::decode::{Distribution, Run};
use crate::report::Identity;
use std::collections::BTreeMap;

/// A caller with this share of a row's instances has the row's median.
const NEARLY_ALL: f64 = 0.9;

#[derive(Clone, Copy, Default)]
pub struct Usual {
    pub duration_ns: Option<u64>,
    /// Its finished instances, or its launches.
    pub count: u64,
    /// Those of them that were directly inside the range that was asked about, if the log says.
    pub count_there: Option<u64>,
    /// How often it runs in a second.
    pub rate: f64,
}

/// Of all the runs of one program. A kernel is under its symbol.
pub struct Habits {
    rows: BTreeMap<Identity, Row>,
    covered_ns: f64,
}

#[derive(Default)]
struct Row {
    times: Distribution,
    p50_ns: Option<u64>,
    count: u64,
    /// Their count; and the count and total of the ordinary ones.
    callers: BTreeMap<Option<Identity>, [u64; 3]>,
}

impl Habits {
    pub fn new(runs: &[&Run]) -> Self {
        let mut rows = BTreeMap::<_, Row>::new();
        for run in runs {
            for (id, state) in run.rows.iter() {
                let identity = Identity::of_any(run, id);
                let launches =
                    state.launches().filter(|_| identity.kind.is_gpu_work()).map(|it| it.count);
                let (row, timing) = (
                    rows.entry(identity).or_default(),
                    state.timing().copied().unwrap_or_default(),
                );
                row.times.timing.merge(&timing);
                row.times.histogram.merge(&state.histogram);
                row.count = row.count.saturating_add(timing.count.max(launches.unwrap_or(0)));
                for caller in state.callers.iter() {
                    let (count, total_ns) = caller.ordinary();
                    let sums = row.callers.entry(parent_of(run, caller.parent)).or_default();
                    for (sum, more) in sums.iter_mut().zip([caller.calls().count, count, total_ns])
                    {
                        *sum = sum.saturating_add(more);
                    }
                }
            }
        }
        rows.values_mut()
            .for_each(|row| row.p50_ns = std::mem::take(&mut row.times).percentile_ns(50));
        Self { rows, covered_ns: runs.iter().map(|run| run.covered_ns as f64).sum() }
    }

    /// `parent` is one of [`parent_of`], or `None` for the row wherever it runs.
    pub fn of(&self, id: &Identity, parent: Option<&Option<Identity>>) -> Usual {
        let Some(row) = self.rows.get(id) else { return Usual::default() };
        let rate = row.count as f64 * 1e9 / self.covered_ns;
        let anywhere = Usual { duration_ns: row.p50_ns, count: row.count, count_there: None, rate };
        let Some([count, ordinary, total_ns]) = parent.and_then(|it| row.callers.get(it)) else {
            return anywhere;
        };
        // Tallied instances have no caller, and are taken to be spread like the others.
        let share = *count as f64 / row.callers.values().map(|it| it[0] as f64).sum::<f64>();
        let own_ns = total_ns.checked_div(*ordinary).filter(|_| share < NEARLY_ALL);
        let count_there = Some((share * row.count as f64).round() as u64);
        Usual { duration_ns: own_ns.or(row.p50_ns), count_there, ..anywhere }
    }
}

pub fn parent_of(run: &Run, row: u16) -> Option<Identity> {
    (row != 0).then(|| Identity::of_any(run, row))
}
