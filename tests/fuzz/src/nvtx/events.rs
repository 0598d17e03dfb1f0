//! Pushes, starts and marks, in each form that NVTX has for them.

use super::Application;
use super::model::DEFAULT;
use super::payloads::Payloads;
use super::text::Text;
use crate::bytes::Bytes;
use crate::runtime::abi::*;
use rangekeeper_core::model::Name;
use rangekeeper_core::names::UNNAMED;
use std::ptr;

const PAYLOAD_EXTENDED: u32 = 0xDFBD_0009;

#[derive(Clone, Copy)]
pub enum Event {
    Push,
    Start,
    Mark,
}

impl Application {
    pub(super) fn event(&mut self, event: Event, bytes: &mut Bytes<'_>) {
        let (form, text) = (bytes.below(8), Text::new(bytes, self.turn));
        let (handle, domain) = if form < 3 { (0, DEFAULT) } else { self.domain(bytes) };
        let has_payloads = form >= 6;
        let payloads = if has_payloads {
            Payloads::new(bytes, &self.schemas, &text)
        } else {
            Payloads::default()
        };
        self.model.has_unknown_names |= has_payloads;
        let (first, count) = (payloads.array.as_ptr(), payloads.array.len());
        let (mut attributes, name) = match form {
            3..=6 => self.describe(bytes, &text),
            _ => (None, text.name()),
        };
        if let Some(it) = attributes.as_mut().filter(|_| has_payloads) {
            (it.payload_type, it.payload, it.payload_count) =
                (PAYLOAD_EXTENDED, first as u64, count as u32);
        }
        let attributes = attributes.as_ref().map_or(ptr::null(), ptr::from_ref);
        macro_rules! call {
            ($narrow:ident, $wide:ident, $described:ident, $with_payloads:ident) => {
                // SAFETY: each pointer is null, or to a local that outlives the call.
                unsafe {
                    match form {
                        0..=2 if text.is_wide => $wide(text.wide()),
                        0..=2 => $narrow(text.narrow()),
                        3..=6 => $described(handle, attributes),
                        _ => $with_payloads(handle, first, count),
                    }
                }
            };
        }
        match event {
            Event::Push => {
                let level = call!(
                    nvtxRangePushA,
                    nvtxRangePushW,
                    nvtxDomainRangePushEx,
                    nvtxRangePushPayload
                );
                assert_eq!(level, self.model.push(domain, &name), "the level of a push");
            }
            Event::Start => {
                let id = call!(
                    nvtxRangeStartA,
                    nvtxRangeStartW,
                    nvtxDomainRangeStartEx,
                    nvtxRangeStartPayload
                );
                self.model.start(domain, &name, id);
                self.started.push(id);
            }
            Event::Mark => {
                call!(nvtxMarkA, nvtxMarkW, nvtxDomainMarkEx, nvtxMarkPayload);
                self.model.mark(domain, &name);
            }
        }
    }

    /// Attributes, or none for a null pointer, and the name that they give.
    fn describe(&self, bytes: &mut Bytes<'_>, text: &Text) -> (Option<Attributes>, Name) {
        let unnamed = Name::new(UNNAMED);
        let (message_type, message, name) = match bytes.below(8) {
            0..=2 if text.is_wide => (2, text.wide() as usize, text.name()),
            0..=2 => (1, text.narrow() as usize, text.name()),
            3..=5 => {
                let (handle, name) = self.strings[bytes.below(4)].unwrap_or((0, unnamed));
                (3, handle, name)
            }
            // A message that is not there, of an unknown type, or with an unknown handle.
            6 => (bytes.pick(&[0, 3, 4, u32::MAX]), bytes.byte().into(), unnamed),
            _ => return (None, unnamed),
        };
        let (category, payload_type) = (bytes.below(4) as u32, bytes.below(8) as u32);
        let payload = if payload_type == 0 { u64::MAX } else { bytes.number() };
        let attributes =
            Attributes { category, payload_type, payload, message_type, message, ..<_>::default() };
        (Some(attributes), name)
    }
}
