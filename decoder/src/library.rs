//! The decoder for other Rust programs.

use crate::decode::Log;
use crate::input::{self, Input, Reading, Take};
use crate::report;
use anyhow::Result;
use serde::Serialize;
use std::path::Path;
use std::{fmt, io};

/// Reads logs, and merges their runs. A frame that is given twice counts once.
#[derive(Default)]
pub struct Decoder(Log);

/// Why an input could not be read, or not whole. What was read before it is kept.
#[derive(Debug)]
pub struct Error(anyhow::Error);

/// What `rangekeeper report` shows. Serialised, it is that command's JSON, with `chains` empty.
#[derive(Serialize)]
#[serde(transparent)]
pub struct Report(report::Report);

/// The chief figures of a range, over all the runs. Times are nanoseconds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Range {
    /// Empty for the default domain.
    pub domain: String,
    /// Empty for none.
    pub category: String,
    /// A byte that is not UTF-8 reads `\xNN`. Nothing else is escaped.
    pub name: String,
    /// Finished instances.
    pub count: u64,
    /// The sum of their durations.
    pub total_ns: u64,
    /// The shortest, if there is any.
    pub min_ns: Option<u64>,
    /// The longest that was observed.
    pub max_ns: Option<u64>,
    /// The median.
    pub p50_ns: Option<u64>,
    /// The 99th percentile.
    pub p99_ns: Option<u64>,
    /// How many of `count` the percentiles rest on.
    pub percentile_samples: u64,
    /// Overruns and underruns, if it had a budget.
    pub misses: Option<u64>,
}

impl Decoder {
    /// One that has read nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads a file or a folder, in any format that the command opens. A folder's files without a
    /// frame are passed over. If some cannot be read, the rest are, and the error is the first one's.
    pub fn read_path(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.read_with(|take| Input::path(path.as_ref(), 0)?.read(take))
    }

    /// Reads a stream to its end. A frame must not be split between two calls.
    pub fn read(&mut self, stream: impl io::Read) -> Result<(), Error> {
        self.read_with(|take| input::read_stream("the stream", stream, take))
    }

    fn read_with(&mut self, read: impl FnOnce(Take<'_>) -> Result<Reading>) -> Result<(), Error> {
        let reading = read(&mut |frame| Ok(self.0.add(frame).map(drop)?)).map_err(Error)?;
        self.0.damage += reading.damage;
        reading.failures.into_iter().next().map_or(Ok(()), |first| Err(Error(first)))
    }

    /// Of all that has been read so far.
    pub fn report(&self) -> Report {
        let mut report = report::Report::merged(self.0.settled().as_ref().unwrap_or(&self.0));
        report.sort(|row| Some(row.durations()?.total_ns));
        Report(report)
    }
}

impl Report {
    /// The greatest total first.
    pub fn ranges(&self) -> impl Iterator<Item = Range> {
        self.0.ranges.iter().map(|report::Range { id, durations, supervision, .. }| Range {
            domain: id.domain.text(),
            category: id.category.text(),
            name: id.name.text(),
            count: durations.count,
            total_ns: durations.total_ns,
            min_ns: durations.min_ns,
            max_ns: durations.max_ns,
            p50_ns: durations.p50_ns,
            p99_ns: durations.p99_ns,
            percentile_samples: durations.percentile_samples,
            misses: supervision.misses,
        })
    }

    /// The name and value of each health counter that is not zero. They say what the figures lack.
    pub fn health(&self) -> impl Iterator<Item = (String, u64)> {
        self.0.health.findings().map(|finding| (finding.name.into(), finding.value))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#}", self.0)
    }
}

impl std::error::Error for Error {}
