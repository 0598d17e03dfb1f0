//! What rows and threads are called in tables and sentences.

use crate::report::{Identity, Name, Subject};
use crate::text;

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

pub fn quoted(id: &Identity) -> String {
    format!("\"{}\"", row(id))
}

/// Quoted, and with its domain unless that is the default one.
pub fn in_domain(id: &Identity) -> String {
    match &id.domain {
        _ if id.kind.is_gpu_work() => format!("{} (GPU)", quoted(id)),
        domain if domain.is_empty() => quoted(id),
        domain => format!("{} ({})", quoted(id), domain.printable()),
    }
}

pub fn domain(domain: &Name) -> String {
    if domain.is_empty() {
        "the default domain".into()
    } else {
        format!("domain \"{}\"", domain.printable())
    }
}

/// What a rule is for.
pub fn subject(subject: &Subject) -> String {
    let name = subject.name.printable();
    match &subject.domain {
        _ if subject.gpu => format!("GPU work \"{name}\""),
        None => format!("\"{name}\""),
        Some(name_of_domain) => format!("\"{name}\" in {}", domain(name_of_domain)),
    }
}

pub fn thread(id: u32, name: Option<&str>) -> String {
    match name {
        Some(name) => format!("thread {}", text::printable(name)),
        None if id == 0 => "an unknown thread".into(),
        None => format!("thread {id}"),
    }
}
