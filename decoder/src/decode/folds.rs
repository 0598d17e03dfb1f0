//! Finds the rows whose names carry an id, and gives them the name of the row that they belong to.
//!
//! The target gives each numbered name a row until its family is large, because it cannot know yet whether
//! the name will come again. The whole run shows that: a number that recurs names a thing, and one that
//! never returns is an id.

use super::Run;
use super::namesakes::{ByName, Key, by_name};
use indexmap::IndexMap;
use rangekeeper_core::frame::records::space;
use rangekeeper_core::limits::FIELDS;
use rangekeeper_core::model::fields::{Choice, Fields, ID};
use rangekeeper_core::model::{Rule, has_digit, row_kind};
use rangekeeper_core::names::trend::{Trend, choose_ids};
use rangekeeper_core::rules::pattern;
use std::collections::{HashMap, HashSet};

/// So many names of a family may run once and keep their rows, as the steps of a start-up do.
const FEW_ONE_OFFS: usize = 16;
/// What is left of a name may have a slower id.
const ROUNDS: usize = 3;
/// Where ids come several times each, a thing comes at least this many times as often.
const THING_FACTOR: u64 = 4;
/// An id from this length on is not one that a program gives to a thing.
const LONG_ID_BYTES: usize = 8;
/// A target gives more rows than this to a family whose ids wrap around.
const WRAPPING_MEMBERS: usize = 64;
/// Ways of folding one family that are looked at. A target uses few.
const FOLDINGS: usize = 8;

/// Where a row has gone.
#[derive(Clone)]
pub struct Fold {
    pub name: Vec<u8>,
    pub id: Vec<u8>,
}

#[derive(Clone, Default)]
pub struct Folds(HashMap<u16, Fold>);

/// The rows that have one name by now.
#[derive(Default)]
struct Member<'a> {
    /// The rows of each name that the target gave them.
    origins: Vec<&'a [u16]>,
    count: u64,
    /// It is a folded row of the target's, whose ids come more than once each.
    repeats: bool,
}

/// In the order in which they first came.
type Members<'a> = IndexMap<(Key, Vec<u8>), Member<'a>>;
type Named<'a> = (&'a [u8], &'a Member<'a>);
type Family<'a> = Vec<Named<'a>>;

impl Folds {
    pub fn get(&self, row: u16) -> Option<&Fold> {
        self.0.get(&row)
    }

    pub(super) fn new(run: &Run) -> Self {
        let (mut folds, logged) = (Self::default(), numbered(run));
        for _ in 0..ROUNDS {
            let mut members = folds.members(run, &logged);
            for name in &run.folded_elsewhere {
                let recurring = Member { count: u64::MAX, ..Member::default() };
                members.entry(name.clone()).or_insert(recurring);
            }
            let mut families = IndexMap::<_, Family<'_>>::new();
            for ((key, name), member) in &members {
                let family = Fields::of(name).family().bytes().to_vec();
                families.entry((*key, family)).or_default().push((name, member));
            }
            let mut has_changed = false;
            for (family, known) in families.values().zip(known_ids(&families)) {
                has_changed |= folds.fold(run, family, known);
            }
            if !has_changed {
                break;
            }
        }
        folds
    }

    /// The names that have `#`, and those with a number that have run only once.
    pub(super) fn open_names(&self, run: &Run) -> Vec<(Key, Vec<u8>)> {
        let logged = numbered(run);
        let members = self.members(run, &logged).into_iter();
        let open = members.filter(|((_, name), it)| it.count == 1 || name.contains(&ID));
        open.map(|(name, _)| name).collect()
    }

    fn members<'a>(&self, run: &Run, logged: &'a ByName<'_>) -> Members<'a> {
        let mut members = Members::new();
        for (&(key, name), rows) in logged {
            let name = self.get(rows[0]).map_or(name, |fold| &fold.name);
            let may_fold =
                key.0 != row_kind::KERNEL && rules(run, rows).all(|rule| rule.is_pattern);
            if may_fold || name.contains(&ID) {
                let member = members.entry((key, name.to_vec())).or_default();
                member.origins.push(rows);
                for row in rows.iter().filter_map(|id| run.rows.get(*id)) {
                    member.count = member.count.saturating_add(row.count_in_run().max(1));
                    member.repeats |= row.has_repeating_ids;
                }
            }
        }
        members
    }

    /// Says whether it has folded any.
    fn fold(&mut self, run: &Run, family: &Family<'_>, known: Known) -> bool {
        let most = most_uses(family, known);
        let mut one_offs = Vec::from_iter(family.iter().filter(|(_, member)| member.count <= most));
        let numbered = Vec::from_iter(one_offs.iter().map(|it| it.0).filter(|it| has_digit(it)));
        let ids = match known.ids {
            Choice(0) if numbered.len() > FEW_ONE_OFFS => by_trend(&numbered),
            ids => ids,
        };
        let is_hexadecimal =
            numbered.iter().any(|it| Fields::of(it).chosen(ids).any(|it| it.is_hexadecimal()));
        if one_offs.len() > FEW_ONE_OFFS && one_offs.len() >= family.len() / 5 * 4 {
            one_offs.extend(retried(family, ids, most));
        }
        let mut has_folded = false;
        for (name, member) in one_offs {
            let fields = Fields::of(name);
            let is_word = !is_hexadecimal && fields.chosen(ids).any(|field| field.is_word());
            if is_word || fields.chosen(ids).next().is_none() {
                continue;
            }
            let folded = fields.folded(ids);
            for rows in &member.origins {
                let Some(name) = under_its_rules(run, rows, folded.bytes()) else { continue };
                for &row in *rows {
                    let earlier = self.0.remove(&row);
                    let id = earlier.map_or_else(|| fields.id(ids).to_vec(), |fold| fold.id);
                    self.0.insert(row, Fold { name: name.clone(), id });
                }
                has_folded = true;
            }
        }
        has_folded
    }
}

/// The names that have a number or a `#`.
fn numbered(run: &Run) -> ByName<'_> {
    by_name(run, |_, name| {
        let has_number = Fields::of(name).chosen(Choice::ALL).next().is_some();
        (has_number || name.contains(&ID)).then_some(name)
    })
}

/// The most instances that a member may have, and still carry an id. Ids repeat if the target says so, or if
/// most instances have been folded although the first members came again: they wrap around. Where many came
/// only once, those that came often are things among ids.
fn most_uses(family: &Family<'_>, known: Known) -> u64 {
    let mut counts = Vec::from_iter(family.iter().map(|(_, member)| member.count));
    counts.sort_unstable();
    let usual = counts[counts.len() / 2];
    let unfolded = counts.iter().fold(0, |sum: u64, count| sum.saturating_add(*count));
    let wraps = counts.len() > WRAPPING_MEMBERS && usual > 1 && known.folded_by_target > unfolded;
    if !known.repeats && !wraps {
        return 1;
    }
    let has_one_offs = counts.get(FEW_ONE_OFFS) == Some(&1);
    (if has_one_offs { usual.min(2) } else { usual }).saturating_mul(THING_FACTOR)
}

/// The members that came a few times, as a frame does that is tried again: their id is long, or lies between
/// those of the one-offs around them.
fn retried<'a, 'b>(family: &'a Family<'b>, ids: Choice, most: u64) -> Vec<&'a Named<'b>> {
    let id = |name| Some(Fields::of(name).id(ids)).map(|id| (id.len(), id));
    let (mut found, mut waiting, mut before) = (Vec::new(), Vec::new(), None);
    let mut settle = |waiting: &mut Vec<&'a Named<'b>>, before, after: Option<_>| {
        found.extend(waiting.drain(..).filter(|(name, _)| {
            let own = id(name);
            let is_between = before <= own && after.is_none_or(|after| own <= Some(after));
            is_between || own >= Some((LONG_ID_BYTES, &[]))
        }));
    };
    for it @ (name, member) in family {
        if member.count <= most {
            settle(&mut waiting, before, id(name));
            before = id(name);
        } else if member.count <= THING_FACTOR {
            waiting.push(it);
        }
    }
    settle(&mut waiting, before, None);
    found
}

/// What the rows with `#` say of a family.
#[derive(Clone, Copy, Default)]
struct Known {
    ids: Choice,
    repeats: bool,
    folded_by_target: u64,
}

/// For each family, the fields that some other has folded.
fn known_ids(families: &IndexMap<(Key, Vec<u8>), Family<'_>>) -> Vec<Known> {
    let outline = |(key, _): &(Key, _), family: &Family<'_>| {
        (*key, Fields::of(family[0].0).folded(Choice::ALL).bytes().to_vec())
    };
    let mut with_ids = HashMap::<_, Vec<_>>::new();
    for (key, family) in families.iter().filter(|((_, name), _)| name.contains(&ID)) {
        // Once an earlier round has added rows to it, the one-offs are no longer there to judge by.
        let fresh = family.iter().map(|it| it.1).filter(|member| member.origins.len() == 1);
        let (repeats, count) = fresh.fold((false, 0_u64), |(repeats, count), member| {
            (repeats | member.repeats, count.saturating_add(member.count))
        });
        with_ids.entry(outline(key, family)).or_default().push((&key.1, repeats, count));
    }
    let of_family = |(key, family): (&(Key, Vec<u8>), &Family<'_>)| {
        let others = (!with_ids.is_empty()).then(|| with_ids.get(&outline(key, family))).flatten();
        let mut known = Known::default();
        for (other, repeats, count) in others.into_iter().flatten().take(FOLDINGS) {
            let places =
                key.1.iter().zip(*other).filter(|(own, _)| **own == Fields::MARK).enumerate();
            let folded = places.filter(|(_, (_, its))| **its == ID);
            let ids = folded.fold(0, |ids, (place, _)| ids | 1 << place.min(FIELDS - 1));
            if ids != 0 {
                known.ids.0 |= ids;
                known.repeats |= repeats;
                known.folded_by_target = known.folded_by_target.saturating_add(*count);
            }
        }
        known
    };
    families.iter().map(of_family).collect()
}

/// `names` are in the order in which they came.
fn by_trend(names: &[&[u8]]) -> Choice {
    let (mut trends, mut seen) = ([Trend::default(); FIELDS], HashSet::new());
    for (name, members) in names.iter().zip(1..=u16::MAX) {
        let fields = Fields::of(name);
        for field in fields.chosen(Choice::ALL).filter(|it| seen.insert((it.place, it.text))) {
            let values = trends[field.place].values.saturating_add(1);
            trends[field.place] = Trend { values, grew_at: members };
        }
    }
    choose_ids(&trends, names.len().try_into().unwrap_or(u16::MAX))
}

/// Those of the rows of one name, the latest row's first.
fn rules<'a>(run: &'a Run, rows: &'a [u16]) -> impl Iterator<Item = &'a Rule> {
    let rows = rows.iter().rev().filter_map(|id| run.rows.get(*id));
    rows.flat_map(|row| [row.rule, row.value_rule]).filter_map(|id| run.rules.get(&id))
}

/// As on the target, a name that a pattern matches by its id goes under that pattern's text, so that
/// rows with different budgets stay apart. One that has a budget to itself stays as it is.
fn under_its_rules(run: &Run, rows: &[u16], folded: &[u8]) -> Option<Vec<u8>> {
    let text = |rule: &Rule| run.texts.get(space::STRING, rule.name).filter(|_| rule.is_pattern);
    let patterns = rules(run, rows).map(|rule| Some(&text(rule)?.bytes[..]));
    let with_longer_ids = folded.split(|byte| *byte == ID).collect::<Vec<_>>().join(&[ID; 2][..]);
    let holds = |text: &[u8]| {
        pattern::matches(text, folded)
            && (!text.contains(&b'?') || pattern::matches(text, &with_longer_ids))
    };
    let narrower = patterns.collect::<Option<Vec<_>>>()?.into_iter().find(|text| !holds(text));
    Some(narrower.unwrap_or(folded).into())
}
