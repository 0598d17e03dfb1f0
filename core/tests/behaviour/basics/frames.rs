//! Writing frames, and reading them back.

use rangekeeper_core::frame::envelope::{self, LARGEST_FRAME, MAGIC, SMALLEST_FRAME};
use rangekeeper_core::frame::read::{self, Skipped};
use rangekeeper_core::frame::records::*;
use rangekeeper_core::frame::write::FrameBuilder;
use rangekeeper_core::model::*;

/// In the order of their kinds.
fn one_of_each() -> [Record<'static>; 32] {
    let (timing, values) = (Timing::of(9), Values { count: 3, sum: 0.5, ..Values::EMPTY });
    let instance = Instance { thread: 7, payload: Value::Signed(-1), ..Instance::default() };
    let launches = Launches { count: 2, ..Launches::EMPTY };
    let findings = Findings { late: 4, ..Findings::EMPTY };
    let histogram = Histogram { row: 1, precision: 4, total: 1, offset: 0, first_bucket: 9 };
    let (pair, calls) = (Pair { row: 1, parent: 2 }, Calls { count: 3, total_ns: 5, max_ns: 4 });
    let (budget, settings) = (Budget::default(), Settings::default());
    [
        Record::Header(Header { run: u64::MAX, ..Header::default() }),
        Record::Run(Run { process_id: 77, ..Run::default() }),
        Record::Health(Counter { number: 1, value: 2 }),
        Record::Row(Row { row: 1, kind: 2, domain: 3, category: 4 }),
        Record::Text(Text { space: 1, id: 2, cut: true, total: 4, offset: 0 }, b"plan"),
        Record::Window(1, timing),
        Record::Lifetime(2, timing),
        Record::Worst(3, instance),
        Record::Histogram(histogram, &[1]),
        Record::WindowValues(4, values),
        Record::LifetimeValues(5, values),
        Record::End(end::FINISHED),
        Record::WindowLaunches(6, launches),
        Record::LifetimeLaunches(7, launches),
        Record::Configuration(Configuration { checksum: 5, kernels: 1, settings }),
        Record::Rule(Rule { id: 1, scope: 2, domain: 3, name: 4, is_pattern: true, budget }),
        Record::WindowFindings(8, findings),
        Record::LifetimeFindings(9, findings),
        Record::WindowPeriods(10, timing),
        Record::LifetimePeriods(11, timing),
        Record::Open(12, instance),
        Record::State(State { open: 2, ..State::default() }),
        Record::Incident(Incident {
            number: 1,
            kind: 2,
            row: 3,
            rule: 4,
            limit_ns: 5,
            instance,
            spans: 6,
            left_out: 7,
            is_complete: true,
        }),
        Record::Span(Span { incident: 1, row: 2, is_open: true, instance }),
        Record::RepeatingIds(13),
        Record::Timeouts(Timeouts { startup_ns: 1, poll_gap_ns: 2, hold_ns: 3 }),
        Record::Preview(Header::default(), Preview { number: 1, index: 2 }),
        Record::WindowCalls(pair, calls),
        Record::LifetimeCalls(pair, calls),
        Record::Stages(&[1, 2, 3, 4]),
        Record::Earlier(Earlier {
            incident: 1,
            replaced: 2,
            ago_ns: 3,
            duration_ns: 4,
            outliers: 5,
        }),
        Record::Reading(
            1,
            ThreadReading { thread: 2, monotonic_ns: 3, running_ns: 4, scheduling: None },
        ),
    ]
}

/// @relation(DATA-22, scope=function)
#[test]
fn each_record_has_its_number_and_reads_back_as_it_was_written() {
    let mut builder = FrameBuilder::<SMALLEST_FRAME>::default();
    for (record, kind) in one_of_each().into_iter().zip(1..) {
        let length = builder.push(&record).unwrap();
        let frame = builder.finish();
        assert_eq!(envelope::prefix(frame), Some((1, SMALLEST_FRAME)));
        let contents = envelope::open(frame).unwrap();
        assert_eq!(contents[..2], [kind, length as u8 - 2]);
        assert_eq!(Vec::from_iter(read::records(contents)), [Ok(record)]);
    }
}

#[test]
fn a_frame_takes_records_up_to_its_checksum() {
    let text =
        |bytes| Record::Text(Text { space: 1, id: 1, cut: false, total: 1, offset: 0 }, bytes);
    // The envelope takes 12 bytes, and such a record 8 besides its text, or 9 from 128 bytes on.
    for (length, expected) in [(99, Some(107)), (100, None)] {
        let mut builder = FrameBuilder::<SMALLEST_FRAME>::new();
        assert!(builder.is_empty());
        assert_eq!(builder.push(&text(&[b'x'; 128])), Some(137));
        assert_eq!(builder.push(&text(&[b'x'; 128][..length])), expected);
        assert!(!builder.is_empty());
    }
}

#[test]
fn a_reader_passes_over_what_it_does_not_know_and_says_so() {
    let contents = [200, 1, 9, kind::END, 2, 1, 9, kind::RUN, 0, kind::ROW, 5, 1];
    let expected = [
        Err(Skipped::Unknown(200)),
        Ok(Record::End(1)),
        Err(Skipped::Malformed(kind::RUN)),
        Err(Skipped::Malformed(kind::ROW)),
    ];
    assert_eq!(Vec::from_iter(read::records(&contents)), expected);
}

/// @relation(DATA-22, scope=function)
#[test]
fn any_flipped_bit_fails_the_checksum() {
    // The check value of CRC-32 in every catalogue.
    assert_eq!(checksum(b"123456789"), 0xCBF4_3926);
    let whole = *FrameBuilder::<SMALLEST_FRAME>::new().finish();
    for bit in 0..8 * whole.len() {
        let mut frame = whole;
        frame[bit / 8] ^= 1 << (bit % 8);
        assert_eq!(envelope::open(&frame), None);
    }
}

#[test]
fn a_prefix_needs_the_magic_and_a_size_that_a_build_may_write() {
    let prefix = |magic: [u8; 4], size: usize| {
        envelope::prefix(&[&magic[..], &[7, 1], &(size as u16).to_le_bytes()].concat())
    };
    let sizes = [SMALLEST_FRAME - 1, SMALLEST_FRAME, LARGEST_FRAME, LARGEST_FRAME + 1];
    let expected = [None, Some((263, SMALLEST_FRAME)), Some((263, LARGEST_FRAME)), None];
    assert_eq!(sizes.map(|size| prefix(MAGIC, size)), expected);
    assert_eq!([prefix(*b"RKF\x89", 1024), envelope::prefix(&MAGIC)], [None; 2]);
}

#[test]
fn counts_follow_their_buckets_across_gaps_until_they_stop_making_sense() {
    let counts = |bytes| Vec::from_iter(read::bucket_counts(10, bytes));
    assert_eq!(counts(&[127, 0x80, 1, 0, 3, 5]), [(10, 127), (11, 128), (15, 5)]);
    assert_eq!([counts(&[1, 0, 3]), counts(&[1, 0x80])], [[(10, 1)]; 2]);
}

#[test]
fn an_instance_that_is_no_scope_and_has_no_id_takes_no_byte_to_say_so() {
    let record = Record::Worst(1, rangekeeper_core::model::Instance::default());
    assert_eq!(FrameBuilder::<256>::new().push(&record), Some(2 + 1 + 6));
}
