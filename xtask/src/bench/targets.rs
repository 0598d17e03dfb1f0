//! The figures that have a limit, and whether they keep it.

use rangekeeper_board::markdown::Table;

use super::measure::Results;

/// What a figure must not pass, what it should not pass, and how both are written.
struct Limits {
    must: f64,
    aim: Option<f64>,
    unit: fn(f64) -> String,
}

const REGISTERED: Limits = Limits { must: 1.35, aim: Some(1.1), unit: floors };
const PLAIN: Limits = Limits { must: 1.5, aim: Some(1.2), unit: floors };
const STATIC_ZONE: Limits = Limits { must: 1.25, aim: Some(1.0), unit: times };
const COLD: Limits = Limits { must: 1.0, aim: Some(0.7), unit: times };
const TAIL_IN_BURSTS: Limits = Limits { must: 1.0, aim: Some(1.0 / 2.0), unit: fraction };
const TWO_THREADS: Limits = Limits { must: 1.15, aim: Some(1.0), unit: times };
const TAIL: Limits = Limits { must: 1.0 / 10.0, aim: Some(1.0 / 30.0), unit: fraction };
const COLLECTOR: Limits = Limits { must: 1.0, aim: Some(0.5), unit: floors };
const UNSTARTED: Limits = Limits { must: 0.25, aim: Some(0.1), unit: floors };
const LOG_RATE: Limits =
    Limits { must: 32.0 * 1024.0, aim: Some(16.0 * 1024.0), unit: kib_a_second };
const IDLE: Limits = Limits { must: 0.001, aim: None, unit: percent };

pub fn table(results: &Results) -> Table {
    let Results { pairs, threads, .. } = results;
    let ours = ["registered queue", "plain queue", "registered tally", "plain tally"];
    let together: Option<Vec<_>> = ours.iter().map(|it| threads.median(it, "together")).collect();
    let worst_together = together.and_then(|ratios| ratios.into_iter().reduce(f64::max));
    let against = |ours, other, part, share| {
        Some(pairs.quantile(ours, part, share)? / pairs.quantile(other, part, share)?)
    };
    let typical = |ours, other| against(ours, other, "burst", 0.5);
    let tail = |ours, part| against(ours, "tracy dynamic", part, 0.999);
    let rows = [
        ("Registered name, quiet", pairs.floors("registered queue"), REGISTERED),
        ("Registered name, busy", typical("busy registered", "busy floor"), REGISTERED),
        ("Plain 24-byte name, quiet", pairs.floors("plain queue"), PLAIN),
        ("Plain 24-byte name, busy", typical("busy plain", "busy floor"), PLAIN),
        (
            "Registered name against Tracy's static zone, quiet",
            typical("registered queue", "tracy static"),
            STATIC_ZONE,
        ),
        (
            "Registered name against Tracy's static zone, busy",
            typical("busy registered", "busy tracy static"),
            STATIC_ZONE,
        ),
        (
            "Cold caches against Tracy's dynamic zone, plain name",
            against("plain queue", "tracy dynamic", "cold", 0.5),
            COLD,
        ),
        ("p99.9 against Tracy's, plain name, bursts", tail("plain queue", "each"), TAIL_IN_BURSTS),
        ("p99.9 against Tracy's, plain name, sustained", tail("plain", "sustained"), TAIL),
        ("Two threads at once, the worst case", worst_together, TWO_THREADS),
        ("Collector, a record", pairs.floors("collector"), COLLECTOR),
        ("Not started, static hook", results.unstarted_hook.floors("plain"), UNSTARTED),
        ("Not started, `-DNVTX_NO_IMPL`", results.unstarted_no_impl.floors("plain"), UNSTARTED),
        ("Log, 100 ranges of 30 buckets", results.log_rate.figure("bytes a second"), LOG_RATE),
        ("Idle process, share of a core", results.idle.figure("share of a core"), IDLE),
    ];
    let mut table = Table::new(&["Target", "Measured", "Must", "Aim", "Met"]);
    for (label, value, limits) in rows {
        let measured = value.map_or("not measured".into(), limits.unit);
        let aim = limits.aim.map(limits.unit).unwrap_or_default();
        let verdict = value.map(|value| limits.verdict(value)).unwrap_or_default();
        table.row(label, [measured, (limits.unit)(limits.must), aim, verdict.into()]);
    }
    table
}

impl Limits {
    /// A figure that is written like its limit keeps it.
    fn verdict(&self, value: f64) -> &'static str {
        let keeps = |limit| value <= limit || (self.unit)(value) == (self.unit)(limit);
        match (keeps(self.must), self.aim.map(keeps)) {
            (false, _) => "**no**",
            (true, None) => "yes",
            (true, Some(true)) => "both",
            (true, Some(false)) => "must only",
        }
    }
}

fn floors(ratio: f64) -> String {
    format!("{ratio:.2} × floor")
}

fn times(ratio: f64) -> String {
    format!("{ratio:.2} ×")
}

fn fraction(ratio: f64) -> String {
    format!("1/{:.1}", 1.0 / ratio)
}

fn kib_a_second(bytes: f64) -> String {
    format!("{:.1} KiB/s", bytes / 1024.0)
}

fn percent(share: f64) -> String {
    format!("{:.3}%", share * 100.0)
}
