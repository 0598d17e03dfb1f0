//! Chains for people: their figures, and what those rest on.

use super::columns::{self, Cell, Cells, Layout, duration, known_count};
use super::grid::{self, Column, Grid, Line};
use super::labels;
use crate::command::config::duration::spell;
use crate::command::units::{self, ABSENT};
use crate::decode::chain::{Basis, Obstacle};
use crate::report::{Chain, Stage};

pub const STAGE_COLUMNS: [Column; 6] = [
    Column::new("wait p50", 6),
    Column::new("wait p99", 2),
    Column::new("run p50", 6),
    Column::new("run p99", 2),
    Column::new("worst: wait", 3),
    Column::new("worst: run", 3),
];

pub fn columns(chains: &[&Chain]) -> (Vec<Column>, Vec<Cells>) {
    let layout: &Layout<'_, Chain> = &[
        (Column::new("count", 5), true, &|it| known_count(Some(it.count))),
        (Column::new("dropped", 4), true, &|it| known_count(Some(it.dropped))),
        (Column::new("lost", 1), chains.iter().any(|it| it.lost > 0), &|it| {
            known_count(Some(it.lost))
        }),
        (Column::new("p50", 3), true, &|it| duration(it.p50_ns)),
        (Column::new("p99", 2), true, &|it| duration(it.p99_ns)),
        (Column { heading: "observed max", brief: "obs. max", importance: 8 }, true, &|it| {
            duration(it.max_ns)
        }),
        (Column::new("limit", 6), true, &|it| {
            Cell(it.limit_ns.map_or(ABSENT.into(), spell), it.limit_ns.map(|it| it as f64))
        }),
        (Column::new("misses", 7), true, &|it| known_count(it.misses)),
    ];
    columns::fill(layout, chains)
}

/// The blocks of a report's table.
pub fn render(chains: &[&Chain], width: usize) -> Vec<String> {
    let (columns, cells) = columns(chains);
    let line = |(chain, cells): (&&Chain, _)| Line {
        indent: 0,
        name: labels::row(&chain.id),
        cells: columns::texts(cells),
    };
    let lines = chains.iter().zip(cells).map(line).collect();
    let whole = Grid { title: "Chain", columns: &columns, lines }.render(width);
    let lines = chains.iter().filter(|it| it.count > 0).flat_map(|it| stage_lines(it)).collect();
    let stages = Grid { title: "Stage", columns: &STAGE_COLUMNS, lines }.render(width);

    let worst = chains.iter().filter_map(|it| on_worst(it)).map(|it| grid::prose("", &it, width));
    let caveats = chains.iter().flat_map(|it| caveats(it)).map(|it| grid::prose("! ", &it, width));
    let notes = Some(worst.chain(caveats).collect::<String>()).filter(|it| !it.is_empty());
    [whole, stages, notes].into_iter().flatten().collect()
}

/// The first has only the chain's name.
pub fn stage_lines(chain: &Chain) -> Vec<Line> {
    let mut lines = vec![Line { indent: 0, name: labels::row(&chain.id), cells: Vec::new() }];
    for (place, it) in chain.stages.iter().enumerate() {
        let leg = chain.worst.as_ref().and_then(|worst| worst.stages.get(place));
        let waits = [it.wait_p50_ns, it.wait_p99_ns, leg.map(|leg| leg.wait_ns)];
        // Nothing is known of the time before the first stage.
        let [p50, p99, worst] = waits.map(|nanos| nanos.filter(|_| place > 0));
        let times = [p50, p99, it.run_p50_ns, it.run_p99_ns, worst, leg.map(|leg| leg.run_ns)];
        let domain = it.domain.as_ref().filter(|it| !it.is_empty()).map(|it| it.printable() + ": ");
        let process = it.process.as_ref().map(|it| format!(" [{}]", it.printable()));
        let name = [domain, Some(it.name.printable()), process].into_iter().flatten().collect();
        lines.push(Line { indent: 2, name, cells: times.map(|it| duration(it).0).into() });
    }
    lines
}

pub fn on_worst(chain: &Chain) -> Option<String> {
    let worst = chain.worst.as_ref()?;
    let id = worst.id.map(|id| format!(" had the id {id}, and")).unwrap_or_default();
    let began = units::moment(worst.when).map(|it| format!(" from {it}")).unwrap_or_default();
    let (name, latency) = (labels::quoted(&chain.id), units::nanos(worst.latency_ns));
    Some(format!("The worst input of {name}{id} took {latency}{began}."))
}

/// All that its figures lack, or rest on.
pub fn caveats(chain: &Chain) -> Vec<String> {
    let notes = on_obstacles(chain).chain(on_absent(chain)).chain(on_unlogged(chain));
    let notes = notes.chain(on_stalled(chain)).chain(on_lost(chain)).chain(on_clock(chain));
    notes.map(|note| format!("{}: {note}", labels::in_full(&chain.id))).collect()
}

pub fn on_obstacles(chain: &Chain) -> impl Iterator<Item = String> {
    chain.obstacles.iter().map(|obstacle| match obstacle {
        Obstacle::NoCommonClock => "Runs of several machines or boots were not joined, because they \
            share no clock. Give all of them the same time base, or all a wall clock and no time base."
            .into(),
        Obstacle::SeveralSources => "Runs were not joined, because several machines had the first \
            stage at one time, and none has all stages. Choose one system's runs, with --label or --run."
            .into(),
    })
}

pub fn on_absent(chain: &Chain) -> Option<String> {
    let stages = some_stages(chain, |stage| stage.is_absent)?;
    Some(format!(
        "No instance is in the logs of {stages}, so no input got past there. Give the logs of all the \
         chain's processes together, and write each stage's name as the report does."
    ))
}

pub fn on_unlogged(chain: &Chain) -> Option<String> {
    let stages = some_stages(chain, |stage| stage.is_unlogged)?;
    Some(format!(
        "The target logged only sums, and no single instance, of {stages}. Record each process with \
         this chain in its configuration."
    ))
}

fn some_stages(chain: &Chain, test: fn(&Stage) -> bool) -> Option<String> {
    let named = chain.stages.iter().filter(|stage| test(stage)).map(|it| {
        let place = if it.instances > 0 { " (in some of the runs)" } else { "" };
        labels::stage(&it.name, it.domain.as_ref(), it.process.as_ref()) + place
    });
    let named = Vec::from_iter(named);
    let noun = if named.len() == 1 { "stage" } else { "stages" };
    (!named.is_empty()).then(|| format!("the {noun} {}", named.join(", ")))
}

pub fn on_lost(chain: &Chain) -> Option<String> {
    let (lost, all) = (units::count(chain.lost), units::counted(chain.inputs(), "input"));
    (chain.lost > 0).then(|| {
        format!(
            "The log cannot tell what became of {lost} of {all}, because it lacks instances of their \
             stages. They count as lost, and are in no other figure."
        )
    })
}

pub fn on_stalled(chain: &Chain) -> Option<String> {
    let (stalled, limit) = (units::counted(chain.stalled, "instance"), spell(chain.limit_ns?));
    (chain.stalled > 0).then(|| {
        format!(
            "When the log ended, {stalled} of its stages had been open for longer than {limit}."
        )
    })
}

pub fn on_dropped(chain: &Chain) -> Option<String> {
    let (dropped, all) = (units::count(chain.dropped), units::counted(chain.inputs(), "input"));
    (chain.dropped > 0).then(|| format!("{dropped} of {all} never reached the end."))
}

pub fn on_clock(chain: &Chain) -> Option<String> {
    let clock = match chain.clock {
        _ if chain.count == 0 => return None,
        Basis::Monotonic => return None,
        Basis::TimeBase => "the application's time base",
        Basis::Wall => "the wall clock",
    };
    Some(format!(
        "Runs that share no monotonic clock were joined by {clock}. The latency and the waits are only \
         as exact as that agrees between them."
    ))
}
