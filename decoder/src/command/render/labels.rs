//! What rows and threads are called in tables and sentences.

use crate::command::incident::Span;
use crate::command::select::spelling::style;
use crate::command::units;
use crate::report::{Budget, Identity, Name, Number, Part, Subject};
use crate::text;

pub use crate::command::select::spelling::{in_part, row};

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

/// Also with what tells it from a push/pop range of that name, and from those of other groups.
pub fn in_full(id: &Identity) -> String {
    let part = part(&id.part).map(|part| format!(" in {part}"));
    in_domain(id) + &style(id.kind) + &part.unwrap_or_default()
}

/// Without quotes, for a column.
pub fn path(id: &Identity) -> String {
    in_part(id) + &part(&id.part).map(|part| format!(" [{part}]")).unwrap_or_default()
}

pub fn part(Part { run, group }: &Part) -> Option<String> {
    let group = group.iter().map(|group| text::printable(&group.to_string()));
    let words: Vec<_> = group.chain(run.map(|run| format!("run {run}"))).collect();
    (!words.is_empty()).then(|| words.join(", "))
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
    let rows = match &subject.domain {
        _ if subject.gpu => format!("GPU work \"{name}\""),
        None => format!("\"{name}\""),
        Some(name_of_domain) => format!("\"{name}\" in {}", domain(name_of_domain)),
    };
    let process = subject.process.as_ref().map(|it| format!(" of {}", process(it)));
    let values = if subject.value { "values of " } else { "" };
    format!("{values}{rows}{}", process.unwrap_or_default())
}

/// A chain's stage, as a configuration has it.
pub fn stage(name: &Name, its_domain: Option<&Name>, its_process: Option<&Name>) -> String {
    let domain = its_domain.map(|it| format!(" in {}", domain(it))).unwrap_or_default();
    let process = its_process.map(|it| format!(" of {}", process(it))).unwrap_or_default();
    format!("\"{}\"{domain}{process}", name.printable())
}

pub fn process(name: &Name) -> String {
    format!("process \"{}\"", name.printable())
}

/// The values that are no miss, if it limits any.
pub fn value_limits(budget: &Budget) -> Option<String> {
    match [budget.min_value, budget.max_value].map(|limit| Some(units::exact(limit?.0))) {
        [Some(min), Some(max)] => Some(format!("{min}…{max}")),
        [min, max] => min.map(|min| format!("≥{min}")).or(max.map(|max| format!("≤{max}"))),
    }
}

/// The line of a timeline that a span is on.
pub fn lane(span: &Span) -> String {
    match span.lane() {
        _ if span.id.kind.is_gpu_work() => "GPU work, from its launch".into(),
        Some(id) if span.thread_name.is_some() => {
            format!("{} ({id})", thread(id, span.thread_name.as_deref()))
        }
        Some(id) => thread(id, None),
        None => "start/end ranges".into(),
    }
}

/// What tells one instance from the others of its row.
pub fn details(id: Option<&str>, payload: Number) -> impl Iterator<Item = String> {
    let payload = payload.0.to_f64().map(|_| format!("payload {}", units::number(payload)));
    id.map(|id| format!("id {id}")).into_iter().chain(payload)
}

pub fn thread(id: u32, name: Option<&str>) -> String {
    match name {
        Some(name) => format!("thread {}", text::printable(name)),
        None if id == 0 => "an unknown thread".into(),
        None => format!("thread {id}"),
    }
}
