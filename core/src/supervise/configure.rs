//! Putting a configuration or a single budget into force: whole, or not at all.

use crate::limits::{HAS_RULES, RULES};
use crate::model::{Configuration, DomainId, Name, Rule, StringId, scope};
use crate::record::Recorder;
use crate::rules::Position;
use crate::rules::blob::{Blob, Entry, Refusal};

impl Recorder {
    /// A process takes one configuration.
    ///
    /// @relation(DET-12, scope=function)
    pub fn configure(&self, bytes: &[u8]) -> Result<(), Refusal> {
        self.changing_rules(|| {
            let blob = Blob::open(bytes)?;
            if self.names.rules.configuration().is_some() {
                return Err(Refusal::Repeated);
            }
            let kernels = match blob.head.kernels {
                [] => StringId::NONE,
                text => self.names.add_exact_string(&Name::new(text)).ok_or(Refusal::Full)?,
            };
            self.add_rules(blob.entries())?;
            let settings = blob.head.settings;
            self.names.rules.set_configuration(&Configuration {
                checksum: blob.checksum,
                kernels: kernels.0,
                settings,
            });
            if settings.starts_off {
                self.set_recording(false);
            }
            Ok(())
        })
    }

    /// Adds a rule for one name.
    ///
    /// @relation(DET-12, scope=function)
    pub fn add_budget(&self, entry: &Entry<'_>) -> Result<(), Refusal> {
        self.changing_rules(|| {
            let entry = Some(*entry).filter(|entry| entry.makes_sense() && !entry.is_pattern);
            self.add_rules(core::iter::once(entry.ok_or(Refusal::Senseless)?))
        })
    }

    fn changing_rules(&self, change: impl FnOnce() -> Result<(), Refusal>) -> Result<(), Refusal> {
        let change = |_: &mut ()| if HAS_RULES { change() } else { Err(Refusal::Full) };
        let result = self.configuring.try_with(change).unwrap_or(Err(Refusal::Busy));
        result.inspect_err(|_| self.refuse_configuration())
    }

    /// The first pass adds only names, which change nothing, so a refusal leaves no rule behind.
    fn add_rules<'a>(
        &self,
        entries: impl Iterator<Item = Entry<'a>> + Clone,
    ) -> Result<(), Refusal> {
        let (rules, first) = (&self.names.rules, self.names.rules.count().wrapping_add(1));
        for is_final in [false, true] {
            let mut next = Position::default();
            for (id, entry) in (first..=usize::MAX).zip(entries.clone()) {
                let rule = self.rule_of(id, &entry).ok_or(Refusal::Full)?;
                let at = entry
                    .is_pattern
                    .then(|| next.take(entry.name).ok_or(Refusal::Full))
                    .transpose()?;
                if is_final {
                    rules.add(&rule, entry.name, at);
                } else if !entry.is_pattern
                    && rules.exact(rule.scope, rule.domain, rule.name).is_some()
                {
                    return Err(Refusal::Repeated);
                }
            }
        }
        self.names.apply_rules();
        Ok(())
    }

    fn rule_of(&self, id: usize, entry: &Entry<'_>) -> Option<Rule> {
        let id = Some(id).filter(|id| *id <= RULES)? as u16;
        let domain = match entry.domain {
            name @ [_, ..] if entry.scope == scope::DOMAIN => {
                self.names.add_domain(&Name::new(name), &self.health)
            }
            _ => DomainId::DEFAULT,
        };
        let domain = Some(domain).filter(|domain| *domain != DomainId::OTHER)?.handle() as u16;
        let name = self.names.add_exact_string(&Name::new(entry.name))?.0;
        Some(Rule {
            id,
            scope: entry.scope,
            domain,
            name,
            is_pattern: entry.is_pattern,
            budget: entry.budget,
        })
    }
}
