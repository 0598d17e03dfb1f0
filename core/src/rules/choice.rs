//! Which rule a name has. The target and the host's `gate` both ask here, so they cannot disagree.
//!
//! @relation(DET-14, DET-15, DET-19, scope=file)

use super::symbol;
use crate::limits::RULES;
use crate::model::fields::{self, ID};
use crate::model::{Id, Name, Rule, scope};

/// A rule's id, with its rank. Of two, the greater holds: a name in its domain, then a name in any, then
/// the first pattern.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct RankedRule(pub(super) u16);

/// Ids lie below this.
const RANK: u16 = 1 << 12;
const _: () = assert!(RULES < RANK as usize);

impl RankedRule {
    /// The row's maker has not asked the rules yet.
    pub const UNKNOWN: Self = Self(0);
    pub const NONE: Self = Self(1);
    /// The row of a trigger, which no rule applies to.
    pub const TRIGGER: Self = Self(4 * RANK);

    fn of(rule: &Rule) -> Self {
        let rank = if rule.is_pattern { 1 } else { 2 | u16::from(rule.scope == scope::DOMAIN) };
        Self(RANK.wrapping_mul(rank) | (!rule.id % RANK))
    }

    #[inline(always)]
    pub fn is_plain(self) -> bool {
        self <= Self::NONE
    }

    #[inline(always)]
    pub fn id(self) -> Option<usize> {
        (!self.is_plain()).then_some(usize::from(!self.0 % RANK))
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

/// The name's rule, and the name with its id if a rule with `#` says where that is.
pub fn choose(rules: &impl RuleSet, name: &Name) -> (RankedRule, Option<(Name, Id)>) {
    let own = as_spelled(rules, name);
    let folded = (own.0 < 2 * RANK).then(|| fold(rules, name)).flatten();
    // A name does not lose a rule by folding.
    let ruled = folded.map(|it| (as_spelled(rules, &it.0), it)).filter(|it| it.0 >= own);
    ruled.map_or((own, None), |(ranked, folded)| (ranked, Some(folded)))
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
            best.set(best.get().max(RankedRule::of(rule)));
        }
    };
    rules.named(name, offer);
    if best.get() == RankedRule::NONE {
        rules.patterns(name.bytes(), offer);
    }
    best.get()
}

/// Of the rules with `#` that fit, one that asks something holds, so that no budget is lost to a rule
/// without one. Then the rank counts, and between two names of one rank the one with fewer ids.
#[inline(never)]
fn fold(rules: &impl RuleSet, name: &Name) -> Option<(Name, Id)> {
    const ASKS: u64 = 1 << 48;
    let merit = |rule: &Rule, ids: usize| {
        let ranked = u64::from(RankedRule::of(rule).0);
        let asks = if rules.asks(rule) { ASKS } else { 0 };
        asks | (ranked >> RANK.ilog2()) << 32 | u64::from(!(ids as u16)) << 16 | ranked
    };
    let (mut best, mut found) = (0, None);
    rules.templates(name.bytes(), &mut |rule| {
        let template = rules.text(rule);
        if let Some(id) =
            fields::match_ids(template, name.bytes()).and_then(|it| name.bytes().get(it))
            && let merit = merit(rule, template.split(|byte| *byte == ID).count())
            && merit > best
        {
            (best, found) = (merit, Some((Name::new(template).cut_if(name.is_cut()), id)));
        }
    });
    if best < ASKS && rules.has_patterns_with_ids() {
        for folding in name.fields().foldings() {
            let before = best;
            rules.patterns(folding.0.bytes(), &mut |rule| {
                if rules.text(rule).contains(&ID) {
                    best = best.max(merit(rule, 0));
                }
            });
            if best > before {
                found = Some(folding);
            }
        }
    }
    found.map(|(folded, id)| (folded, Id::new(id)))
}
