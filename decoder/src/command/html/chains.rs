//! Each chain's stages, for a waterfall of its usual input and of its worst.

use super::runs::Runs;
use crate::command::config::duration::spell;
use crate::command::render::{chains, labels};
use crate::report::Chain;
use serde::Serialize;

#[derive(Serialize)]
pub struct Shown {
    name: String,
    group: Option<String>,
    /// What it is called, and where it lies.
    limit: Option<(String, u64)>,
    headings: Vec<&'static str>,
    stages: Vec<Stage>,
    sentences: Vec<String>,
}

#[derive(Serialize)]
struct Stage {
    name: String,
    cells: Vec<String>,
    /// The wait before it, and the time in it: their medians, and those of the worst input.
    usual_ns: [u64; 2],
    worst_ns: [u64; 2],
}

impl Shown {
    pub fn new(chain: &Chain, runs: &Runs<'_>) -> Self {
        let lines = chains::stage_lines(chain).into_iter().skip(1).filter(|_| chain.count > 0);
        let stages = lines.zip(&chain.stages).enumerate().map(|(place, (line, stage))| {
            let leg = chain.worst.as_ref().and_then(|worst| worst.stages.get(place));
            Stage {
                name: line.name,
                cells: line.cells,
                usual_ns: [stage.wait_p50_ns, stage.run_p50_ns].map(Option::unwrap_or_default),
                worst_ns: leg.map(|leg| [leg.wait_ns, leg.run_ns]).unwrap_or_default(),
            }
        });
        let worst =
            chains::on_worst(chain).map(|sentence| sentence + &runs.whose(&worst_runs(chain)));
        Self {
            name: labels::row(&chain.id),
            group: labels::part(&chain.id.part),
            limit: chain.limit_ns.map(|nanos| (format!("limit {}", spell(nanos)), nanos)),
            headings: chains::STAGE_COLUMNS.iter().map(|it| it.heading).collect(),
            stages: stages.collect(),
            sentences: worst
                .into_iter()
                .chain(chains::on_dropped(chain))
                .chain(chains::caveats(chain))
                .collect(),
        }
    }
}

/// Those that its worst input went through.
pub fn worst_runs(chain: &Chain) -> Vec<u64> {
    let legs = chain.worst.iter().flat_map(|worst| &worst.stages);
    legs.map(|leg| leg.run.0).collect::<indexmap::IndexSet<_>>().into_iter().collect()
}
