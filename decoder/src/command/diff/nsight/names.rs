//! Which range a row of Nsight's is about.
//!
//! Its text is a domain, a colon and a name, and either may have colons of its own. Older versions leave the
//! default domain's colon out. So the text alone cannot tell, and the other side's rows decide.

use crate::command::diff::Measured;
use crate::command::render::csv::inert;
use crate::report::{Identity, Kind, Name, Part};
use crate::text;
use anyhow::{Result, bail};
use rangekeeper_core::names::UNNAMED;
use std::collections::{HashMap, HashSet};

/// A row of the file. Until it is resolved, its identity is a guess.
pub struct Listed {
    pub row: Measured,
    pub(super) text: String,
    pub(super) line: usize,
    pub(super) is_quoted: bool,
    /// The file ends in it, without a line break.
    pub(super) is_unended: bool,
}

pub(super) fn guess(kind: Kind, text: &str) -> Identity {
    let text = text.strip_prefix('\'').filter(|rest| inert((*rest).into()) == text).unwrap_or(text);
    let is_joint = |(domain, name): &(&str, &str)| domain.is_empty() || !name.starts_with(':');
    let (domain, name) = text.split_once(':').filter(is_joint).unwrap_or(("", text));
    let name = if name.is_empty() { UNNAMED } else { name.as_bytes() };
    let [domain, name] = [domain.as_bytes(), name].map(|text| Name::Known(text.into()));
    Identity { part: Part::default(), kind, domain, category: Name::EMPTY, name, cut: false }
}

/// Gives each row the identity that it has among `others`. One that reads alike on both sides takes the first that is left.
pub fn resolve(rows: &mut [Listed], others: &[Identity]) -> Result<()> {
    let has_colon = |it: &Listed| it.text.starts_with(':') && !it.text.starts_with("::");
    let has_all_colons = rows.iter().any(has_colon) && rows.iter().all(|it| it.text.contains(':'));
    let mut spelled = HashMap::<_, Vec<_>>::new();
    for (place, id) in others.iter().enumerate() {
        for text in spellings(id, has_all_colons) {
            spelled.entry((id.kind, text)).or_default().push(place);
        }
    }
    let (mut taken, mut alone) = (HashSet::new(), Vec::new());
    for it in rows {
        let places = spelled.get(&(it.row.id.kind, it.text.clone()));
        match places.into_iter().flatten().find(|place| taken.insert(**place)) {
            Some(place) => {
                (it.row.logged_name, it.row.id) =
                    (others[*place].name.clone(), others[*place].clone())
            }
            None => alone.push(it),
        }
    }
    let left = others.iter().enumerate().filter(|(place, _)| !taken.contains(place));
    let left = Vec::from_iter(left.flat_map(|(_, id)| spellings(id, false)));
    if let Some(last) = alone.last().filter(|it| {
        it.is_unended && left.iter().any(|text| *text != it.text && text.starts_with(&it.text))
    }) {
        bail!(
            "line {}: the file ends inside a name that goes on in the other side. If it is whole, end it with a line break",
            last.line
        );
    }
    let foreign: HashSet<_> =
        left.iter().filter(|text| !text.is_ascii()).map(|text| ascii_part(text)).collect();
    alone.into_iter().try_for_each(|it| refuse_if_misread(it, &foreign))
}

fn spellings(id: &Identity, has_all_colons: bool) -> Vec<String> {
    // As the file's line ends have become.
    let [domain, name] =
        [&id.domain, &id.name].map(|it| it.text().replace("\r\n", "\n").replace('\r', "\n"));
    let names = [Some(&name[..]), (name.as_bytes() == UNNAMED).then_some("")].into_iter().flatten();
    let mut all = Vec::new();
    for name in names {
        let joined = format!("{domain}:{name}");
        all.extend([inert(joined.clone()), joined]);
        all.extend((domain.is_empty() && !has_all_colons).then(|| name.into()));
    }
    all
}

/// A row that the other side lacks is compared with nothing, so it must not come of how the file was saved.
fn refuse_if_misread(
    Listed { text, line, is_quoted, .. }: &Listed,
    foreign: &HashSet<String>,
) -> Result<()> {
    if let Some(next) = text.lines().nth(1).filter(|_| !is_quoted) {
        bail!(
            "line {}: \"{}\" is no row of nvtx_sum, and the other side has no name that goes on with it. Delete it",
            line + 1,
            text::printable(next)
        );
    }
    if text.contains("\\x") && foreign.contains(&ascii_part(text)) {
        bail!(
            "line {line}: this name is not UTF-8, and the other side has one like it that is. Save the file as UTF-8"
        );
    }
    Ok(())
}

/// Also without the bytes that are spelled `\xNN`.
fn ascii_part(text: &str) -> String {
    let pieces = text.split("\\x").enumerate();
    pieces
        .flat_map(|(place, piece)| piece.chars().skip(if place > 0 { 2 } else { 0 }))
        .filter(char::is_ascii)
        .collect()
}
