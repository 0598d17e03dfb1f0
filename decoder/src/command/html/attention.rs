//! What the page opens on.

use crate::command::config::duration::spell;
use crate::command::render::{labels, notes};
use crate::command::units::{self, nanos};
use crate::report::{Chain, Kind, OpenRange, Places, Report, Row};
use serde::Serialize;
use std::cmp::Reverse;

/// In the order in which they are listed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
enum Concern {
    Hung,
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

#[derive(Serialize)]
pub struct Item {
    concern: Concern,
    text: String,
    /// A place among the page's rows.
    row: Option<usize>,
}

pub fn items(report: &Report, places: &Places) -> Vec<Item> {
    let mut rows: Vec<_> = report.rows().enumerate().collect();
    rows.sort_by_key(|(_, row)| Reverse((row.supervision().breaches, row.supervision().misses)));
    let of_rows = rows.into_iter().flat_map(|(place, row)| {
        of_row(row).map(move |(concern, text)| Item { concern, text, row: Some(place) })
    });
    let hung = report.open.iter().filter(|open| open.seems_hung()).map(|open| {
        let row = open.id.part.run.and_then(|run| places.of_row(run.0, open.row));
        Item { concern: Concern::Hung, text: on_open(open), row }
    });
    let lost = notes::on_losses(report).into_iter();
    let lost = lost.chain(report.nothing_recorded.then(|| notes::NOTHING_RECORDED.into()));
    let unmatched = report.unmatched.iter().map(|it| (Concern::Unmatched, notes::on_unmatched(it)));
    let degraded = notes::on_degraded(&report.runs).map(|note| (Concern::Degraded, note));
    let chains = report.chains.iter().filter_map(on_chain).map(|it| (Concern::Missed, it));
    let others = chains.chain(lost.map(|it| (Concern::Lost, it))).chain(unmatched).chain(degraded);
    let others = others.map(|(concern, text)| Item { concern, text, row: None });
    let mut items: Vec<_> = hung.chain(of_rows).chain(others).collect();
    items.sort_by_key(|item| item.concern);
    items
}

pub fn on_open(open: &OpenRange) -> String {
    let (name, thread) =
        (labels::in_full(&open.id), labels::thread(open.thread, open.thread_name.as_deref()));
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
    let some = |count: Option<u64>| count.filter(|count| *count > 0);
    let missed = some(found.misses).map(|misses| {
        let of_times =
            found.budget.and_then(|it| it.max_ns).filter(|_| found.overruns == found.misses);
        let limit = of_times.map(spell).or(found.budget.as_ref().and_then(labels::value_limits));
        let limit = limit.map_or(String::new(), |limit| format!(" of {limit}"));
        let noun = if row.durations().is_some() { "instance" } else { "value" };
        let (part, all) = (units::count(misses), units::counted(found.judged_count, noun));
        let mut text = format!("{name} missed its budget{limit} in {part} of {all}");
        if found.breaches != found.misses {
            let breaches = units::count(found.breaches.unwrap_or(0));
            text += &format!(", {breaches} of them more than it tolerates");
        }
        let longest =
            row.durations().and_then(|all| all.max_ns).filter(|_| found.overruns > Some(0));
        text + &longest
            .map_or(".".into(), |max_ns| format!(". The longest took {}.", nanos(max_ns)))
    });
    let stale = some(found.stale).map(|stale| {
        let oldest = found.oldest_ns.map(|it| format!(" The oldest was {} old.", nanos(it)));
        let times = units::counted(stale, "time");
        format!("{name} had stale data {times}.{}", oldest.unwrap_or_default())
    });
    let stalled = some(found.stalls).map(|stalls| {
        format!("{name} was seen open past its limit {}.", units::counted(stalls, "time"))
    });
    let late = some(found.late.max(found.missing)).map(|late| {
        let longest = found.periods.map(|periods| {
            format!(" The longest time between two starts was {}.", nanos(periods.max_ns))
        });
        let times = units::counted(late, "time");
        format!("{name} was overdue {times}.{}", longest.unwrap_or_default())
    });
    let early = some(found.early).map(|early| {
        let shortest = found.periods.map(|periods| {
            format!(" The shortest time between two starts was {}.", nanos(periods.min_ns))
        });
        let times = units::counted(early, "time");
        format!("{name} began too soon {times}.{}", shortest.unwrap_or_default())
    });
    let triggered = (row.id().kind == Kind::Trigger)
        .then(|| format!("The program raised {name} {}.", units::counted(row.count(), "time")));
    let all = [
        (Concern::Missed, missed),
        (Concern::Stale, stale),
        (Concern::Stalled, stalled),
        (Concern::Late, late),
        (Concern::Early, early),
        (Concern::Triggered, triggered),
    ];
    all.into_iter().filter_map(|(concern, text)| Some((concern, text?)))
}
