//! What a whole pair costs, with names as real code writes them. With `--nocapture`, they print the manual's figures.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use rangekeeper_tests::{Library, headers};
use xtask::emulation::{AARCH64, EMULATOR};
use xtask::target::Target;

use crate::callgrind::Costs;
use crate::program;

/// Each pair's label in the program and in docs/cost.md, and the most instructions that it may take on x86-64.
const PAIRS: [(&str, &str, u64); 10] = [
    ("registered", "Registered name", 140),
    ("plain", "Plain 24-byte name", 160),
    ("category", "The same in a domain, with a category", 200),
    ("payload", "Registered name with a payload", 200),
    ("registered_start", "Start/end on one thread, registered name", 250),
    ("start", "Start/end on one thread, plain name", 290),
    ("reused", "One buffer reused for eight names in turn", 350),
    ("wide", "Wide 24-character name", 350),
    ("id", "A 40-byte name with a new id each time", 600),
    ("configured_id", "The same, with a budget for its `#`", 600),
];

type Figures = BTreeMap<String, u64>;

fn assert_within_limits(found: &Figures) {
    found.iter().for_each(|(label, count)| println!("{label} {count}"));
    let past = Vec::from_iter(PAIRS.iter().filter(|(label, _, most)| found[*label] > *most));
    assert!(past.is_empty(), "{past:?}");
}

/// The manual's table has a line for each pair, and these figures in one column.
fn assert_stated(column: usize, found: &Figures, slack: impl Fn(u64) -> u64) {
    let manual = std::fs::read_to_string(xtask::root().join("docs/cost.md")).unwrap();
    for (label, words, _) in PAIRS.iter().filter(|it| found.contains_key(it.0)) {
        let line = manual.lines().find(|line| line.starts_with(&format!("| {words} |"))).unwrap();
        let stated: u64 = line.split('|').nth(column + 1).unwrap().trim().parse().unwrap();
        assert!(stated.abs_diff(found[*label]) <= slack(stated), "{line}: {found:?}");
    }
}

fn instructions(library: Library) -> Figures {
    let parked = (library == Library::SelfStarting).then_some("-Wl,--wrap=pthread_create");
    let costs = Costs::measure(&program("pairs", library).args(parked), &[]);
    costs.0.into_iter().map(|(label, cost)| (label, cost.instructions)).collect()
}

/// @relation(TIME-11, scope=function)
#[test]
fn each_pair_keeps_its_count_of_instructions() {
    let strict = instructions(Library::Strict);
    assert_within_limits(&strict);
    assert_stated(1, &strict, |stated| stated / 20);
}

#[test]
fn the_self_starting_library_keeps_those_of_known_names() {
    let found = instructions(Library::SelfStarting);
    found.iter().for_each(|(label, count)| println!("{label} {count}"));
    assert!(PAIRS[..6].iter().all(|(label, _, most)| found[*label] <= *most));
    assert_stated(2, &found, |stated| stated / 20);
}

/// Runs a tool that traces the program on standard error. `weigh` gets
/// the lines between two markers. Returns the greatest weights by label, less those of the empty pair.
fn traced<const N: usize>(
    tool: &mut Command,
    weigh: impl Fn(&[String]) -> [u64; N],
    is_marker: impl Fn(&str) -> bool,
) -> [Figures; N] {
    let mut child = tool.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut weights, mut lines, mut is_inside, mut was_marker) = (vec![], vec![], false, false);
    for line in BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap) {
        let is_marker = is_marker(&line);
        if is_marker && !was_marker {
            weights.extend(is_inside.then(|| weigh(&std::mem::take(&mut lines))));
            is_inside = !is_inside;
        } else if is_inside && !is_marker {
            lines.push(line);
        }
        was_marker = is_marker;
    }
    let printed = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!((printed.lines().next(), printed.lines().count()), (Some("nothing"), weights.len()));
    std::array::from_fn(|place| {
        let mut most = Figures::new();
        for (label, weight) in printed.lines().zip(&weights).skip(1) {
            let known = most.entry(label.into()).or_default();
            *known = (weight[place] - weights[0][place]).max(*known);
        }
        most
    })
}

/// @relation(TIME-11, scope=function)
#[test]
fn on_aarch64_each_pair_takes_the_stated_instructions() {
    let (target, folder) =
        (Target::of(AARCH64), xtask::work_dir(format!("dists/{AARCH64}")).unwrap());
    let dist = xtask::dist::libraries_for(&target, &folder).unwrap();
    let (mut cc, output) = (target.cc(), xtask::work_dir("pairs").unwrap().join(AARCH64));
    cc.args(xtask::WARNINGS).args(["-O2", "-Wl,-z,now", "-isystem"]).arg(headers());
    cc.arg("-I").arg(dist.join("include")).arg("-L").arg(dist.join("lib"));
    cc.arg(xtask::root().join("tests/programs/cost/pairs.c")).arg("-o").arg(&output);
    xtask::run(cc.args(["-lrangekeeper_strict", "-ldl"])).unwrap();

    // It logs each instruction, with the name of its function.
    let mut qemu = Command::new(EMULATOR[0]);
    qemu.args(&EMULATOR[1..]).args(["-cpu", "neoverse-n1", "-singlestep", "-d", "exec,nochain"]);
    let [found] =
        traced(qemu.arg(output), |lines| [lines.len() as u64], |it| it.ends_with(" toggle"));
    found.iter().for_each(|(label, count)| println!("{label} {count}"));
    assert_stated(3, &found, |stated| stated / 20);
}

/// Those of code and of data, beyond what an empty call touches. They vary a little with where the linker puts things.
#[test]
fn a_pair_touches_the_stated_cache_lines_and_pages() {
    let program = program("pairs", Library::Strict).args(["-no-pie"]).output();
    let symbols = xtask::run(Command::new("nm").arg(&program)).unwrap();
    let marker = symbols.lines().find_map(|line| line.strip_suffix(" b marker")).unwrap();
    let store = format!(" S {:08x},4", u64::from_str_radix(marker, 16).unwrap());
    let weigh = |lines: &[String]| {
        let bytes = lines.iter().flat_map(|line| {
            let (address, size) = line[3..].split_once(',').unwrap();
            let first = u64::from_str_radix(address, 16).unwrap();
            first..first + size.parse::<u64>().unwrap()
        });
        let bytes = BTreeSet::from_iter(bytes);
        [64, 4096].map(|size| BTreeSet::from_iter(bytes.iter().map(|it| it / size)).len() as u64)
    };
    let mut lackey = Command::new("valgrind");
    lackey.args(["--quiet", "--tool=lackey", "--basic-counts=no", "--trace-mem=yes"]);
    let [lines, pages] = traced(lackey.arg(program).arg("briefly"), weigh, |line| line == store);
    lines.iter().for_each(|(label, count)| println!("{label} {count} {}", pages[label]));
    assert_stated(4, &lines, |stated| 2 + stated / 8);
    assert_stated(5, &pages, |_| 2);
}
