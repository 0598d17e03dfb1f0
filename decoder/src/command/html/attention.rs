//! What the page opens on. Where it has several runs, each line names its own.

use super::runs::Runs;
use super::{chains, incidents};
use crate::command::config::duration::spell;
use crate::command::incident::Alarm;
use crate::command::render::{labels, notes};
use crate::command::units::{self, nanos};
use crate::decode::{RowState, has_fault};
use crate::report::{Budget, Chain, Kind, OpenRange, Places, Report, Row, Supervision};
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::HashMap;

/// In the order in which they are listed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
enum Concern {
    Hung,
    Died,
    Missed,
    Stale,
    Stalled,
    Late,
    Early,
    Triggered,
    Lost,
    Unmatched,
    Degraded,
}

/// What it leads to are places among the page's rows, chains, runs and incidents.
#[derive(Serialize)]
pub struct Item {
    concern: Concern,
    text: String,
    row: Option<usize>,
    chain: Option<usize>,
    run: Option<usize>,
    incident: Option<usize>,
}

struct Context<'a> {
    runs: &'a Runs<'a>,
    incidents: &'a [incidents::Shown],
}

pub fn items(
    report: &Report,
    places: &Places,
    runs: &Runs<'_>,
    incidents: &[incidents::Shown],
) -> Vec<Item> {
    let context = Context { runs, incidents };
    let hung = report.open.iter().filter(|open| open.seems_hung()).filter_map(|open| {
        let run = open.id.part.run?.0;
        Some(context.item(Concern::Hung, still_open(open), places.of_row(run, open.row), &[run]))
    });
    let chains = report.chains.iter().enumerate().filter_map(|(place, chain)| {
        let runs = chains::worst_runs(chain).into_iter().chain(chain.missed_runs.iter().copied());
        let runs = Vec::from_iter(indexmap::IndexSet::<_>::from_iter(runs));
        let item = context.item(Concern::Missed, on_chain(chain)?, None, &runs);
        Some(Item { chain: Some(place), ..item })
    });
    let mut items = Vec::from_iter(hung.chain(context.of_rows(report, places)).chain(chains));
    items.extend(context.of_log(report));
    items.sort_by_key(|item| item.concern);
    items
}

impl Concern {
    /// Those whose incidents explain it.
    fn alarms(self) -> &'static [Alarm] {
        match self {
            Self::Hung => &[Alarm::Stall, Alarm::Missing, Alarm::End],
            Self::Died | Self::Lost => &[Alarm::End],
            Self::Missed => {
                &[Alarm::Overrun, Alarm::Underrun, Alarm::Above, Alarm::Below, Alarm::Stall]
            }
            Self::Stale => &[Alarm::Stale],
            Self::Stalled => &[Alarm::Stall, Alarm::Overrun],
            Self::Late => &[Alarm::Late, Alarm::Missing, Alarm::NeverRan],
            Self::Early => &[Alarm::Early],
            Self::Triggered => &[Alarm::Trigger],
            Self::Unmatched | Self::Degraded => &[],
        }
    }

    /// How often one run's row had it.
    fn count_in(self, row: &RowState) -> u64 {
        let found = row.findings().copied().unwrap_or_default();
        match self {
            Self::Missed => found.overruns.saturating_add(found.underruns),
            Self::Stale => found.stale,
            Self::Stalled => found.stalls,
            Self::Late => found.late.max(found.missing),
            Self::Early => found.early,
            _ => row.count(),
        }
    }
}

impl Context<'_> {
    /// It leads to the run of its worst incident, or else to the first of `runs`.
    fn item(&self, concern: Concern, text: String, row: Option<usize>, runs: &[u64]) -> Item {
        let first = runs.first().map(|run| self.runs.place(*run));
        let is_own = |it: &incidents::Shown| match it.alarm {
            alarm if !concern.alarms().contains(&alarm) => false,
            Alarm::End => Some(it.run) == first,
            _ => {
                row.is_some()
                    && it.row == row
                    && (concern != Concern::Hung || Some(it.run) == first)
            }
        };
        let incident = self.incidents.iter().position(is_own);
        let run = incident.map(|place| self.incidents[place].run).or(first);
        Item { concern, text: text + &self.runs.whose(runs), row, chain: None, run, incident }
    }

    fn of_rows(&self, report: &Report, places: &Places) -> Vec<Item> {
        let (mut rows, mut troubled) =
            (Vec::from_iter(report.rows().enumerate()), HashMap::<_, Vec<_>>::new());
        for run in self.runs.log.runs.values() {
            for (id, row) in run.rows.iter() {
                let is_of_note = |place: &usize| {
                    row.findings().is_some_and(has_fault)
                        || rows[*place].1.id().kind == Kind::Trigger
                };
                if let Some(place) = places.of_row(run.id, id).filter(is_of_note) {
                    troubled.entry(place).or_default().push((run.id, row));
                }
            }
        }
        rows.sort_by_key(|(_, row)| {
            Reverse((row.supervision().breaches, row.supervision().misses))
        });
        let all =
            rows.into_iter().flat_map(|(place, row)| of_row(row).map(move |found| (place, found)));
        let item = |(place, (concern, text)): (usize, (Concern, String))| {
            let mut own = Vec::from_iter(
                troubled.get(&place).into_iter().flatten().filter(|it| concern.count_in(it.1) > 0),
            );
            own.sort_by_key(|(_, row)| Reverse(concern.count_in(row)));
            let runs = indexmap::IndexSet::<_>::from_iter(own.into_iter().map(|(run, _)| *run));
            self.item(concern, text, Some(place), &Vec::from_iter(runs))
        };
        all.map(item).collect()
    }

    fn of_log(&self, report: &Report) -> Vec<Item> {
        let (mut lacking, mut configured) =
            (HashMap::<String, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for run in &report.runs {
            let missing = notes::on_missing_by_name(report, std::slice::from_ref(run))
                .into_iter()
                .map(|it| it.0.into());
            for name in missing.chain(run.health.findings().map(|it| it.name.into_owned())) {
                let runs = lacking.entry(name).or_default();
                runs.extend((runs.last() != Some(&run.id.0)).then_some(run.id.0));
            }
            let rules = run.configuration.iter().flat_map(|it| &it.rules);
            rules.for_each(|rule| {
                configured.entry((&run.part, &rule.subject)).or_default().push(run.id.0)
            });
        }
        let lost = notes::on_losses_by_name(report).into_iter().map(|(name, text)| {
            let concern = if name == "signal" { Concern::Died } else { Concern::Lost };
            let item =
                self.item(concern, text, None, lacking.get(&name).map_or(&[], Vec::as_slice));
            Item {
                incident: item.incident.filter(|_| ["signal", "no_end"].contains(&&*name)),
                ..item
            }
        });
        let nothing = report
            .nothing_recorded
            .then(|| self.item(Concern::Lost, notes::NOTHING_RECORDED.into(), None, &[]));
        let unmatched = report.unmatched.iter().map(|it| {
            let runs =
                configured.get(&(&it.part, &it.subject)).filter(|_| it.absent_runs.is_empty());
            self.item(
                Concern::Unmatched,
                notes::on_unmatched(it),
                None,
                runs.map_or(&[], Vec::as_slice),
            )
        });
        let degraded = Vec::from_iter(
            report.runs.iter().filter(|run| !run.degraded.is_empty()).map(|run| run.id.0),
        );
        let degraded = notes::on_degraded(&report.runs)
            .map(|text| self.item(Concern::Degraded, text, None, &degraded));
        lost.chain(nothing).chain(unmatched).chain(degraded).collect()
    }
}

pub fn on_open(open: &OpenRange, runs: &Runs<'_>) -> String {
    still_open(open) + &runs.whose(open.id.part.run.map(|run| run.0).as_slice())
}

fn still_open(open: &OpenRange) -> String {
    let (name, thread) =
        (labels::in_domain(&open.id), labels::thread(open.thread, open.thread_name.as_deref()));
    let longest =
        open.longest_ns.map(|it| format!(" The longest that finished took {}.", nanos(it)));
    let (age, longest) = (nanos(open.age_ns), longest.unwrap_or_default());
    format!("{name} was still open on {thread} when the log ended, after {age}.{longest}")
}

fn on_chain(chain: &Chain) -> Option<String> {
    let (name, misses) = (labels::in_full(&chain.id), chain.misses.filter(|misses| *misses > 0)?);
    let (part, all) = (units::count(misses), units::counted(chain.count, "input"));
    let (limit, longest) = (spell(chain.limit_ns?), nanos(chain.max_ns?));
    Some(format!(
        "{name} missed its limit of {limit} for {part} of {all}. The longest took {longest}."
    ))
}

fn of_row(row: Row<'_>) -> impl Iterator<Item = (Concern, String)> {
    let (name, found) = (labels::in_full(row.id()), row.supervision());
    let times = |count: Option<u64>| {
        count.filter(|count| *count > 0).map(|count| units::counted(count, "time"))
    };
    let stale = times(found.stale).map(|times| {
        let oldest = found.oldest_ns.map(|it| format!(" The oldest was {} old.", nanos(it)));
        format!(
            "{name} had data older than its max_age{} {times}.{}",
            limit(found, |it| it.max_age_ns),
            oldest.unwrap_or_default()
        )
    });
    let stalled =
        times(found.stalls).map(|times| format!("{name} was seen open past its limit {times}."));
    let late = times(found.late.max(found.missing)).map(|times| {
        let (period, tolerance) =
            (limit(found, |it| it.period_ns), limit(found, |it| it.tolerance_ns));
        let longest = found
            .periods
            .map(|it| format!(" The longest time between two starts was {}.", nanos(it.max_ns)));
        format!(
            "{name} was overdue {times}, past its period{period} and a tolerance{tolerance}.{}",
            longest.unwrap_or_default()
        )
    });
    let early = times(found.early).map(|times| {
        let shortest = found
            .periods
            .map(|it| format!(" The shortest time between two starts was {}.", nanos(it.min_ns)));
        format!(
            "{name} began sooner than its min_period{} {times}.{}",
            limit(found, |it| it.min_period_ns),
            shortest.unwrap_or_default()
        )
    });
    let triggered = times(Some(row.count())).filter(|_| row.id().kind == Kind::Trigger);
    let all = [
        (Concern::Missed, on_misses(row, &name)),
        (Concern::Stale, stale),
        (Concern::Stalled, stalled),
        (Concern::Late, late),
        (Concern::Early, early),
        (Concern::Triggered, triggered.map(|times| format!("The program raised {name} {times}."))),
    ];
    all.into_iter().filter_map(|(concern, text)| Some((concern, text?)))
}

/// Nothing, if it had several.
fn limit(found: &Supervision, part: fn(&Budget) -> Option<u64>) -> String {
    found
        .budget
        .as_ref()
        .and_then(part)
        .map_or(String::new(), |nanos| format!(" of {}", spell(nanos)))
}

fn on_misses(row: Row<'_>, name: &str) -> Option<String> {
    let found = row.supervision();
    let misses = found.misses.filter(|misses| *misses > 0)?;
    let (limit_of_all, noun) = match row.durations() {
        Some(_) if found.underruns > Some(0) => (String::new(), "instance"),
        Some(_) => (limit(found, |it| it.max_ns), "instance"),
        None => (
            found
                .budget
                .as_ref()
                .and_then(labels::value_limits)
                .map_or(String::new(), |it| format!(" of {it}")),
            "value",
        ),
    };
    let (part, all) = (units::count(misses), units::counted(found.judged_count, noun));
    let mut text = format!("{name} missed its budget{limit_of_all} in {part} of {all}");
    if found.breaches != found.misses {
        text += &format!(
            ", {} of them more than it tolerates",
            units::count(found.breaches.unwrap_or(0))
        );
    }
    text += ".";
    let Some(all) = row.durations() else { return Some(text) };
    let [over, under] = [found.overruns, found.underruns]
        .map(|count| count.filter(|count| *count > 0).map(units::count));
    if let Some((over, max_ns)) = over.zip(all.max_ns) {
        text += &under.as_ref().map_or(String::new(), |_| {
            format!(" {over} took longer than its max{}.", limit(found, |it| it.max_ns))
        });
        text += &format!(" The longest took {}.", nanos(max_ns));
    }
    if let Some((under, min_ns)) = under.zip(all.min_ns) {
        text += &format!(
            " {under} took less than its min{}. The shortest took {}.",
            limit(found, |it| it.min_ns),
            nanos(min_ns)
        );
    }
    Some(text)
}
