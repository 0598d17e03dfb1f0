//! What there is to say of an input, besides its frames.

use super::folder::Listing;
use super::foreign::{Absence, Frameless};
use super::part::Found;
use super::scan::Damage;
use crate::limits::PastLimit;
use crate::text;
use anyhow::{Error, Result, anyhow, bail, ensure};
use std::io::{self, ErrorKind};

#[derive(Default)]
pub struct Reading {
    pub damage: Damage,
    /// A folder's files that could not be read.
    pub failures: Vec<Error>,
    pub frameless: Frameless,
}

impl Reading {
    pub(super) fn of_file(name: &str, found: Result<Found>) -> Result<Self> {
        let Found { damage, absence, members } = found?;
        if let Some(absence) = absence {
            match members.passed_over {
                Some((_, first)) => bail!(
                    "no file in this archive has a whole Rangekeeper frame. The first is {first}"
                ),
                None => bail!(absence.cause),
            }
        }
        let mut reading = Self { damage, ..Self::default() };
        reading.frameless.add_members(name, members);
        Ok(reading)
    }

    /// Takes a result for each file of the listing, in its order.
    pub(super) fn of_folder(
        listing: &Listing,
        results: impl Iterator<Item = Result<Found>>,
    ) -> Result<Self> {
        let failures = listing.failures.iter().map(|failure| anyhow!("{failure:#}")).collect();
        let (mut reading, mut has_frames) = (Self { failures, ..Self::default() }, false);
        for (path, result) in listing.files.iter().zip(results) {
            let name = text::path(path);
            reading.damage += result.as_ref().map(|found| found.damage).unwrap_or_default();
            match result {
                Ok(Found { absence: None, members, .. }) => {
                    has_frames = true;
                    reading.frameless.add_members(&name, members);
                }
                Ok(Found { absence: Some(absence), .. }) => reading.frameless.add(&name, &absence),
                Err(error) => match error.downcast_ref::<io::Error>().map(io::Error::kind) {
                    Some(ErrorKind::NotFound) => reading.frameless.add(&name, &Absence::DELETED),
                    Some(ErrorKind::BrokenPipe) => return Err(error),
                    _ if error.is::<PastLimit>() => return Err(error),
                    _ => reading.failures.push(error.context(name)),
                },
            }
        }
        let is_explained = has_frames || !reading.failures.is_empty();
        let first = reading
            .frameless
            .passed_over
            .as_ref()
            .map(|(_, first)| format!(". The first is {first}"));
        ensure!(
            is_explained,
            "no file in this folder has a whole Rangekeeper frame{}",
            first.unwrap_or_default()
        );
        Ok(reading)
    }
}
