//! The periods that `gate --suggest` writes, and how `gate` holds a log without measured periods against them.

use crate::gate::checks;
use crate::gate_suggest::suggest;
use crate::logs::{Dice, SECOND, Writer};
use crate::supervised::MS;
use rangekeeper_core::frame::records::Record;
use rangekeeper_core::model::Instance;

/// A run in which "plan" takes a millisecond at each of these times, recorded without a budget.
fn run(starts_ms: impl IntoIterator<Item = f64>, seconds: u64) -> Vec<u8> {
    let (starts_ns, mut log, mut dice) = (
        Vec::from_iter(starts_ms.into_iter().map(|it| (it * 1e6) as u64)),
        Writer::new(1),
        Dice(7),
    );
    log.range(1, "plan");
    for window in 0..seconds {
        if window > 0 {
            log.next_window();
        }
        let own = Vec::from_iter(starts_ns.iter().filter(|start_ns| **start_ns / SECOND == window));
        if let Some(worst) = own.get((dice.even() * own.len() as f64) as usize) {
            let instance = Instance { start_ns: **worst, duration_ns: MS, ..Instance::default() };
            log.samples(1, &vec![MS; own.len()]).record(Record::Worst(1, instance));
        }
        log.open(&[], 0);
    }
    log.finish()
}

fn every(period_ms: f64) -> impl Iterator<Item = f64> + Clone {
    (0..3000).map(move |nth| 5.0 + f64::from(nth) * period_ms)
}

fn setting(toml: &str, key: &str) -> Option<f64> {
    let (_, rest) = toml.split_once(&format!("\n{key} = \""))?;
    Some(rest.split_once(" ms").expect(toml).0.parse().unwrap())
}

#[test]
fn a_steady_loop_gets_its_period_and_another_run_passes_unless_it_is_slower_or_stops() {
    for (period_ms, seconds) in [(10.0, 3), (33.3, 8), (50.0, 10)] {
        let toml = suggest(&run(every(period_ms), seconds)).out;
        assert!((setting(&toml, "period").expect(&toml) / period_ms - 1.0).abs() < 0.01, "{toml}");
        assert!(setting(&toml, "tolerance").unwrap() < 50.0 + 2.0 * period_ms, "{toml}");
        assert_eq!(crate::configuration::compile(&toml, &["--out=out"]).0.status, Some(0));
        let outcome = |starts: Vec<f64>| {
            checks(&run(starts, 8), &toml, &[])
                .into_iter()
                .find(|it| it.contains("rate") || it.contains("period"))
                .unwrap()
        };
        assert_eq!(outcome(every(period_ms * 1.03).collect()), "plan rate passed");
        assert_eq!(outcome(every(period_ms * 1.5).collect()), "plan rate failed");
        assert_eq!(
            outcome(every(period_ms).filter(|it| !(3000.0..3950.0).contains(it)).collect()),
            "plan rate failed"
        );
        assert_eq!(
            outcome(every(period_ms).filter(|it| *it < 4000.0).collect()),
            "plan period failed"
        );
        let exact = toml.replace("periods_by_count = true", "");
        assert!(
            checks(&run(every(period_ms), 8), &exact, &[])
                .contains(&"plan period undecided".into())
        );
    }
}

#[test]
fn events_that_come_by_chance_get_no_period() {
    for seed in 0..10 {
        let (mut dice, mut now_ms) = (Dice(seed), 0.0);
        let starts = (0..1000).map(|_| {
            now_ms -= 33.0 * (1.0 - dice.even()).ln();
            now_ms
        });
        assert_eq!(setting(&suggest(&run(starts, 8)).out, "period"), None, "{seed}");
    }
}

#[test]
fn the_tolerance_covers_the_time_between_bursts() {
    let bursts = every(100.0).flat_map(|start_ms| (0..8).map(move |nth| start_ms + f64::from(nth)));
    let toml = suggest(&run(bursts, 8)).out;
    assert!(
        setting(&toml, "period").unwrap() + setting(&toml, "tolerance").unwrap() > 100.0,
        "{toml}"
    );
    assert!(toml.contains("it may run in bursts of 8."), "{toml}");
}

#[test]
fn one_pause_does_not_cost_a_loop_its_period() {
    let toml = suggest(&run(every(20.0).filter(|it| !(9100.0..9400.0).contains(it)), 30)).out;
    assert_eq!(setting(&toml, "period"), Some(20.0), "{toml}");
    assert!((300.0..700.0).contains(&setting(&toml, "tolerance").unwrap()), "{toml}");
}
