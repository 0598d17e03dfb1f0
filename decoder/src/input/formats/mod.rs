//! The formats that frames come in. Each is told by its first bytes here, and opened in `unpack`.

mod archive;
mod defmt;
mod mcap;
mod rosbag;
mod unpack;

pub use rosbag::database_of;
pub use unpack::{Meter, Unpacker, Watched};

/// Enough of a stream to tell its format.
pub const OPENING_BYTES: usize = TAR_MAGIC_OFFSET + 5;
pub const MCAP_MAGIC: &[u8; 8] = b"\x89MCAP0\r\n";
const TAR_MAGIC_OFFSET: usize = 257;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    /// Frames, and perhaps noise.
    Plain,
    /// These four hold frames whole and as they are, so they need no parser.
    Dlt,
    Capture,
    WriteAheadLog,
    Ros1Bag,
    Gzip,
    Zstd,
    Tar,
    Mcap,
    Sqlite,
}

impl Format {
    pub fn of(opening: &[u8]) -> Self {
        match opening {
            [0x1f, 0x8b, 8, ..] => Self::Gzip,
            // A frame, or a skippable one.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Self::Zstd,
            _ if opening.starts_with(MCAP_MAGIC) => Self::Mcap,
            _ if opening.starts_with(b"SQLite format 3\0") => Self::Sqlite,
            _ if opening.starts_with(b"#ROSBAG V") => Self::Ros1Bag,
            [b'D', b'L', b'T', 1 | 2, ..] => Self::Dlt,
            // pcap in either byte order, with microseconds or nanoseconds; and pcapng.
            [0xa1, 0xb2, 0xc3, 0xd4, ..]
            | [0xd4, 0xc3, 0xb2, 0xa1, ..]
            | [0xa1, 0xb2, 0x3c, 0x4d, ..]
            | [0x4d, 0x3c, 0xb2, 0xa1, ..]
            | [0x0a, 0x0d, 0x0d, 0x0a, ..] => Self::Capture,
            [0x37, 0x7f, 0x06, 0x82 | 0x83, ..] => Self::WriteAheadLog,
            // A log may have these letters in a name.
            [0x89, ..] => Self::Plain,
            _ if opening.get(TAR_MAGIC_OFFSET..OPENING_BYTES) == Some(b"ustar") => Self::Tar,
            _ => Self::Plain,
        }
    }
}

/// What the chunks of the ROS 1 bag that begins with `head` are compressed with.
pub fn ros1_compression(head: &[u8]) -> Option<&'static str> {
    let has = |name: &&str| {
        memchr::memmem::find(head, format!("\x0f\0\0\0compression={name}").as_bytes()).is_some()
    };
    ["bz2", "lz4"].into_iter().find(has)
}
