//! The strings by which code is known in a file that has no symbols.

use memchr::memmem::Finder;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;

/// NVIDIA's loader gives these names to `dlsym`: a beginning, and its endings.
const LOADER: (&str, [&str; 4]) =
    ("InitializeInjectionNvtx", ["2\0", "2Preinject\0", "Extension\0", "ExtensionPreinject\0"]);
/// The name of a row, which every release's collector has.
const RUNTIME: &str = "(other ranges)";

/// A library may have gigabytes, so it is read in pieces, which overlap by more than any string.
const PIECE: u64 = 1 << 20;
const OVERLAP: u64 = 64;

#[derive(Default)]
pub struct Traces {
    pub has_loader: bool,
    pub has_runtime: bool,
}

/// `segments` are offsets and sizes. A profiler exports the loader's names, so `symbols` are passed over.
pub fn find(file: &File, segments: &[(u64, u64)], symbols: &Range<u64>) -> io::Result<Traces> {
    let (mut traces, mut piece) = (Traces::default(), Vec::new());
    for &(start, size) in segments {
        for at in (start..start + size).step_by(PIECE as usize) {
            piece.resize((start + size - at).min(PIECE + OVERLAP) as usize, 0);
            file.read_exact_at(&mut piece, at)?;
            let holds = |head: &str, tails: &[&str]| {
                Finder::new(head).find_iter(&piece).any(|found| {
                    let rest = &piece[found + head.len()..];
                    !symbols.contains(&(at + found as u64))
                        && tails.iter().any(|tail| rest.starts_with(tail.as_bytes()))
                })
            };
            traces.has_loader |= holds(LOADER.0, &LOADER.1);
            traces.has_runtime |= holds(RUNTIME, &[""]);
        }
    }
    Ok(traces)
}
