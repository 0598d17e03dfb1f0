//! Which rule a name has. The target and the host's `gate` both ask here, so they cannot disagree.

use super::{RuleIds, symbol};
use crate::bound::{at_most, only_for, way};
use crate::limits::RULES;
use crate::model::fields::{self, Choice, Fields};
use crate::model::template::Ids;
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

/// The rules for a row's kind and domain. The target finds them by its indexes, and the host by
/// looking at each.
pub trait RuleSet {
    /// Whether it asks anything of its rows, for each of two questions that one pass over the rules answers. A rule
    /// that asks nothing only says where their ids are.
    fn asks(&self, rule: &Rule) -> [bool; 2];
    fn text(&self, rule: &Rule) -> &[u8];
    fn has_id(&self, rule: &Rule) -> bool;
    /// Visits those that are no patterns, and whose text is this name.
    fn named(&self, name: &Name, visit: impl FnMut(&Rule));
    /// Those that are no patterns and have a `#`, or at least all of them that the name fits.
    fn templates(&self, name: &[u8]) -> impl Iterator<Item = &Rule>;
    /// Visits the patterns that match the name.
    fn patterns(&self, name: &[u8], visit: impl FnMut(&Rule));
    fn has_patterns_with_ids(&self) -> bool;
    /// Visits the patterns that match with any of the name's fields taken as ids, in their order.
    fn patterns_with_ids(&self, fields: &Fields<'_>, visit: impl FnMut(&Rule));
    /// Whether the pattern with this id matches with any of these fields.
    fn matches_with(&self, rule: u16, fields: &Fields<'_>, ids: Choice) -> bool;
}

/// What the rules make of a name.
pub struct Chosen {
    /// For each question.
    pub rules: [RankedRule; 2],
    /// The name with its id, if a rule with `#` says where that is.
    pub folded: Option<(Name, Id)>,
    /// All rules that the name fits as it is spelled.
    pub fitting: RuleIds,
}

/// For a new name. The rule is always that of the row's own name, so the host can find it from the log.
///
/// @relation(DET-14, DET-19, scope=function)
#[inline(never)]
pub fn choose(rules: &impl RuleSet, name: &Name) -> Chosen {
    let fields = fields_for(rules, name);
    let (mut chosen, folders) = survey(rules, name, fields.as_ref());
    folders.fold(rules, fields.as_ref(), &mut chosen.folded);
    let [first, second] = &mut chosen.rules;
    let Some((folded, _)) = &chosen.folded else { return chosen };
    let [its_first, its_second] = rules_of(rules, folded);
    // A name does not lose a rule by folding, and one that a rule spells out does not fold.
    let take_over = |own: &mut RankedRule, its| {
        let may_fold = own.0 < NAMED * RANK && its >= *own;
        *own = if may_fold { its } else { *own };
        may_fold
    };
    if !(take_over(first, its_first) & take_over(second, its_second)) {
        chosen.folded = None;
    }
    chosen
}

/// The rule of a row that exists, whose name may have been folded already. It answers the first question.
pub fn choose_for_row(rules: &impl RuleSet, name: &Name) -> RankedRule {
    let [first, _] = if fields::has_id(name.bytes()) {
        rules_of(rules, name)
    } else {
        choose(rules, name).rules
    };
    first
}

/// A kernel goes by its name, and by each identifier in its whole symbol. It never folds.
pub fn choose_for_kernel(rules: &impl RuleSet, name: &Name, whole: &[u8]) -> Chosen {
    only_for::<{ way::KERNEL }>();
    let mut best = Best::as_spelled(rules, name);
    for identifier in symbol::identifiers(whole) {
        let [first, _] = Best::as_spelled(rules, &Name::new(identifier)).merits;
        best.merits = [best.merits[0].max(first), 0];
    }
    best.chosen(None)
}

/// The best rules so far.
struct Best {
    /// For each question: a rank, then the fewer ids, and last the ranked rule.
    merits: [u64; 2],
    fitting: RuleIds,
}

impl Best {
    #[inline(never)]
    fn as_spelled(rules: &impl RuleSet, name: &Name) -> Self {
        let mut best = Self { merits: [0; 2], fitting: RuleIds::EMPTY };
        let mut offer = |rule: &Rule| {
            best.fitting.insert(rule.id.into());
            best.offer(rules, rule, merit(rule, if rule.is_pattern { PATTERN } else { NAMED }, 0));
        };
        rules.named(name, &mut offer);
        rules.patterns(name.bytes(), offer);
        best
    }

    #[inline(never)]
    fn offer(&mut self, rules: &impl RuleSet, rule: &Rule, merit: u64) {
        let ([first, second], [asks_first, asks_second]) = (self.merits, rules.asks(rule));
        let better = |best: u64, asks| if asks { best.max(merit) } else { best };
        self.merits = [better(first, asks_first), better(second, asks_second)];
    }

    fn chosen(self, folded: Option<(Name, Id)>) -> Chosen {
        let [first, second] = self.merits;
        Chosen {
            rules: [RankedRule(first as u16), RankedRule(second as u16)],
            folded,
            fitting: self.fitting,
        }
    }

    /// Returns the name as the narrowest template that it fits folds it. That of a budget comes before any that has
    /// as many ids, and so would take the name from it.
    ///
    /// @relation(DET-19, scope=function)
    #[inline(never)]
    fn offer_templates(&mut self, rules: &impl RuleSet, name: &Name) -> Option<(Name, Id)> {
        let mut templates = rules.templates(name.bytes());
        let mut rule = templates.next()?;
        // For each question, and last among all.
        let (ids, mut best, mut narrowest) = (Ids::of(name), [None; 3], 0);
        loop {
            if let Some(fit) = ids.fit(rules.text(rule)) {
                let its = merit(rule, TEMPLATE, fit.ids);
                self.fitting.insert(rule.id.into());
                if !rule.budget.is_ignored {
                    self.offer(rules, rule, its);
                }
                narrowest = its.max(narrowest);
                let [first, second] = self.merits;
                for (place, merit) in at_most!(3, best.iter_mut().zip([first, second, narrowest])) {
                    if merit == its {
                        *place = Some((fit.ids, rules.text(rule), fit.first));
                    }
                }
            }
            let Some(next) = templates.next() else { break };
            rule = next;
        }
        let (_, template, id) =
            at_most!(3, &best).filter_map(Option::as_ref).min_by_key(|it| it.0)?;
        Some((Name::whole(template).cut_if(name.is_cut()), Id::new(id)))
    }

    /// @relation(DET-19, scope=function)
    #[inline(never)]
    fn offer_patterns_with_ids(&mut self, rules: &impl RuleSet, fields: &Fields<'_>) -> Folders {
        only_for::<{ way::PATTERNS }>();
        let (mut first, mut holding) = (None, None);
        rules.patterns_with_ids(fields, |rule| {
            if rules.has_id(rule) {
                let its = merit(rule, PATTERN, 0);
                if !rule.budget.is_ignored {
                    self.offer(rules, rule, its);
                }
                first = first.or(Some(rule.id));
                let ([best @ (1..), _] | [0, best]) = self.merits;
                if best == its {
                    holding = Some(rule.id);
                }
            }
        });
        Folders { first, holding }
    }
}

/// Two of the patterns with `#` that a name matches.
#[derive(Clone, Copy, Default)]
struct Folders {
    first: Option<u16>,
    /// It has the name's budget for times, or else that for values.
    holding: Option<u16>,
}

impl Folders {
    /// Unless a template has `folded` the name, the first does, in no more fields than it and the one with the budget need.
    /// The latter says which is the id, and folds by itself a name that would lose its budget.
    ///
    /// @relation(DET-19, scope=function)
    #[inline(never)]
    fn fold(
        self,
        rules: &impl RuleSet,
        fields: Option<&Fields<'_>>,
        folded: &mut Option<(Name, Id)>,
    ) {
        let rule = self.holding.or(self.first.filter(|_| folded.is_none()));
        let Some(((rule, first), fields)) = rule.zip(self.first).zip(fields) else { return };
        only_for::<{ way::PATTERNS }>();
        let own = needed(rules, rule, fields);
        if fields.chosen(own).next().is_none() {
            return;
        }
        let id = Id::new(fields.sure_id(own));
        let by_both = || (fields.folded(Choice(own.0 | needed(rules, first, fields).0)), id);
        let (name, its_id) = folded.get_or_insert_with(by_both);
        let left = name.fields();
        // A template may leave some of the budget's ids as they are, and then has its own.
        if rules.matches_with(rule, &left, Choice(0)) {
            *its_id = id;
        } else if !rules.matches_with(rule, &left, Choice::ALL) {
            (*name, *its_id) = (fields.folded(own), id);
        }
    }
}

/// The fields that a pattern must take as ids.
#[inline(never)]
fn needed(rules: &impl RuleSet, pattern: u16, fields: &Fields<'_>) -> Choice {
    fields.needed(|ids| rules.matches_with(pattern, fields, ids))
}

/// Between two names of one rank, that with fewer ids holds.
#[inline(always)]
fn merit(rule: &Rule, rank: u16, ids: usize) -> u64 {
    let RankedRule(ranked) = RankedRule::of(rule, rank);
    u64::from(ranked / RANK) << 32 | u64::from(!(ids as u16)) << 16 | u64::from(ranked)
}

/// The best rules that the name fits, and what may fold it. Those may come from different rules, so
/// one without a budget keeps its own rows and takes no budget from them. A rule that leaves rows out
/// fits only a name that is spelled as it is.
///
/// @relation(DET-14, DET-19, scope=function)
#[inline(never)]
fn survey(rules: &impl RuleSet, name: &Name, fields: Option<&Fields<'_>>) -> (Chosen, Folders) {
    let mut best = Best::as_spelled(rules, name);
    let by_template = best.offer_templates(rules, name);
    let folders = fields.map(|it| best.offer_patterns_with_ids(rules, it));
    (best.chosen(by_template), folders.unwrap_or_default())
}

/// Only a pattern with `#` has a use for them.
#[inline(always)]
fn fields_for<'a>(rules: &impl RuleSet, name: &'a Name) -> Option<Fields<'a>> {
    rules.has_patterns_with_ids().then(|| {
        only_for::<{ way::PATTERNS }>();
        name.fields()
    })
}

/// For a name that is not to be folded any further.
#[inline(never)]
fn rules_of(rules: &impl RuleSet, name: &Name) -> [RankedRule; 2] {
    survey(rules, name, fields_for(rules, name).as_ref()).0.rules
}
