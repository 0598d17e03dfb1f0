//! Whether the models can fail. Each line in scope that asks for a memory ordering is weakened in turn,
//! and a model of its protocol must notice. So a new Acquire or Release without a model fails here.

use rangekeeper_stand_ins::weakening::{NOTICED, VARIABLE};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

const SCOPE: [&str; 3] = ["core/src", "ffi/src", "ffi/strict/src"];

/// A source file, and how the names of its models begin. They are tried in this order, the quick ones first.
const MODELS: &[(&str, &str)] = &[
    ("core/src/frame/queue.rs", "frames::"),
    ("core/src/memory/map.rs", "map::a_value"),
    ("core/src/names/rows.rs", "rules::two_threads_that_have_kept"),
    ("core/src/rules/table.rs", "rules::a_rule_that"),
    ("core/src/names/threads.rs", "threads::"),
    ("core/src/sync/handover.rs", "handover::"),
    ("core/src/sync/lease.rs", "lease::"),
    ("core/src/sync/places.rs", "places::"),
    ("core/src/record/inbox.rs", "inbox::"),
    ("core/src/memory/table.rs", "table::"),
    ("core/src/record/open.rs", "rounds::a_push_whose_slot"),
    ("core/src/record/lane.rs", "lanes::"),
    ("core/src/record/thread.rs", "stack::"),
    ("core/src/record/one_bank.rs", "one_bank::"),
    ("core/src/record/stack/layout.rs", "stack::"),
    ("core/src/record/stack/mod.rs", "stack::"),
    ("core/src/record/stack/view.rs", "stack::"),
    ("core/src/sync/ring.rs", "lanes::"),
    ("core/src/names/epoch.rs", "rules::"),
    ("core/src/record/starts.rs", "starts::an_"),
    ("core/src/record/starts.rs", "starts::a_slot"),
    ("core/src/record/starts.rs", "starts::"),
    ("core/src/record/heartbeat.rs", "heartbeat::"),
    ("core/src/model/time.rs", "wrap::"),
    ("ffi/src/clock/source.rs", "clock::"),
    ("ffi/src/clock/early_rate.rs", "clock::"),
    ("ffi/src/process.rs", "process::"),
    ("ffi/src/state.rs", "process::"),
    ("ffi/strict/src/life_cycle.rs", "process::"),
];

/// A file, and a text of the lines in it that no model needs. protocols.md says why.
const NOT_NEEDED: [(&str, &str); 8] = [
    ("core/src/sync/handover.rs", "let before ="),
    ("ffi/src/clock/early_rate.rs", "EARLY_RATE.store"),
    ("ffi/src/process.rs", "compare_exchange(state, PREPARING"),
    ("ffi/src/exports/hook.rs", "slot.store"),
    // These order a thread's word against its signal handlers, and bind only the compiler.
    ("ffi/src/lane.rs", "compiler_fence"),
    ("ffi/src/lane.rs", "word"),
    ("ffi/src/platform/linux.rs", "thread_word().store"),
    ("ffi/src/platform/words.rs", "word.store"),
];

fn sources(root: &Path, path: &str) -> Vec<String> {
    let Ok(entries) = fs::read_dir(root.join(path)) else { return vec![path.into()] };
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.flat_map(|name| sources(root, &format!("{path}/{name}"))).collect()
}

fn has_ordering(line: &str) -> bool {
    let is_code = !line.starts_with("//") && !line.starts_with("use ");
    let mut words = line.split(|it: char| !it.is_alphanumeric());
    is_code && words.any(|word| ["Acquire", "Release", "AcqRel", "SeqCst"].contains(&word))
}

fn is_noticed(file: &str, line: usize) -> bool {
    MODELS.iter().filter(|(modelled, _)| *modelled == file).any(|(_, models)| {
        let mut run = Command::new(env::current_exe().unwrap());
        let said = run.arg(models).env(VARIABLE, format!("{file}:{line}")).output().unwrap();
        assert!(matches!(said.status.code(), Some(0 | NOTICED)), "{file}:{line}: {said:?}");
        !said.status.success()
    })
}

#[test]
fn a_model_fails_when_any_ordering_is_weakened() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let (mut wrong, mut noticed, mut excused) = (vec![], 0, vec![]);
    for file in SCOPE.iter().flat_map(|folder| sources(&root, folder)) {
        let text = fs::read_to_string(root.join(&file)).unwrap();
        for (line, number) in text.lines().map(str::trim).zip(1..).filter(|it| has_ordering(it.0)) {
            let excuse = NOT_NEEDED.iter().find(|it| it.0 == file && line.contains(it.1));
            match (is_noticed(&file, number), excuse) {
                (true, None) => noticed += 1,
                (false, Some(excuse)) => excused.push(excuse),
                (true, Some(_)) => wrong.push(format!("{file}:{number} is needed: {line}")),
                (false, None) => wrong.push(format!("no model needs {file}:{number}: {line}")),
            }
        }
    }
    let unused = NOT_NEEDED.iter().filter(|excuse| !excused.contains(excuse));
    wrong.extend(unused.map(|excuse| format!("there is no {excuse:?}")));
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    println!(
        "{noticed} weakened lines failed a model, and {} are not needed by one",
        excused.len()
    );
}
