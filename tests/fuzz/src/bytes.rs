//! Reads choices from a fuzzer's input. It is our own, so that the corpus keeps its meaning.

/// Past its end, it gives zeros.
#[derive(Clone, Copy)]
pub struct Bytes<'a>(pub &'a [u8]);

impl<'a> Bytes<'a> {
    pub fn take(&mut self, most: usize) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(most.min(self.0.len()));
        self.0 = rest;
        taken
    }

    pub fn byte(&mut self) -> u8 {
        self.take(1).first().copied().unwrap_or(0)
    }

    pub fn flag(&mut self) -> bool {
        self.byte() & 1 == 1
    }

    pub fn below(&mut self, bound: usize) -> usize {
        usize::from(self.byte()) % bound
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Most are small. The rest are of any magnitude, or next to the greatest.
    pub fn number(&mut self) -> u64 {
        match self.byte() {
            small @ 0..128 => small.into(),
            shift @ 128..192 => u64::from(self.byte()) << (shift - 128),
            192..224 => u64::MAX - u64::from(self.byte()),
            _ => self.take(8).iter().rev().fold(0, |all, byte| all << 8 | u64::from(*byte)),
        }
    }
}
