//! A configuration in words.

use super::{grid, labels};
use crate::command::config::duration::spell;
use crate::command::units;
use crate::decode::chain::Chain;
use crate::report::{Budget, Configuration, Name, Rule, RunSummary};
use crate::text;
use indexmap::IndexMap;
use rangekeeper_core::model::stamp_clock;

/// A report lists no more rules and configurations than this.
const LISTED: usize = 8;

/// What `compile` prints.
pub fn whole(configuration: &Configuration, columns: Option<usize>) -> String {
    describe(configuration, "", usize::MAX, columns.unwrap_or(usize::MAX))
}

/// Each distinct configuration of the runs.
pub fn of_runs(runs: &[RunSummary], columns: usize) -> Vec<String> {
    let mut distinct = IndexMap::<_, usize>::new();
    for configuration in runs.iter().flat_map(|run| &run.configuration) {
        *distinct.entry(configuration).or_default() += 1;
    }
    let block = |(&configuration, &count): (&&Configuration, &usize)| {
        let share = format!(", in {count} of {} runs", runs.len());
        describe(configuration, if count < runs.len() { &share } else { "" }, LISTED, columns)
    };
    let more = distinct.len().checked_sub(LISTED).filter(|more| *more > 0);
    let more = more.map(|more| format!("and {more} more configurations\n"));
    distinct.iter().take(LISTED).map(block).chain(more).collect()
}

fn describe(configuration: &Configuration, share: &str, most: usize, columns: usize) -> String {
    let rules = &configuration.rules;
    let budgets =
        rules.iter().filter(|rule| rule.budget.is_some_and(|it| it.limits().has_limits())).count()
            as u64;
    let origin = configuration.checksum.as_deref().unwrap_or("by calls");
    let mut title = format!("Configuration {origin}{share}: {}", units::counted(budgets, "budget"));
    if let chains @ 1.. = configuration.chains.len() as u64 {
        title += &format!(", {}", units::counted(chains, "chain"));
    }
    let mut lines = settings(configuration);
    lines.extend(rules.iter().take(most).map(rule));
    if rules.len() > most {
        lines.push(format!("and {} more; --format json has all", rules.len() - most));
    }
    lines.extend(configuration.chains.iter().map(chain));
    let list: String =
        lines.iter().map(|line| grid::indented(line, columns, "  ", "    ")).collect();
    grid::indented(&title, columns, "", "  ") + &list
}

/// Those that differ from the defaults.
fn settings(configuration: &Configuration) -> Vec<String> {
    let Configuration { window_ns, startup_ns, poll_gap_ns, hold_ns, recording, kernels, .. } =
        configuration;
    let times = [
        ("window", window_ns),
        ("startup", startup_ns),
        ("poll_gap", poll_gap_ns),
        ("hold", hold_ns),
    ];
    let times =
        times.into_iter().filter_map(|(key, nanos)| Some(format!("{key} {}", spell((*nanos)?))));
    let general: Vec<_> =
        times.chain((!recording).then(|| "recording starts off".into())).collect();
    let names = text::printable(&kernels.names.join(" "));
    let selection = [
        (!names.is_empty()).then_some(names),
        kernels.skip.map(|count| format!("skip {}", units::count(count))),
        kernels.one_in.map(|count| format!("one in {}", units::count(count))),
        kernels.at_most.map(|count| format!("at most {}", units::count(count))),
        kernels.wait_for_profiler_start.then(|| "from cudaProfilerStart".into()),
    ];
    let lines = [("", general), ("kernels timed: ", selection.into_iter().flatten().collect())];
    let used = lines.into_iter().filter(|(_, parts)| !parts.is_empty());
    used.map(|(lead, parts)| format!("{lead}{}", parts.join(", "))).collect()
}

fn chain(chain: &Chain) -> String {
    let stages = chain.stages.iter().cloned().map(|it| {
        let [domain, process] = [it.domain, it.process].map(|text| text.map(Name::Known));
        labels::stage(&Name::Known(it.name), domain.as_ref(), process.as_ref())
    });
    let max = chain.max_ns.map(|nanos| format!(", max {}", spell(nanos))).unwrap_or_default();
    let name = Name::Known(chain.name.clone()).printable();
    format!("chain \"{name}\": {}{max}", Vec::from_iter(stages).join(" → "))
}

fn age(&Budget { max_age_ns, stamp: (clock, unit_ns), .. }: &Budget) -> Option<String> {
    let clock = match clock {
        stamp_clock::MONOTONIC => "the monotonic clock",
        stamp_clock::REALTIME => "the realtime clock",
        stamp_clock::TIME_BASE => "the time base",
        _ => "an unknown clock",
    };
    let (limit, unit) = (spell(max_age_ns?), spell(unit_ns.into()));
    Some(format!("max_age {limit} by timestamps in {} on {clock}", unit.trim_start_matches("1 ")))
}

fn rule(Rule { subject, budget }: &Rule) -> String {
    let mut name = labels::subject(subject);
    if !subject.pattern && subject.name.text().contains(['*', '?']) {
        name += " (exact)";
    }
    let Some(budget) = budget else { return format!("{name}: left out") };
    if !budget.limits().has_limits() {
        return format!("{name}: one row, without a limit");
    }
    let limits = [
        budget.max_ns.map(|nanos| format!("max {}", spell(nanos))),
        budget.min_ns.map(|nanos| format!("min {}", spell(nanos))),
        budget.max_value.map(|limit| format!("max {}", units::exact(limit.0))),
        budget.min_value.map(|limit| format!("min {}", units::exact(limit.0))),
        budget.of_last.map(|last| format!("tolerate {} of {last}", budget.tolerated_misses)),
        budget.period_ns.map(|nanos| format!("period {}", spell(nanos))),
        budget.tolerance_ns.map(|nanos| format!("tolerance {}", spell(nanos))),
        budget.min_period_ns.map(|nanos| format!("min_period {}", spell(nanos))),
        age(budget),
    ];
    format!("{name}: {}", limits.into_iter().flatten().collect::<Vec<_>>().join(", "))
}
