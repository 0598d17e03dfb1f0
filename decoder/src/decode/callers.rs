//! A row's instances by the range that they were directly inside.

use rangekeeper_core::frame::records::Calls;

/// By rising `parent`.
#[derive(Clone, Default)]
pub struct Callers(Vec<Caller>);

#[derive(Clone, Copy, Default)]
pub struct Caller {
    /// A row, or 0 for the instances that were in none.
    pub parent: u16,
    windows: Calls,
    lifetime: Calls,
    /// The count and the total of the windows, each without its longest.
    ordinary: (u64, u64),
}

impl Callers {
    pub fn iter(&self) -> impl Iterator<Item = &Caller> {
        self.0.iter()
    }

    /// Also says whether it is new.
    pub(super) fn entry(&mut self, parent: u16) -> (&mut Caller, bool) {
        let found = self.0.binary_search_by_key(&parent, |it| it.parent);
        let place = found.unwrap_or_else(|place| {
            self.0.reserve_exact(self.0.len().max(1));
            self.0.insert(place, Caller { parent, ..Caller::default() });
            place
        });
        (&mut self.0[place], found.is_err())
    }
}

impl Caller {
    pub(super) fn add_window(&mut self, calls: &Calls) {
        self.windows.merge(calls);
        let (count, total_ns) = &mut self.ordinary;
        *count = count.saturating_add(calls.count.saturating_sub(1));
        *total_ns = total_ns.saturating_add(calls.total_ns.saturating_sub(calls.max_ns));
    }

    pub(super) fn add_lifetime(&mut self, calls: Calls) {
        self.lifetime = std::cmp::max_by_key(self.lifetime, calls, |it| it.count);
    }

    /// Either source lacks instances only if frames are lost, and the row's count shows how many.
    pub fn calls(&self) -> Calls {
        let fuller = std::cmp::max_by_key(self.windows, self.lifetime, |it| it.count);
        Calls { max_ns: self.windows.max_ns.max(self.lifetime.max_ns), ..fuller }
    }

    /// The count and the total of its instances, without those that are likely to be outliers.
    pub fn ordinary(&self) -> (u64, u64) {
        let Calls { count, total_ns, max_ns } = self.calls();
        match self.ordinary {
            (0, _) => (count.saturating_sub(1), total_ns.saturating_sub(max_ns)),
            ordinary => ordinary,
        }
    }
}
