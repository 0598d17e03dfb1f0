//! Asks the rules about a name. Their names are strings, so this is where the two tables meet.

use super::Names;
use super::long::LongName;
use crate::model::{DomainId, Id, Kind, Name, RangeId, RowKey, Rule, StringId, fields, scope};
use crate::rules::{self, RankedRule, RuleSet, Ruling, Sort, Visit};

/// What is asked of the rules.
#[derive(Clone, Copy, PartialEq)]
enum Question {
    Times,
    Values,
    /// Like `Times`, without the patterns.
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
    fn offer(&self, rule: &Rule, visit: Visit<'_>) {
        let is_its_domain = usize::from(rule.domain) == self.key.domain().handle()
            || rule.scope != scope::DOMAIN
            || self.question == Question::AnyBudgetAnywhere;
        if (rule.scope == scope::GPU) == self.key.is_gpu()
            && is_its_domain
            && usize::from(rule.id) <= self.count
        {
            visit(rule);
        }
    }

    /// The name has come, so an entry that it matches has not waited in vain, even if a closer one judges it.
    ///
    /// @relation(DET-4, scope=function)
    #[inline(never)]
    fn note_overruled(&self, name: &Name, chosen: RankedRule) {
        let note = &mut |rule: &Rule| {
            if self.asks(rule) && Some(rule.id.into()) != chosen.id() {
                self.names.rules.note_overruled(rule);
            }
        };
        if chosen != RankedRule::NONE {
            self.named(name, note);
            self.patterns(name.bytes(), note);
            self.templates(name.bytes(), &mut |rule| {
                fields::match_ids(self.text(rule), name.bytes()).inspect(|_| note(rule));
            });
        }
    }

    fn rule(&self, ranked: RankedRule) -> Option<&'a Rule> {
        self.names.rules.get(ranked.id()?)
    }
}

impl RuleSet for RulesFor<'_> {
    #[inline(never)]
    fn asks(&self, Rule { budget, .. }: &Rule) -> bool {
        match self.question {
            Question::AnyBudget | Question::AnyBudgetAnywhere => budget.has_limits(),
            Question::Values => budget.is_ignored || budget.limits_values(),
            _ => budget.is_ignored || budget.limits_times_of(self.key.is_instant()),
        }
    }

    #[inline(never)]
    fn text(&self, rule: &Rule) -> &[u8] {
        self.names.string(rule.name.into()).map_or(&[], |text| text.bytes())
    }

    fn named(&self, name: &Name, visit: Visit<'_>) {
        let Some(string) = self.names.find_string(name) else { return };
        let anywhere = if self.key.is_gpu() { scope::GPU } else { scope::ANY_DOMAIN };
        for (scope, domain) in [(scope::DOMAIN, self.key.domain().handle() as u16), (anywhere, 0)] {
            // Those that leave a name out are filed with the budgets for times.
            for is_for_values in [false, true] {
                if let Some(rule) = self.names.rules.exact(scope, domain, string.0, is_for_values) {
                    self.offer(rule, visit);
                }
            }
        }
    }

    fn templates(&self, name: &[u8], visit: Visit<'_>) {
        for rule in self.names.rules.with_ids_like(name) {
            self.offer(rule, visit);
        }
    }

    #[inline(never)]
    fn patterns(&self, name: &[u8], visit: Visit<'_>) {
        if self.question != Question::CloserTimes {
            self.names.rules.find_pattern(name, None, &mut |rule| {
                self.offer(rule, visit);
                false
            });
        }
    }

    fn has_patterns_with_ids(&self) -> bool {
        self.question != Question::CloserTimes && self.names.rules.has_patterns_with_ids()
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
        if key.kind() == Kind::Trigger as u8 {
            return (Ruling::TRIGGER, None);
        } else if count == 0 {
            return (Ruling::NONE, None);
        }
        let rules = RulesFor { names: self, key, count, question: Question::Times };
        let (times, mut folded) = if key.kind() == Kind::Kernel as u8 {
            let symbol = self.long_name(key).map_or(name.bytes(), LongName::bytes);
            (rules::choose_for_kernel(&rules, name, symbol), None)
        } else {
            rules::choose(&rules, name)
        };
        rules.note_overruled(name, times);
        let mut values = RankedRule::NONE;
        if key.is_instant() && self.rules.has_value_budgets() {
            let rules = RulesFor { question: Question::Values, ..rules };
            let (ranked, its_folding) = rules::choose(&rules, name);
            rules.note_overruled(name, ranked);
            values = ranked;
            // A name loses neither rule by folding.
            folded.take_if(|_| its_folding.is_none());
        }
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
        let (key, name) = self.row(row)?;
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
        rules::choose_for_kernel(&rules, name, symbol) != RankedRule::NONE
    }

    /// For a string, which has no kind yet: whether a budget may be for it in its own domain, and whether in any.
    /// Those that a rule spells out are there already.
    ///
    /// @relation(DET-15, scope=function)
    pub(super) fn may_get_budget(&self, name: &Name, domain: DomainId, count: usize) -> [bool; 2] {
        let key = RowKey(0).in_domain(domain);
        let best = |question| {
            let rules = RulesFor { names: self, key, count, question };
            rules.rule(rules::choose(&rules, name).0)
        };
        let is_worth_it = self.rules.last(Sort::Pattern) | self.rules.last(Sort::Template) != 0;
        match is_worth_it.then(|| best(Question::AnyBudgetAnywhere)).flatten() {
            None => [false; 2],
            Some(rule) if rule.scope != scope::DOMAIN => [true; 2],
            Some(_) => [best(Question::AnyBudget).is_some(), true],
        }
    }

    /// Whether the budget asks anything of rows of this kind and domain.
    pub(super) fn is_for(&self, rule: &Rule, key: RowKey) -> bool {
        let rules = RulesFor { names: self, key, count: usize::MAX, question: Question::Times };
        let mut is_for = false;
        rules.offer(rule, &mut |_| is_for = true);
        is_for && (rules.asks(rule) || (key.is_instant() && rule.budget.limits_values()))
    }

    /// Names with different rules must not fold together. So if a pattern matches a name by what folding
    /// takes away, the name folds into that pattern's own text, which it matches too.
    ///
    /// @relation(DET-15, scope=function)
    pub(super) fn telling_pattern(
        &self,
        name: &Name,
        folded: &Name,
        mut counts: impl FnMut(&Rule) -> bool,
    ) -> Option<Name> {
        let rule = self.rules.find_pattern(name.bytes(), Some(folded.bytes()), &mut counts)?;
        Some(self.string(rule.name.into())?.to_name())
    }
}
