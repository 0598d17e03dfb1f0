//! Takes the records out of a frame.

use super::records::{Header, Incident, Record, Span, kind};
use crate::model::{Detail, Findings, Instance, Rule};
use serde::Deserialize;

/// Why a record was passed over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Skipped {
    /// A later version wrote this kind.
    Unknown(u8),
    /// The record of this kind does not decode.
    Malformed(u8),
}

/// The records in what [`super::envelope::open`] returned.
pub fn records(mut contents: &[u8]) -> impl Iterator<Item = Result<Record<'_>, Skipped>> {
    core::iter::from_fn(move || {
        let (&kind, rest) = contents.split_first().filter(|(kind, _)| **kind != 0)?;
        let split =
            rest.split_first().and_then(|(&length, rest)| rest.split_at_checked(length.into()));
        contents = split.map_or(&[], |(_, rest)| rest);
        Some(split.map_or(Err(Skipped::Malformed(kind)), |(body, _)| decode(kind, body)))
    })
}

/// The first of those, and whether it is a preview's. The target needs no other, and so no code for any.
pub fn header(contents: &[u8]) -> Option<(Header, bool)> {
    let [first @ (kind::HEADER | kind::PREVIEW), length, rest @ ..] = contents else { return None };
    Some((postcard::from_bytes(rest.get(..usize::from(*length))?).ok()?, *first == kind::PREVIEW))
}

#[inline]
fn decode(kind: u8, body: &[u8]) -> Result<Record<'_>, Skipped> {
    /// Bytes left over are the fields of a later version.
    fn fields<'a, T: Deserialize<'a>>(body: &'a [u8]) -> Option<T> {
        postcard::from_bytes(body).ok()
    }
    /// A build without ids ends a detail after its first field.
    fn detailed<'a, T: Deserialize<'a>>(
        body: &'a [u8],
        instance: fn(&mut T) -> &mut Instance,
    ) -> Option<T> {
        let (mut record, rest) = postcard::take_from_bytes(body).ok()?;
        if let Some((is_scope, id)) = rest.split_first() {
            let id = fields(id).unwrap_or_default();
            instance(&mut record).detail = Detail { is_scope: *is_scope == 1, id };
        }
        Some(record)
    }
    /// A tail that says nothing is left out.
    fn with_tail<'a, T: Deserialize<'a>, Tail: Deserialize<'a> + Default>(
        body: &'a [u8],
    ) -> Option<(T, Tail)> {
        let (record, rest) = postcard::take_from_bytes(body).ok()?;
        Some((record, if rest.is_empty() { Tail::default() } else { fields(rest)? }))
    }
    let findings =
        || with_tail(body).map(|((row, it), tail): ((u16, Findings), _)| (row, it.with_tail(tail)));
    let of_row = || detailed(body, |it: &mut (u16, Instance)| &mut it.1);
    let record = match kind {
        kind::HEADER => fields(body).map(Record::Header),
        kind::RUN => fields(body).map(Record::Run),
        kind::HEALTH => fields(body).map(Record::Health),
        kind::ROW => fields(body).map(Record::Row),
        kind::TEXT => fields(body).map(|(text, bytes)| Record::Text(text, bytes)),
        kind::WINDOW => fields(body).map(|(row, timing)| Record::Window(row, timing)),
        kind::LIFETIME => fields(body).map(|(row, timing)| Record::Lifetime(row, timing)),
        kind::WORST => of_row().map(|(row, instance)| Record::Worst(row, instance)),
        kind::HISTOGRAM => fields(body).map(|(slice, counts)| Record::Histogram(slice, counts)),
        kind::WINDOW_VALUES => fields(body).map(|(row, all)| Record::WindowValues(row, all)),
        kind::LIFETIME_VALUES => fields(body).map(|(row, all)| Record::LifetimeValues(row, all)),
        kind::END => fields(body).map(Record::End),
        kind::WINDOW_LAUNCHES => fields(body).map(|(row, all)| Record::WindowLaunches(row, all)),
        kind::LIFETIME_LAUNCHES => {
            fields(body).map(|(row, all)| Record::LifetimeLaunches(row, all))
        }
        kind::CONFIGURATION => fields(body).map(Record::Configuration),
        kind::RULE => with_tail(body).map(|(rule, tail): (Rule, _)| {
            Record::Rule(Rule { budget: rule.budget.with_tail(tail), ..rule })
        }),
        kind::WINDOW_FINDINGS => findings().map(|(row, it)| Record::WindowFindings(row, it)),
        kind::LIFETIME_FINDINGS => findings().map(|(row, it)| Record::LifetimeFindings(row, it)),
        kind::WINDOW_PERIODS => fields(body).map(|(row, it)| Record::WindowPeriods(row, it)),
        kind::LIFETIME_PERIODS => fields(body).map(|(row, it)| Record::LifetimePeriods(row, it)),
        kind::OPEN => of_row().map(|(row, it)| Record::Open(row, it)),
        kind::STATE => fields(body).map(Record::State),
        kind::INCIDENT => {
            detailed(body, |it: &mut Incident| &mut it.instance).map(Record::Incident)
        }
        kind::SPAN => detailed(body, |it: &mut Span| &mut it.instance).map(Record::Span),
        kind::REPEATING_IDS => fields(body).map(Record::RepeatingIds),
        kind::TIMEOUTS => fields(body).map(Record::Timeouts),
        kind::PREVIEW => fields(body).map(|(header, it)| Record::Preview(header, it)),
        kind::WINDOW_CALLS => fields(body).map(|(pair, it)| Record::WindowCalls(pair, it)),
        kind::LIFETIME_CALLS => fields(body).map(|(pair, it)| Record::LifetimeCalls(pair, it)),
        kind::STAGES => fields(body).map(Record::Stages),
        kind::EARLIER => fields(body).map(Record::Earlier),
        kind::READING => fields(body).map(|(incident, it)| Record::Reading(incident, it)),
        _ => return Err(Skipped::Unknown(kind)),
    };
    record.ok_or(Skipped::Malformed(kind))
}

/// Each occupied bucket of a histogram slice, with its count. It ends where `counts` stop making
/// sense, which a reader notices because the set then falls short of its total.
#[inline]
pub fn bucket_counts(first_bucket: u16, mut counts: &[u8]) -> impl Iterator<Item = (usize, u64)> {
    let mut varint = move || {
        let (value, rest) = match counts {
            // Most are of one byte, and a decoder has billions.
            [value @ ..0x80, rest @ ..] => (u64::from(*value), rest),
            _ => postcard::take_from_bytes(counts).ok()?,
        };
        counts = rest;
        Some(value)
    };
    let mut next = usize::from(first_bucket);
    core::iter::from_fn(move || {
        let mut count = varint()?;
        if count == 0 {
            next = next.checked_add(usize::try_from(varint()?).ok()?)?;
            count = varint()?;
        }
        let bucket = next;
        next = next.checked_add(1)?;
        Some((bucket, count))
    })
}
