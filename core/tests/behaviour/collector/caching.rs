//! Which names a lane remembers, and the fast paths of a call.

use crate::support::*;
use rangekeeper_core::record::{Known, Place, Recorder, Spelling, Text};

/// What a lane makes of a text, for a call in the default domain.
impl Rig {
    fn known(&mut self, kind: Kind, category: u32, text: impl Text) -> Result<Known, Place> {
        let site = self.thread(MAIN).site(kind, 0, category);
        self.thread(MAIN).known_text(site, text).copied()
    }

    fn find(&mut self, kind: Kind, category: u32, text: impl Text) -> Named {
        let (site, key) =
            (self.thread(MAIN).site(kind, 0, category), self.key(kind, DEFAULT, category));
        let place = self.known(kind, category, text).err().unwrap_or(Place::Contended);
        self.thread(MAIN).find_text(site, key, text, place)
    }

    /// Whether the second way has pushed it. It is popped again.
    fn is_pushed_by_text(&mut self, text: &str) -> bool {
        let (site, key) =
            (self.thread(MAIN).site(Kind::PushPop, 0, 0), self.key(Kind::PushPop, DEFAULT, 0));
        let (text, now) = ((text.as_bytes(), Place::Contended), Ticks(self.ticks));
        let level = self.thread(MAIN).push_by_text(site, key, text, || now);
        level.inspect(|_| _ = self.pop(MAIN, DEFAULT)).is_some()
    }
}

/// @relation(MEM-7, scope=function)
#[test]
fn a_text_is_remembered_only_with_its_kind_category_and_spelling() {
    let mut rig = Rig::new();
    assert_eq!(rig.known(Kind::PushPop, 0, Buffer(b"plan")), Err(Place::Free));
    let row = rig.find(Kind::PushPop, 0, Buffer(b"plan")).row;
    let known = [
        (Kind::PushPop, 0, b"plan"),
        (Kind::PushPop, 0, b"plot"),
        (Kind::Mark, 0, b"plan"),
        (Kind::PushPop, 32, b"plan"),
    ]
    .map(|(kind, category, text)| rig.known(kind, category, Buffer(text)).map(|it| it.row));
    assert_eq!(known, [Ok(row), Err(Place::Contended), Err(Place::Free), Err(Place::Free)]);
}

/// @relation(DET-14, DET-16, scope=function)
#[test]
fn a_new_rule_a_new_name_of_a_category_and_recording_off_make_a_lane_forget() {
    let mut rig = Rig::new();
    let survives = |rig: &mut Rig, change: &dyn Fn(&Rig)| {
        rig.find(Kind::PushPop, 1, Buffer(b"plan"));
        change(rig);
        rig.known(Kind::PushPop, 1, Buffer(b"plan")).is_ok()
    };
    let changes: [&dyn Fn(&Rig); 8] = [
        &|_| {},
        &|rig| rig.name_category(DEFAULT, 1, "left"),
        &|rig| rig.name_category(DEFAULT, 1, "left"),
        &|rig| rig.name_category(DEFAULT, 1, "right"),
        &|rig| assert!(rig.add_budget(&rule("other", at_most(MS))).is_ok()),
        &|rig| rig.recorder.set_recording(false),
        &|_| {},
        &|rig| rig.recorder.set_recording(true),
    ];
    assert_eq!(
        changes.map(|it| survives(&mut rig, it)),
        [true, false, true, false, false, false, false, true]
    );
}

#[test]
fn neighbouring_handles_domains_and_categories_are_remembered_side_by_side() {
    let mut rig = Rig::new();
    let domains = [DEFAULT, rig.add_domain("a"), rig.add_domain("b")];
    let handles = Vec::from_iter((1..=8).map(|it| usize::from(rig.add_string(&"x".repeat(it)).0)));
    let sites = [(domains[0], 0), (domains[1], 0), (domains[2], 0), (domains[2], 1)].map(
        |(domain, category)| {
            (
                rig.thread(MAIN).site(Kind::PushPop, domain.handle(), category),
                rig.key(Kind::PushPop, domain, category),
            )
        },
    );
    let all = || sites.iter().flat_map(|site| handles.iter().map(move |handle| (*site, *handle)));
    let thread = rig.thread(MAIN);
    let rows = Vec::from_iter(
        all().map(|((site, key), it)| Some(thread.find_string(site, key, it, it).row)),
    );
    assert_eq!(
        Vec::from_iter(all().map(|((site, _), it)| thread.known_string(site, it).map(|it| it.row))),
        rows
    );
}

#[test]
fn the_names_of_a_reused_buffer_are_found_by_their_texts() {
    let (mut rig, names) = (Rig::new(), ["left wheel", "left wheez", "arm", ""]);
    for name in names.iter().chain(&names) {
        rig.find(Kind::PushPop, 0, Reused(name.as_bytes()));
    }
    assert_eq!(names.map(|name| rig.is_pushed_by_text(name)), [true; 4]);
    assert!(!rig.is_pushed_by_text("left wheex"));
    let log = rig.finish();
    assert_eq!(names.map(|name| log.row(name).lifetime.count), [1; 4]);
}

/// @relation(DATA-30, DET-15, scope=function)
#[test]
fn an_id_takes_the_short_way_only_where_the_long_one_would_fold_it_alike() {
    let rules = ["cam0 frame #", "cam0 frame 123456", "cam1 t=#)", "cam2 t=#", "*t=9*"];
    let mut rig = Rig::with(&rules.map(|name| rule(name, at_most(MS))));
    rig.range("cam1 t=200000)", 1);
    (1000..2200).for_each(|id| rig.range(&format!("request number {id} done"), 1));
    let firsts =
        ["cam0 frame 100000", "cam1 t=100000)", "cam2 t=1000.25", "request number 3000 done"];
    firsts.iter().for_each(|name| _ = rig.find(Kind::PushPop, 0, Reused(name.as_bytes())));
    for (name, is_short) in [
        ("request number 3001 done", true),
        // It has come before, has a row of its own, or is of another form.
        ("request number 3001 done", false),
        ("request number 1001 done", false),
        ("request number 30a2 done", false),
        ("request number 3002 dove", false),
        ("request nubmer 3002 done", false),
        ("request number 30003 done", false),
        // A rule names one member, or tells some by their digits.
        ("cam0 frame 100001", false),
        ("cam1 t=100001)", false),
    ] {
        assert_eq!(rig.is_pushed_by_text(name), is_short, "{name}");
    }
}

/// @relation(DATA-30, scope=function)
#[test]
fn the_short_way_reads_the_same_id_as_the_long_one() {
    let mut rig = Rig::with(&[rule("cam0 stamp t=#)", at_most(MS))]);
    let digits = "9081726354453627180909182736455463";
    for (length, point) in (1..=34).flat_map(|length| [(length, 0), (length, length / 2)]) {
        let [first, second] = [digits.to_owned(), digits.chars().rev().collect()].map(|mut id| {
            id.truncate(length);
            if point != 0 && point + 1 < length {
                id.replace_range(point..=point, ".");
            }
            id
        });
        let name = |id| format!("cam0 stamp t={id})");
        let row = rig.find(Kind::PushPop, 0, Reused(name(&first).as_bytes())).row;
        assert_eq!(rig.is_pushed_by_text(&name(&second)), length <= 32, "{second}");
        let id = Id::new(second.as_bytes());
        assert_eq!(rig.find(Kind::PushPop, 0, Reused(name(&second).as_bytes())), Named { row, id });
    }
}

/// @relation(DET-1, scope=function)
#[test]
fn a_range_near_its_budget_or_under_a_slower_clock_is_still_judged() {
    let mut rig = Rig::with(&[rule("plan", at_most(1000))]);
    rig.settle();
    let short = |rig: &mut Rig, ticks| {
        rig.push_in(DEFAULT, "plan");
        rig.ticks += ticks;
        let now = Ticks(rig.ticks);
        let level = rig.thread(MAIN).pop_if_usual(DEFAULT, now);
        level.or_else(|| Some(rig.pop(MAIN, DEFAULT))).and(level).is_some()
    };
    assert_eq!(
        [800, 800, 900, 1001].map(|ticks| short(&mut rig, ticks)),
        [false, true, false, false]
    );
    rig.rate = Rate::new(1, Nanos(2));
    rig.settle();
    assert_ne!(rig.status() & status::CALL_LOST, 0);
    assert_eq!([400, 501].map(|ticks| short(&mut rig, ticks)), [true, false]);
    rig.settle();
    assert_eq!(rig.alarms.iter().filter(|it| it.kind == alarm::OVERRUN).count(), 2);
}

/// @relation(DATA-13, scope=function)
#[test]
fn a_name_that_costs_a_counter_is_never_remembered() {
    let mut rig = Rig::new();
    let made_up = rig.key(Kind::PushPop, DomainId::from_handle(9).unwrap(), 0);
    let key = rig.key(Kind::PushPop, DEFAULT, 0);
    let use_twice = |rig: &mut Rig, key, name: &str| {
        let handle = rig.add_string(name).0.into();
        for _ in 0..2 {
            rig.row(MAIN, key, name);
            rig.thread(MAIN).registered_row(key, handle);
        }
    };
    use_twice(&mut rig, made_up, "plan");
    rig.distinct_ranges(RANGES - 1);
    use_twice(&mut rig, key, "extra");
    let expected = [Health::BadArguments, Health::RangeTableFull];
    assert_eq!(rig.finish().health, health(expected.map(|counter| (counter, 4))));
}

#[test]
fn a_cut_name_is_not_taken_for_the_text_that_is_left_of_it() {
    let mut rig = Rig::new();
    let (key, long) = (rig.key(Kind::PushPop, DEFAULT, 0), "x".repeat(NAME_BYTES + 1));
    let (cut, whole) = (Reused(long.as_bytes()), Reused(&long.as_bytes()[1..]));
    assert_ne!(rig.thread(MAIN).plain_row(key, cut), rig.thread(MAIN).plain_row(key, whole));
}

#[test]
fn one_text_on_a_stack_is_remembered_for_each_of_its_keys() {
    let mut rig = Rig::new();
    let kinds = [Kind::PushPop, Kind::StartEnd, Kind::Mark];
    let rows = kinds.map(|kind| Ok(rig.find(kind, 0, Reused(b"plan")).row));
    assert_eq!(kinds.map(|kind| rig.known(kind, 0, Reused(b"plan")).map(|it| it.row)), rows);
}

/// Texts of any length at one address, as high as a stack's.
#[derive(Clone, Copy)]
struct Reused<'a>(&'a [u8]);

impl Text for Reused<'_> {
    fn address(self) -> usize {
        0x7FFF_FFFF_0000
    }

    fn to_name(self) -> Name {
        Buffer(self.0).to_name()
    }

    fn bytes(&self) -> &[u8] {
        &self.0[..self.0.len().min(rangekeeper_core::limits::NAME_BYTES + 1)]
    }

    fn spells(self, name: Spelling<'_>) -> bool {
        Buffer(self.0).spells(name)
    }
}

/// @relation(FLOW-12, scope=function)
#[test]
fn the_short_push_declines_a_full_stack() {
    let mut rig = Rig::new();
    rig.find(Kind::PushPop, 0, Buffer(b"plan"));
    let known = rig.known(Kind::PushPop, 0, Buffer(b"plan")).unwrap();
    let levels =
        (0..=OPEN_PUSHES).map(|_| rig.thread(MAIN).push_if_free(&known, Value::None, || Ticks(1)));
    let expected = Vec::from_iter((0..OPEN_PUSHES as i32).map(Some).chain([None]));
    assert_eq!(Vec::from_iter(levels), expected);
}

#[test]
fn the_short_pop_takes_a_tallied_range_only_between_its_extremes() {
    let mut rig = Rig::new();
    let took_the_short_way = |rig: &mut Rig, ticks| {
        rig.push_in(DEFAULT, "plan");
        rig.ticks += ticks;
        let now = Ticks(rig.ticks);
        let thread = rig.thread(MAIN);
        let level =
            thread.pop_if_usual(DEFAULT, now).or_else(|| thread.pop_into_tally(DEFAULT, now));
        assert_eq!(level.unwrap_or_else(|| rig.thread(MAIN).pop(DEFAULT, now)), 0);
        level.is_some()
    };
    // The first finds out where the queue has space.
    assert_eq!([2, 3].map(|ticks| took_the_short_way(&mut rig, ticks)), [false, true]);
    rig.fill_queue();
    let ways = [5, 5, 9, 3, 3, 9, 4].map(|ticks| took_the_short_way(&mut rig, ticks));
    assert_eq!(ways, [false, true, false, false, true, true, true]);
    let timing = rig.finish().row("plan").lifetime;
    let sums = (timing.count, timing.total_ns, timing.self_ns, timing.squares_ns2);
    assert_eq!(sums, (9, 43, 43, 259));
}

/// @relation(FLOW-6, scope=function)
#[test]
fn a_thread_that_is_put_away_between_calls_keeps_its_lane() {
    let mut rig = Rig::new();
    rig.push_in(DEFAULT, "plan");
    rig.store_and_restore(MAIN);
    assert_eq!((rig.thread(MAIN).id(), rig.pop(MAIN, DEFAULT)), (MAIN, 0));
}

/// @relation(DATA-31, scope=function)
#[test]
fn starts_on_the_short_way_have_the_figures_and_parents_of_those_on_the_long_one() {
    let run = |is_short: bool| {
        let (mut rig, mut shortly) = (Rig::new(), 0);
        let other = rig.add_domain("other");
        let mut start = |rig: &mut Rig, name: &str| {
            let text = Buffer(name.as_bytes());
            let (row, now) = (rig.find(Kind::StartEnd, 0, text), Ticks(rig.ticks));
            let known = rig.known(Kind::StartEnd, 0, text).ok().filter(|_| is_short);
            let id = known.and_then(|known| rig.thread(MAIN).start_if_usual(&known, || now));
            shortly += usize::from(id.is_some());
            id.unwrap_or_else(|| rig.start(MAIN, row, Value::None))
        };
        for _ in 0..3 {
            rig.push_in(DEFAULT, "push");
            let outer = start(&mut rig, "outer");
            rig.push_in(DEFAULT, "between");
            let inner = start(&mut rig, "in");
            let aside = rig.row(MAIN, rig.key(Kind::StartEnd, other, 0), "aside");
            let aside = rig.start(MAIN, aside, Value::None);
            let innermost = start(&mut rig, "innermost");
            for id in [innermost, aside, inner] {
                rig.ticks += 3;
                rig.end(MAIN, id);
            }
            rig.pop(MAIN, DEFAULT);
            rig.ticks += 10;
            rig.end(MAIN, outer);
            rig.pop(MAIN, DEFAULT);
        }
        let log = rig.finish();
        let rows = log.rows().into_iter().map(|(key, row)| (key.name, row.lifetime));
        (Vec::from_iter(rows), log.calls, shortly)
    };
    let (short, long) = (run(true), run(false));
    assert_eq!((&short.0, &short.1), (&long.0, &long.1));
    let own = short.0.iter().map(|(name, row)| (&**name, row.self_ns / 3));
    let expected =
        [("aside", 6), ("between", 0), ("in", 6), ("innermost", 3), ("outer", 10), ("push", 0)];
    assert_eq!((sorted(own), short.2), (expected.into(), 6));
}

/// @relation(DATA-14, DATA-30, scope=function)
#[test]
fn an_id_that_touches_digits_or_an_x_has_the_row_and_the_value_that_the_tables_give() {
    for (template, names) in
        [("cam2#", ["cam217", "cam218"]), ("#x", ["640x", "641x"]), ("#5", ["15", "25"])]
    {
        let mut rig = Rig::with(&[rule(template, Budget::default())]);
        let key = rig.key(Kind::PushPop, DEFAULT, 0);
        for name in names {
            let Recorder { names, health, .. } = &*rig.recorder;
            let expected = names.add_row(key, &Name::new(name.as_bytes()), health).named;
            assert_eq!(rig.find(Kind::PushPop, 0, Buffer(name.as_bytes())), expected, "{name}");
        }
    }
}

/// A wide text, at the address of [`Reused`]. Each of its characters is compared with a byte.
#[derive(Clone, Copy)]
struct Wide<'a>(&'a str);

impl Text for Wide<'_> {
    const IS_WIDE: bool = true;

    fn address(self) -> usize {
        Reused(b"").address()
    }

    fn to_name(self) -> Name {
        Name::of_characters(self.0.chars())
    }

    fn bytes(&self) -> &[u8] {
        &[]
    }

    fn spells(self, name: Spelling<'_>) -> bool {
        self.0.chars().eq(name.bytes().iter().map(|it| char::from(*it)))
    }
}

#[test]
fn a_wide_text_is_remembered_only_if_it_is_ascii_and_a_narrow_one_whatever_it_is() {
    let mut rig = Rig::new();
    rig.find(Kind::PushPop, 0, Wide("plan"));
    assert!(rig.known(Kind::PushPop, 0, Wide("plan")).is_ok());
    assert_eq!(rig.known(Kind::PushPop, 0, Reused(b"plan")), Err(Place::Free));
    // The bytes of the one are the characters of the other.
    rig.find(Kind::Mark, 0, Wide("é"));
    assert!(rig.known(Kind::Mark, 0, Wide("Ã©")).is_err());
    rig.find(Kind::Mark, 0, Reused("é".as_bytes()));
    assert!(rig.known(Kind::Mark, 0, Reused("é".as_bytes())).is_ok());
}

#[test]
fn only_narrow_names_that_contend_for_a_place_are_looked_for_by_their_text() {
    let mut rig = Rig::new();
    rig.find(Kind::PushPop, 0, Reused(b"alone"));
    let wide = rig.find(Kind::PushPop, 0, Wide("wide"));
    let empty = rig.find(Kind::PushPop, 0, Reused(b""));
    assert_eq!(["alone", "wide", ""].map(|it| rig.is_pushed_by_text(it)), [false, false, true]);
    assert!(rig.find(Kind::PushPop, 0, Wide("wide")) == wide && wide != empty);
}

#[test]
fn a_name_that_is_found_by_its_text_takes_a_free_place_and_leaves_another_name_its_own() {
    let mut rig = Rig::new();
    for name in ["first", "left", "right", "left"] {
        rig.find(Kind::PushPop, 0, Reused(name.as_bytes()));
    }
    assert!(rig.known(Kind::PushPop, 0, Reused(b"right")).is_ok());
    let row = rig.find(Kind::PushPop, 0, Buffer(b"left")).row;
    assert_eq!(rig.known(Kind::PushPop, 0, Buffer(b"left")).map(|it| it.row), Ok(row));
}

#[test]
fn a_remembered_range_has_its_limit_and_a_mark_with_a_budget_needs_none() {
    let mut rig = Rig::with(&[rule("beat", every(MS))]);
    rig.range("first", 1);
    [Kind::PushPop, Kind::Mark]
        .into_iter()
        .zip([b"plan", b"beat"])
        .for_each(|(kind, name)| _ = rig.find(kind, 0, Buffer(name)));
    assert!(rig.known(Kind::Mark, 0, Buffer(b"beat")).is_ok());
    let known = rig.known(Kind::PushPop, 0, Buffer(b"plan")).unwrap();
    rig.thread(MAIN).push_if_free(&known, Value::None, || Ticks(1));
    assert_eq!(rig.thread(MAIN).pop_if_usual(DEFAULT, Ticks(2)), Some(0));
}
