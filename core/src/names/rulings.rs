//! Which rule a name has, and what the rules ask of its folding.
//!
//! @relation(DET-14, DET-15, DET-19, scope=file)

use super::fields::{self, ID};
use super::long::LongName;
use super::rules::Ruling;
use super::{Kind, Name, Names, RowKey, pattern};
use crate::frame::records::{Id, Rule, scope};

impl Names {
    /// The name's ruling, and the name with its id if an entry with `#` says where that is.
    pub(super) fn ruling_of(&self, key: RowKey, name: &Name) -> (Ruling, Option<(Name, Id)>) {
        let find = |name: &Name| self.plain_ruling(key, name);
        if key.kind() == Kind::Trigger as u8 {
            return (Ruling::TRIGGER, None);
        } else if self.rules.count() == 0 {
            return (Ruling::NONE, None);
        } else if key.kind() == Kind::Kernel as u8 {
            // A kernel goes by its symbol, and by each identifier in that.
            let symbol = self.long_name(key).map_or(name.bytes(), LongName::bytes);
            let each = pattern::identifiers(symbol).map(|it| find(&Name::new(it)));
            return (each.fold(find(name), Ruling::max), None);
        }
        let own = find(name);
        let is_named = self.rules.rule(own).is_some_and(|rule| !rule.is_pattern);
        let as_configured = || self.by_name(key, name).or_else(|| self.by_pattern(key, name));
        let folded = (!is_named).then(as_configured).flatten();
        // A name does not lose a rule by folding.
        let ruled = folded.map(|folded| (find(&folded.0), folded)).filter(|it| it.0 >= own);
        ruled.map_or((own, None), |(ruling, folded)| (ruling, Some(folded)))
    }

    #[inline(never)]
    fn plain_ruling(&self, key: RowKey, name: &Name) -> Ruling {
        self.rules.find(key, name.bytes(), self.find_string(name))
    }

    /// Of the entries that match, one for a domain holds, and then the one with the fewest ids.
    #[inline(never)]
    fn by_name(&self, key: RowKey, name: &Name) -> Option<(Name, Id)> {
        let mut best: Option<((bool, usize), _, _)> = None;
        for rule in self.rules.with_ids_like(key, name.bytes()) {
            let template = self.string(rule.name.into())?;
            if let Some(first) = fields::match_ids(template.bytes(), name.bytes()) {
                let ids = template.bytes().split(|byte| *byte == ID).count();
                let rank = (rule.scope != scope::DOMAIN, ids);
                if best.as_ref().is_none_or(|(least, ..)| rank < *least) {
                    best = Some((rank, template, first));
                }
            }
        }
        let (_, template, first) = best?;
        Some((template.to_name().cut_if(name.is_cut()), Id::new(name.bytes().get(first)?)))
    }

    #[inline(never)]
    fn by_pattern(&self, key: RowKey, name: &Name) -> Option<(Name, Id)> {
        let wanted = |rule: &Rule| self.rules.has_id(rule) && self.rules.applies(rule, key);
        let fields = self.rules.has_patterns_with_ids().then(|| name.fields())?;
        let found = fields
            .foldings()
            .find(|it| self.rules.find_pattern(it.0.bytes(), None, &wanted).is_some());
        found.map(|(folded, id)| (folded, Id::new(id)))
    }

    /// Names with different rules must not fold together. So if a pattern matches a name by what folding
    /// takes away, the name folds into that pattern's own text, which it matches too.
    pub(super) fn telling_pattern(
        &self,
        name: &Name,
        folded: &Name,
        counts: impl Fn(&Rule) -> bool,
    ) -> Option<Name> {
        let rule = self.rules.find_pattern(name.bytes(), Some(folded.bytes()), &counts)?;
        Some(self.string(rule.name.into())?.to_name())
    }
}
