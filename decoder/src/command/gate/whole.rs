//! Whether the logs are all there.

use super::{Check, Outcome};
use crate::command::render::notes;
use crate::command::units;
use crate::report::Report;

pub const PASSED_OVER: &str = "files_passed_over";
const COMPLETE: &str = "complete";

/// What the inputs held besides runs.
#[derive(Clone, Copy, Default)]
pub struct Unread {
    pub has_failed: bool,
    /// A folder's or an archive's files without a frame.
    pub files: u64,
}

/// No allowance covers this.
pub fn unreadable() -> Check {
    Check::new(COMPLETE, Outcome::Failed, "A log could not be read. Standard error names it.")
}

pub fn check(report: &Report, unread: Unread) -> Vec<Check> {
    let failed = |name: &str, message| Check::new(name, Outcome::Failed, message);
    let losses = notes::on_losses_by_name(report).into_iter();
    let mut checks: Vec<_> = losses.map(|(name, note)| failed(&name, note)).collect();
    if unread.files > 0 {
        let files = units::counted(unread.files, "file");
        let cause = "A program that died in its first window leaves an empty one.";
        let message = format!("A folder or an archive has {files} without a frame. {cause}");
        checks.push(failed(PASSED_OVER, message));
    }
    if unread.has_failed {
        checks.push(unreadable());
    } else if report.runs.iter().all(|run| run.frames == 0) {
        checks.push(failed(COMPLETE, "No window of any run was chosen.".into()));
    } else if checks.is_empty() {
        let message = format!("No run lacks anything: {}.", notes::coverage(&report.runs));
        checks.push(Check::new(COMPLETE, Outcome::Passed, message));
        // A serial line has noise, but this could also be a packed log that was appended.
        if let bytes @ 1.. = report.health.skipped_bytes() {
            let message = format!("It has {} in no frame.", units::counted(bytes, "byte"));
            checks.push(Check::new("skipped_bytes", Outcome::Allowed, message));
        }
    }
    checks
}
