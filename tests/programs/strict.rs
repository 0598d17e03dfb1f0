//! The strict life cycle from Rust, with a sink that refuses every other frame: strict LOG BUDGETS.

use rangekeeper_rt::strict::{self, Progress};
use rangekeeper_rt::{Error, State, counter, range, state_of};
use std::time::Duration;

fn poll_until(name: &str, state: State) -> Result<(), Error> {
    while state_of(name, Some("")) != Some(state) {
        strict::poll()?;
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, path, budgets] = &Vec::from_iter(std::env::args())[..] else { panic!("two arguments") };
    let (mut log, mut refuses) = (Vec::new(), false);
    let mut sink = |frame: &[u8]| {
        refuses = !refuses;
        log.extend(frame.iter().filter(|_| !refuses));
        !refuses
    };
    assert_eq!(strict::poll(), Err(Error::State));
    drop(range("early"));
    strict::init(Duration::ZERO)?;
    assert_eq!(strict::init(Duration::ZERO), Err(Error::State));
    assert_eq!(rangekeeper_rt::set_label("a=b", ""), Err(Error::Argument));
    rangekeeper_rt::attach_thread()?;
    rangekeeper_rt::configure(&std::fs::read(budgets)?)?;
    assert!(!rangekeeper_rt::is_supervising());
    while !rangekeeper_rt::is_supervising() {
        strict::poll()?;
    }
    assert_eq!(state_of("plan", None), Some(State::Waiting));
    assert_eq!(state_of("no budget", None), None);
    let hang = range("hang");
    poll_until("hang", State::Stalled)?;
    assert!(!rangekeeper_rt::is_supervising());
    drop(hang);
    poll_until("hang", State::Good)?;
    for _ in 0..10_000 {
        let _plan = range("plan");
        drop(range("ends\0here"));
    }
    counter("exact", u64::MAX);
    assert_eq!(strict::flush(&mut sink)?, Progress::More);
    while strict::drain(1, &mut sink)? == Progress::More {}
    while strict::finish(&mut sink)? == Progress::More {}
    assert_eq!(std::fs::read_dir("/proc/self/task")?.count(), 1);
    Ok(std::fs::write(path, log)?)
}
