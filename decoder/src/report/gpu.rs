//! The figures of GPU work: a kernel, a graph, a direction of copies, or a span.

use super::figures::{Durations, Sums};
use super::identity::{Identity, Kind, Name};
use super::supervision::Supervision;
use crate::demangle::Demangler;
use serde::Serialize;

#[derive(Serialize)]
pub struct GpuWork {
    /// With a kernel's name demangled.
    #[serde(flatten)]
    pub id: Identity,
    /// The name as it was logged.
    pub symbol: Name,
    /// All the spellings of a kernel's name, which a filter may use.
    #[serde(skip)]
    pub aliases: Vec<Name>,
    /// Timed or not.
    pub launches: u64,
    /// Of all launches.
    pub bytes: u64,
    /// Known only if the bytes and the time are those of the same copies.
    pub bytes_per_second: Option<f64>,
    #[serde(flatten)]
    pub durations: Durations,
    #[serde(flatten)]
    pub supervision: Supervision,
}

impl GpuWork {
    pub(super) fn new(mut id: Identity, sums: Sums, demangler: &mut Demangler, full: bool) -> Self {
        let (symbol, mut aliases) = (id.name.clone(), Vec::new());
        if id.kind == Kind::Kernel
            && let Some(names) = demangler.names(&symbol.bytes(), id.cut)
        {
            let [short, whole] = [names.short, names.full].map(|name| Name::Known(name.into()));
            id.name = if full { whole.clone() } else { short.clone() };
            aliases = vec![symbol.clone(), short, whole];
        }
        let (launches, bytes) = (sums.launches.count, sums.launches.bytes);
        let supervision = sums.supervised.finish();
        let durations = Durations::new(sums);
        let has_rate = id.kind == Kind::Copy
            && launches == durations.count
            && (1..u64::MAX).contains(&durations.total_ns)
            && bytes < u64::MAX;
        let bytes_per_second = has_rate.then(|| bytes as f64 * 1e9 / durations.total_ns as f64);
        // The frame with the last count of launches may be lost.
        let launches = launches.max(durations.count);
        Self { id, symbol, aliases, launches, bytes, bytes_per_second, durations, supervision }
    }

    pub fn is_partly_timed(&self) -> bool {
        self.durations.count < self.launches
    }
}
