//! Where results go, and what becomes of the file that was there.

use crate::logs::{self, in_windows};
use crate::{among, feed, rangekeeper};
use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

const FILES: [(&str, &[u8]); 2] =
    [("a.toml", b"range = {name = 'plan', max = '1 s'}"), ("old", b"earlier")];

#[test]
fn a_file_that_cannot_be_written_whole_stays_as_it_was() {
    let (_, folder) = among(&[FILES[0], FILES[1], ("log", &logs::robot())], &["--version"]);
    for arguments in [
        "report log -fhtml --out",
        "diff log log --out",
        "gate log -c a.toml --junit",
        "compile a.toml --out",
    ] {
        // A limit on the size of files stands in for a full disk.
        let script = format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {arguments} old");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_rangekeeper")]).current_dir(&folder);
        feed(&mut shell, b"").assert_refused("old: File too large");
        assert_eq!(fs::read(folder.path().join("old")).unwrap(), b"earlier", "{arguments}");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
    }
}

#[test]
fn a_file_that_is_replaced_keeps_its_mode_and_the_links_to_it() {
    let (_, folder) = among(&FILES, &["--version"]);
    let path = |name| folder.path().join(name);
    fs::set_permissions(path("old"), Permissions::from_mode(0o600)).unwrap();
    symlink("old", path("link")).and(symlink("new", path("dangling"))).unwrap();
    for (link, file) in [("link", "old"), ("dangling", "new")] {
        feed(rangekeeper(&["report", "--out"]).arg(path(link)), &logs::robot()).succeeded();
        assert!(
            path(link).is_symlink() && fs::read_to_string(path(file)).unwrap().contains("upload")
        );
    }
    assert_eq!(fs::metadata(path("old")).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn junit_and_the_verdict_never_share_a_file_however_it_is_spelled() {
    let (_, folder) = among(&FILES, &["--version"]);
    symlink("v.xml", folder.path().join("link")).unwrap();
    fs::hard_link(folder.path().join("old"), folder.path().join("twin")).unwrap();
    let absolute = folder.path().join("v.xml");
    let gate = |junit| {
        let mut command = rangekeeper(&["gate", "-c", "a.toml", "--junit", junit]);
        command.current_dir(&folder);
        command
    };
    for (junit, out) in [
        ("v.xml", "./v.xml"),
        ("v.xml", "link"),
        ("v.xml", absolute.to_str().unwrap()),
        ("old", "twin"),
    ] {
        feed(gate(junit).args(["--out", out]), &logs::robot()).assert_refused("name the same file");
    }
    let redirected = File::create(&absolute).unwrap();
    feed(gate("v.xml").stdout(redirected), &logs::robot())
        .assert_refused("standard output name the same file");
    feed(gate("/dev/null").arg("--out=/dev/null"), &logs::robot()).succeeded();
}

#[test]
fn a_reader_that_leaves_ends_every_export_quietly() {
    let long = in_windows(1, "plan", &vec![Vec::from_iter(1..300); 300]);
    for (format, log) in ["perfetto", "mcap", "parquet", "folded"]
        .into_iter()
        .flat_map(|it| [(it, logs::robot()), (it, long.clone())])
    {
        let (_, unread) = std::io::pipe().unwrap();
        let outcome =
            feed(rangekeeper(&["export", "--out=-", "--to", format]).stdout(unread), &log);
        assert_eq!((outcome.status, outcome.err.as_str()), (Some(0), ""), "{format}");
    }
}
