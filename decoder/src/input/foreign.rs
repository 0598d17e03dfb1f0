//! Says what an input without frames is.

use super::Damage;
use memchr::memmem;

/// Why the input that begins with `head` gave no frame.
pub fn cause(head: &[u8], damage: Damage) -> &'static str {
    if head.is_empty() {
        "the log is empty: its program ended within the first window without a normal exit, or has \
         only just started"
    } else if is_nsight_report(head) {
        "this is an Nsight Systems report, not a Rangekeeper log: read it with `nsys stats`"
    } else if is_nsight_export(head) {
        "this is an SQLite export of an Nsight Systems report, not a Rangekeeper log: read it with \
         `nsys stats`"
    } else if damage.frames > 0 {
        "no whole Rangekeeper frame is in it: it is cut short, damaged or not a log"
    } else {
        "not a Rangekeeper log: no frame is in it"
    }
}

/// A report (`.nsys-rep`, once `.qdrep`), or the raw `.qdstrm`, whose title follows a short marker.
fn is_nsight_report(head: &[u8]) -> bool {
    let titles = ["NVIDIA Tegra Profiler", "NVIDIA Nsight Systems Stream"];
    let opening = head.get(..64).unwrap_or(head);
    titles.iter().any(|title| memmem::find(opening, title.as_bytes()).is_some())
}

fn is_nsight_export(head: &[u8]) -> bool {
    let tables = ["StringIds", "TARGET_INFO_", "NVTX_EVENTS"];
    head.starts_with(b"SQLite format 3\0")
        && tables.iter().any(|table| memmem::find(head, table.as_bytes()).is_some())
}
