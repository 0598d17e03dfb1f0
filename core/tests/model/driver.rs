//! Makes each call on both the core and the reference.

use crate::calls::{Call, DOMAINS, Site};
use crate::compare::compare;
use crate::reference::Reference;
use crate::support::*;

use std::collections::HashSet;

pub struct Driver {
    rig: Rig,
    reference: Reference,
    domains: [DomainId; DOMAINS.len()],
    ids: HashSet<u64>,
    /// The clock at the last poll.
    polled_at: u64,
}

impl Driver {
    pub fn new() -> Self {
        let rig = Rig::new();
        let domains =
            DOMAINS.map(|name| if name.is_empty() { DEFAULT } else { rig.add_domain(name) });
        Self { rig, reference: Reference::default(), domains, ids: HashSet::new(), polled_at: 0 }
    }

    pub fn apply(&mut self, call: &Call) {
        let now = self.rig.ticks;
        if matches!(call, Call::Poll | Call::PollLate | Call::PollBackwards(_) | Call::Checkpoint) {
            self.note_poll();
        }
        match *call {
            Call::Push(site, payload) => {
                let row = self.row(Kind::PushPop, site);
                let level = self.rig.push(site.thread, self.domains[site.domain], row, payload);
                assert_eq!(level, self.reference.push(site, payload, now), "a push's level");
            }
            Call::Pop(thread, domain) => self.pop(thread, domain),
            Call::PopOpen(which) => {
                if let open @ [_, ..] = &self.reference.poppable()[..] {
                    let (thread, domain) = *which.get(open);
                    self.pop(thread, domain);
                }
            }
            Call::Start(site, payload) => {
                let row = self.row(Kind::StartEnd, site);
                let id = self.rig.start(site.thread, row, payload);
                assert!(id != 0 && self.ids.insert(id), "a start was given the id {id}");
                self.reference.start(site, payload, id, now);
            }
            Call::End(thread, which) => {
                if let ids @ [_, ..] = &self.reference.endable[..] {
                    self.end(thread, *which.get(ids));
                }
            }
            Call::EndMadeUp(thread, id) => self.end(thread, id),
            Call::Instant(kind, site, value) => {
                let row = self.row(kind, site);
                self.rig.instant(site.thread, row, value);
                self.reference.instant(kind, site, value, now);
            }
            Call::NameCategory(domain, category, name) => {
                self.rig.name_category(self.domains[domain], category, name);
                self.reference.name_category(domain, category, name);
            }
            Call::Exit(thread) => {
                self.rig.detach(thread);
                self.reference.exit(thread);
            }
            Call::Tick(ticks) => self.rig.ticks = now.strict_add_signed(ticks),
            Call::Poll => _ = self.rig.poll(),
            Call::PollLate => {
                self.rig.monotonic_ns += WINDOW_NS;
                self.rig.poll();
            }
            Call::PollBackwards(nanos) => {
                self.rig.poll();
                self.rig.monotonic_ns -= nanos;
                self.rig.poll();
                self.reference.count(Health::ClockBackwards, 1);
            }
            Call::Checkpoint => {
                // The pass under way may have left newer samples behind, and the next takes those.
                self.rig.settle();
                self.rig.close_window();
                compare(&self.rig.log(), &self.reference);
            }
            Call::Repeat(times, ref body) => {
                (0..times).flat_map(|_| body).for_each(|call| self.apply(call));
            }
        }
    }

    pub fn finish(mut self) -> Log {
        self.note_poll();
        let log = self.rig.finish();
        self.reference.finish();
        compare(&log, &self.reference);
        assert_eq!(log.end, Some(end::FINISHED));
        log
    }

    fn note_poll(&mut self) {
        if self.rig.ticks < std::mem::replace(&mut self.polled_at, self.rig.ticks) {
            self.reference.count(Health::ClockSteps, 1);
        }
    }

    fn row(&mut self, kind: Kind, site: Site) -> RangeId {
        let key = self.rig.key(kind, self.domains[site.domain], site.category);
        if site.registered {
            let handle = self.rig.add_string(site.name);
            self.rig.thread(site.thread).registered_row(key, handle.0.into()).row
        } else {
            self.rig.row(site.thread, key, site.name)
        }
    }

    fn pop(&mut self, thread: u32, domain: usize) {
        let level = self.rig.pop(thread, self.domains[domain]);
        assert_eq!(level, self.reference.pop(thread, domain, self.rig.ticks), "a pop's level");
    }

    fn end(&mut self, thread: u32, id: u64) {
        self.rig.end(thread, id);
        self.reference.end(thread, id, self.rig.ticks);
    }
}
