//! Previews of the open window, and the end by a signal.

use crate::support::*;
use rangekeeper_core::collect::Extent;
use rangekeeper_core::frame::queue::Frame;
use rangekeeper_core::frame::{envelope, read};

impl Rig {
    fn preview_frames(&mut self, extent: Extent) -> Option<Vec<Frame>> {
        let (now, from, mut frames) = (self.now(), (&*self.recorder, &*self.queue), Vec::new());
        let is_taken =
            self.collector.preview((7, extent), (&now, None), from, &mut |it| frames.push(*it));
        is_taken.then_some(frames)
    }

    fn preview(&mut self, extent: Extent) -> Log {
        self.settle();
        Log::read(&self.preview_frames(extent).unwrap())
    }

    fn drive(&mut self, mut between: impl FnMut(&mut Self)) {
        for round in 0..6 {
            self.ranges("tick", 3, 5 + 2 * round);
            self.ranges(&word(round as usize), 2, 1);
            self.mark(Kind::Mark, "beat");
            self.run_on_gpu(self.kernel("gemm"), 40);
            self.push_in(DEFAULT, "open");
            if round == 3 {
                self.close_window()
            } else {
                self.settle()
            };
            between(self);
        }
    }
}

fn supervised() -> Rig {
    Rig::with(&[rule("tick", Budget { period_ns: 1000, ..at_most(8) })])
}

#[test]
fn previews_change_no_byte_of_the_log() {
    let [plain, previewed] = [&[][..], &[Extent::Whole, Extent::Brief]].map(|extents| {
        let mut rig = supervised();
        rig.drive(|rig| extents.iter().for_each(|extent| _ = rig.preview(*extent)));
        rig.finish();
        rig.frames
    });
    assert!(plain == previewed);
}

#[test]
fn a_whole_preview_has_what_its_window_would_and_a_brief_one_the_rows_with_alarms() {
    let mut rig = supervised();
    rig.ranges("quiet", 2, 3);
    rig.run_on_gpu(rig.kernel("gemm"), 40);
    rig.ranges("tick", 2, 9);
    rig.push_in(DEFAULT, "open");
    let (whole, brief) = (rig.preview(Extent::Whole), rig.preview(Extent::Brief));
    rig.collector.flush();
    rig.settle();
    let window = rig.log();
    for name in ["quiet", "tick", "gemm"] {
        assert_eq!(whole.namesakes(name), window.namesakes(name));
    }
    assert_eq!(
        (brief.namesakes("tick"), brief.namesakes("quiet")),
        (window.namesakes("tick"), vec![])
    );
    for preview in [&whole, &brief] {
        assert_eq!((&preview.open, preview.incidents[&1]), (&window.open, window.incidents[&1]));
    }
    assert_eq!([whole.end, brief.end], [end::WHOLE_PREVIEW, end::BRIEF_PREVIEW].map(Some));
    assert_eq!((whole.incidents[&0].kind, whole.incidents[&0].spans), (alarm::END, 6));
    assert_eq!((brief.incidents.len(), brief.spans.len()), (1, 0));
}

#[test]
fn there_is_no_preview_in_the_middle_of_a_turn_or_a_window_or_after_the_end() {
    let mut rig = Rig::new();
    rig.fill_queue();
    assert_eq!(rig.poll(), Progress::More);
    assert_eq!(rig.preview_frames(Extent::Whole), None);
    rig.distinct_ranges(500);
    rig.settle();
    rig.monotonic_ns += WINDOW_NS;
    assert_eq!(rig.poll(), Progress::More);
    assert_eq!(rig.preview_frames(Extent::Whole), None);
    rig.finish();
    assert_eq!(rig.preview_frames(Extent::Whole), None);
}

#[test]
fn the_fingerprint_changes_with_each_call_and_not_with_the_time() {
    let mut rig = Rig::new();
    let calls: [fn(&mut Rig); 5] = [
        |rig| _ = rig.push_in(DEFAULT, "open"),
        |rig| rig.range("tick", 1),
        |rig| _ = rig.start_named("started"),
        |rig| _ = rig.launch(rig.kernel("gemm"), 0),
        |rig| rig.recorder.health.count(Health::BadArguments),
    ];
    for call in calls {
        rig.settle();
        let before = rig.collector.fingerprint(&rig.recorder);
        rig.close_window();
        assert!(before.is_some() && rig.collector.fingerprint(&rig.recorder) == before);
        call(&mut rig);
        assert_ne!(rig.collector.fingerprint(&rig.recorder), before);
        rig.settle();
        assert_ne!(rig.collector.fingerprint(&rig.recorder), before);
    }
}

/// @relation(DATA-32, scope=function)
#[test]
fn the_first_signal_ends_the_run_with_its_last_200_ms_and_prefers_the_latest() {
    let mut rig = Rig::new();
    rig.range("too old", MS);
    rig.ticks += 200 * MS;
    rig.ranges("long", 2 * INCIDENT_SPANS, MS / 4);
    rig.range("last", 1000);
    rig.push_in(DEFAULT, "open");
    let now = rig.now();
    rig.collector.finish_by_signal(11, MAIN, &now);
    rig.collector.finish_by_signal(15, OTHER, &now);
    let log = rig.finish();
    let ending = log.incidents[&0];
    assert_eq!((log.end, ending.kind, ending.instance.thread), (Some(128 + 11), alarm::END, MAIN));
    let count = |name| log.spans.iter().filter(|span| log.name_of(span.row) == name).count();
    assert_eq!(["too old", "long", "last", "open"].map(count), [0, INCIDENT_SPANS - 2, 1, 1]);
}

/// @relation(DATA-25, scope=function)
#[test]
fn a_log_that_begins_anew_has_every_name_and_total_in_its_next_window() {
    let mut rig = Rig::new();
    rig.distinct_ranges(300);
    rig.close_window();
    rig.frames.clear();
    rig.collector.repeat_all();
    rig.close_window();
    assert_eq!(rig.log().namesakes(&word(299))[0].lifetime.count, 1);
    rig.frames.clear();
    rig.close_window();
    assert_eq!(rig.frames.len(), 1);
}

/// @relation(DATA-32, scope=function)
#[test]
fn a_signal_needs_no_clock_to_be_named_and_changes_nothing_after_the_end() {
    let mut rig = Rig::new();
    let without_clock = Moment { clock: None, ..rig.now() };
    rig.collector.finish_by_signal(15, MAIN, &without_clock);
    assert_eq!((rig.settle(), rig.log().end), (Progress::Stopped, Some(end::SIGNAL | 15)));

    let mut rig = Rig::new();
    rig.finish();
    let (frames, now) = (rig.frames.len(), rig.now());
    rig.collector.finish_by_signal(15, MAIN, &now);
    assert_eq!((rig.settle(), rig.frames.len()), (Progress::Stopped, frames));
}

#[test]
fn a_preview_is_known_by_its_header_and_has_the_runs_rules() {
    let mut rig = supervised();
    let frames = rig.preview_frames(Extent::Brief).unwrap();
    assert_eq!(Log::read(&frames).rules[&1].budget.max_ns, 8);
    rig.close_window();
    let is_preview = |frame: &Frame| read::header(envelope::open(frame).unwrap()).unwrap().1;
    assert_eq!([&frames[0], &rig.frames[0]].map(is_preview), [true, false]);
}

#[test]
fn only_the_window_of_a_flush_before_an_end_says_that_it_may_be_the_last() {
    let mut rig = Rig::new();
    let ends = [true, false].map(|is_end| {
        rig.frames.clear();
        if is_end {
            rig.collector.flush_as_end()
        } else {
            rig.collector.flush()
        };
        rig.settle();
        rig.log().end
    });
    assert_eq!(ends, [Some(end::PROVISIONAL), None]);
    rig.collector.flush_as_end();
    assert_eq!(rig.finish().end, Some(end::FINISHED));
}

#[test]
fn the_next_poll_is_due_when_the_window_ends_or_a_window_later_if_that_is_held_up() {
    let rig = Rig::new();
    let left =
        |age| rig.collector.until_window_ends(Nanos(rig.monotonic_ns + age), &rig.recorder).0;
    assert_eq!([1, WINDOW_NS].map(left), [WINDOW_NS - 1, WINDOW_NS]);
}

#[test]
fn the_thread_that_a_signal_ends_has_no_more_of_its_starts_listed_than_any_other() {
    let mut rig = Rig::new();
    (0..2 * LISTED_STARTS).for_each(|_| _ = rig.start_named("job"));
    let now = rig.now();
    rig.collector.finish_by_signal(11, MAIN, &now);
    assert_eq!(rig.finish().open.len(), LISTED_STARTS);
}
