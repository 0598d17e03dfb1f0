//! Putting a configuration or a single budget into force: whole, or not at all.

use crate::limits::{HAS_CHAINS, HAS_RULES, RULES, rolled};
use crate::model::{
    Configuration, DomainId, Name, Rule, StringId, Ticks, hash_of, mix, scope, status,
};
use crate::record::Recorder;
use crate::rules::blob::{Blob, Entry, Refusal};
use crate::rules::{Position, chains};

impl Recorder {
    /// A process takes one configuration. Of that, it takes the entries for the name in its label `process`,
    /// or else for the file name of its `executable`. A process with neither cannot tell which are its own.
    ///
    /// @relation(DET-12, scope=function)
    pub fn configure(&self, bytes: &[u8], executable: &[u8], now: Ticks) -> Result<(), Refusal> {
        let checksum = bytes.last_chunk().map_or(0, |it| u32::from_le_bytes(*it));
        self.changing_rules(checksum.into(), &|| {
            let blob = Blob::open(bytes)?;
            if self.names.rules.configuration().is_some() {
                return Err(Refusal::Repeated);
            }
            let kernels = match blob.head.kernels {
                [] => StringId::NONE,
                text => self.names.add_exact_string(&Name::new(text)).ok_or(Refusal::Full)?,
            };
            let file_name = executable.rsplit(|byte| *byte == b'/').next();
            let process = self.names.value_of_label(b"process=").or(file_name).unwrap_or_default();
            let is_all_for_it = || {
                blob.entries().all(|entry| entry.is_for(process))
                    && chains::stages(blob.head.chains).all(|stage| stage.is_in(process))
            };
            if process.is_empty() && !is_all_for_it() {
                return Err(Refusal::Senseless);
            } else if !HAS_CHAINS && !blob.head.chains.is_empty() {
                return Err(Refusal::Full);
            }
            let entries = || blob.entries().filter(|entry| entry.is_for(process));
            self.add_rules([&mut entries(), &mut entries()], now)?;
            self.names.rules.chains.set(blob.head.chains, process);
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
    pub fn add_budget(&self, entry: &Entry<'_>, now: Ticks) -> Result<(), Refusal> {
        let sort = u64::from(entry.scope) << 1 | u64::from(entry.budget.limits_values());
        let request = mix(hash_of(entry.name) ^ sort) ^ hash_of(entry.domain);
        self.changing_rules(request, &|| self.add_exact(entry, now))
    }

    #[inline(never)]
    fn add_exact(&self, entry: &Entry<'_>, now: Ticks) -> Result<(), Refusal> {
        let entry = Some(*entry).filter(|entry| entry.makes_sense() && !entry.is_pattern);
        entry.ok_or(Refusal::Senseless)?;
        self.add_rules([&mut entry.into_iter(), &mut entry.into_iter()], now)
    }

    /// `request` is the same when a caller that was told "busy" asks again.
    ///
    /// @relation(DET-13, scope=function)
    #[inline(never)]
    fn changing_rules(
        &self,
        request: u64,
        change: &dyn Fn() -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let change = |_: &mut ()| {
            if HAS_RULES { change().map(|()| self.put_into_force()) } else { Err(Refusal::Full) }
        };
        let result = self.configuring.try_with(change).unwrap_or(Err(Refusal::Busy));
        match result {
            Ok(()) | Err(Refusal::Busy) => self.refusals.note(request, result.is_err()),
            Err(_) => self.refuse_configuration(),
        }
        result
    }

    /// Takes the same entries twice. The first pass adds only names, which change nothing, so a refusal leaves
    /// no rule behind.
    ///
    /// @relation(DET-12, scope=function)
    #[inline(never)]
    fn add_rules<'a>(
        &self,
        passes: [&mut dyn Iterator<Item = Entry<'a>>; 2],
        now: Ticks,
    ) -> Result<(), Refusal> {
        let (rules, first) = (&self.names.rules, self.names.rules.count().wrapping_add(1));
        self.inbox.map();
        for (pass, entries) in passes.into_iter().enumerate().take(rolled(2)) {
            let mut next = Position::default();
            for (id, entry) in (first..=usize::MAX).zip(entries) {
                let rule = self.rule_of(id, &entry).ok_or(Refusal::Full)?;
                let at = entry
                    .is_pattern
                    .then(|| next.take(entry.name).ok_or(Refusal::Full))
                    .transpose()?;
                let is_for_values = rule.budget.limits_values();
                if pass == 1 {
                    rules.add(
                        &rule,
                        (entry.name, self.names.may_be_lost_counter(entry.name)),
                        at,
                        now,
                    );
                } else if !entry.is_pattern
                    && rules.exact(rule.scope, rule.domain, rule.name, is_for_values).is_some()
                {
                    return Err(Refusal::Repeated);
                }
            }
        }
        Ok(())
    }

    fn put_into_force(&self) {
        self.names.rules.put_into_force();
        self.names.epoch.advance();
        if self.names.has_lost_texts() {
            self.heartbeat.degrade(status::CALL_LOST);
        }
    }

    fn rule_of(&self, id: usize, entry: &Entry<'_>) -> Option<Rule> {
        let id = Some(id).filter(|id| *id <= RULES)? as u16;
        let domain = match entry.domain {
            name @ [_, ..] if entry.scope == scope::DOMAIN => {
                self.names.add_domain(&Name::new(name), true)?
            }
            _ => DomainId::DEFAULT,
        };
        Some(Rule {
            id,
            scope: entry.scope,
            domain: domain.handle() as u16,
            name: self.names.add_exact_string(&Name::new(entry.name))?.0,
            is_pattern: entry.is_pattern,
            budget: entry.budget,
        })
    }
}
