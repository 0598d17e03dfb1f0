//! Converting ticks.

use rangekeeper_core::model::{Moment, Nanos, Rate, Reading, Ticks, divide};

/// With a rate that 40 bits of fraction hold exactly, and with real ones.
const RATES: [u64; 5] = [1000, 25_000_000, 1_000_000_000, 2_600_000_000, 4_000_000_000];

fn rate(ticks_per_second: u64) -> Rate {
    Rate::new(ticks_per_second, Nanos::SECOND).unwrap()
}

#[test]
fn ticks_become_the_nearest_nanosecond_and_saturate() {
    for per_second in RATES {
        assert_eq!(rate(per_second).ticks_per_second(), per_second);
        assert_eq!(Rate::from_bits(rate(per_second).to_bits()), rate(per_second));
        for ticks in [0, 1, 2, 3, 7, 1000, 123_456_789] {
            let exact = ticks as f64 * 1e9 / per_second as f64;
            let error = (rate(per_second).nanos(ticks) as f64 - exact).abs();
            assert!(error <= 0.5, "{ticks} at {per_second}");
        }
    }
    assert_eq!(rate(1000).nanos(u64::MAX / 1000), u64::MAX);
}

#[test]
fn squares_of_ticks_become_squares_of_nanoseconds_and_saturate() {
    for squares in [0, 16, 1 << 40, (1 << 90) + (1 << 39) + 48] {
        assert_eq!(rate(25_000_000).squared_nanos(squares), squares * 1600);
        assert_eq!(rate(4_000_000_000).squared_nanos(squares), squares / 16);
    }
    assert_eq!([1, 14].map(|squares| rate(4_000_000_000).squared_nanos(squares)), [0, 1]);
    assert_eq!(rate(1000).squared_nanos(u128::MAX >> 30), u128::MAX);
}

#[test]
fn a_rate_that_cannot_be_held_is_refused() {
    let refused = [(0, 1), (1, 0), (1, 1 << 24), (1 << 41, 1)];
    assert_eq!(refused.map(|(ticks, nanos)| Rate::new(ticks, Nanos(nanos))), [None; 4]);
}

#[test]
fn a_reading_is_placed_before_or_after_a_moment_also_across_a_wrap() {
    let clock = Reading { source: 1, ticks: Ticks(3), rate: rate(25_000_000) };
    let now = Moment {
        monotonic: Nanos(1000),
        wall: Nanos(0),
        has_time_base: false,
        realtime: Nanos(0),
        clock: Some(clock),
    };
    let places = [3, 1, 5, u64::MAX, u64::MAX - 99].map(|then| now.monotonic_at(Ticks(then)));
    assert_eq!(places, [1000, 920, 1080, 840, 0]);
    assert_eq!(Moment { clock: None, ..now }.monotonic_at(Ticks(3)), 0);
}

/// Digits near these make the first guess too great by one and by two.
///
/// @relation(DATA-6, scope=function)
#[test]
fn division_gives_what_the_language_gives() {
    let digits = [0, 1, 3, 0x7FFF_FFFF, 0x8000_0000, 0x9E37_79B9, 0xFFFF_FFFE, 0xFFFF_FFFF_u64];
    let words = || digits.into_iter().flat_map(|high| digits.map(|low| high << 32 | low));
    for dividend in words().flat_map(|high| words().map(move |low| [high, low].map(u128::from))) {
        let dividend = dividend[0] << 64 | dividend[1];
        for divisor in words() {
            assert_eq!(divide(dividend, divisor), dividend.checked_div(divisor.into()));
        }
    }
}

#[test]
fn a_slow_clocks_rate_is_stated_to_the_nearest_tick() {
    let stated = |ticks| Rate::new(ticks, Nanos(10_000_000_000)).unwrap().ticks_per_second();
    assert_eq!([327_684, 327_686].map(stated), [32_768, 32_769]);
}
