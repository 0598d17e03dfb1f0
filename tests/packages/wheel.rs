//! `pip install` of a wheel and of the repository, and what the packages ask of glibc.

use std::path::PathBuf;
use std::sync::LazyLock;

use rangekeeper_tests::linking::assert_for_glibc_2_31;
use rangekeeper_tests::must;
use rangekeeper_tests::wheel::Environment;

use crate::installed::{ARCHIVES, ARM, HOST, repository, unpack};

/// The one that was made with this tarball.
fn wheel(tarball: &LazyLock<PathBuf>, processor: &str) -> PathBuf {
    LazyLock::force(tarball);
    let name = format!(
        "rangekeeper-{}-py3-none-manylinux_2_31_{processor}.linux_{processor}.whl",
        xtask::dist::VERSION
    );
    xtask::target_dir().join(ARCHIVES).join(name)
}

#[test]
fn the_wheel_does_the_main_job_and_has_its_licences_and_manual_pages() {
    let installed = Environment::install(&[wheel(&HOST, std::env::consts::ARCH)]);
    installed.check_main_job();
    for file in ["share/doc/rangekeeper/NOTICES-commands", "share/man/man1/rangekeeper-flags.1"] {
        assert!(installed.path(file).is_file(), "{file}");
    }
}

#[test]
fn pip_takes_the_wheel_for_aarch64_and_its_command_finds_the_libraries() {
    let (wheel, platform) = (wheel(&ARM, "aarch64"), "--platform=manylinux_2_31_aarch64");
    let installed = Environment::install(&[
        wheel.to_str().unwrap(),
        platform,
        "--only-binary=:all:",
        "--target=arm",
    ]);
    let flags = rangekeeper_tests::Launch::new(installed.path("arm/bin/rangekeeper"))
        .arg("flags")
        .succeed()
        .stdout;
    assert!(flags.ends_with("/arm/libexec/rangekeeper/lib -lrangekeeper\n"), "{flags}");
}

#[test]
fn pip_builds_the_same_from_the_repository() {
    let (_repository, url) = repository();
    Environment::install(&[&format!("git+{url}")[..], "--config-settings=debug=true"])
        .check_main_job();
}

#[test]
fn no_program_needs_a_glibc_after_2_31() {
    for tarball in [&HOST, &ARM] {
        let prefix = unpack(tarball);
        let programs =
            ["bin", "libexec"].map(|it| must(xtask::files_below(&prefix.path().join(it)))).concat();
        assert_eq!(programs.len(), 5);
        programs.iter().for_each(|file| assert_for_glibc_2_31(file));
    }
}
