//! How often a name ran in each window. That is what a log knows of a period that the target did not measure.

use crate::decode::{Log, Reread, Run};
use crate::report::Places;
use anyhow::Result;
use std::collections::{BTreeMap, HashMap};

/// So many instances' starts are kept.
const MOST_STARTS: usize = 16;
const MOST_EMPTIEST: usize = 4;

/// Of one run.
pub struct Cadence<'a> {
    pub run: &'a Run,
    /// When the first and the last window closed in which it ran.
    pub first_ns: u64,
    pub last_ns: u64,
    /// Those two, which it may fill only in part; and the windows between them.
    pub edges: Vec<Filling>,
    pub inner: Sums,
    /// The few of those whose instances lie furthest apart, the emptiest first.
    pub emptiest: Vec<Filling>,
    /// The greatest number that divides the count of every window.
    pub divisor: u64,
    /// Those of some windows' longest instances.
    pub starts_ns: Vec<u64>,
    rows: Vec<u16>,
}

#[derive(Clone, Copy)]
pub struct Filling {
    pub count: u64,
    pub window_ns: u64,
}

#[derive(Clone, Copy, Default)]
pub struct Sums {
    pub windows: u64,
    pub count: f64,
    pub nanos: f64,
    /// Of the counts, of the lengths, and of the one times the other.
    squares: [f64; 3],
}

/// For each group of the report's rows, the runs that have it. The log is read again only if there are any.
pub fn of<'a>(
    groups: &[Vec<usize>],
    log: &'a Log,
    places: &Places,
    replay: Reread<'_>,
) -> Result<Vec<Vec<Cadence<'a>>>> {
    let numbers = groups
        .iter()
        .enumerate()
        .flat_map(|(number, own)| own.iter().map(move |place| (*place, number)));
    let (numbers, mut by_run) =
        (HashMap::<_, _>::from_iter(numbers), BTreeMap::<_, BTreeMap<_, _>>::new());
    for run in log.runs.values() {
        for (id, row) in run.rows.iter().filter(|(_, row)| row.activity.last_ns != 0) {
            let Some(number) = places.of_row(run.id, id).and_then(|place| numbers.get(&place))
            else {
                continue;
            };
            let own = by_run
                .entry(run.id)
                .or_default()
                .entry(*number)
                .or_insert_with(|| Cadence::new(run));
            (own.first_ns, own.last_ns) =
                (own.first_ns.min(row.activity.first_ns), own.last_ns.max(row.activity.last_ns));
            own.rows.push(id);
        }
    }
    if !by_run.is_empty() {
        replay(&mut |window| {
            let (closed_ns, window_ns) = (window.header.monotonic_ns, window.header.window_ns);
            let all = by_run.get_mut(&window.header.run).into_iter().flat_map(BTreeMap::values_mut);
            for own in all.filter(|it| (it.first_ns..=it.last_ns).contains(&closed_ns)) {
                let mut count = 0_u64;
                for figures in own.rows.iter().filter_map(|id| window.row(*id)) {
                    count =
                        count.saturating_add(figures.times.timing.count.max(figures.values.count));
                    own.starts_ns.extend(
                        figures.worst_start_ns().filter(|_| own.starts_ns.len() < MOST_STARTS),
                    );
                }
                own.add(Filling { count, window_ns }, closed_ns);
            }
            Ok(())
        })?;
    }
    let mut all = Vec::from_iter(groups.iter().map(|_| Vec::new()));
    by_run.into_values().flatten().for_each(|(number, cadence)| all[number].push(cadence));
    Ok(all)
}

impl<'a> Cadence<'a> {
    fn new(run: &'a Run) -> Self {
        let (edges, inner, starts_ns, rows) = Default::default();
        Self {
            run,
            first_ns: u64::MAX,
            last_ns: 0,
            edges,
            inner,
            emptiest: Vec::new(),
            divisor: 0,
            starts_ns,
            rows,
        }
    }

    fn add(&mut self, window: Filling, closed_ns: u64) {
        let mut other = window.count;
        while other != 0 {
            (self.divisor, other) = (other, self.divisor % other);
        }
        if [self.first_ns, self.last_ns].contains(&closed_ns) {
            self.edges.extend((self.edges.len() < 2).then_some(window));
        } else {
            self.inner.add(window);
            let place =
                self.emptiest.partition_point(|it| it.least_gap_ns() > window.least_gap_ns());
            self.emptiest.insert(place, window);
            self.emptiest.truncate(MOST_EMPTIEST);
        }
    }
}

impl Filling {
    /// Some two of its instances, or of those beside it, lie at least this far apart.
    pub fn least_gap_ns(self) -> u64 {
        self.window_ns / self.count.saturating_add(1)
    }
}

impl Sums {
    pub fn add(&mut self, window: Filling) {
        self.windows += 1;
        self.shift(window, 1.0);
    }

    /// One that was added.
    pub fn remove(&mut self, window: Filling) {
        self.windows -= 1;
        self.shift(window, -1.0);
    }

    fn shift(&mut self, window: Filling, sign: f64) {
        let (count, nanos) = (window.count as f64, window.window_ns as f64);
        (self.count, self.nanos) = (self.count + sign * count, self.nanos + sign * nanos);
        for (sum, more) in
            self.squares.iter_mut().zip([count * count, nanos * nanos, count * nanos])
        {
            *sum += sign * more;
        }
    }

    /// Of the windows' counts about those that a steady rate would give.
    pub fn variance(&self) -> f64 {
        let (rate, [counts, lengths, both]) = (self.count / self.nanos, self.squares);
        (counts - 2.0 * rate * both + rate * rate * lengths) / (self.windows as f64 - 1.0)
    }
}
