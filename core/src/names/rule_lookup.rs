//! Asks the rules about a name. Their names are strings, so this is where the two tables meet.

use super::Names;
use super::long::LongName;
use crate::bound::{at_most, only_for, up_to, way};
use crate::limits::RULES;
use crate::model::fields::{Choice, Fields};
use crate::model::{DomainId, Id, Kind, Name, RangeId, RowKey, Rule, StringId, scope};
use crate::rules::{self, Chosen, RankedRule, RuleSet, Ruling};

/// What is asked of the rules.
#[derive(Clone, Copy, PartialEq)]
enum Question {
    /// And, for a mark or a counter, values.
    Times,
    /// Only times, and without the patterns.
    CloserTimes,
    /// Whether a pattern or a name with `#` has a budget for it, as any kind.
    AnyBudget,
    /// The same in any domain.
    AnyBudgetAnywhere,
}

/// The first `count` rules, for the rows of one kind and domain.
#[derive(Clone, Copy)]
struct RulesFor<'a> {
    names: &'a Names,
    key: RowKey,
    count: usize,
    question: Question,
}

impl<'a> RulesFor<'a> {
    #[inline(never)]
    fn has(&self, rule: &Rule) -> bool {
        let is_its_domain = usize::from(rule.domain) == self.key.domain().handle()
            || rule.scope != scope::DOMAIN
            || self.question == Question::AnyBudgetAnywhere;
        (rule.scope == scope::GPU) == self.key.is_gpu()
            && is_its_domain
            && usize::from(rule.id) <= self.count
    }

    /// The name has come, so an entry that it matches has not waited in vain, even if a closer one judges it.
    ///
    /// @relation(DET-4, scope=function)
    #[inline(never)]
    fn note_overruled(&self, Chosen { rules: [times, values], fitting, .. }: &Chosen) {
        self.names.rules.each(fitting).for_each(|rule| {
            let is_other = |chosen: &RankedRule| chosen.id().is_some_and(|id| id != rule.id.into());
            let [for_times, for_values] = self.asks(rule);
            if (for_times && is_other(times)) || (for_values && is_other(values)) {
                self.names.rules.note_overruled(rule);
            }
        });
    }

    fn rule(&self, ranked: RankedRule) -> Option<&'a Rule> {
        self.names.rules.get(ranked.id()?)
    }
}

impl RuleSet for RulesFor<'_> {
    #[inline(never)]
    fn asks(&self, Rule { budget, .. }: &Rule) -> [bool; 2] {
        let is_instant = self.key.is_instant();
        let has_values =
            is_instant && self.question == Question::Times && self.names.rules.has_value_budgets();
        match self.question {
            Question::AnyBudget | Question::AnyBudgetAnywhere => [budget.has_limits(), false],
            Question::Times | Question::CloserTimes => [
                budget.is_ignored || budget.limits_times_of(is_instant),
                has_values && (budget.is_ignored || budget.limits_values()),
            ],
        }
    }

    #[inline(never)]
    fn text(&self, rule: &Rule) -> &[u8] {
        self.names.string(rule.name.into()).map_or(&[], |text| text.bytes())
    }

    fn has_id(&self, rule: &Rule) -> bool {
        self.names.rules.has_id(rule)
    }

    #[inline(always)]
    fn named(&self, name: &Name, mut visit: impl FnMut(&Rule)) {
        let Some(string) = self.names.find_string(name) else { return };
        let anywhere = if self.key.is_gpu() { scope::GPU } else { scope::ANY_DOMAIN };
        // Those that leave a name out are filed with the budgets for times.
        const FILES: [(bool, bool); 4] =
            [(false, false), (false, true), (true, false), (true, true)];
        for &(is_anywhere, is_for_values) in up_to!(4).filter_map(|it| FILES.get(it)) {
            let (scope, domain) = if is_anywhere {
                (anywhere, 0)
            } else {
                (scope::DOMAIN, self.key.domain().handle() as u16)
            };
            let rule = self.names.rules.exact(scope, domain, string.0, is_for_values);
            rule.filter(|it| self.has(it)).map(&mut visit);
        }
    }

    #[inline(always)]
    fn templates(&self, name: &[u8]) -> impl Iterator<Item = &Rule> {
        let (rules, mut left) = (&self.names.rules, self.names.rules.with_ids_like(name));
        let next = move || left.next(0).inspect(|id| left.remove(*id));
        let alike = at_most!(RULES, core::iter::from_fn(next)).filter_map(|id| rules.get(id));
        alike
            .inspect(|_| only_for::<{ way::PATTERNS }>())
            .filter(|rule| !rule.is_pattern && self.has(rule))
    }

    #[inline(always)]
    fn patterns(&self, name: &[u8], visit: impl FnMut(&Rule)) {
        if self.question != Question::CloserTimes {
            let rules = &self.names.rules;
            rules
                .each(&rules.patterns.matches(name, None))
                .filter(|it| self.has(it))
                .for_each(visit);
        }
    }

    fn has_patterns_with_ids(&self) -> bool {
        self.question != Question::CloserTimes && self.names.rules.has_patterns_with_ids()
    }

    #[inline(always)]
    fn patterns_with_ids(&self, fields: &Fields<'_>, visit: impl FnMut(&Rule)) {
        let rules = &self.names.rules;
        rules
            .each(&rules.patterns.matches_with_ids(fields))
            .filter(|it| self.has(it))
            .for_each(visit);
    }

    #[inline(always)]
    fn matches_with(&self, rule: u16, fields: &Fields<'_>, ids: Choice) -> bool {
        self.names.rules.patterns.has_match(rule, fields, ids)
    }
}

impl Names {
    /// A name's ruling under the first `count` rules, and the name with its id if a rule with `#` says
    /// where that is.
    ///
    /// @relation(DET-14, scope=function)
    pub(super) fn ruling_of(
        &self,
        key: RowKey,
        name: &Name,
        count: usize,
    ) -> (Ruling, Option<(Name, Id)>) {
        only_for::<{ way::NEW_NAME }>();
        if key.kind() == Kind::Trigger as u8 {
            return (Ruling::TRIGGER, None);
        } else if count == 0 {
            return (Ruling::NONE, None);
        }
        let rules = RulesFor { names: self, key, count, question: Question::Times };
        let chosen = if key.kind() == Kind::Kernel as u8 {
            rules::choose_for_kernel(
                &rules,
                name,
                self.long_name(key).map_or(name.bytes(), LongName::bytes),
            )
        } else {
            rules::choose(&rules, name)
        };
        rules.note_overruled(&chosen);
        let Chosen { rules: [times, values], folded, .. } = chosen;
        let id =
            |ranked| rules.rule(ranked).filter(|it| !it.budget.is_ignored).map_or(0, |it| it.id);
        let ruling = Ruling::new(id(times), id(values));
        let is_left_out = !ruling.has_budget() && times != RankedRule::NONE;
        (if is_left_out { Ruling::IGNORED } else { ruling }, folded)
    }

    /// The rule that has taken a row's name over from its budget for times. That is never a pattern: all
    /// patterns come at once, and rank last.
    ///
    /// @relation(DET-14, scope=function)
    pub(crate) fn closer_rule(&self, row: RangeId, count: usize) -> Option<&Rule> {
        let (key, name) = self.row(row).filter(|_| !self.is_current(row, count))?;
        only_for::<{ way::NEW_NAME }>();
        let rules = RulesFor { names: self, key, count, question: Question::CloserTimes };
        let best = rules.rule(rules::choose_for_row(&rules, &name.to_name()));
        best.filter(|best| best.id > self.rules.of_row(row).times())
    }

    /// Whether a budget is for this name, for a call that cannot have a row.
    ///
    /// @relation(DET-10, scope=function)
    pub fn has_budget_for(&self, key: RowKey, name: &Name) -> bool {
        self.ruling_of(key, name, self.rules.count()).0.has_budget()
    }

    /// The same for a kernel whose whole name has no entry.
    pub(super) fn has_budget_for_kernel(&self, name: &Name, symbol: &[u8]) -> bool {
        let key = RowKey::new(Kind::Kernel, DomainId::DEFAULT, StringId::NONE);
        let rules =
            RulesFor { names: self, key, count: self.rules.count(), question: Question::Times };
        let [times, _] = rules::choose_for_kernel(&rules, name, symbol).rules;
        times != RankedRule::NONE
    }

    /// For a string, which has no kind yet: whether a budget may be for it in its own domain, and whether in any.
    /// Those that a rule spells out are there already.
    ///
    /// @relation(DET-15, scope=function)
    pub(super) fn may_get_budget(&self, name: &Name, domain: DomainId, count: usize) -> [bool; 2] {
        only_for::<{ way::NEW_NAME }>();
        let key = RowKey(0).in_domain(domain);
        let best = |question| {
            let rules = RulesFor { names: self, key, count, question };
            only_for::<{ way::PATTERNS }>();
            let [first, _] = rules::choose(&rules, name).rules;
            rules.rule(first)
        };
        let is_worth_it = self.rules.last_inexact() != 0;
        match is_worth_it.then(|| best(Question::AnyBudgetAnywhere)).flatten() {
            None => [false; 2],
            Some(rule) if rule.scope != scope::DOMAIN => [true; 2],
            Some(_) => [best(Question::AnyBudget).is_some(), true],
        }
    }

    /// Whether the budget asks anything of rows of this kind and domain.
    pub(super) fn is_for(&self, rule: &Rule, key: RowKey) -> bool {
        let rules = RulesFor { names: self, key, count: usize::MAX, question: Question::Times };
        let [for_times, _] = rules.asks(rule);
        rules.has(rule) && (for_times || (key.is_instant() && rule.budget.limits_values()))
    }

    /// Names with different rules must not fold together. So if a pattern matches a name by what folding
    /// takes away, the name folds into that pattern's own text, which it matches too.
    ///
    /// @relation(DET-15, scope=function)
    pub(super) fn telling_pattern(
        &self,
        name: &Name,
        folded: &Name,
        counts: impl Fn(&Rule) -> bool,
    ) -> Option<Name> {
        let telling = self.rules.patterns.matches(name.bytes(), Some(folded.bytes()));
        let rule = self.rules.each(&telling).find(|rule| counts(rule))?;
        Some(self.string(rule.name.into())?.to_name())
    }
}

#[cfg(test)]
#[path = "../../tests/unit/rule_lookup.rs"]
mod tests;
