//! Sends each name when the log first needs it, and again in each round of the rotation.

use crate::frame::outbox::Outbox;
use crate::frame::records::{Record, Row, space};
use crate::limits::{LABELS, RULES, STRINGS};
use crate::memory::{Bits, RowSet, StoredName, words_up_to};
use crate::model::{DomainId, Instance, Name, RangeId, row_kind};
use crate::names::Names;

const OVERFLOW_ROW: &[u8] = b"(other ranges)";
const OTHER_DOMAIN: &[u8] = b"(other)";
/// The number of texts in [`crate::frame::records::fact`].
pub const FACTS: usize = 3;
/// What belongs to the whole run: facts, labels, the configuration, the timeouts, the chains, and last the rules.
pub(super) const RUN_ITEMS: usize = CONFIGURATION + 3 + RULES;
const CONFIGURATION: usize = FACTS + LABELS;

#[derive(Clone)]
pub(super) struct Catalog {
    /// Every row that the log has spoken of.
    pub rows: RowSet,
    // What has been sent in this round.
    domains: Bits<{ DomainId::COUNT.div_ceil(64) }>,
    strings: Bits<{ words_up_to(STRINGS) }>,
    /// What has ever been sent.
    run_items: Bits<{ RUN_ITEMS.div_ceil(64) }>,
    facts: [Name; FACTS],
}

impl Catalog {
    pub const fn new(facts: [Name; FACTS]) -> Self {
        Self {
            rows: Bits::EMPTY,
            domains: Bits::EMPTY,
            strings: Bits::EMPTY,
            run_items: Bits::EMPTY,
            facts,
        }
    }

    pub fn begin_round(&mut self) {
        (self.domains, self.strings) = (Bits::EMPTY, Bits::EMPTY);
    }

    /// Describes a row that the log has not spoken of yet, and says whether it was one.
    #[inline(never)]
    pub fn introduce(&mut self, row: RangeId, names: &Names, out: &mut Outbox<'_>) -> bool {
        let is_new = row != RangeId::NONE && self.rows.insert(row.index());
        if is_new {
            self.describe(row, names, out);
        }
        is_new
    }

    /// Sends the names that an instance refers to.
    #[inline(never)]
    pub fn explain(&mut self, worst: &Instance, names: &Names, out: &mut Outbox<'_>) {
        self.introduce(RangeId(worst.parent), names, out);
        self.string(worst.thread_name, names, out);
    }

    /// @relation(DATA-25, scope=function)
    pub fn describe(&mut self, id: RangeId, names: &Names, out: &mut Outbox<'_>) {
        let row = id.0;
        let Some((key, name)) = names.row(id) else {
            out.send(&Record::Row(Row { row, kind: row_kind::OVERFLOW, domain: 0, category: 0 }));
            return out.send_text(space::ROW, row, OVERFLOW_ROW, false);
        };
        if let Some(long) = names.long_name(key) {
            out.send(&Record::Row(Row { row, kind: key.kind(), domain: 0, category: 0 }));
            return out.send_text(space::ROW, row, long.bytes(), long.is_cut);
        }
        let (domain, category) = (key.domain(), key.category().0);
        let domain_id = domain.handle() as u16;
        out.send(&Record::Row(Row { row, kind: key.kind(), domain: domain_id, category }));
        if names.has_repeating_ids(id) {
            out.send(&Record::RepeatingIds(row));
        }
        send_name(space::ROW, row, name, out);
        self.domain(domain, names, out);
        self.string(category, names, out);
    }

    /// Sends one of the run's items if it exists, and is new or to be repeated. Returns the next.
    ///
    /// @relation(DATA-25, DATA-26, scope=function)
    pub fn run_item(
        &mut self,
        index: usize,
        repeat: bool,
        names: &Names,
        out: &mut Outbox<'_>,
    ) -> usize {
        let mut is_due = || self.run_items.insert(index) || repeat;
        match index.checked_sub(CONFIGURATION) {
            None => {
                let (space, id, text) = match index.checked_sub(FACTS) {
                    None => (
                        space::FACT,
                        index,
                        self.facts.get(index).map(|it| (it.bytes(), it.is_cut())),
                    ),
                    Some(label) => {
                        let text = names.label(label.wrapping_add(1));
                        (space::LABEL, label, text.map(|it| (it.bytes(), it.is_cut())))
                    }
                };
                if let Some((text, cut)) = text.filter(|(text, _)| !text.is_empty() && is_due()) {
                    out.send_text(space, (id as u16).wrapping_add(1), text, cut);
                }
            }
            Some(0) => {
                if let Some(configuration) = names.rules.configuration().filter(|_| is_due()) {
                    out.send(&Record::Configuration(*configuration));
                    self.string(configuration.kernels, names, out);
                }
            }
            Some(1) => {
                if names.rules.has_budgets() && is_due() {
                    out.send(&Record::Timeouts(names.rules.timeouts()));
                }
            }
            Some(2) => {
                if names.rules.chains.are_set() {
                    names.rules.chains.text.try_with(|text| {
                        is_due().then(|| out.send_text(space::CHAINS, 1, text.bytes(), false))
                    });
                }
            }
            Some(next) => {
                let Some(rule) = names.rules.get(next.wrapping_sub(2)) else { return RUN_ITEMS };
                if is_due() {
                    out.send(&Record::Rule(*rule));
                    self.domain(
                        DomainId::from_handle(rule.domain.into()).unwrap_or(DomainId::OTHER),
                        names,
                        out,
                    );
                    self.string(rule.name, names, out);
                }
            }
        }
        index.wrapping_add(1)
    }

    #[inline(never)]
    fn domain(&mut self, domain: DomainId, names: &Names, out: &mut Outbox<'_>) {
        if domain != DomainId::DEFAULT && self.domains.insert(domain.handle()) {
            let id = domain.handle() as u16;
            match names.domain(domain) {
                Some(name) => send_name(space::DOMAIN, id, name, out),
                None => out.send_text(space::DOMAIN, id, OTHER_DOMAIN, false),
            }
        }
    }

    #[inline(never)]
    fn string(&mut self, id: u16, names: &Names, out: &mut Outbox<'_>) {
        if let Some(name) = names.string(id.into())
            && self.strings.insert(id.into())
        {
            send_name(space::STRING, id, name, out);
        }
    }
}

fn send_name(space: u8, id: u16, name: &StoredName, out: &mut Outbox<'_>) {
    out.send_text(space, id, name.bytes(), name.is_cut());
}
