//! Schemas and payloads. They may be senseless, but every pointer in them is valid, as NVTX demands.

use super::text::Text;
use crate::bytes::Bytes;
use crate::runtime::abi;

/// The one place in a payload at which a schema may say that there is a pointer.
const POINTER_AT: usize = 8;
/// Every payload is shorter.
const PAYLOAD_BYTES: usize = 32;
const POINTER_FLAGS: u64 = 1 << 1 | 1 << 8;
const ARRAY_FLAGS: u64 = 7 << 4;
const STATIC_ID: u64 = 1 << 24;

/// The ids that the library has given, of schemas or of counters.
#[derive(Default)]
pub struct Ids(pub [u64; 4]);

impl Ids {
    /// One of them, one that the application chose, or a plain type's.
    pub fn pick(&self, bytes: &mut Bytes<'_>) -> u64 {
        match bytes.byte() {
            slot @ 0..128 => self.0[usize::from(slot % 4)],
            chosen @ 128..160 => STATIC_ID + u64::from(chosen % 4),
            _ => bytes.number(),
        }
    }
}

pub fn register_schema(bytes: &mut Bytes<'_>, domain: usize, turn: usize) -> u64 {
    let (mask, name) = (u64::from(!bytes.byte()) << 1, Text::new(bytes, turn));
    let distinct: Vec<_> = (0..bytes.below(5)).map(|_| entry(bytes, &name)).collect();
    let entries = distinct.repeat(bytes.pick(&[1, 1, 1, 20, 100])).into_boxed_slice();
    let (first, count) = (entries.as_ptr() as u64, entries.len() as u64);
    let (size, packing) = (bytes.number(), bytes.number());
    let id = (STATIC_ID + turn as u64).wrapping_add(bytes.number());
    let schema = [mask, name.narrow() as u64, 1, 0, first, count, size, packing, id, 0];
    // SAFETY: the name and the entries outlive the call.
    unsafe { abi::nvtxPayloadSchemaRegister(domain, &schema) }
}

fn entry(bytes: &mut Bytes<'_>, name: &Text) -> [u64; 8] {
    let flags = u64::from(bytes.byte()) | u64::from(bytes.byte()) << 8;
    let (kind, length, offset) = (bytes.number(), bytes.number(), bytes.number());
    let is_string = (75..=78).contains(&kind);
    let is_pointer =
        flags & POINTER_FLAGS != 0 || (is_string && length == 0 && flags & ARRAY_FLAGS == 0);
    let offset = match offset {
        _ if is_pointer && is_string => POINTER_AT as u64,
        // A nested schema could have a pointer, which must not move to another place in a payload.
        _ if kind >= STATIC_ID => PAYLOAD_BYTES as u64,
        any => any,
    };
    [flags, kind, name.narrow() as u64, 0, length, offset, 0, 0]
}

/// An event's payloads, with the memory that they point to.
#[derive(Default)]
pub struct Payloads {
    pub array: Box<[abi::Payload]>,
    _contents: Vec<Box<[u8]>>,
}

impl Payloads {
    /// A wide string also ends as a narrow one, so `text` suits any schema.
    pub fn new(bytes: &mut Bytes<'_>, schemas: &Ids, text: &Text) -> Self {
        let (mut array, mut all) = (Vec::new(), Vec::new());
        for _ in 0..bytes.below(4) {
            let (schema, size) = (schemas.pick(bytes), bytes.below(PAYLOAD_BYTES));
            let mut contents: Box<[u8]> = (0..size).map(|_| bytes.byte()).collect();
            if let Some(place) = contents.get_mut(POINTER_AT..POINTER_AT + size_of::<usize>()) {
                place.copy_from_slice(&(text.wide() as usize).to_ne_bytes());
            }
            array.push([schema, size as u64, contents.as_ptr() as u64]);
            all.push(contents);
        }
        Self { array: array.into(), _contents: all }
    }
}
