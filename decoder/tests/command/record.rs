//! `rangekeeper record`, on loopback.

use crate::logs::{self, FRAME};
use crate::{among, assert_says, file_with, rangekeeper};
use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::net::UdpSocket;
use std::path::Path;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::time::Duration;

struct Recorder {
    child: Child,
    err: BufReader<ChildStderr>,
    /// What it has said so far, which begins with its address.
    said: String,
}

impl Recorder {
    fn start(log: &Path) -> Self {
        let mut command = rangekeeper(&["record", "--listen=0"]);
        let mut child = command.arg(log).stderr(Stdio::piped()).spawn().unwrap();
        let (mut err, mut said) = (BufReader::new(child.stderr.take().unwrap()), String::new());
        err.read_line(&mut said).unwrap();
        Self { child, err, said }
    }

    /// Says whether it went. A panic here would leave the process running.
    fn send(&self, datagram: &[u8]) -> bool {
        let address = self.said.split(['/', ';']).nth(2).unwrap_or_default();
        address.starts_with("127.0.0.1:")
            && UdpSocket::bind("127.0.0.1:0").and_then(|it| it.send_to(datagram, address)).is_ok()
    }

    /// Returns all that it has said.
    fn stop(mut self) -> String {
        terminate(&self.child);
        self.err.read_to_string(&mut self.said).unwrap();
        assert!(self.child.wait().unwrap().success(), "{}", self.said);
        self.said
    }
}

fn terminate(child: &Child) {
    // SAFETY: the call takes no pointer, and the process is our child.
    unsafe { libc::kill(child.id().cast_signed(), libc::SIGTERM) };
}

#[test]
fn frames_of_many_senders_are_appended_and_other_datagrams_counted() {
    let earlier = logs::robot();
    let file = file_with(&earlier);
    let recorder = Recorder::start(file.path());

    let frames: Vec<_> = (1..=30).map(|run| logs::single(run, "step", run)).collect();
    let strays = [b"hello".to_vec(), frames[0][..FRAME - 1].to_vec()];
    let sent = strays.iter().chain(&frames).all(|datagram| recorder.send(datagram));
    let said = recorder.stop();
    assert!(sent, "{said}");
    assert_says(&said, &["30 frames of 30 runs", "2 datagrams without"]);

    let log = fs::read(&file).unwrap();
    let mut appended: Vec<_> = log.strip_prefix(&earlier[..]).unwrap().chunks(FRAME).collect();
    appended.sort_by_key(|frame| frame[10]);
    assert!(appended == frames);
}

#[test]
fn a_log_that_is_moved_or_deleted_is_begun_anew() {
    let folder = tempfile::tempdir().unwrap();
    let [log, moved] = ["logs/log", "moved"].map(|name| folder.path().join(name));
    let logs = log.parent().unwrap();
    fs::create_dir(logs).unwrap();
    let recorder = Recorder::start(&log);
    let arrives = |run| {
        let frame = logs::single(run, "step", 1);
        recorder.send(&frame)
            && (0..1000).any(|_| {
                std::thread::sleep(Duration::from_millis(10));
                fs::read(&log).is_ok_and(|bytes| bytes == frame)
            })
    };
    let steps = [
        arrives(1),
        fs::rename(&log, &moved).is_ok(),
        arrives(2),
        fs::remove_file(&log).is_ok(),
        arrives(3),
        fs::remove_dir_all(logs).is_ok(),
        arrives(4),
    ];
    let said = recorder.stop();
    assert_eq!(steps, [true; 7], "{said}");
    assert_eq!(said.matches("is begun anew").count(), 3, "{said}");
    assert_eq!(fs::read(moved).unwrap(), logs::single(1, "step", 1));
}

#[test]
fn a_file_that_is_no_plain_log_and_a_port_in_use_are_refused() {
    let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
    let in_use = format!("udp://{}", taken.local_addr().unwrap());
    let packed = zstd::encode_all(&logs::robot()[..], 1).unwrap();
    let cases: [(&str, &[u8], &str); 4] = [
        ("0", b"my thesis", "not a plain Rangekeeper log"),
        ("localhost:0", &packed, "not a plain Rangekeeper log"),
        (&in_use, b"", "cannot listen"),
        ("127.0.0.1", b"", "write a port"),
    ];
    for (address, contents, cause) in cases {
        let (outcome, folder) = among(&[("log", contents)], &["record", "-l", address, "log"]);
        outcome.assert_refused(cause);
        assert_eq!(fs::read(folder.path().join("log")).unwrap(), contents);
    }
}

#[test]
fn it_can_be_stopped_while_it_waits_for_the_reader_of_a_fifo() {
    let folder = tempfile::tempdir().unwrap();
    assert!(Command::new("mkfifo").arg("fifo").current_dir(&folder).status().unwrap().success());
    let mut recorder =
        rangekeeper(&["record", "-l0", "fifo"]).current_dir(&folder).spawn().unwrap();
    let pause = || std::thread::sleep(Duration::from_millis(300));
    pause();
    terminate(&recorder);
    let has_ended = (0..30).any(|_| {
        pause();
        recorder.try_wait().unwrap().is_some()
    });
    recorder.kill().and_then(|()| recorder.wait()).unwrap();
    assert!(has_ended);
}
