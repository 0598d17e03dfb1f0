//! Builds and runs every benchmark, one at a time.

use std::fs;
use std::process::Command;
use std::thread::available_parallelism;

use anyhow::{Context, Result, ensure};
use rangekeeper_board::output::Output;

use super::demo::{self, CpuTimes};
use super::program::{Parts, Workshop, command};
use super::{lttng, tracy};
use crate::{cc, run};

#[derive(PartialEq)]
pub struct Effort {
    rounds: u32,
    log_age_seconds: u32,
    /// Before the measurement, and of it.
    idle_seconds: [u32; 2],
    demo_runs: usize,
}

pub const FULL: Effort =
    Effort { rounds: 500, log_age_seconds: 3 * 3600, idle_seconds: [3, 5], demo_runs: 4 };
pub const QUICK: Effort =
    Effort { rounds: 20, log_age_seconds: 60, idle_seconds: [0, 1], demo_runs: 1 };

const HARNESS: [&str; 2] = ["support/output.c", "support/harness.c"];
const STRICT: [&str; 1] = ["-lrangekeeper_strict"];
const STARTER: [&str; 1] = ["-lrangekeeper"];

pub struct Results {
    pub pairs: Output,
    pub threads: Output,
    pub unstarted_hook: Output,
    pub unstarted_no_impl: Output,
    pub log_rate: Output,
    pub idle: Output,
    pub locked_bare: Output,
    pub locked_strict: Output,
    pub locked_starter: Output,
    pub demo: CpuTimes,
    /// The machine, and what became of each peer.
    pub notes: Vec<String>,
}

pub fn all(effort: &Effort, require_peers: bool) -> Result<Results> {
    eprintln!("Building the libraries and the command");
    let workshop = Workshop::new(*effort == QUICK)?;
    let mut runner = Runner { workshop, effort, require_peers, notes: vec![machine()?] };
    let mut strict_locked = strict("locked.c", &[]);
    strict_locked.compile.push("-DSTRICT".into());
    let bare_locked = Parts::new(&["locked.c", "support/output.c"], &[], &[]);
    let log_rate = strict("log_rate.c", &[]);
    Ok(Results {
        pairs: runner.pairs()?,
        threads: runner.record("threads", &with_ranges("threads.c"), &[4 * effort.rounds])?,
        unstarted_hook: runner.unstarted("unstarted-hook", &[])?,
        unstarted_no_impl: runner.unstarted("unstarted-no-impl", &["-DNVTX_NO_IMPL"])?,
        log_rate: runner.record("log-rate", &log_rate, &[effort.log_age_seconds, 60])?,
        idle: runner.record("idle", &starter("idle.c", &[]), &effort.idle_seconds)?,
        locked_bare: Output::parse(&run(&mut runner.build("locked-bare", &bare_locked, &[])?)?)?,
        locked_strict: runner.record("locked-strict", &strict_locked, &[])?,
        locked_starter: runner.record("locked-starter", &starter("locked.c", &[]), &[])?,
        demo: runner.demo()?,
        notes: runner.notes,
    })
}

fn starter(main: &'static str, flags: &[&str]) -> Parts {
    Parts::new(&[&[main][..], &HARNESS].concat(), flags, &STARTER)
}

fn strict(main: &'static str, more: &[&'static str]) -> Parts {
    Parts::new(&[&[main, "support/strict_run.c"][..], &HARNESS, more].concat(), &[], &STRICT)
}

fn with_ranges(main: &'static str) -> Parts {
    strict(main, &["support/cpus.c", "support/ranges.c", "peers/mutex_map.cpp"])
}

struct Runner<'a> {
    workshop: Workshop,
    effort: &'a Effort,
    require_peers: bool,
    notes: Vec<String>,
}

impl Runner<'_> {
    fn build(&self, name: &str, parts: &Parts, arguments: &[u32]) -> Result<Command> {
        eprintln!("Measuring: {name}");
        let mut command = command(self.workshop.build(name, parts)?);
        command.args(arguments.iter().map(u32::to_string));
        Ok(command)
    }

    fn record(&self, name: &str, parts: &Parts, arguments: &[u32]) -> Result<Output> {
        self.workshop.record(&mut self.build(name, parts, arguments)?)
    }

    fn unstarted(&self, name: &str, flags: &[&str]) -> Result<Output> {
        let mut command =
            self.build(name, &starter("unstarted.c", flags), &[self.effort.rounds])?;
        let output = Output::parse(&run(&mut command)?)?;
        self.workshop.record(&mut command)?;
        Ok(output)
    }

    fn demo(&self) -> Result<CpuTimes> {
        eprintln!("Measuring: demo\n");
        let parts = Parts::new(&["../examples/pipeline.cpp"], &[], &STARTER);
        demo::measure(&self.workshop, &self.workshop.build("demo", &parts)?, self.effort.demo_runs)
    }

    fn pairs(&mut self) -> Result<Output> {
        let mut parts = with_ranges("pairs.c");
        parts.sources.push("support/collector_thread.c");
        if let Some(sources) = self.peer("Tracy", tracy::fetch(), tracy::HOW_TO_GET)? {
            parts.add(tracy::parts(&sources, &self.workshop.folder)?);
            let version = tracy::version(&sources)?;
            self.notes.push(format!("Tracy {version}: every zone came out of its socket."));
        }
        match self.peer("LTTng-UST", lttng::find(), lttng::HOW_TO_GET)? {
            Some(version) => self.pairs_with_lttng(parts, &version),
            None => self.record("pairs", &parts, &[self.effort.rounds]),
        }
    }

    fn pairs_with_lttng(&mut self, mut parts: Parts, version: &str) -> Result<Output> {
        eprintln!("Measuring: pairs");
        parts.add(lttng::parts());
        let program = self.workshop.build("pairs", &parts)?;
        let session = lttng::Session::start()?;
        let mut command = session.traced(&program)?;
        command.arg(self.effort.rounds.to_string());
        let output = self.workshop.record_in(session.folder(), &mut command)?;
        let sent = output.figure("lttng events").context("LTTng was not timed")?;
        let kept = session.finish()? as f64;
        // It drops events while its consumer is late, and a dropped one is cheaper.
        ensure!(kept > sent / 2.0, "only {kept} of {sent} events are in LTTng's trace");
        self.notes.push(format!("LTTng {version}: {kept} of {sent} events are in its trace."));
        Ok(output)
    }

    fn peer<T>(&mut self, name: &str, found: Result<T>, how_to_get: &str) -> Result<Option<T>> {
        let missing = format!("{name} is missing");
        match found {
            Ok(it) => Ok(Some(it)),
            Err(why) if self.require_peers => Err(why.context(format!("{missing}: {how_to_get}"))),
            Err(why) => {
                self.notes.push(format!("{missing} ({why}): {how_to_get}."));
                Ok(None)
            }
        }
    }
}

fn machine() -> Result<String> {
    let cpus = fs::read_to_string("/proc/cpuinfo")?;
    let field = |name| {
        let value = cpus.lines().find_map(|line| line.strip_prefix(name)?.split_once(':'));
        value.map_or("unknown", |(_, value)| value.trim())
    };
    let compiler = run(cc().arg("--version"))?;
    let compiler = compiler.lines().next().unwrap_or_default();
    let (count, model) = (available_parallelism()?, field("model name"));
    let mhz = field("cpu MHz").split('.').next().unwrap_or_default();
    Ok(format!("Processors: {count} × {model} at {mhz} MHz. Compiler: {compiler}."))
}
