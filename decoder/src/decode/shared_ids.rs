//! A run that is too short to show an id goes by what the others show, so that their rows merge.

use super::Run;
use super::namesakes::Key;
use rangekeeper_core::frame::records::space;
use rangekeeper_core::model::fields::{Choice, Fields, ID};
use std::collections::{BTreeSet, HashMap};

/// A kind, a domain's name, and a row's name with `#` for every number.
type Outline = (u8, Option<Vec<u8>>, Vec<u8>);

pub fn share_ids<'a>(runs: impl IntoIterator<Item = &'a mut Run>) {
    let runs = Vec::from_iter(runs);
    if runs.len() < 2 {
        return;
    }
    let mut folded = HashMap::<Outline, BTreeSet<Vec<u8>>>::new();
    let mut ambiguous = Vec::new();
    for run in runs {
        let mut one_offs = BTreeSet::new();
        for (key, name) in run.folds().open_names(run) {
            let outline = outline(run, key, &name);
            if name.contains(&ID) {
                folded.entry(outline).or_default().insert(name);
            } else {
                one_offs.insert((key, outline));
            }
        }
        ambiguous.extend((!one_offs.is_empty()).then_some((run, one_offs)));
    }
    for (run, one_offs) in ambiguous {
        let names = one_offs.iter().filter_map(|(key, outline)| {
            // One shows where the id is as well as any other.
            Some((*key, folded.get(outline)?.first()?.clone()))
        });
        run.fold_like(names.collect());
    }
}

fn outline(run: &Run, (kind, domain, _): Key, name: &[u8]) -> Outline {
    let domain = run.texts.get(space::DOMAIN, domain).map(|text| text.bytes.clone());
    (kind, domain, Fields::of(name).folded(Choice::ALL).bytes().to_vec())
}
