//! Says what a file without frames is, and counts such files.

use super::Damage;
use super::formats::{Format, ros1_compression};
use memchr::memmem;

/// Why a file gave no frame.
pub struct Absence {
    pub cause: &'static str,
    is_companion: bool,
    is_empty: bool,
}

/// The files of folders and archives that gave no frame.
#[derive(Default)]
pub struct Frameless {
    /// How many, and why the first has none.
    pub passed_over: Option<(u64, String)>,
    /// Not among those, because a log that has just been begun is empty too.
    empty: u64,
}

impl Absence {
    /// A program that records into a folder deletes its oldest logs.
    pub const DELETED: Self =
        Self { cause: "it has been deleted", is_companion: false, is_empty: false };

    /// Of the file that begins with `head`.
    pub fn of(head: &[u8], is_empty: bool, damage: Damage) -> Self {
        Self { cause: cause(head, is_empty, damage), is_companion: is_companion(head), is_empty }
    }
}

impl Frameless {
    pub fn count(&self) -> u64 {
        self.empty + self.passed_over.as_ref().map_or(0, |it| it.0)
    }

    pub(super) fn add(&mut self, name: &str, absence: &Absence) {
        if absence.is_empty {
            self.empty += 1;
        } else if !absence.is_companion {
            self.passed_over.get_or_insert_with(|| (0, format!("{name}: {}", absence.cause))).0 +=
                1;
        }
    }

    /// Takes in the members of the archive of this name.
    pub(super) fn add_members(&mut self, name: &str, members: Self) {
        self.empty += members.empty;
        if let Some((count, first)) = members.passed_over {
            self.passed_over.get_or_insert_with(|| (0, format!("{name}: {first}"))).0 += count;
        }
    }
}

fn cause(head: &[u8], is_empty: bool, damage: Damage) -> &'static str {
    if damage.containers > 0 {
        "it is damaged or cut short before any whole Rangekeeper frame"
    } else if is_empty {
        "the log is empty: it has only just been begun, or its program died within its first 50 ms"
    } else if is_nsight_report(head) {
        "this is an Nsight Systems report, not a Rangekeeper log: read it with `nsys stats`"
    } else if is_nsight_export(head) {
        "this is an SQLite export of an Nsight Systems report, not a Rangekeeper log: read it with \
         `nsys stats`"
    } else if is_other_archive(head) {
        "it is packed in a way that is not opened (gzip, zstd and tar are): unpack it first"
    } else if head.starts_with(b"\x89RKC") {
        "this is a compiled configuration, not a log"
    } else if damage.frames > 0 {
        "no whole Rangekeeper frame is in it: it is cut short, damaged or not a log"
    } else {
        of_container(head).unwrap_or("not a Rangekeeper log: no frame is in it")
    }
}

/// What a file lacks that could have held frames.
fn of_container(head: &[u8]) -> Option<&'static str> {
    Some(match Format::of(head) {
        Format::Ros1Bag => match ros1_compression(head) {
            Some("bz2") => {
                "this is a ROS 1 bag whose chunks are compressed with bz2, which is not opened: run `rosbag decompress` on it first"
            }
            Some(_) => {
                "this is a ROS 1 bag whose chunks are compressed with lz4, which is not opened: run `rosbag decompress` on it first"
            }
            None => {
                "this is a ROS 1 bag, but no message in it has a Rangekeeper frame: record the topic that carries them too"
            }
        },
        Format::Mcap => {
            "this is an MCAP bag, but no message in it has a Rangekeeper frame: record the topic that carries them too"
        }
        Format::Sqlite if memmem::find(head, b"TABLE messages").is_some() => {
            "this is a ROS 2 bag, but no message in it has a Rangekeeper frame: record the topic that \
             carries them too. If its recorder was killed, keep the file that ends in -wal beside it"
        }
        Format::Dlt => {
            "this is a DLT file, but no message in it has a Rangekeeper frame: check that the program had \
             RANGEKEEPER_OUT=dlt://, and that no filter or log level dropped its messages"
        }
        Format::Capture => {
            "this is a packet capture, but no packet in it has a Rangekeeper frame: capture the port that they are sent to"
        }
        Format::WriteAheadLog => {
            "this is SQLite's write-ahead log, without a Rangekeeper frame: keep it beside its database, and give that"
        }
        _ => return None,
    })
}

/// A report (`.nsys-rep`, once `.qdrep`), or the raw `.qdstrm`, whose title follows a short marker.
fn is_nsight_report(head: &[u8]) -> bool {
    let titles = ["NVIDIA Tegra Profiler", "NVIDIA Nsight Systems Stream"];
    let opening = head.get(..64).unwrap_or(head);
    titles.iter().any(|title| memmem::find(opening, title.as_bytes()).is_some())
}

fn is_nsight_export(head: &[u8]) -> bool {
    let tables = ["StringIds", "TARGET_INFO_", "NVTX_EVENTS"];
    head.starts_with(b"SQLite format 3\0")
        && tables.iter().any(|table| memmem::find(head, table.as_bytes()).is_some())
}

/// xz, bzip2, zip, 7z or lz4.
fn is_other_archive(head: &[u8]) -> bool {
    let magics: [&[u8]; _] =
        [b"\xfd7zXZ\0", b"BZh", b"PK\x03\x04", b"7z\xbc\xaf", b"\x04\x22\x4d\x18"];
    magics.iter().any(|magic| head.starts_with(magic))
}

/// What a logger keeps beside its logs, and nobody would take for one.
fn is_companion(head: &[u8]) -> bool {
    head.starts_with(b"rosbag2_bagfile_information:")
}
