//! A descriptor that stays open while the host runs. The host may close it, or make it one of its own.

use super::fault::Fault;
use crate::sys::descriptor::{self, Descriptor, Identity, Status};
use core::mem::ManuallyDrop;
use core::ops::Deref;
use rangekeeper_ffi::platform;

pub struct Held {
    descriptor: ManuallyDrop<Descriptor>,
    pub identity: Identity,
    had_name: bool,
    /// The `S_IFMT` bits.
    pub file_type: libc::mode_t,
    /// Bytes of the present message that a stream has taken.
    sent: usize,
}

impl Held {
    pub fn new(descriptor: Descriptor) -> Result<Self, Fault> {
        let descriptor = descriptor.moved_high()?;
        let Status { identity, links, file_type, .. } =
            descriptor::inspect(descriptor.0).ok_or_else(platform::errno)?;
        let descriptor = ManuallyDrop::new(descriptor);
        Ok(Self { descriptor, identity, had_name: links != 0, file_type, sent: 0 })
    }

    /// `None` unless the descriptor still refers to our file.
    pub fn status(&self) -> Option<Status> {
        descriptor::inspect(self.0).filter(|status| status.identity == self.identity)
    }

    /// Whether it is still ours, and has not been deleted.
    pub fn is_usable(&self) -> bool {
        self.status().is_some_and(|status| status.links != 0 || !self.had_name)
    }

    /// One write, so that processes can share a file. After a short one the caller writes the whole
    /// frame again, and a decoder skips the torn one.
    pub fn append(&self, frame: &[u8]) -> Result<(), Fault> {
        if descriptor::write(self.0, frame)? == frame.len() { Ok(()) } else { Err(Fault::Full) }
    }

    /// Carries on where the last call was cut short: a slow line may never take a whole message at once.
    pub fn stream(&mut self, message: &[u8]) -> Result<(), Fault> {
        let rest = message.get(self.sent..).unwrap_or_default();
        self.sent = self.sent.saturating_add(descriptor::write(self.0, rest)?);
        if self.sent < message.len() {
            return Err(Fault::Full);
        }
        self.forget_message();
        Ok(())
    }

    pub fn forget_message(&mut self) {
        self.sent = 0;
    }
}

impl Deref for Held {
    type Target = Descriptor;

    fn deref(&self) -> &Descriptor {
        &self.descriptor
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        if self.status().is_some() {
            drop(Descriptor(self.0));
        }
    }
}

/// Empties a slot whose descriptor is no longer usable, and says whether it must be filled.
pub fn needs_opening(slot: &mut Option<Held>) -> bool {
    slot.take_if(|held| !held.is_usable());
    slot.is_none()
}

/// What a slot holds, which is something once its sink has been opened.
pub fn opened(slot: &mut Option<Held>) -> Result<&mut Held, Fault> {
    slot.as_mut().ok_or(Fault::System(libc::EBADF))
}
