//! Writes a report in each of the output formats.

pub mod budget_columns;
pub mod chains;
pub mod columns;
pub mod configuration;
pub mod csv;
pub mod ending;
pub mod grid;
pub mod hidden;
pub mod incidents;
pub mod json;
pub mod labels;
pub mod notes;
mod nsys;
mod open;
pub mod probe;
pub mod signs;
mod table;
pub mod toml;
pub mod tree;

pub use nsys::NsysReport;

use crate::report::Report;
use anyhow::Result;

/// Those that need only the report.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Table,
    Json,
    Csv,
    NsysCsv,
}

/// Where the output will be read.
#[derive(Clone, Copy)]
pub struct Medium {
    pub is_terminal: bool,
    /// The longest line that fits, if there is a limit.
    pub columns: Option<usize>,
}

impl Format {
    pub fn render(self, report: &Report, nsys: NsysReport, medium: Medium) -> Result<Vec<u8>> {
        match self {
            Self::Table => Ok(table::render(report, medium.columns).into_bytes()),
            Self::Json => Ok(json::pretty(report)?.into_bytes()),
            Self::Csv => csv::plain(report),
            Self::NsysCsv => nsys.render(report, medium.is_terminal),
        }
    }

    /// What the reader must know, and this format has no place for.
    pub fn warnings(self, report: &Report, nsys: NsysReport) -> Vec<String> {
        let mut warnings = Vec::new();
        if self != Self::Table && report.nothing_recorded {
            warnings.push(notes::NOTHING_RECORDED.into());
        }
        if matches!(self, Self::Csv | Self::NsysCsv) {
            if self == Self::Csv {
                warnings.extend(report.ranges.iter().flat_map(notes::on_range));
                warnings.extend(report.ranges.iter().filter_map(notes::on_gpu_time));
                warnings.extend(report.gpu.iter().flat_map(notes::on_gpu_work));
                warnings.extend(report.supervision().flat_map(notes::on_supervision));
            } else {
                warnings.extend(nsys.warnings(report));
            }
            let has_chains = self == Self::Csv && !report.chains.is_empty();
            warnings.extend(
                has_chains.then(|| "Chains are in the table and in JSON, and not in CSV.".into()),
            );
            warnings.extend(notes::on_open(report));
            warnings.extend(notes::on_degraded(&report.runs));
            warnings.extend(notes::on_missing(report, &report.runs));
            warnings.extend(report.health.findings().map(|finding| notes::on_finding(&finding)));
        }
        if self == Self::Json {
            warnings.extend(report.chains.iter().flat_map(chains::caveats));
        }
        if self != Self::Table {
            warnings.extend(report.unmatched.iter().map(notes::on_unmatched));
        }
        warnings
    }
}
