//! Compares Rangekeeper with Nsight Systems: on a relinked program, and on a prebuilt stack.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::{dist, holoscan, root, run, thrust};

const PROFILE: [&str; 5] =
    ["profile", "--trace=nvtx", "--sample=none", "--cpuctxsw=none", "--output=its"];
const SLOWDOWN_TICKS: &str = "1000";
const SLOWDOWN_RUNS: usize = 5;

/// Instances, by style and range.
type Counts = BTreeMap<(String, String), u64>;

pub fn nsys_check(nsys: &Path) -> Result<()> {
    let nsys = path::absolute(nsys)?;
    print!("{}", run(offline(&nsys).arg("--version"))?);
    let folder = tempfile::tempdir()?;
    let theirs = compare("Thrust", &nsys, &[thrust::build(folder.path())?.into()], &[])?;
    for ((style, range), instances) in &theirs {
        println!("{instances:>8}  {style}  {range}");
    }

    // How often the other schedulers check an operator differs from run to run.
    let holoscan::Application { mut words, variables } = holoscan::application()?;
    for (title, option) in [("Holoscan", "--greedy"), ("Holoscan with flow tracking", "--track")] {
        words.push(option.into());
        compare(title, &nsys, &words, &variables)?;
    }
    slowdowns(&nsys)
}

/// Of Holoscan with no work in its operators, by the time that the application takes for its run. The tools take turns.
fn slowdowns(nsys: &Path) -> Result<()> {
    let holoscan::Application { mut words, variables } = holoscan::application()?;
    words.pop();
    words.extend([SLOWDOWN_TICKS, "--greedy", "--idle"].map(OsString::from));
    let (folder, command) = (tempfile::tempdir()?, our_command()?);
    let tools: [(_, &dyn Fn() -> Command); 3] = [
        ("Not recorded", &|| Command::new("env")),
        ("Rangekeeper", &|| with(Command::new(&command), &["run", "--"])),
        ("Nsight Systems", &|| with(with(offline(nsys), &PROFILE), &["--force-overwrite=true"])),
    ];
    let mut seconds = tools.map(|_| Vec::new());
    for _ in 0..SLOWDOWN_RUNS {
        for ((_, tool), seconds) in tools.iter().zip(&mut seconds) {
            let printed =
                run(tool().args(&words).current_dir(&folder).envs(variables.iter().cloned()))?;
            let nanos = printed.lines().find_map(|line| line.strip_prefix("run_ns "));
            seconds.push(nanos.context("it did not print its time")?.parse::<f64>()? / 1e9);
            seconds.sort_by(f64::total_cmp);
        }
    }
    for ((title, _), own) in tools.iter().zip(&seconds) {
        let [least, median, most] = [0, SLOWDOWN_RUNS / 2, SLOWDOWN_RUNS - 1].map(|at| own[at]);
        let slowdown = (median / seconds[0][SLOWDOWN_RUNS / 2] - 1.0) * 100.0;
        println!("{title}: {median:.2} s ({least:.2} to {most:.2}), {slowdown:+.1}%");
    }
    Ok(())
}

fn with(mut command: Command, arguments: &[&str]) -> Command {
    command.args(arguments);
    command
}

fn our_command() -> Result<PathBuf> {
    Ok(dist::with_command(&crate::work_dir("nsys-dist")?, true)?.join("bin/rangekeeper"))
}

/// NVTX has space for one tool, so the program runs once under each.
fn compare(
    title: &str,
    nsys: &Path,
    words: &[OsString],
    variables: &[(&str, OsString)],
) -> Result<Counts> {
    let folder = tempfile::tempdir()?;
    let in_folder =
        |command: &mut Command| run(command.current_dir(&folder).envs(variables.iter().cloned()));
    in_folder(offline(nsys).args(PROFILE).args(words))?;
    in_folder(offline(nsys).args(["export", "--type=sqlite", "--output=its.db", "its.nsys-rep"]))?;
    let script = root().join("xtask/src/nsys_counts.py");
    let theirs = their_counts(&in_folder(Command::new("python3").arg(script).arg("its.db"))?)?;

    let mut command = Command::new(our_command()?);
    let ours = in_folder(command.args(["run", "--format=nsys-csv", "--"]).args(words))?;
    let ours = our_counts(&ours)?;

    let only = |these: &Counts, others: &Counts| -> Counts {
        these.clone().into_iter().filter(|(row, count)| others.get(row) != Some(count)).collect()
    };
    let (only_ours, only_theirs) = (only(&ours, &theirs), only(&theirs, &ours));
    ensure!(ours == theirs, "{title} differs.\nOurs: {only_ours:#?}\nNsight's: {only_theirs:#?}");
    let instances: u64 = ours.values().sum();
    println!("{title}: the same {} names, with the same {instances} instances.", ours.len());
    Ok(theirs)
}

/// Nsight has a row for each frame of `detect_0: frames camera_0-out:56`.
fn fold_frame_id(range: &str) -> String {
    match range.rsplit_once("-out:") {
        Some((name, id)) if id.parse::<u64>().is_ok() => format!("{name}-out:#"),
        _ => range.to_owned(),
    }
}

/// Runs Nsight in a network namespace that has only loopback, so that it can reach nothing.
fn offline(nsys: &Path) -> Command {
    let mut command = Command::new("unshare");
    command.args([
        "--map-root-user",
        "--net",
        "sh",
        "-c",
        r#"ip link set lo up && exec "$@""#,
        "sh",
    ]);
    command.arg(nsys).env_remove("RANGEKEEPER_OUT");
    command
}

fn their_counts(lines: &str) -> Result<Counts> {
    let mut counts = Counts::new();
    for line in lines.lines() {
        let [instances, style, range] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else {
            bail!("short line: {line}")
        };
        *counts.entry((style.into(), fold_frame_id(range))).or_default() +=
            instances.parse::<u64>()?;
    }
    Ok(counts)
}

/// Reads `nsys-csv`, which follows the program's own output. Nsight has no rows for categories.
fn our_counts(csv: &str) -> Result<Counts> {
    let rows = csv.lines().skip_while(|line| !line.starts_with("Time (%),")).skip(1);
    let mut counts = Counts::new();
    for row in rows.take_while(|row| !row.is_empty()) {
        let columns: Vec<_> = row.splitn(10, ',').collect();
        let columns: [_; 10] =
            columns.try_into().ok().with_context(|| format!("short row: {row}"))?;
        let [_, _, instances, .., style, range] = columns;
        *counts.entry((style.to_owned(), range.to_owned())).or_default() +=
            instances.parse::<u64>()?;
    }
    ensure!(!counts.is_empty(), "no ranges in:\n{csv}");
    Ok(counts)
}
