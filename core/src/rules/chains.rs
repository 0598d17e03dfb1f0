//! The chains of a configuration: one [`Stage`] after another. The target logs those bytes as they are, and
//! every instance of the stages that are its own. The host joins them.

use crate::bound::{at_most, up_to, within};
use crate::limits::{CHAIN_BYTES, CHAIN_STAGES, HAS_CHAINS};

use crate::model::is_same_name;
use crate::sync::lease::Lease;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use serde::{Deserialize, Serialize};

/// The bytes of a varint.
pub(super) const LONGEST_NUMBER: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stage<'a> {
    /// A chain's first stage has its name, and its limit or 0. The others have nothing.
    pub chain: &'a [u8],
    pub max_ns: u64,
    pub name: &'a [u8],
    /// Otherwise it is in any. The default domain's name is empty.
    pub has_domain: bool,
    pub domain: &'a [u8],
    /// The one process that it is in, or nothing.
    pub process: &'a [u8],
}

impl Stage<'_> {
    pub fn is_in(&self, process: &[u8]) -> bool {
        self.process.is_empty() || is_same_name(self.process, process)
    }

    pub fn is_for(&self, domain: &[u8], name: &[u8]) -> bool {
        is_same_name(self.name, name) && (!self.has_domain || is_same_name(self.domain, domain))
    }
}

pub fn stages(mut bytes: &[u8]) -> impl Iterator<Item = Stage<'_>> {
    at_most!(CHAIN_STAGES, core::iter::from_fn(move || take_stage(&mut bytes)).take(CHAIN_STAGES))
}

#[inline(never)]
fn take_stage<'a>(bytes: &mut &'a [u8]) -> Option<Stage<'a>> {
    within!(LONGEST_NUMBER, postcard::take_from_bytes(bytes))
        .map(|(stage, rest)| (*bytes = rest, stage).1)
        .ok()
}

/// Whether they are nothing but stages, and within the limits.
///
/// @relation(DET-12, scope=function)
pub(super) fn are_whole(mut bytes: &[u8]) -> bool {
    bytes.len() <= CHAIN_BYTES && {
        let _ = up_to!(CHAIN_STAGES).try_for_each(|_| take_stage(&mut bytes).map(drop));
        bytes.is_empty()
    }
}

/// Those in force. They are set once, and only then does the collector ask for the lease.
pub(crate) struct Chains {
    are_set: AtomicBool,
    pub text: Lease<Text>,
}

pub(crate) struct Text {
    bytes: [u8; if HAS_CHAINS { CHAIN_BYTES } else { 0 }],
    length: usize,
    /// A bit for each stage that is in this process.
    own: u64,
}

impl Chains {
    pub const fn new() -> Self {
        let text = Lease::new(Text { bytes: [0; _], length: 0, own: 0 });
        Self { are_set: AtomicBool::new(false), text }
    }

    /// @relation(DATA-35, scope=function)
    pub fn set(&self, bytes: &[u8], process: &[u8]) {
        self.text.try_with(|text| {
            at_most!(CHAIN_BYTES, text.bytes.iter_mut().zip(bytes))
                .for_each(|(place, byte)| *place = *byte);
            let own = stages(bytes).zip(0..).filter(|(stage, _)| stage.is_in(process));
            text.own = own.fold(0, |own, (_, place)| own | 1_u64.wrapping_shl(place));
            text.length = bytes.len();
        });
        self.are_set.store(!bytes.is_empty(), Relaxed);
    }

    #[inline(always)]
    pub fn are_set(&self) -> bool {
        HAS_CHAINS && self.are_set.load(Relaxed)
    }
}

impl Text {
    pub fn bytes(&self) -> &[u8] {
        self.bytes.get(..self.length).unwrap_or_default()
    }

    /// Whether one of this process's stages is for rows of that name.
    ///
    /// @relation(DATA-35, scope=function)
    pub fn has_stage(&self, domain: &[u8], name: &[u8]) -> bool {
        let mut all = stages(self.bytes()).zip(0..);
        all.any(|(stage, place)| {
            self.own.wrapping_shr(place) & 1 == 1 && stage.is_for(domain, name)
        })
    }
}
