//! Which of two libraries of one name is checked: the one that the loader takes.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use rangekeeper_tests::{Build, Launch, Library, check::*};
use tempfile::TempDir;

const NAME: &str = "libleft.so";

/// By another process: a descriptor that a parallel test's child inherits would make the copy busy.
fn put(from: &Path, to: PathBuf) -> PathBuf {
    super::tool("install", "/", &["-D", from.to_str().unwrap(), to.to_str().unwrap()]);
    to
}

fn left(library_flag: Library) -> PathBuf {
    library("left").library(library_flag).args([format!("-Wl,-soname,{NAME}")]).output()
}

fn caller(flags: &[&str]) -> PathBuf {
    let unlinked = Build::new("check/caller.c").library(Library::None);
    unlinked.args([left(Library::None)]).args(flags).output()
}

/// A folder with the library in `good`, relinked, and in `bad`, not relinked.
fn installation() -> TempDir {
    let folder = TempDir::new().unwrap();
    put(&left(Library::SelfStarting), folder.path().join("good").join(NAME));
    put(&left(Library::None), folder.path().join("bad").join(NAME));
    folder
}

#[track_caller]
fn assert_takes_good(program: &Path, library_path: &Path, is_good: bool) {
    let checked = Checked::of(command(program).env("LD_LIBRARY_PATH", library_path));
    assert_eq!(checked.module(NAME).verdict, if is_good { RECORDED } else { NOT_RECORDED });
    let ranges = recorded_ranges(Launch::new(program).env("LD_LIBRARY_PATH", library_path));
    assert_eq!(!ranges.is_empty(), is_good);
}

#[test]
fn rpath_comes_before_the_environment_and_runpath_after_it() {
    let folder = installation();
    let (nowhere, bad) = (folder.path().join("nowhere"), folder.path().join("bad"));
    for (tags, wins) in [("-Wl,--disable-new-dtags", true), ("-Wl,--enable-new-dtags", false)] {
        let program = caller(&[tags, "-Wl,-rpath,/nowhere:${ORIGIN}/../good"]);
        let program = put(&program, folder.path().join(format!("bin/{wins}")));
        assert_takes_good(&program, &nowhere, true);
        assert_takes_good(&program, &bad, wins);

        let link = folder.path().join(format!("link-{wins}"));
        symlink(&program, &link).unwrap();
        assert_takes_good(&link, &nowhere, true);
    }
}

#[test]
fn a_librarys_libraries_inherit_rpath_but_not_runpath() {
    let folder = installation();
    let middle = library("right").library(Library::None);
    let middle = middle.args(["-Wl,--no-as-needed"]).args([left(Library::None)]).output();
    for (tags, inherits) in [("-Wl,--disable-new-dtags", true), ("-Wl,--enable-new-dtags", false)] {
        let flags = [tags, "-Wl,-rpath,$ORIGIN/good", "-Wl,--no-as-needed,--allow-shlib-undefined"];
        let program =
            Build::new("linking/empty.c").library(Library::None).args(flags).args([&middle]);
        let program = put(&program.output(), folder.path().join(inherits.to_string()));
        assert_eq!(check(&program, &[]).module(NAME).path.is_some(), inherits);
        assert_eq!(Launch::new(&program).run().status.success(), inherits);
    }
}

#[test]
fn a_library_that_is_not_found_cannot_be_told() {
    let checked = check(caller(&[]), &[]);
    checked.module(NAME).assert(CANNOT_TELL, "--sysroot");
    assert!(!checked.passed && check(caller(&[]), &["--allow", "libleft*"]).passed);
    assert!(Launch::new(caller(&[])).run().stderr.contains(NAME));
}

#[test]
fn a_sysroot_has_its_own_configuration_default_folders_and_links() {
    let folder = installation();
    let root = folder.path().canonicalize().unwrap();
    let found = |program: &Path| {
        let checked = check(program, &["--sysroot", root.to_str().unwrap()]);
        assert_eq!(checked.module("libc.so.6").path, None);
        checked.module(NAME).path.clone().map(PathBuf::from)
    };
    let [good, bad] = ["good", "bad"].map(|it| Some(root.join(it).join(NAME)));
    assert_eq!(found(&caller(&[])), None);
    assert_eq!(found(&caller(&["-Wl,-rpath,/../good"])), good);

    fs::create_dir_all(root.join("usr/lib")).unwrap();
    symlink(format!("/bad/{NAME}"), root.join("usr/lib").join(NAME)).unwrap();
    assert_eq!(found(&caller(&[])), bad);

    fs::create_dir_all(root.join("etc/ld.so.conf.d")).unwrap();
    fs::write(root.join("etc/ld.so.conf"), "include ld.so.conf.d/*.conf\n").unwrap();
    let circular = "include /etc/ld.so.conf\n/good # the application's\n";
    fs::write(root.join("etc/ld.so.conf.d/app.conf"), circular).unwrap();
    assert_eq!(found(&caller(&[])), good);
}
