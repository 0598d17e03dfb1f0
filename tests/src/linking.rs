//! The programs of the link matrix, and the exact counts that every way of linking must give.

use crate::Build;

/// Builds `linking/counts.c` as `vary` says, runs it, and checks its report.
pub fn check_executable(vary: impl Fn(Build) -> Build) {
    let report = vary(Build::new("linking/counts.c")).launch().succeed().report();
    let ranges = [(":cycle", 1000), (":wide", 1000), ("camera:registered", 3000), (":flight", 500)];
    report.assert_ranges(&ranges);
    report.assert_marks(&[(":tick", 1000)]);
    report.assert_one_clean_run();
}

/// Builds an executable and two shared libraries as `vary` says, each with `-lrangekeeper`, and
/// checks that they make one run.
pub fn check_shared_libraries(vary: impl Fn(Build) -> Build) {
    let library = |name: &str| {
        let flags = ["-shared", "-fPIC", "-DWITH_CONSTRUCTOR", &format!("-DNAME={name}")];
        vary(Build::new("linking/library.c")).args(flags).output()
    };
    let executable = vary(Build::new("linking/two_libraries.c"));
    let report = executable.args(["left", "right"].map(library)).launch().succeed().report();
    assert_one_nested_run(&report);
}

/// Of `two_libraries.c`, which itself checks that each library's range is one level deep.
#[track_caller]
pub fn assert_one_nested_run(report: &crate::Report) {
    report.assert_ranges(&[
        (":main", 100),
        (":left", 200),
        (":right", 300),
        ("shared:both", 500),
        (":left constructor", 1),
        (":right constructor", 1),
    ]);
    assert_eq!(report.range(":left").worst().parent.as_deref(), Some("main"));
    report.assert_one_clean_run();
}

/// Each symbol from glibc has a version, and none is later than 2.31.
#[track_caller]
pub fn assert_for_glibc_2_31(file: &std::path::Path) {
    let mut nm = std::process::Command::new("nm");
    let table = crate::must(xtask::run(nm.args(["--dynamic", "--undefined-only"]).arg(file)));
    assert!(table.contains("@GLIBC_2."), "{file:?}: {table}");
    for symbol in table.lines().filter_map(|line| line.trim().strip_prefix("U ")) {
        let minor = symbol
            .split_once("@GLIBC_2.")
            .map(|(_, rest)| rest.split('.').next().unwrap().parse::<u32>().unwrap());
        let is_the_drivers = symbol.starts_with("cu");
        assert!(minor.map_or(is_the_drivers, |minor| minor <= 31), "{file:?} needs {symbol}");
    }
}
