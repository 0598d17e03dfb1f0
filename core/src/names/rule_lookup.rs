//! Asks the rules about a row. Their names are strings, so this is where the two tables meet.
//!
//! @relation(DET-14, DET-15, DET-19, scope=file)

use super::Names;
use super::long::LongName;
use crate::model::{Id, Kind, Name, RowKey, Rule, scope};
use crate::rules::{self, RankedRule, RuleSet, Visit};

/// The rules for the rows of one kind and domain.
struct RulesFor<'a>(&'a Names, RowKey);

impl RulesFor<'_> {
    #[inline(never)]
    fn offer(&self, rule: &Rule, visit: Visit<'_>) {
        let is_its_domain = usize::from(rule.domain) == self.1.domain().handle();
        if (rule.scope == scope::GPU) == self.1.is_gpu()
            && (rule.scope != scope::DOMAIN || is_its_domain)
        {
            visit(rule);
        }
    }
}

impl RuleSet for RulesFor<'_> {
    /// Marks and counters have no duration, so only a period asks anything of them.
    fn asks(&self, Rule { budget, .. }: &Rule) -> bool {
        let is_instant = [Kind::Mark as u8, Kind::Counter as u8].contains(&self.1.kind());
        budget.is_ignored || budget.period_ns != 0 || (budget.has_limits() && !is_instant)
    }

    #[inline(never)]
    fn text(&self, rule: &Rule) -> &[u8] {
        self.0.string(rule.name.into()).map_or(&[], |text| text.bytes())
    }

    fn named(&self, name: &Name, visit: Visit<'_>) {
        let Self(names, key) = self;
        let Some(string) = names.find_string(name) else { return };
        let anywhere = if key.is_gpu() { scope::GPU } else { scope::ANY_DOMAIN };
        for (scope, domain) in [(scope::DOMAIN, key.domain().handle() as u16), (anywhere, 0)] {
            if let Some(rule) = names.rules.exact(scope, domain, string.0) {
                self.offer(rule, visit);
            }
        }
    }

    fn templates(&self, name: &[u8], visit: Visit<'_>) {
        for rule in self.0.rules.with_ids_like(name) {
            self.offer(rule, visit);
        }
    }

    #[inline(never)]
    fn patterns(&self, name: &[u8], visit: Visit<'_>) {
        self.0.rules.find_pattern(name, None, &mut |rule| {
            self.offer(rule, visit);
            false
        });
    }

    fn has_patterns_with_ids(&self) -> bool {
        self.0.rules.has_patterns_with_ids()
    }
}

impl Names {
    /// The rule of a new name or of a row's, and a new one with its id if a rule with `#` says where that is.
    pub(super) fn rule_of_name(
        &self,
        key: RowKey,
        name: &Name,
        is_new: bool,
    ) -> (RankedRule, Option<(Name, Id)>) {
        if key.kind() == Kind::Trigger as u8 {
            (RankedRule::TRIGGER, None)
        } else if self.rules.count() == 0 {
            (RankedRule::NONE, None)
        } else if key.kind() == Kind::Kernel as u8 {
            let symbol = self.long_name(key).map_or(name.bytes(), LongName::bytes);
            (rules::choose_for_kernel(&RulesFor(self, key), name, symbol), None)
        } else if is_new {
            rules::choose(&RulesFor(self, key), name)
        } else {
            (rules::choose_for_row(&RulesFor(self, key), name), None)
        }
    }

    /// Names with different rules must not fold together. So if a pattern matches a name by what folding
    /// takes away, the name folds into that pattern's own text, which it matches too.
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
