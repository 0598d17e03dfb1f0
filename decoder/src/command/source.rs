//! What a page or an export is made from.

use crate::command::incident::Spool;
use crate::command::select::Patterns;
use crate::decode::{Log, Reread};
use crate::report::Report;

pub struct Source<'a> {
    pub log: &'a Log,
    /// That of `log`. Only its rows are shown.
    pub report: &'a Report,
    /// It may be empty for a format without incidents.
    pub incidents: &'a Spool,
    /// What has chosen the report's rows, and chooses incidents.
    pub rows: &'a Patterns,
    pub replay: Reread<'a>,
}
