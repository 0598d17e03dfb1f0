//! What a recording thread hands to the collector.

use super::time::divide;
use super::{Budget, Id, Named, RangeId, Rate, Ticks, Value, Values, mix};
use crate::bound::at_most;
use crate::limits::{HAS_IDS, ID_WORDS, rolled};

/// The payload of a range without a row, which has a budget but began while recording was off.
pub const UNSUPERVISED: Value = Value::Unsigned(UNSUPERVISED_BITS);
const UNSUPERVISED_BITS: u64 = u64::from_be_bytes(*b"unwatchd");

/// The side on which an instance has left its budget.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Miss {
    Over,
    Under,
}

/// A finished range, a mark, or a counter's value. In a queue it has no id: see [`Queued`].
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Sample<I = Id> {
    pub start: Ticks,
    pub duration_ticks: u64,
    /// The time of directly nested ranges in the same domain.
    pub children_ticks: u64,
    /// The tag says what these bits mean.
    pub payload: u64,
    pub tag: Tag,
    pub thread: u32,
    pub id: I,
}

/// A slot of a queue. Few samples have an id, so that goes before its sample, in a slot of its own.
pub(crate) type Queued = Sample<()>;

impl<I> Sample<I> {
    #[inline(always)]
    pub fn with_id<J>(self, id: J) -> Sample<J> {
        let Self { start, duration_ticks, children_ticks, payload, tag, thread, .. } = self;
        Sample { start, duration_ticks, children_ticks, payload, tag, thread, id }
    }
}

impl Queued {
    /// Makes it the slot of an id. Its start and payload mean nothing then.
    #[inline(always)]
    pub(crate) fn hold_id(&mut self, id: &Id) {
        let [form, first, second] = id.to_pairs();
        (self.duration_ticks, self.children_ticks) = (first, second);
        (self.thread, self.tag) = (form as u32, Tag(ID_SLOT));
    }

    #[inline(always)]
    pub(crate) fn to_id(self) -> Option<Id> {
        let pairs = [self.thread.into(), self.duration_ticks, self.children_ticks];
        (HAS_IDS && self.tag.0 == ID_SLOT).then(|| Id::of_pairs(pairs))
    }
}

impl Sample {
    pub const EMPTY: Self = Self {
        start: Ticks(0),
        duration_ticks: 0,
        children_ticks: 0,
        payload: 0,
        tag: Tag(0),
        thread: 0,
        id: Id::NONE,
    };

    pub fn instant(row: RangeId, at: Ticks) -> Self {
        Self { start: at, tag: Tag::new(row, Value::None).0.instant(), ..Self::EMPTY }
    }

    /// @relation(DATA-1, scope=function)
    #[inline(always)]
    pub fn self_ticks(&self) -> u64 {
        self.duration_ticks.saturating_sub(self.children_ticks)
    }

    pub fn nanos(&self, rate: Rate) -> u64 {
        self.tag.rate(rate).nanos(self.duration_ticks)
    }

    /// A range is judged by its duration, and a mark or counter by its value.
    ///
    /// @relation(DET-1, DET-24, scope=function)
    #[inline(never)]
    pub fn miss(&self, budget: &Budget, rate: Rate) -> Option<Miss> {
        let (is_over, is_under) = if self.tag.is_instant() {
            (budget.is_above(self.value()), budget.is_below(self.value()))
        } else {
            let nanos = self.nanos(rate);
            (budget.is_overrun(nanos), budget.is_underrun(nanos))
        };
        is_over.then_some(Miss::Over).or(is_under.then_some(Miss::Under))
    }

    /// Whether it is further out on that side than another of its row.
    pub fn is_worse(&self, other: &Self, miss: Miss) -> bool {
        let (low, high) = if miss == Miss::Over { (other, self) } else { (self, other) };
        low.duration_ticks < high.duration_ticks
            || (self.tag.is_instant() && low.value().is_below(high.value()))
    }

    /// GPU work has no end on this clock, and counts as at its launch.
    #[inline(always)]
    pub fn end(&self) -> Ticks {
        Ticks(self.start.0.saturating_add(if self.tag.is_in_nanos() {
            0
        } else {
            self.duration_ticks
        }))
    }

    pub fn value(&self) -> Value {
        match self.tag.0 >> PAYLOAD_SHIFT & 3 {
            1 => Value::Unsigned(self.payload),
            2 => Value::Signed(self.payload.cast_signed()),
            3 => Value::Float(f64::from_bits(self.payload)),
            _ => Value::None,
        }
    }

    /// What joins it to the other stages of a chain: the id in its name, or else an integer payload.
    ///
    /// @relation(DATA-35, scope=function)
    pub fn key(&self) -> Option<u64> {
        let hash = || {
            at_most!(ID_WORDS, self.id.0.iter().take(rolled(ID_WORDS)))
                .fold(0, |all, word| mix(all ^ u64::from(*word)))
        };
        match self.value() {
            _ if !self.id.is_none() => Some(self.id.to_number().map_or_else(hash, |it| it.0)),
            Value::Unsigned(_) | Value::Signed(_) => Some(self.payload),
            Value::Float(_) | Value::None => None,
        }
    }

    /// The id in its name, or else its payload, as nanoseconds. Only a float rounds.
    ///
    /// @relation(DET-27, scope=function)
    #[inline(never)]
    pub fn timestamp_ns(&self, unit_ns: u32) -> Option<i64> {
        let scaled = |number: u64, divisor| {
            divide(u128::from(number).wrapping_mul(unit_ns.into()), divisor)?.try_into().ok()
        };
        match (self.id.to_number(), self.value()) {
            (Some((number, divisor)), _) => scaled(number, divisor),
            (None, Value::Unsigned(number)) => scaled(number, 1),
            (None, Value::Signed(number)) => Some(number.saturating_mul(unit_ns.into())),
            (None, Value::Float(it)) if !it.is_nan() => Some((it * f64::from(unit_ns)) as i64),
            (None, _) => None,
        }
    }

    /// The statistics of this instant alone. `last_ns` holds ticks until a window closes, so that
    /// no rounding can change which value came last.
    pub fn values(&self) -> Values {
        let value = self.value();
        Values {
            count: 1,
            valued: (value != Value::None).into(),
            last_ns: self.start.0,
            last: value,
            min: value,
            max: value,
            sum: value.to_f64().unwrap_or(0.0),
        }
    }
}

const ROW_MASK: u32 = (1 << 14) - 1;
const INSTANT: u32 = 1 << 14;
/// The durations are in nanoseconds, as the GPU gives them.
const IN_NANOS: u32 = 1 << 15;
const PARENT_SHIFT: u32 = 16;
const PAYLOAD_SHIFT: u32 = 30;
/// No sample has both bits.
const ID_SLOT: u32 = INSTANT | IN_NANOS;

/// A sample's row, payload type, parent, and whether it is an instant. Packing them keeps a slot
/// at 40 bytes, and cache lines are most of a cold call's cost.
#[derive(Clone, Copy)]
pub(crate) struct Tag(pub u32);

impl Tag {
    /// The parent of a start/end range that was a scope, and in no other range. It is no row's id.
    pub const OUTERMOST: RangeId = RangeId(ROW_MASK as u16);

    /// Set in an open range's tag if it has an id in its name. It has no parent yet, which takes that bit.
    pub const HAS_ID: u32 = 1 << PARENT_SHIFT;

    /// The tag, and the bits of the payload.
    #[inline(always)]
    pub fn new(row: RangeId, payload: Value) -> (Self, u64) {
        let (kind, bits) = match payload {
            Value::None => (0, 0),
            Value::Unsigned(value) => (1, value),
            Value::Signed(value) => (2, value.cast_unsigned()),
            Value::Float(value) => (3, value.to_bits()),
        };
        (Self(u32::from(row.0) | kind << PAYLOAD_SHIFT), bits)
    }

    #[inline(always)]
    pub fn inside(self, parent: RangeId) -> Self {
        Self(self.0 | u32::from(parent.0) << PARENT_SHIFT)
    }

    /// The same for the tag of an open range, of which the shift leaves only the row.
    #[inline(always)]
    pub fn inside_open(self, parent: Self) -> Self {
        Self(self.0 | parent.0 << PARENT_SHIFT)
    }

    #[inline(always)]
    pub fn instant(self) -> Self {
        Self(self.0 | INSTANT)
    }

    /// Whether its range has the payload [`UNSUPERVISED`], and no row.
    #[inline(always)]
    pub fn is_unsupervised(self, payload: u64) -> bool {
        self.row() == RangeId::NONE && payload == UNSUPERVISED_BITS
    }

    pub fn in_nanos(self) -> Self {
        Self(self.0 | IN_NANOS)
    }

    #[inline(always)]
    pub fn is_in_nanos(self) -> bool {
        self.0 & IN_NANOS != 0
    }

    /// What converts this sample's durations.
    #[inline(always)]
    pub fn rate(self, of_clock: Rate) -> Rate {
        if self.is_in_nanos() { Rate::ONE } else { of_clock }
    }

    #[inline(always)]
    pub fn row(self) -> RangeId {
        RangeId((self.0 & ROW_MASK) as u16)
    }

    pub fn parent(self) -> RangeId {
        RangeId((self.0 >> PARENT_SHIFT & ROW_MASK) as u16)
    }

    #[inline(always)]
    pub fn is_instant(self) -> bool {
        self.0 & INSTANT != 0
    }
}

/// What a call says of a range, besides its time.
#[derive(Clone, Copy)]
pub(crate) struct Described {
    pub payload: u64,
    pub tag: Tag,
    pub id: Id,
}

impl Described {
    #[inline(always)]
    pub fn new(Named { row, id }: Named, payload: Value) -> Self {
        let (tag, payload) = Tag::new(row, payload);
        Self { payload, tag, id }
    }

    /// With what the call that ends it says. A range without a row stays so.
    ///
    /// @relation(DATA-12, scope=function)
    #[inline(never)]
    pub fn amended(self, named: Option<Named>, payload: Value) -> Self {
        let own = self.sample(Ticks(0), 0);
        let row = named.map_or(self.tag.row(), |named| named.row);
        let id = named.map(|named| named.id).filter(|id| !id.is_none()).unwrap_or(self.id);
        let named = Named { row, id };
        match payload {
            _ if self.tag.row() == RangeId::NONE => self,
            Value::None => Self::new(named, own.value()),
            _ => Self::new(named, payload),
        }
    }

    /// As a sample without a duration.
    #[inline(always)]
    pub fn sample(self, start: Ticks, thread: u32) -> Sample {
        let Self { payload, tag, id } = self;
        Sample { start, payload, tag, thread, id, ..Sample::EMPTY }
    }
}
