//! How tables name a row. `--name` takes each of these spellings.

use crate::report::{GpuWork, Identity, Kind};
use std::collections::BTreeMap;

pub const DEFAULT_DOMAIN: &str = "(default domain)";

/// A row's name, with its category.
pub fn row(id: &Identity) -> String {
    let mut label = if id.name.is_empty() { "(no name)".into() } else { id.name.printable() };
    if id.cut {
        label += "…";
    }
    if !id.category.is_empty() {
        label += &format!(" [{}]", id.category.printable());
    }
    label
}

/// With its domain and its kind, which tell it from the other rows of its part.
pub fn in_part(id: &Identity) -> String {
    let domain = (!id.domain.is_empty()).then(|| id.domain.printable() + ": ");
    let kind = Some(if id.kind.is_gpu_work() { " (GPU)".into() } else { style(id.kind) });
    [domain, Some(row(id)), kind].into_iter().flatten().collect()
}

pub fn style(kind: Kind) -> String {
    match kind {
        Kind::StartEnd => " (start/end)".into(),
        _ if kind.is_instant() || kind == Kind::Chain => format!(" ({})", kind.name()),
        _ => String::new(),
    }
}

/// Those of one part that would read the same are numbered, in the order of their symbols. Also says if any are.
pub fn of_gpu_work(rows: &[&GpuWork]) -> (Vec<String>, bool) {
    let mut names = Vec::from_iter(rows.iter().map(|work| {
        let name = row(&work.id);
        match work.id.kind {
            Kind::Span => name + " (span)",
            Kind::Graph if !name.starts_with("graph ") => name + " (graph)",
            _ => name,
        }
    }));
    let mut alike = BTreeMap::<_, Vec<_>>::new();
    for (place, name) in names.iter().enumerate() {
        let id = &rows[place].id;
        alike.entry((&id.part, id.kind == Kind::Copy, name.clone())).or_default().push(place);
    }
    alike.retain(|_, places| places.len() > 1);
    for places in alike.values_mut() {
        places.sort_by_key(|place| &rows[*place].symbol);
        for (place, number) in places.iter().zip(1..) {
            names[*place] += &format!(" #{number}");
        }
    }
    (names, !alike.is_empty())
}
