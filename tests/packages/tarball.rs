//! This machine's tarball: what is in it, and pkg-config.

use std::fs;
use std::path::Path;
use std::process::Command;

use rangekeeper_tests::{LOG, Launch, gpu, headers};
use xtask::target::Target;

use crate::installed::{HOST, check_main_job, pack, run, unpack};

#[test]
fn it_has_licences_completions_and_manual_pages() {
    let prefix = unpack(&HOST);
    for (file, words) in [
        ("doc/rangekeeper/LICENSE-APACHE", "Apache License"),
        ("doc/rangekeeper/LICENSE-MIT", "Permission is hereby granted"),
        ("doc/rangekeeper/NOTICES-libraries", "= heapless v"),
        ("doc/rangekeeper/NOTICES-libraries", "Permission is hereby granted"),
        ("doc/rangekeeper/NOTICES-commands", "---- zstd/LICENSE"),
        ("man/man1/rangekeeper.1", ".TH rangekeeper 1"),
        ("man/man1/rangekeeper-check.1", "sysroot"),
        ("bash-completion/completions/rangekeeper", "nsys-csv"),
        ("fish/vendor_completions.d/rangekeeper.fish", "nsys-csv"),
        ("zsh/site-functions/_rangekeeper", "nsys-csv"),
    ] {
        let text = fs::read_to_string(prefix.path().join("share").join(file)).unwrap();
        assert!(text.contains(words), "{file} lacks {words}");
    }
    let libraries = prefix.path().join("share/doc/rangekeeper/NOTICES-libraries");
    assert!(!fs::read_to_string(libraries).unwrap().contains("= clap v"));
}

#[test]
fn packing_again_over_another_targets_prefix_gives_the_same_bytes_and_leaves_nothing_stale() {
    let first = fs::read(&*HOST).unwrap();
    let prefix = unpack(&crate::installed::ARM);
    let firmware = Target::of("thumbv7em-none-eabihf");
    pack(firmware, prefix.path().into());
    let files = |folder: &Path| -> Vec<_> {
        let all = xtask::files_below(folder).unwrap();
        all.iter().map(|it| it.strip_prefix(folder).unwrap().display().to_string()).collect()
    };
    let mut left = files(prefix.path());
    left.retain(|file| !file.starts_with("share/") && !file.starts_with("lib/cmake/"));
    let expected = [
        "bin/rangekeeper",
        "include/rangekeeper.h",
        "include/rangekeeper_port.h",
        "lib/librangekeeper_strict.a",
        "lib/pkgconfig/rangekeeper-strict.pc",
    ];
    assert_eq!(left, expected);
    Launch::new(prefix.path().join("bin/rangekeeper")).arg("--version").succeed();

    let second = pack(Target::default(), prefix.path().into());
    assert!(fs::read(&second).unwrap() == first, "the tarballs differ");
    assert_eq!(files(prefix.path()), files(unpack(&second).path()));
}

#[test]
fn each_pkg_config_module_links_a_program_that_records() {
    let prefix = unpack(&HOST);
    let link = |mut compiler: Command, sources: &[&str], modules: &[&str]| {
        let mut ask = Command::new("pkg-config");
        ask.env("PKG_CONFIG_PATH", prefix.path().join("lib/pkgconfig"));
        let flags = run(ask.args(["--cflags", "--libs"]).args(modules));
        let program = prefix.path().join(modules.concat());
        compiler.current_dir(xtask::root()).args(xtask::WARNINGS).arg("-isystem").arg(headers());
        compiler.args(sources).args(flags.split_whitespace()).args(["-pthread", "-ldl", "-o"]);
        run(compiler.arg(&program));
        program
    };
    let command = prefix.path().join("bin/rangekeeper");
    check_main_job(&command, &link(xtask::cxx(), &["examples/pipeline.cpp"], &["rangekeeper"]));

    let strict = link(xtask::cc(), &["examples/strict.c", "-Wl,-z,now"], &["rangekeeper-strict"]);
    assert_eq!(Launch::new(&strict).arg(LOG).succeed().report().count(":cycle"), 150);
    Launch::new(&command).args(["check", "--strict"]).arg(strict).succeed();

    let shared = link(xtask::cc(), &["tests/programs/linking/counts.c"], &["rangekeeper-shared"]);
    let shared = Launch::new(shared).env("LD_LIBRARY_PATH", prefix.path().join("lib"));
    assert_eq!(shared.recording().succeed().report().count(":cycle"), 1000);

    let simulation = format!("-L{}", gpu::simulation().lib.display());
    let sources = [
        "tests/programs/cmake/staged.c",
        "tests/programs/gpu/library.c",
        "-DWITH_GPU",
        "-DNAME=left",
        "-Wl,--defsym=right=left,--no-as-needed",
        "-Itests/simulation",
        &simulation,
        "-lcudart",
        "-lcuda",
        "-lsimulation",
    ];
    let with_gpu = link(xtask::cc(), &sources, &["rangekeeper-cuda", "rangekeeper"]);
    Launch::new(with_gpu)
        .recording()
        .on_simulation()
        .succeed()
        .report()
        .assert_work(&[("left", 3, 3)]);
}
