//! The `STATUS=` assignment, which `systemctl status` shows.

use heapless::Vec;
use rangekeeper_core::model::status::FAILING;
use rangekeeper_core::model::status::state::{MISSING, STALLED, is_failing};
use rangekeeper_core::model::{Name, Rule, scope};
use rangekeeper_ffi::state::RECORDER;
use rangekeeper_ffi::status_text;

/// It has space for a name, a domain and our own words.
pub type Line = Vec<u8, { 2 * size_of::<Name>() + 128 }>;

/// It names the first budget that is failing, or else has the status's own text.
pub fn of(status: u32) -> Line {
    let mut line = Line::new();
    add(&mut line, b"STATUS=");
    let budgets = RECORDER.names.rules.budgets().take_while(|_| status & FAILING != 0);
    let mut failing = budgets
        .map(|rule| (rule, RECORDER.state(rule, status)))
        .filter(|(_, state)| is_failing(*state));
    match failing.next() {
        Some((rule, state)) => add_failure(&mut line, rule, state, failing.count()),
        None => add(&mut line, status_text::of(status).to_bytes()),
    }
    line
}

fn add_failure(line: &mut Line, rule: &Rule, state: u8, others: usize) {
    let [domain, name] = RECORDER.names.of_rule(rule).map(|it| it.map_or(&[][..], |it| it.bytes()));
    add(line, b"degraded: ");
    add_quoted(line, name);
    if rule.scope == scope::DOMAIN && !domain.is_empty() {
        add(line, b" in ");
        add_quoted(line, domain);
    }
    let how: &[u8] = match state {
        STALLED => b" is stalled",
        MISSING => b" is missing",
        _ => b" never ran",
    };
    add(line, how);
    if others != 0 {
        add(line, Name::numbered(b" (and ", others as u32).bytes());
        add(line, b" more)");
    }
}

/// A line break would begin another assignment, and systemd drops a line that is not UTF-8.
fn add_quoted(line: &mut Line, text: &[u8]) {
    add(line, b"\"");
    for chunk in text.utf8_chunks() {
        let invalid = chunk.invalid().first().map(|_| '?');
        for character in chunk.valid().chars().chain(invalid) {
            let shown = if is_plain(character) { character } else { '?' };
            add(line, shown.encode_utf8(&mut [0; 4]).as_bytes());
        }
    }
    add(line, b"\"");
}

/// To systemd, Unicode's noncharacters are not UTF-8.
fn is_plain(character: char) -> bool {
    let code = u32::from(character);
    !character.is_control() && !(0xFDD0..=0xFDEF).contains(&code) && code & 0xFFFE != 0xFFFE
}

fn add(line: &mut Line, text: &[u8]) {
    let _ = line.extend_from_slice(text);
}
