//! Which rule a name has. The target and the host's `gate` both ask here, so they cannot disagree.

use super::symbol;
use crate::limits::RULES;
use crate::model::fields::{self, ID};
use crate::model::{Id, Name, Rule, scope};

/// A rule's id, with its rank. Of two, the greater holds: the name itself, then a name with `#` that it
/// fits, each first in its domain and then in any, and last the first pattern.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct RankedRule(u16);

/// Ids lie below this.
const RANK: u16 = 1 << 12;
const _: () = assert!(RULES < RANK as usize);
// How a rule has matched.
const PATTERN: u16 = 1;
const TEMPLATE: u16 = 2;
const NAMED: u16 = 4;

impl RankedRule {
    pub const NONE: Self = Self(0);

    /// @relation(DET-14, scope=function)
    fn of(rule: &Rule, rank: u16) -> Self {
        let is_first = rank != PATTERN && rule.scope == scope::DOMAIN;
        Self(RANK.wrapping_mul(rank | u16::from(is_first)) | (!rule.id % RANK))
    }

    pub fn id(self) -> Option<usize> {
        (self != Self::NONE).then_some(usize::from(!self.0 % RANK))
    }
}

pub type Visit<'a> = &'a mut dyn FnMut(&Rule);

/// The rules for a row's kind and domain. The target finds them by its indexes, and the host by
/// looking at each.
pub trait RuleSet {
    /// Whether it asks anything of its rows. A rule that does not only says where their ids are.
    fn asks(&self, rule: &Rule) -> bool;
    fn text(&self, rule: &Rule) -> &[u8];
    /// Visits those that are no patterns, and whose text is this name.
    fn named(&self, name: &Name, visit: Visit<'_>);
    /// Visits those that are no patterns and have a `#`, or at least all of them that the name fits.
    fn templates(&self, name: &[u8], visit: Visit<'_>);
    /// Visits the patterns that match the name.
    fn patterns(&self, name: &[u8], visit: Visit<'_>);
    fn has_patterns_with_ids(&self) -> bool;
}

/// A new name's rule, and the name with its id if a rule with `#` says where that is. The rule is always
/// that of the row's own name, so the host can find it from the log.
///
/// @relation(DET-14, DET-19, scope=function)
#[inline(never)]
pub fn choose(rules: &impl RuleSet, name: &Name) -> (RankedRule, Option<(Name, Id)>) {
    let (own, folded) = survey(rules, name);
    // A name does not lose a rule by folding.
    let ruled = folded.map(|it| (survey(rules, &it.0).0, it)).filter(|it| it.0 >= own);
    ruled.map_or((own, None), |(ranked, folded)| (ranked, Some(folded)))
}

/// The rule of a row that exists, whose name may have been folded already.
pub fn choose_for_row(rules: &impl RuleSet, name: &Name) -> RankedRule {
    if fields::has_id(name.bytes()) { survey(rules, name).0 } else { choose(rules, name).0 }
}

/// A kernel goes by its name, and by each identifier in its whole symbol. It never folds.
pub fn choose_for_kernel(rules: &impl RuleSet, name: &Name, whole: &[u8]) -> RankedRule {
    let each = symbol::identifiers(whole).map(|it| as_spelled(rules, &Name::new(it)));
    each.fold(as_spelled(rules, name), RankedRule::max)
}

#[inline(never)]
fn as_spelled(rules: &impl RuleSet, name: &Name) -> RankedRule {
    let best = core::cell::Cell::new(RankedRule::NONE);
    let offer = &mut |rule: &Rule| {
        if rules.asks(rule) {
            best.set(
                best.get().max(RankedRule::of(rule, if rule.is_pattern { PATTERN } else { NAMED })),
            );
        }
    };
    rules.named(name, offer);
    if best.get() == RankedRule::NONE {
        rules.patterns(name.bytes(), offer);
    }
    best.get()
}

/// The best rule that the name fits, and its narrowest folding. The two may come from different rules, so
/// one without a budget keeps its own rows and takes no budget from them. A rule that leaves rows out
/// fits only a name that is spelled as it is.
///
/// @relation(DET-14, DET-19, scope=function)
#[inline(never)]
fn survey(rules: &impl RuleSet, name: &Name) -> (RankedRule, Option<(Name, Id)>) {
    let spelled = as_spelled(rules, name);
    if spelled.0 >= NAMED * RANK {
        return (spelled, None);
    }
    // Between two names of one rank, that with fewer ids holds.
    let merit = |ranked: RankedRule, ids: usize| {
        u64::from(ranked.0 / RANK) << 32 | u64::from(!(ids as u16)) << 16 | u64::from(ranked.0)
    };
    let has_budget = |rule: &Rule| rules.asks(rule) && !rule.budget.is_ignored;
    let (mut best, mut narrowest, mut folding) = (merit(spelled, 0), 0, None);
    rules.templates(name.bytes(), &mut |rule| {
        let template = rules.text(rule);
        let id = fields::match_ids(template, name.bytes()).and_then(|it| name.bytes().get(it));
        let Some(id) = id else { return };
        let its = merit(RankedRule::of(rule, TEMPLATE), template.split(|byte| *byte == ID).count());
        best = if has_budget(rule) { best.max(its) } else { best };
        if its > narrowest {
            (narrowest, folding) = (its, Some((Name::new(template).cut_if(name.is_cut()), id)));
        }
    });
    if (best as u16) < TEMPLATE * RANK && rules.has_patterns_with_ids() {
        for each in name.fields().foldings() {
            let mut fits = false;
            rules.patterns(each.0.bytes(), &mut |rule| {
                if fields::has_id(rules.text(rule)) {
                    fits = true;
                    let its = merit(RankedRule::of(rule, PATTERN), 0);
                    best = if has_budget(rule) { best.max(its) } else { best };
                }
            });
            if fits && folding.is_none() {
                folding = Some(each);
            }
        }
    }
    (RankedRule(best as u16), folding.map(|(folded, id)| (folded, Id::new(id))))
}
