//! Files that are not what they should be, and what the command prints.

use std::fs;

use rangekeeper_tests::{Build, Launch, Library, check::*, dist};

use super::tool;

fn unlinked() -> Build {
    Build::new("linking/counts.c").library(Library::None)
}

#[test]
fn a_wrong_file_is_named_for_what_it_is_and_the_others_are_still_checked() {
    let folder = tempfile::tempdir().unwrap();
    let program = unlinked().output();
    let whole = fs::read(&program).unwrap();
    let (head, half) = (&whole[..30], &whole[..9000]);
    let files = [("empty", &[][..]), ("head", head), ("half", half), ("script", b"#!/bin/sh")];
    for (name, bytes) in files {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    tool("objcopy", &folder, &["--only-keep-debug", program.to_str().unwrap(), "debug"]);
    tool("mkfifo", &folder, &["fifo"]);
    let (here, lib) = (folder.path(), dist().join("lib"));
    for (file, cause) in [
        (here.join("empty"), "not an ELF file"),
        (here.join("head"), "cut short"),
        (here.join("half"), "cut short"),
        (here.join("script"), "a script"),
        (here.join("debug"), "only debugging information"),
        (here.join("fifo"), "not a file"),
        (here.join("missing"), "No such file"),
        (lib.join("rangekeeper_pull.o"), "an object file"),
        (lib.join("librangekeeper_runtime.a"), "an archive"),
    ] {
        let outcome = command(file).arg(&program).run();
        assert_eq!(outcome.status.code(), Some(2), "{outcome:#?}");
        assert!(outcome.stderr.contains(cause), "{cause}: {outcome:#?}");
        assert!(outcome.stdout.contains("NOT RECORDED"), "{outcome:#?}");
    }
}

#[test]
fn a_file_without_section_headers_gets_the_same_verdict() {
    for (library, verdict) in [(Library::SelfStarting, RECORDED), (Library::None, NOT_RECORDED)] {
        let folder = tempfile::tempdir().unwrap();
        let (built, copy) = (unlinked().library(library).output(), folder.path().join("copy"));
        let mut bytes = fs::read(&built).unwrap();
        // `e_shoff`, and `e_shnum` with `e_shstrndx`.
        bytes[0x28..0x30].fill(0);
        bytes[0x3C..0x40].fill(0);
        fs::write(&copy, bytes).unwrap();
        // By another process: a descriptor that a parallel test's child inherits would make it busy.
        tool("install", &folder, &["copy", "program"]);
        assert_eq!(check(&copy, &[]).first().verdict, verdict);
        let ranges = recorded_ranges(Launch::new(folder.path().join("program")));
        assert_eq!(!ranges.is_empty(), verdict == RECORDED);
    }
}

#[test]
fn any_damaged_word_gives_a_verdict_or_a_message() {
    let flags = ["-shared", "-fPIC", "-s", "-Wl,-z,noseparate-code,-z,norelro,-rpath,$ORIGIN"];
    let whole =
        fs::read(Build::new("check/stub.c").library(Library::None).args(flags).output()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let mut files = Vec::new();
    for at in (0..whole.len() - 4).step_by(4) {
        let mut bytes = whole.clone();
        bytes[at..at + 4].fill(0xFF);
        files.push(folder.path().join(at.to_string()));
        fs::write(&files[files.len() - 1], bytes).unwrap();
    }
    let outcome = command("--sysroot").arg(folder.path()).args(&files).run();
    let verdicts = outcome.stdout.lines().filter(|line| line.starts_with('/')).count();
    let messages = outcome.stderr.lines().filter(|line| line.starts_with("rangekeeper: /")).count();
    let found = (outcome.status.code(), verdicts + messages);
    assert_eq!(found, (Some(2), files.len()), "{}", outcome.stderr);
}

#[test]
fn names_from_files_stay_text() {
    let left = library("left").args(["-Wl,-soname,lib\x1b[2J\u{202e}\n.so"]).output();
    let program = Build::new("check/caller.c").library(Library::None).args([left]).output();
    for format in ["--format=table", "--format=json"] {
        let shown = command(&program).arg(format).run().stdout;
        assert!(shown.contains("x1b[2J") && !shown.contains(['\x1b', '\u{202e}']), "{shown}");
    }
}

#[test]
fn the_table_has_a_verdict_for_each_file_and_the_fix() {
    let launch =
        command("app").arg("--sysroot=.").arg("--allow=libnvinfer*").without_env("COLUMNS");
    fs::copy(unlinked().output(), launch.path("app")).unwrap();
    let outcome = launch.run();
    let lines: Vec<_> = outcome.stdout.lines().map(str::trim).collect();
    assert_eq!(lines[0], "app: FAILED");
    assert!(lines[1].starts_with("NOT RECORDED    app"), "{outcome:#?}");
    assert!(lines[3].starts_with("Fix: Relink it with -lrangekeeper "), "{outcome:#?}");
    assert!(lines.contains(&"no annotations  libc.so.6 (not found)"), "{outcome:#?}");
    assert_eq!(outcome.stderr, "rangekeeper: --allow libnvinfer* matches no file\n");
    assert_eq!(outcome.status.code(), Some(1));
}
