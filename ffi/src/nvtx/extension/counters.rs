//! Counters. One has a row in each scope; a group has one for each of its numbers, named "group.field".

use super::entry::Type;
use super::latest;
use super::layout::{Field, Layout, Scope, Semantics, UNKNOWN};
use super::registry::{Item, Namespace};
use crate::clock::now;
use crate::entry::with_thread;
use crate::foreign::nvtx::{Counted, Links};
use crate::foreign::text::Narrow;
use crate::nvtx::handle::Handle;
use crate::nvtx::naming::{is_on, name_of};
use crate::nvtx::rows::{add_row, add_string, skipped, string_row, text_of};
use crate::state::RECORDER;
use rangekeeper_core::bound::{Turns, at_most, here};
use rangekeeper_core::limits::{BATCH_VALUES, GROUP_COUNTERS};
use rangekeeper_core::model::{
    DomainId, Health, Kind, Name, Named, RangeId, RowKey, StringId, Value, is_same_name, status,
};
use rangekeeper_core::record::Thread;

const SAMPLE_IS_ZERO: u8 = 0;
const SAMPLE_IS_UNCHANGED: u8 = 1;

/// `nvtxCounterAttr_t`.
#[repr(C)]
pub struct Counter {
    size: usize,
    schema: u64,
    name: Option<Narrow>,
    description: usize,
    scope: u64,
    semantics: Links,
    id: u64,
}

/// `nvtxCounterBatch_t`, as far as it is used. Its samples count as taken now, in their order.
#[repr(C)]
pub struct Batch {
    counter: u64,
    bytes: Counted<u8>,
}

const FIELDS: u32 = here!();
const VALUES: u32 = here!();

/// The most fields that a call has values for, and the most values.
struct Most {
    fields: Turns<FIELDS>,
    values: Turns<VALUES>,
}

impl Most {
    #[inline(always)]
    fn allow<const FIELD_COUNT: usize, const VALUE_COUNT: usize>() -> Self {
        Self { fields: Turns::allow::<FIELD_COUNT>(), values: Turns::allow::<VALUE_COUNT>() }
    }
}

/// What a call says of a counter.
#[derive(Clone, Copy)]
enum Given<'a> {
    /// The value of its first field.
    First(Value),
    /// The value of every field.
    Each(Value),
    /// Every field is as it was.
    Unchanged,
    Bytes {
        bytes: &'a [u8],
        is_batch: bool,
    },
}

/// @relation(DATA-20, scope=function)
pub extern "C" fn register(domain: Handle, counter: Option<&Counter>) -> u64 {
    let Some(counter) = counter.filter(|_| is_on()) else { return 0 };
    let (domain, name) = (domain.domain(), name_of(counter.name));
    let common = Semantics::read(&counter.semantics, domain);
    let common = common.or_scope(Scope::of(domain, counter.scope));
    let kind = Type::of(domain, counter.schema);
    let mut layout = Layout::EMPTY;
    if let Type::Schema(schema) = kind {
        layout = *schema;
    } else {
        let number = if let Type::Number(number) = kind { Some(number) } else { None };
        layout.size = number.map_or(UNKNOWN, |number| number.size() as u32);
        layout.add_field(Field::of(number));
    }
    for (index, field) in at_most!(GROUP_COUNTERS, layout.fields.all_mut().iter_mut().enumerate()) {
        field.semantics = field.semantics.or_scope(layout.scope).or(common);
        if layout.scope == Scope::UNKNOWN {
            field.semantics.scope = Scope::UNKNOWN;
        }
        let member;
        let name = if let Type::Schema(_) = kind {
            // A field without a name goes by a letter.
            let letter = b'a'.wrapping_add(index as u8);
            member =
                Name::joined(name.bytes(), b'.', text_of(StringId(field.id)).unwrap_or(&[letter]));
            &member.cut_if(member.is_cut() || name.is_cut())
        } else {
            &name
        };
        field.id = match field.semantics.scope.category() {
            Some(category) => {
                let row = add_row(RowKey::new(Kind::Counter, domain, category), name).row;
                if !is_same_name(RECORDER.names.text_of(row), name.bytes()) {
                    latest::share(row);
                }
                row.0
            }
            None => add_string(name).0,
        };
    }
    // The names of a group's fields are in its schema, which may be what has found the table full.
    let may_lack_names = counter.schema != 0
        && layout.size == UNKNOWN
        && RECORDER.health.get(Health::SchemaTableFull) != 0;
    let is_in_doubt = may_lack_names && RECORDER.names.rules.has_value_budgets();
    RECORDER.health.add(Health::BudgetsWithoutRow, is_in_doubt.into());
    let has_budget =
        at_most!(GROUP_COUNTERS, layout.fields.all()).any(|it| has_budget(it, |row| row));
    Item::Counter(layout).register(Namespace::Counters, domain, counter.id, has_budget)
}

/// `current` gives the row that a field has now. One whose row is not known yet may have any budget.
fn has_budget(field: &Field, current: impl FnOnce(RangeId) -> RangeId) -> bool {
    let rules = &RECORDER.names.rules;
    match field.semantics.scope.category() {
        Some(_) => rules.supervises(current(RangeId(field.id))),
        None => rules.has_value_budgets(),
    }
}

/// Those that a call has values for.
fn fields_of<'a>(layout: &'a Layout, given: Option<Given<'_>>) -> &'a [Field] {
    let all = layout.fields.all();
    if let Some(Given::First(_)) = given { all.get(..1).unwrap_or_default() } else { all }
}

/// A budget may have come since the counter was registered.
#[inline(always)]
fn current(row: RangeId) -> RangeId {
    RECORDER.names.current_row(row, false, &RECORDER.health)
}

/// For a field whose scope was not known when it was registered: the row that keeps its latest value, and its row now.
#[cold]
#[inline(never)]
fn late_rows(field: &Field, domain: DomainId, thread: &mut Thread) -> Option<(RangeId, RangeId)> {
    let scope = (field.semantics.scope == Scope::THREAD).then(|| Scope::of_thread(thread.id()))?;
    let key = RowKey::new(Kind::Counter, domain, scope.category()?);
    let Named { row, id } = string_row(key, field.id.into(), thread);
    let first = RECORDER.names.first_row(row);
    if !id.is_none() {
        latest::share(first);
    }
    Some((first, row))
}

/// The bytes from one sample to the next. Where that is uncertain, only the first sample is read.
///
/// @relation(MEM-10, scope=function)
fn stride(layout: &Layout, length: usize, is_batch: bool) -> usize {
    let size = layout.size as usize;
    if !layout.is_size_inferred || (is_batch && length.checked_rem(size) == Some(0)) {
        return size;
    }
    if (is_batch || length / 2 >= size) && RECORDER.is_recording() {
        skipped(1);
    }
    length
}

/// The row of a counter that is one number, and needs nothing done to it.
fn plain_row(layout: &Layout) -> Option<RangeId> {
    let [field] = layout.fields.all() else { return None };
    (layout.skipped_in_sample == 0 && field.semantics.is_plain()).then_some(RangeId(field.id))
}

/// While recording is off it only notes the values, which a later sample may call unchanged.
///
/// @relation(MEM-10, DATA-20, DET-24, scope=function)
#[inline(never)]
fn record(thread: &mut Thread, domain: DomainId, layout: &Layout, given: Given<'_>, most: &Most) {
    let fields = fields_of(layout, Some(given));
    // A sample by value is one without bytes.
    let (bytes, stride) = match given {
        Given::Bytes { bytes, is_batch } => (bytes, stride(layout, bytes.len(), is_batch).max(1)),
        _ => (&[][..], 1),
    };

    let samples = bytes.len().div_ceil(stride).max(1);
    let served = samples.min(BATCH_VALUES.checked_div(fields.len()).unwrap_or(0));
    // Whatever is not recorded below is counted as skipped.
    let mut missing = samples.saturating_mul(layout.values().max(1).into());
    // Where the stride is uncertain, there may be more than the one that is read.
    let given_samples = samples.max(bytes.len().checked_div(layout.size as usize).unwrap_or(0));
    let now = RECORDER.is_recording().then(now);
    for field in most.fields.of(fields) {
        let rows = match field.semantics.scope.category() {
            Some(_) => Some((RangeId(field.id), current(RangeId(field.id)))),
            None => late_rows(field, domain, thread),
        };
        let Some((row, current)) = rows else { continue };
        let (mut samples, before) = (bytes.chunks(stride), missing);
        for _ in most.values.of(0..served) {
            let sample = samples.next().unwrap_or_default();
            let scaled = |value| field.semantics.scaled(value, field.number);
            let value = match given {
                Given::First(value) | Given::Each(value) => scaled(value),
                Given::Unchanged => Some(latest::get(row)),
                Given::Bytes { .. } => {
                    field.number.and_then(|it| scaled(it.read(sample, field.offset)?))
                }
            };
            if let Some(value) = value {
                latest::note(row, value);
                now.inspect(|now| thread.instant(current, value, *now));
                missing = missing.saturating_sub(1);
            }
        }
        // A value that was left out was the latest, and may have been past its limits.
        if before.wrapping_sub(missing) < given_samples {
            latest::note(row, Value::Float(f64::NAN));
            if now.is_some() && RECORDER.names.rules.supervises(current) {
                RECORDER.heartbeat.degrade_for_a_while(status::CALL_LOST);
            }
        }
    }
    now.inspect(|_| skipped(missing));
}

/// `None` stands for a sample that cannot be read.
///
/// @relation(DATA-20, DET-10, scope=function)
#[inline(never)]
fn submit(domain: Handle, id: u64, given: Option<Given<'_>>, most: &Most) {
    let result = with_thread(|thread| {
        let domain = domain.domain();
        match (Item::find(Namespace::Counters, domain, id), given) {
            (Some(Item::Counter(layout)), Some(Given::First(value)))
                if let Some(row) = plain_row(layout) =>
            {
                most.fields.take();
                most.values.take();
                latest::note(row, value);
                if RECORDER.is_recording() {
                    thread.instant(current(row), value, now());
                }
            }
            (Some(Item::Counter(layout)), Some(given)) => {
                record(thread, domain, layout, given, most)
            }
            _ if !RECORDER.is_recording() => {}
            (Some(_), _) => skipped(1),
            (None, _) => {
                // It may have found the table full, like a counter without a row.
                most.fields.take();
                current(RangeId::OVERFLOW);
                skipped(1);
            }
        }
    });
    if let Err(refusal) = result {
        refusal.note(|| {
            let Some(Item::Counter(layout)) = Item::find(Namespace::Counters, domain.domain(), id)
            else {
                return false;
            };
            most.fields.of(fields_of(layout, given)).any(|field| has_budget(field, current))
        });
    }
}

pub fn submit_bytes(domain: Handle, id: u64, bytes: Option<&Counted<u8>>, is_batch: bool) {
    let bytes = bytes.and_then(|bytes| bytes.up_to(usize::MAX)).filter(|bytes| !bytes.is_empty());
    submit(
        domain,
        id,
        bytes.map(|bytes| Given::Bytes { bytes, is_batch }),
        &Most::allow::<GROUP_COUNTERS, BATCH_VALUES>(),
    );
}

/// @relation(DATA-20, scope=function)
pub extern "C" fn sample_integer(domain: Handle, id: u64, value: i64) {
    submit(domain, id, Some(Given::First(Value::Signed(value))), &Most::allow::<1, 1>());
}

/// @relation(DATA-20, scope=function)
pub extern "C" fn sample_float(domain: Handle, id: u64, value: f64) {
    submit(domain, id, Some(Given::First(Value::Float(value))), &Most::allow::<1, 1>());
}

/// A sample that is unavailable is counted, and leaves the values as they are.
///
/// @relation(DATA-20, scope=function)
pub extern "C" fn sample_no_value(domain: Handle, id: u64, reason: u8) {
    let given = match reason {
        SAMPLE_IS_ZERO => Given::Each(Value::Signed(0)),
        SAMPLE_IS_UNCHANGED => Given::Unchanged,
        _ => Given::Each(Value::None),
    };
    submit(domain, id, Some(given), &Most::allow::<GROUP_COUNTERS, GROUP_COUNTERS>());
}

/// @relation(DATA-20, scope=function)
pub extern "C" fn submit_batch(domain: Handle, batch: Option<&Batch>) {
    submit_bytes(domain, batch.map_or(0, |it| it.counter), batch.map(|it| &it.bytes), true);
}
