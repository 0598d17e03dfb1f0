//! The calls that a case is made of, and how often each comes.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use rangekeeper_core::limits::{OPEN_PUSHES, OPEN_STARTS, QUEUE_SLOTS};
use rangekeeper_core::model::{Kind, Value};

/// In the order of their creation, after the default one.
pub const DOMAINS: [&str; 3] = ["", "lidar", "control"];
/// The first two have one length, and so one address.
const NAMES: [&str; 3] = ["plan", "scan", "actuate"];

type Thread = u32;
/// An index into [`DOMAINS`].
type Domain = usize;

/// A place in the application's source, and the thread that runs it.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub thread: Thread,
    pub domain: Domain,
    pub category: u32,
    pub name: &'static str,
    pub registered: bool,
}

#[derive(Clone, Debug)]
pub enum Call {
    Push(Site, Value),
    Pop(Thread, Domain),
    /// Pops in the domain of some open range, on its thread.
    PopOpen(Index),
    Start(Site, Value),
    /// Ends some range that was started, and may have been ended since.
    End(Thread, Index),
    EndMadeUp(Thread, u64),
    Instant(Kind, Site, Value),
    NameCategory(Domain, u32, &'static str),
    Exit(Thread),
    /// Moves the clock that times ranges, in either direction.
    Tick(i64),
    Poll,
    /// Lets a window's time pass, and polls once.
    PollLate,
    /// Polls, sets the collector's own clock back, and polls again.
    PollBackwards(u64),
    /// Collects everything, closes a window, and compares the log so far.
    Checkpoint,
    Repeat(usize, Vec<Call>),
}

pub fn ordinary() -> impl Strategy<Value = Vec<Call>> {
    vec(call(), 0..200)
}

pub fn among_bursts() -> impl Strategy<Value = Vec<Call>> {
    let body = prop_oneof![
        (site(), value(), 0..1000_i64).prop_map(|(site, payload, ticks)| {
            let Site { thread, domain, .. } = site;
            vec![Call::Push(site, payload), Call::Tick(ticks), Call::Pop(thread, domain)]
        }),
        instant().prop_map(|instant| vec![instant, Call::Tick(1)]),
    ];
    let burst = (QUEUE_SLOTS - 4..QUEUE_SLOTS + 200, body);
    among(burst.prop_map(|(times, body)| Call::Repeat(times, body)))
}

pub fn among_leaked_starts() -> impl Strategy<Value = Vec<Call>> {
    among((OPEN_STARTS - 20..OPEN_STARTS + 4, site()).prop_map(|(times, site)| {
        Call::Repeat(times, vec![Call::Start(site, Value::None), Call::Tick(1)])
    }))
}

/// Up to three long calls, each followed by ordinary ones.
fn among(long: impl Strategy<Value = Call>) -> impl Strategy<Value = Vec<Call>> {
    let part = (long, vec(call(), 0..80)).prop_map(|(long, rest)| [vec![long], rest].concat());
    vec(part, 1..4).prop_map(|parts| parts.concat())
}

fn call() -> impl Strategy<Value = Call> {
    let application = prop_oneof![
        16 => (site(), value()).prop_map(|(site, payload)| Call::Push(site, payload)),
        16 => any::<Index>().prop_map(Call::PopOpen),
        3 => (thread(), domain()).prop_map(|(thread, domain)| Call::Pop(thread, domain)),
        6 => (site(), value()).prop_map(|(site, payload)| Call::Start(site, payload)),
        6 => (thread(), any::<Index>()).prop_map(|(thread, which)| Call::End(thread, which)),
        8 => instant(),
        1 => (thread(), select(&[0, 2, 1 << 40, 1 << 63 | 4096, u64::MAX]))
            .prop_map(|(thread, id)| Call::EndMadeUp(thread, id)),
        1 => (domain(), 0..2_u32, select(&["left", "right"]))
            .prop_map(|(domain, category, name)| Call::NameCategory(domain, category, name)),
        1 => thread().prop_map(Call::Exit),
        1 => deep_stack(),
    ];
    let tick = prop_oneof![12 => 0..5000_i64, 2 => 0..1_i64 << 40, 1 => -5000..0_i64];
    let collector = prop_oneof![
        4 => Just(Call::Poll),
        4 => Just(Call::PollLate),
        1 => (1..2_000_000_000_u64).prop_map(Call::PollBackwards),
        1 => Just(Call::Checkpoint),
    ];
    prop_oneof![16 => application, 7 => tick.prop_map(Call::Tick), 1 => collector]
}

/// Pushes that may pass a stack's capacity, and some number of pops.
fn deep_stack() -> impl Strategy<Value = Call> {
    (site(), 0..OPEN_PUSHES + 16, 0..OPEN_PUSHES + 16).prop_map(|(site, pushes, pops)| {
        let Site { thread, domain, .. } = site;
        let pushes = Call::Repeat(pushes, vec![Call::Push(site, Value::None), Call::Tick(3)]);
        let pops = Call::Repeat(pops, vec![Call::Pop(thread, domain), Call::Tick(2)]);
        Call::Repeat(1, vec![pushes, pops])
    })
}

fn instant() -> impl Strategy<Value = Call> {
    let not_finite = select(&[f64::NAN, f64::INFINITY]).prop_map(Value::Float);
    (select(&[Kind::Mark, Kind::Counter]), site(), prop_oneof![9 => value(), 1 => not_finite])
        .prop_map(|(kind, site, value)| Call::Instant(kind, site, value))
}

/// Small enough that a sum is exact in any order.
fn value() -> impl Strategy<Value = Value> {
    prop_oneof![
        Just(Value::None),
        (0..1000_u64).prop_map(Value::Unsigned),
        (-1000..1000_i64).prop_map(Value::Signed),
        (-1000..1000).prop_map(|quarters| Value::Float(f64::from(quarters) / 4.0)),
    ]
}

fn site() -> impl Strategy<Value = Site> {
    let site = |(thread, domain, category, name, registered)| Site {
        thread,
        domain,
        category,
        name,
        registered,
    };
    (thread(), domain(), 0..2_u32, select(&NAMES), any::<bool>()).prop_map(site)
}

/// One thread and one domain are the busiest, so that calls meet.
fn thread() -> impl Strategy<Value = u32> {
    select(&[1, 1, 1, 2, 3, 4])
}

fn domain() -> impl Strategy<Value = usize> {
    select(&[0, 0, 1, 2])
}
