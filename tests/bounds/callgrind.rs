//! Runs a program that uses `meter.h` under callgrind.

use std::collections::BTreeMap;
use std::fs;

use rangekeeper_tests::{Build, Launch};

#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    pub instructions: u64,
    pub stack_bytes: u64,
    pub calls: u64,
}

/// The greatest cost of each entry point.
#[derive(Debug, Default)]
pub struct Costs(pub BTreeMap<String, Cost>);

impl Costs {
    pub fn measure(build: &Build, arguments: &[&str]) -> Self {
        Self::measure_with(Launch::new("valgrind"), build, arguments)
    }

    /// The program finds the compiled configuration through its variable `CONFIGURATION`.
    pub fn measure_configured(build: &Build, arguments: &[&str], configuration: &[u8]) -> Self {
        Self::measure_configured_with(Launch::new("valgrind"), build, arguments, configuration)
    }

    pub fn measure_configured_with(
        valgrind: Launch,
        build: &Build,
        arguments: &[&str],
        configuration: &[u8],
    ) -> Self {
        let valgrind = valgrind.env("CONFIGURATION", "configuration");
        fs::write(valgrind.path("configuration"), configuration).unwrap();
        Self::measure_with(valgrind, build, arguments)
    }

    /// `valgrind` may already have options and an environment.
    pub fn measure_with(valgrind: Launch, build: &Build, arguments: &[&str]) -> Self {
        let options = [
            "--quiet",
            "--tool=callgrind",
            "--toggle-collect=measured",
            "--combine-dumps=yes",
            "--callgrind-out-file=callgrind.%p",
        ];
        let launch = options.iter().fold(valgrind, Launch::arg).recording();
        let outcome = arguments.iter().fold(launch.arg(build.output()), Launch::arg).succeed();
        let mut costs = Self::default();
        for file in outcome.files().iter().filter(|file| file.starts_with("callgrind.")) {
            costs.read(&fs::read_to_string(outcome.path(file)).unwrap());
        }
        let meter = costs.0.remove("nothing").expect("the meter's own cost is missing");
        for cost in costs.0.values_mut() {
            cost.instructions -= meter.instructions;
        }
        costs
    }

    fn read(&mut self, dumps: &str) {
        for dump in dumps.split("Trigger: Client Request: ").skip(1) {
            let label: Vec<_> = dump.lines().next().unwrap().split(' ').collect();
            let total = dump.lines().find_map(|line| line.strip_prefix("totals: ")).unwrap();
            let (instructions, stack_bytes) = (total.parse().unwrap(), label[1].parse().unwrap());
            self.add(label[0], Cost { instructions, stack_bytes, calls: 1 });
        }
    }

    fn add(&mut self, entry: &str, cost: Cost) {
        let all = self.0.entry(entry.into()).or_default();
        all.instructions = all.instructions.max(cost.instructions);
        all.stack_bytes = all.stack_bytes.max(cost.stack_bytes);
        all.calls += cost.calls;
    }

    pub fn and(mut self, other: Self) -> Self {
        other.0.iter().for_each(|(entry, cost)| self.add(entry, *cost));
        self
    }
}
