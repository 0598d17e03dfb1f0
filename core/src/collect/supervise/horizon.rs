//! Since when the collector has held rows against each rule. Before that, it passed their instances over.
//!
//! @relation(DET-5, DET-11, scope=file)

use crate::time::Ticks;

pub(in crate::collect) struct Horizon {
    /// Rules up to this id had their rows when the round began.
    rules: usize,
    /// Those after this id are the last that came, and `passed_until` is what `taken_until` was then.
    older_rules: usize,
    passed_until: Ticks,
    /// No instance that has been collected ended later. It may lie after the round's beginning.
    taken_until: Ticks,
}

impl Horizon {
    pub const NEW: Self =
        Self { rules: 0, older_rules: 0, passed_until: Ticks(0), taken_until: Ticks(0) };

    pub fn rules(&self) -> usize {
        self.rules
    }

    #[inline(always)]
    pub fn note_sample(&mut self, end: Ticks) {
        self.taken_until.0 = self.taken_until.0.max(end.0);
    }

    /// A tally keeps no times, so it counts as ending when the next round begins.
    pub fn note_tally(&mut self) {
        self.taken_until = Ticks(u64::MAX);
    }

    /// Rules up to `rules` have their rows. Says whether some of them are new.
    pub fn begin_round(&mut self, now: Ticks, rules: usize) -> bool {
        self.taken_until.0 = self.taken_until.0.min(now.0);
        self.passed_until.0 = self.passed_until.0.min(now.0);
        let has_new = rules != self.rules;
        if has_new {
            (self.older_rules, self.rules) = (self.rules, rules);
            self.passed_until = self.taken_until;
        }
        has_new
    }

    pub fn is_newer_than_round(&self, rule: u16) -> bool {
        usize::from(rule) > self.rules
    }

    /// Whether an instance of a row with this rule may have been passed over, though it came after `time`.
    pub fn hides(&self, rule: u16, time: Ticks) -> bool {
        self.is_newer_than_round(rule)
            || usize::from(rule) > self.older_rules && time.0 < self.passed_until.0
    }
}
