//! Counters. One has a row; a group has a row for each of its numbers, named "group.field".
//!
//! @relation(DATA-20, scope=file)

use super::layout::{Field, Layout, Number, Role};
use crate::clock::now;
use crate::entry::with_thread;
use crate::nvtx::handle::Handle;
use crate::nvtx::naming::{is_on, name_of};
use crate::nvtx::text::Narrow;
use crate::process::RECORDER;
use core::slice;
use rangekeeper_core::frame::records::Value;
use rangekeeper_core::health::Health;
use rangekeeper_core::limits::BATCH_VALUES;
use rangekeeper_core::names::{Kind, Name, RangeId, RowKey, StringId};
use rangekeeper_core::record::Thread;

const SAMPLE_IS_ZERO: u8 = 0;

/// `nvtxCounterAttr_t`.
#[repr(C)]
pub struct Counter {
    size: usize,
    schema: u64,
    name: Option<Narrow>,
    description: usize,
    scope: u64,
    semantics: usize,
    id: u64,
}

/// `nvtxCounterBatch_t`, as far as it is used. Its samples count as taken now, in their order.
#[repr(C)]
pub struct Batch {
    counter: u64,
    bytes: *const u8,
    size: usize,
}

/// @relation(DATA-20, scope=function)
pub extern "C" fn register(domain: Handle, counter: Option<&Counter>) -> u64 {
    let Some(counter) = counter.filter(|_| is_on()) else { return 0 };
    let (domain, name) = (domain.domain(), name_of(counter.name));
    let row = |name: &Name| {
        RECORDER.health.add(Health::NamesCut, name.is_cut().into());
        let key = RowKey::new(Kind::Counter, domain, StringId::NONE);
        RECORDER.names.add_row(key, name, &RECORDER.health).named.row.0
    };
    let mut layout = Layout::empty(Role::Counter);
    if let Some(schema) = Layout::find(Role::Schema, domain, counter.schema) {
        (layout.size, layout.left_out) = (schema.size, schema.left_out);
        for (index, (field, member)) in layout.fields.iter_mut().zip(schema.fields()).enumerate() {
            *field = Some(Field { id: row(&member_name(&name, member, index)), ..*member });
        }
    } else if let Some(field) = layout.fields.first_mut() {
        let number = Number::of_type(counter.schema);
        layout.size = number.map_or(0, |number| number.size().into());
        *field = Some(Field { offset: 0, number, id: row(&name) });
    }
    layout.register(domain, counter.id)
}

/// A field without a name goes by a letter, from "a".
fn member_name(group: &Name, member: &Field, index: usize) -> Name {
    let letter = [b'a'.wrapping_add(index as u8)];
    let own = RECORDER.names.string(member.id.into()).map_or(letter.as_slice(), |it| it.bytes());
    Name::joined(group, b'.', own)
}

fn skipped(values: usize) {
    RECORDER.health.add(Health::ValuesSkipped, values as u64);
}

fn with_counter(domain: Handle, id: u64, sample: impl FnOnce(&mut Thread, &Layout)) {
    let _ = with_thread(|thread| match Layout::find(Role::Counter, domain.domain(), id) {
        _ if !RECORDER.switch.is_on() => {}
        Some(layout) => sample(thread, layout),
        None => skipped(1),
    });
}

#[inline(never)]
fn sample_value(domain: Handle, id: u64, value: Value) {
    with_counter(domain, id, |thread, layout| match layout.fields().next() {
        Some(field) => thread.instant(RangeId(field.id), value, now()),
        None => skipped(1),
    });
}

/// @relation(DATA-20, scope=function)
pub extern "C" fn sample_integer(domain: Handle, id: u64, value: i64) {
    sample_value(domain, id, Value::Signed(value));
}

/// @relation(DATA-20, scope=function)
pub extern "C" fn sample_float(domain: Handle, id: u64, value: f64) {
    sample_value(domain, id, Value::Float(value));
}

/// A sample that is unchanged or unavailable is counted, and leaves the values as they are.
///
/// @relation(DATA-20, scope=function)
pub extern "C" fn sample_no_value(domain: Handle, id: u64, reason: u8) {
    let value = if reason == SAMPLE_IS_ZERO { Value::Signed(0) } else { Value::None };
    with_counter(domain, id, |thread, layout| {
        let now = now();
        layout.fields().for_each(|field| thread.instant(RangeId(field.id), value, now));
    });
}

/// It serves a batch too: `bytes` hold as many samples as fit.
///
/// @relation(DATA-20, scope=function)
#[inline(never)]
pub unsafe extern "C" fn sample(domain: Handle, id: u64, bytes: *const u8, size: usize) {
    with_counter(domain, id, |thread, layout| {
        if bytes.is_null() || size == 0 || size > isize::MAX.cast_unsigned() {
            return skipped(1);
        }
        // SAFETY: NVTX asks for that many bytes.
        let bytes = unsafe { slice::from_raw_parts(bytes, size) };
        let stride = if layout.size == 0 { size } else { layout.size as usize };
        let (fields, samples) = (layout.fields().count().max(1), bytes.chunks(stride.max(1)));
        let served = samples.len().min(BATCH_VALUES.checked_div(fields).unwrap_or(0));
        skipped(samples.len().saturating_sub(served).saturating_mul(fields));
        skipped(samples.len().saturating_mul(layout.left_out.into()));
        let now = now();
        for sample in samples.take(served) {
            for field in layout.fields() {
                match sample
                    .get(field.offset as usize..)
                    .and_then(|bytes| field.number?.read(bytes))
                {
                    Some(value) => thread.instant(RangeId(field.id), value, now),
                    None => skipped(1),
                }
            }
        }
    });
}

/// @relation(DATA-20, scope=function)
pub extern "C" fn submit_batch(domain: Handle, batch: Option<&Batch>) {
    let Batch { counter, bytes, size } =
        *batch.unwrap_or(&Batch { counter: 0, bytes: core::ptr::null(), size: 0 });
    // SAFETY: NVTX asks for that many bytes.
    unsafe { sample(domain, counter, bytes, size) };
}
