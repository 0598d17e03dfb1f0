//! The word that ends what lanes remember, and the stamps that are made from it.

use super::*;
use crate::model::{DomainId, StringId};
use std::collections::BTreeSet;

const KINDS: [Kind; 3] = [Kind::PushPop, Kind::StartEnd, Kind::Mark];

fn begun() -> Epoch {
    let epoch = Epoch::new();
    epoch.begin();
    epoch
}

#[test]
fn nothing_is_remembered_once_the_number_has_come_half_way_round() {
    let epoch = begun();
    epoch.word.fetch_add((1 << 63) - ONE, Relaxed);
    let remembers = [(); 3].map(|()| {
        epoch.advance();
        epoch.site(Kind::PushPop, 0, 0).may_be_remembered()
    });
    assert_eq!(remembers, [true, false, false]);
}

#[test]
fn a_call_that_must_be_seen_each_time_stays_so_in_a_spent_epoch() {
    let site = begun().site(Kind::PushPop, 0, 0);
    assert!(!site.forgotten_if(true).forgotten_if(true).may_be_remembered());
}

#[test]
fn each_kind_category_and_form_has_a_stamp_of_its_own_and_none_is_zeros() {
    let (epoch, mut stamps) = (begun(), BTreeSet::from([0]));
    for (kind, category) in KINDS.into_iter().flat_map(|it| (0..16).map(move |at| (it, at))) {
        for form in [Form::Registered, Form::Narrow, Form::Wide] {
            assert!(stamps.insert(epoch.site(kind, 0, category).stamp(form).0));
        }
    }
}

#[test]
fn neighbouring_kinds_categories_and_keys_have_places_of_their_own_in_a_cache() {
    let (epoch, all) =
        (begun(), || KINDS.into_iter().flat_map(|it| (0..4).map(move |at| (it, at))));
    let by_handles = all().map(|(kind, category)| epoch.site(kind, 0, category.into()));
    let by_keys =
        all().map(|(kind, it)| epoch.site_of(RowKey::new(kind, DomainId::DEFAULT, StringId(it))));
    for sites in [Vec::from_iter(by_handles), Vec::from_iter(by_keys)] {
        assert_eq!(BTreeSet::from_iter(sites.iter().map(|it| it.offset % 256)).len(), 12);
    }
}
