//! A simulation of dlt-daemon. Like the real one, it reads every message as one of its own version.

use std::fs::{self, File, OpenOptions};
use std::io::{ErrorKind, Read, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};

use rangekeeper_tests::tap::{Tap, make_fifo, open_for_reading};

#[derive(Clone, Copy, Debug)]
pub enum Version {
    One,
    /// dlt-daemon 3.0.0, which reads a message's length as little-endian.
    FirstTwo,
    Two,
}

#[derive(Clone, Copy)]
pub struct Daemon {
    pub version: Version,
    /// The level that it forces.
    pub limit: u8,
}

/// Like the daemon, these two make a new one at each start.
pub fn listen(folder: &Path) -> UnixListener {
    let _ = fs::remove_file(folder.join("dlt"));
    let listener = UnixListener::bind(folder.join("dlt")).unwrap();
    listener.set_nonblocking(true).unwrap();
    listener
}

pub fn new_fifo(folder: &Path) -> File {
    let _ = fs::remove_file(folder.join("dlt"));
    fs::create_dir_all(folder.join("dltpipes")).unwrap();
    make_fifo(&folder.join("dlt"));
    open_for_reading(&folder.join("dlt"))
}

/// Where the messages that pass are stored, each with its envelope.
pub fn copy(folder: &Path) -> PathBuf {
    folder.join("copy")
}

impl Daemon {
    pub fn of(version: Version) -> Self {
        Self { version, limit: 6 }
    }

    pub fn on_socket(self, folder: &Path, listener: UnixListener) -> Tap {
        let mut clients: Vec<(UnixStream, Vec<u8>)> = Vec::new();
        Tap::new(&copy(folder), move |passed| {
            for client in listener.incoming().map_while(Result::ok) {
                client.set_nonblocking(true).unwrap();
                clients.push((client, Vec::new()));
            }
            let serve = |(client, received): &mut (UnixStream, Vec<u8>)| {
                let _ = client.read_to_end(received);
                self.next(received, passed, |_, answer| drop(client.write_all(answer)))
            };
            clients.iter_mut().find_map(serve).ok_or(ErrorKind::WouldBlock.into())
        })
    }

    pub fn on_fifo(self, folder: &Path) -> Tap {
        let (mut fifo, mut received, pipes) =
            (new_fifo(folder), Vec::new(), folder.join("dltpipes"));
        Tap::new(&copy(folder), move |passed| {
            let _ = fifo.read_to_end(&mut received);
            let answer = |process: u32, answer: &[u8]| {
                assert!(process > 1 << 22, "libdlt may have this FIFO");
                let path = pipes.join(format!("dlt{process}"));
                let pipe = OpenOptions::new().write(true).custom_flags(libc::O_NONBLOCK).open(path);
                if let Ok(mut pipe) = pipe {
                    // The real daemon has a user of its own.
                    assert_eq!(pipe.metadata().unwrap().permissions().mode() & 0o777, 0o622);
                    let _ = pipe.write_all(answer);
                }
            };
            self.next(&mut received, passed, answer).ok_or(ErrorKind::WouldBlock.into())
        })
    }

    /// Handles messages until one passes, and gives its length.
    fn next(
        self,
        received: &mut Vec<u8>,
        passed: &mut [u8],
        mut answer: impl FnMut(u32, &[u8]),
    ) -> Option<usize> {
        let number = if let Version::One = self.version { 1 } else { 2 };
        let id =
            |bytes: &[u8]| Some(if number == 1 { 4 } else { 1 + usize::from(*bytes.first()?) });
        loop {
            let start = received.windows(4).position(|it| matches!(it, b"DUH\x01" | b"DUH\x02"))?;
            received.drain(..start);
            let body = received.get(8..)?;
            let ids = || Some(id(body)? + id(body.get(id(body)?..)?)?);
            let length = 8 + match (received[4], self.version) {
                (1, Version::One) => u16::from_be_bytes(*body.get(2..)?.first_chunk()?).into(),
                (1, Version::FirstTwo) => u16::from_le_bytes(*body.get(5..)?.first_chunk()?).into(),
                (1, Version::Two) => u16::from_be_bytes(*body.get(5..)?.first_chunk()?).into(),
                (2, _) => id(body)? + 8,
                (3, _) => id(body)? + 4,
                (4, _) => ids()? + 14,
                (kind, _) => panic!("a message of kind {kind}"),
            };
            let message = received.get(..length)?.to_vec();
            received.drain(..length);
            match message[4] {
                1 if message[if number == 1 { 24 } else { 15 }] >> 4 <= self.limit => {
                    passed[..length].copy_from_slice(&message);
                    return Some(length);
                }
                // A context that leaves its trace status to the daemon is told its level.
                4 if message[length - 9] == 0xFF => {
                    let process = u32::from_le_bytes(*message[length - 8..].first_chunk()?);
                    let level = message[length - 10].min(self.limit);
                    answer(process, &[b'D', b'U', b'H', number, 12, 0, 0, 0, 1]);
                    answer(process, &[b'D', b'U', b'H', number, 6, 0, 0, 0, level, 0, 0, 0, 0, 0]);
                }
                _ => {}
            }
        }
    }
}
