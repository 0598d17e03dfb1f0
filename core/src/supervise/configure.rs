//! Putting a configuration or a single budget into force: whole, or not at all.

use crate::bound::{at_most, turns, up_to};
use crate::limits::{HAS_CHAINS, HAS_RULES, RULES};
use crate::model::{Configuration, DomainId, Name, Rule, StringId, Ticks, scope, status};
use crate::record::Recorder;
use crate::rules::blob::{Blob, Entry, Refusal};
use crate::rules::{Position, chains};

impl Recorder {
    /// A process takes one configuration. Of that, it takes the entries for the name in its label `process`,
    /// or else for the file name of its `executable`. A process with neither cannot tell which are its own.
    ///
    /// @relation(DET-12, scope=function)
    pub fn configure(&self, bytes: &[u8], executable: &Name, now: Ticks) -> Result<(), Refusal> {
        let checksum = bytes.last_chunk().map_or(0, |it| u32::from_le_bytes(*it));
        self.changing_rules(checksum.into(), || {
            let blob = Blob::open(bytes)?;
            if self.names.rules.configuration().is_some() {
                return Err(Refusal::Repeated);
            }
            let kernels = match blob.head.kernels {
                [] => StringId::NONE,
                text => self.names.add_exact_string(&Name::whole(text)).ok_or(Refusal::Full)?,
            };

            let process = self.names.value_of_label(b"process=").unwrap_or(executable.file_name());
            let is_all_for_it = || {
                blob.entries().all(|entry| entry.is_for(process))
                    && chains::stages(blob.head.chains).all(|stage| stage.is_in(process))
            };
            if process.is_empty() && !is_all_for_it() {
                return Err(Refusal::Senseless);
            } else if !HAS_CHAINS && !blob.head.chains.is_empty() {
                return Err(Refusal::Full);
            }
            self.add_rules(|| blob.entries().filter(|entry| entry.is_for(process)), now)?;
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
        let sort = u16::from_le_bytes([entry.scope, entry.budget.limits_values().into()]);
        let in_domain = Name::whole(entry.domain).hash(sort.into());
        self.changing_rules(Name::whole(entry.name).hash(in_domain as u32), || {
            (entry.makes_sense() && !entry.is_pattern).then_some(()).ok_or(Refusal::Senseless)?;
            self.add_rules(|| at_most!(1, [*entry]), now)
        })
    }

    /// `request` is the same when a caller that was told "busy" asks again.
    ///
    /// @relation(DET-13, scope=function)
    #[inline(always)]
    fn changing_rules(
        &self,
        request: u64,
        change: impl FnOnce() -> Result<(), Refusal>,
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
    #[inline(always)]
    fn add_rules<'a, I: Iterator<Item = Entry<'a>>>(
        &self,
        entries: impl Fn() -> I,
        now: Ticks,
    ) -> Result<(), Refusal> {
        let first = self.names.rules.count().wrapping_add(1);
        self.inbox.map();
        for pass in up_to!(2) {
            let (mut next, mut id, turns) = (Position::default(), first, turns!(RULES));
            for entry in entries() {
                self.add_rule((id, &entry), &mut next, (pass == 1).then_some(now))?;
                turns.take();
                id = id.wrapping_add(1);
            }
        }
        Ok(())
    }

    /// Without a time, it only adds the names and looks for a reason to refuse. `next` is the place of a pattern.
    ///
    /// @relation(DET-12, scope=function)
    #[inline(never)]
    fn add_rule(
        &self,
        (id, entry): (usize, &Entry<'_>),
        next: &mut Position,
        now: Option<Ticks>,
    ) -> Result<(), Refusal> {
        let (rules, rule) = (&self.names.rules, self.rule_of(id, entry).ok_or(Refusal::Full)?);
        let at =
            entry.is_pattern.then(|| next.take(entry.name).ok_or(Refusal::Full)).transpose()?;
        let is_for_values = rule.budget.limits_values();
        if let Some(now) = now {
            rules.add(&rule, (entry.name, self.names.may_be_lost_counter(entry.name)), at, now);
        } else if !entry.is_pattern
            && rules.exact(rule.scope, rule.domain, rule.name, is_for_values).is_some()
        {
            return Err(Refusal::Repeated);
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
                self.names.add_domain(&Name::whole(name), true)?
            }
            _ => DomainId::DEFAULT,
        };
        Some(Rule {
            id,
            scope: entry.scope,
            domain: domain.handle() as u16,
            name: self.names.add_exact_string(&Name::whole(entry.name))?.0,
            is_pattern: entry.is_pattern,
            budget: entry.budget,
        })
    }
}
