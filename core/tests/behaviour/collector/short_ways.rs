//! Which calls take a short way. Another way gives the same figures, and only costs more.

use crate::support::*;
use rangekeeper_core::record::Place;

impl Rig {
    fn now_ticks(&self) -> Ticks {
        Ticks(self.ticks)
    }

    /// Whether a range of this name is popped by the usual way, or by that for ids.
    fn short_pops(&mut self, name: &str) -> [bool; 2] {
        let row = self.named(MAIN, self.key(Kind::PushPop, DEFAULT, 0), name);
        self.push(MAIN, DEFAULT, row, Value::None);
        self.ticks += 3;
        let (now, thread) = (self.now_ticks(), self.thread(MAIN));
        let with_id = thread.pop_with_id(DEFAULT, now).is_some();
        let usual = !with_id && thread.pop_if_usual(DEFAULT, now).is_some();
        if !with_id && !usual {
            thread.pop(DEFAULT, now);
        }
        [usual, with_id]
    }

    fn ends_shortly(&mut self, id: u64) -> bool {
        self.ticks += 2;
        let (now, thread) = (self.now_ticks(), self.thread(MAIN));
        let is_short = thread.end_if_usual(id, || now).is_some();
        if !is_short {
            thread.end(id, |_| now, None);
        }
        is_short
    }

    /// The first instance shows that its name stays on its thread.
    fn warm_up(&mut self, names: &[&str]) {
        for name in names {
            let id = self.start_named(name);
            assert!(!self.ends_shortly(id));
        }
    }
}

/// @relation(TIME-11, DATA-30, scope=function)
#[test]
fn a_range_with_an_id_has_a_short_pop_of_its_own_unless_a_start_is_open() {
    let mut rig = Rig::with(&[rule("frame #", Budget::default())]);
    rig.range("first", 1);
    let pops = ["plain", "frame 17"].map(|name| rig.short_pops(name));
    assert_eq!(pops, [[true, false], [false, true]]);
    let around = rig.start_named("around");
    assert_eq!(["plain", "frame 18"].map(|name| rig.short_pops(name)), [[false; 2]; 2]);
    rig.end(MAIN, around);
    let log = rig.finish();
    assert_eq!((log.row("frame #").lifetime.count, log.row("around").lifetime.self_ns), (2, 0));
}

/// @relation(TIME-11, DATA-31, scope=function)
#[test]
fn only_the_latest_start_has_a_short_end_and_that_gives_it_its_parent() {
    let mut rig = Rig::new();
    rig.warm_up(&["outermost", "inside", "first", "second"]);
    rig.ticks += 100;
    let outermost = rig.start_named("outermost");
    rig.ticks += 10;
    assert!(rig.ends_shortly(outermost));
    rig.push_in(DEFAULT, "push");
    let inside = rig.start_named("inside");
    rig.ticks += 10;
    assert!(rig.ends_shortly(inside));
    rig.pop(MAIN, DEFAULT);
    let ids = ["first", "second"].map(|name| rig.start_named(name));
    assert_eq!(ids.map(|id| rig.ends_shortly(id)), [false; 2]);
    let log = rig.finish();
    let [outermost, inside] = ["outermost", "inside"].map(|it| log.row(it).worst.unwrap());
    assert_eq!((outermost.duration_ns, outermost.parent, outermost.detail.is_scope), (12, 0, true));
    assert_eq!((inside.duration_ns, log.name_of(inside.parent)), (12, "push".into()));
}

/// @relation(TIME-11, scope=function)
#[test]
fn pops_are_short_again_however_the_starts_have_ended() {
    let mut rig = Rig::new();
    rig.warm_up(&["a", "b"]);
    assert_eq!(rig.short_pops("plain"), [true, false]);
    let id = rig.start_named("a");
    assert!(rig.ends_shortly(id));
    assert_eq!(rig.short_pops("plain"), [true, false]);
    ["a", "b"].map(|name| rig.start_named(name)).into_iter().for_each(|id| rig.end(MAIN, id));
    assert_eq!(rig.short_pops("plain"), [true, false]);
    let id = rig.start_named("a");
    rig.end(OTHER, id);
    assert_eq!([(); 2].map(|()| rig.short_pops("plain")[0]), [false, true]);
}

/// @relation(DATA-2, scope=function)
#[test]
fn a_pop_goes_to_its_tally_only_while_the_queue_is_full() {
    let mut rig = Rig::new();
    rig.fill_queue();
    [1, 9].into_iter().for_each(|ticks| rig.range("step", ticks));
    let is_tallied = |rig: &mut Rig| {
        rig.push_in(DEFAULT, "step");
        let now = Ticks(rig.ticks + 5);
        rig.thread(MAIN).pop_into_tally(DEFAULT, now).is_some()
    };
    assert!(is_tallied(&mut rig));
    // This poll has made space in the queue, and has not come to the tallies.
    assert_eq!(rig.poll(), Progress::More);
    assert!(!is_tallied(&mut rig));
}

/// @relation(MEM-7, scope=function)
#[test]
fn a_name_is_never_known_in_a_category_that_it_has_not_come_in() {
    let mut rig = Rig::new();
    let (key, thread) = (rig.key(Kind::PushPop, DEFAULT, 0), rig.thread(MAIN));
    let mut site = None;
    for category in [8, 1 << 20] {
        let own = *site.insert(thread.site(Kind::PushPop, 0, category));
        thread.find_text(own, key, Buffer(b"plan"), Place::Free);
        let knows =
            |it| thread.known_text(thread.site(Kind::PushPop, 0, it), Buffer(b"plan")).is_ok();
        assert_eq!(
            Vec::from_iter((category - 8..category + 4096).filter(|it| knows(*it))),
            [category]
        );
    }
    let forgotten = site.unwrap().forgotten_if(true);
    thread.find_text(forgotten, key, Buffer(b"other"), Place::Free);
    assert!(thread.known_text(forgotten, Buffer(b"other")).is_err());
}
