//! Turns frames that are printed as lists of numbers, as defmt prints bytes, back into bytes.

use memchr::memmem::Finder;
use rangekeeper_core::frame::envelope::LARGEST_FRAME;
use std::io::{self, Read};

/// The magic, so printed.
const OPENING: &[u8] = b"[137, 82, 75, 70, ";
const LONGEST_LIST: usize = LARGEST_FRAME * "255, ".len();
const READ_BYTES: usize = 64 * 1024;

/// Passes all other bytes on.
pub struct Defmt<R> {
    reader: R,
    opening: Finder<'static>,
    /// What may be the beginning of a list.
    held: Vec<u8>,
    ready: io::Cursor<Vec<u8>>,
    /// How the reader has ended.
    end: Option<io::Result<usize>>,
    pub has_found: bool,
}

impl<R: Read> Defmt<R> {
    pub fn new(reader: R) -> Self {
        let (held, ready) = Default::default();
        Self { reader, opening: Finder::new(OPENING), held, ready, end: None, has_found: false }
    }

    fn refill(&mut self) {
        let kept = self.held.len();
        self.held.resize(kept + READ_BYTES, 0);
        let result = self.reader.read(&mut self.held[kept..]);
        self.held.truncate(kept + result.as_ref().unwrap_or(&0));
        self.end = (!matches!(result, Ok(1..))).then_some(result);
        let (mut ready, mut rest) = (Vec::new(), self.held.as_slice());
        loop {
            let Some(start) = self.opening.find(rest) else {
                let begun = (1..OPENING.len()).rfind(|length| rest.ends_with(&OPENING[..*length]));
                let done = rest.len() - begun.filter(|_| self.end.is_none()).unwrap_or(0);
                ready.extend(rest.split_off(..done).unwrap_or_default());
                break;
            };
            ready.extend(rest.split_off(..start).unwrap_or_default());
            let is_inside = |byte: &&u8| matches!(byte, b'0'..=b'9' | b',' | b' ');
            let length = rest[1..].iter().take_while(is_inside).count();
            if 1 + length == rest.len() && length < LONGEST_LIST && self.end.is_none() {
                break;
            }
            // A list that is cut short, or has a bad number, becomes a damaged frame.
            let numbers = rest[1..=length].split(|byte| *byte == b',');
            let byte = |number| str::from_utf8(number).ok()?.trim().parse::<u8>().ok();
            ready.extend(numbers.filter_map(byte));
            rest = &rest[1 + length..];
            self.has_found = true;
        }
        self.held.drain(..self.held.len() - rest.len());
        self.ready = io::Cursor::new(ready);
    }
}

impl<R: Read> Read for Defmt<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.ready.read(buffer)? {
                0 if !buffer.is_empty() => match self.end.take() {
                    Some(end) => return end,
                    None => self.refill(),
                },
                count => return Ok(count),
            }
        }
    }
}
