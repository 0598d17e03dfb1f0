//! Chooses the runs, and the time, that a command is about.

use super::Filter;
use crate::command::config::duration;
use crate::decode::{Log, Run, Span, Time};
use crate::report::{Name, RunId};
use crate::text;
use anyhow::{Result, ensure};
use clap::Args;
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use rangekeeper_core::frame::records::fact;
use std::collections::BTreeMap;
use std::num::NonZeroUsize;

const FORMS: &str = "Write a date and time (\"2026-03-14 09:26:53\", which is UTC, or \
    2026-03-14T10:26:53+01:00), a time into each run (90s), or seconds since the epoch of the wall \
    clock or the time base (@1773480413).";

#[derive(Args)]
#[command(next_help_heading = "Selection")]
pub struct Scope {
    /// Use only windows that end after this: a date and time (UTC unless it has an offset), a time
    /// into each run (90s), or seconds since the epoch (@1773480413)
    #[arg(long, value_name = "TIME", value_parser = time, allow_hyphen_values = true)]
    from: Option<Time>,
    /// Use only windows that begin before this
    #[arg(long, alias = "until", value_name = "TIME", value_parser = time, allow_hyphen_values = true)]
    to: Option<Time>,
    /// Use only the run whose id begins so. May be repeated
    #[arg(long = "run", value_name = "ID", value_parser = run_id)]
    runs: Vec<String>,
    /// Use only runs with this process id, this name or path of the executable, or this label
    /// `process`; * and ? are wildcards. May be repeated
    #[arg(long = "process", value_name = "PATTERN")]
    processes: Vec<String>,
    /// Use only runs with this label; the value may have wildcards. Repeat it for other values of
    /// the key, or for other keys that must match too
    #[arg(long = "label", value_name = "KEY=VALUE", value_parser = label)]
    labels: Vec<(String, String)>,
    /// Decode so many files at once [default: one for each processor]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Scope {
    pub fn check(&self) -> Result<()> {
        ensure!(!self.span().is_empty(), "--from is later than --to");
        Ok(())
    }

    pub fn span(&self) -> Span {
        Span { from: self.from, to: self.to }
    }

    /// The patterns of `--process`.
    pub fn processes(&self) -> &[String] {
        &self.processes
    }

    pub fn jobs(&self) -> usize {
        self.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }

    /// Leaves the chosen runs in `log`, and returns the warnings.
    pub fn apply(&self, log: &mut Log) -> Vec<String> {
        let prefixes: Vec<_> = self.runs.iter().map(|id| format!("{id}*")).collect();
        let mut runs = Filter::new("--run", &prefixes);
        let mut processes = Filter::new("--process", &self.processes);
        let mut by_key = BTreeMap::<_, Vec<_>>::new();
        for (key, value) in &self.labels {
            by_key.entry(key).or_default().push(format!("{key}={value}"));
        }
        let mut labels: Vec<_> =
            by_key.into_iter().map(|(key, pairs)| (key, Filter::new("--label", &pairs))).collect();

        let incidents: u64 = log.runs.values().map(Run::all_incident_count).sum();
        let (had_runs, mut nameless) = (!log.runs.is_empty(), 0);
        let asks_for_texts = !self.processes.is_empty() || !labels.is_empty();
        log.runs.retain(|&id, run| {
            // Every filter sees every run, so that each knows whether it matched any.
            let is_named = runs.admits(&name(RunId(id).to_string()), &[]);
            let mut is_described = processes.admits_any(&spellings(run));
            for (key, filter) in &mut labels {
                let pair = run.labels().get(*key).map(|value| name(format!("{key}={value}")));
                is_described &= filter.admits_any(pair.as_slice());
            }
            let is_nameless = asks_for_texts && run.fact(fact::EXECUTABLE).is_none();
            nameless += u64::from(is_named && !is_described && is_nameless && run.began_unseen());
            is_named && is_described
        });

        let filters = [&runs, &processes].into_iter().chain(labels.iter().map(|(_, it)| it));
        let mut warnings: Vec<_> = filters.flat_map(Filter::unmatched).collect();
        if had_runs && log.runs.is_empty() && warnings.is_empty() {
            warnings.push("no run matches all of --run, --process and --label".into());
        }
        if nameless > 0 {
            warnings.push(format!(
                "runs were left out whose program and labels are not in this part of the log: {nameless}"
            ));
        }
        let had_runs = !log.runs.is_empty();
        log.runs.retain(|_, run| run.frames + run.unplaced_frames > 0 || run.sequence.lost() > 0);
        if had_runs && log.runs.is_empty() {
            let warning = match log.span.is_all() {
                true => "the log has only parts of a preview, and no window",
                false => "no window is between --from and --to; a date without an offset is UTC",
            };
            warnings.push(warning.into());
        }
        log.incidents_elsewhere =
            incidents.saturating_sub(log.runs.values().map(Run::incident_count).sum());
        warnings
    }
}

fn name(text: String) -> Name {
    Name::Known(text.into_bytes())
}

/// What `--process` may call a run.
fn spellings(run: &Run) -> Vec<Name> {
    let path = run.fact(fact::EXECUTABLE);
    let file = path.as_ref().and_then(|path| path.rsplit('/').next()).map(String::from);
    let id = run.description.get().map(|run| run.process_id.to_string());
    let labelled = run.process().map(|process| Name::Known(process.into()));
    [path, file, id].into_iter().flatten().map(name).chain(labelled).collect()
}

fn run_id(text: &str) -> Result<String, &'static str> {
    let id = text.trim().to_lowercase();
    let id = id.trim_start_matches("0x");
    let is_id = (1..=16).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_id.then(|| id.into()).ok_or("a run's id is 16 hexadecimal digits; --split shows them")
}

fn label(pair: &str) -> Result<(String, String), String> {
    let hint = || format!("write KEY=VALUE, or '{}=*' for any value", text::printable(pair));
    let (key, value) = pair.split_once('=').ok_or_else(hint)?;
    Ok((key.trim().into(), value.trim().into()))
}

fn time(text: &str) -> Result<Time, String> {
    let text = text.trim();
    if let Some(seconds) = text.strip_prefix('@') {
        let nanos = duration::parse(seconds).or_else(|_| duration::parse(&format!("{seconds}s")));
        return nanos.map(|nanos| Time::Paired(nanos.into())).map_err(|_| FORMS.into());
    }
    // As a report prints it, or as ISO 8601 has it.
    let date = text.strip_suffix("UTC").or(text.strip_suffix("utc")).unwrap_or(text).trim_end();
    let in_utc = |_| date.parse::<DateTime>().and_then(|it| TimeZone::UTC.to_timestamp(it));
    match date.parse::<Timestamp>().or_else(in_utc) {
        Ok(moment) if date.contains('-') => Ok(Time::Paired(moment.as_nanosecond())),
        _ if text == "0" => Ok(Time::IntoRun(0)),
        _ if text.contains([':', '-', '/']) => Err(FORMS.into()),
        _ => match duration::parse(text.trim_start_matches('+')) {
            Ok(nanos) => Ok(Time::IntoRun(nanos.into())),
            Err(_) => Err(FORMS.into()),
        },
    }
}
