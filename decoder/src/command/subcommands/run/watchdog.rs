//! Hands systemd's watchdog on to the program, where `run` is a service's main process.

use std::env;
use std::ffi::OsStr;
use std::process::{self, Command};

/// Only the process that `WATCHDOG_PID` names feeds the watchdog. Without the variable, the program's own
/// children would too. A child's id is not known before it is started, so a shell sets it and becomes the program.
const AS_THE_WATCHED_PROCESS: &str = r#"export WATCHDOG_PID=$$; exec "$@""#;

/// The command that starts `program`, to which its arguments are still to be added.
pub fn command_for(program: &OsStr) -> Command {
    let is_asked_for = env::var_os("RANGEKEEPER_WATCHDOG").is_some_and(|it| !it.is_empty());
    let is_ours = env::var("WATCHDOG_PID").is_ok_and(|id| id.parse() == Ok(process::id()));
    if !(is_asked_for && is_ours) {
        return Command::new(program);
    }
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", AS_THE_WATCHED_PROCESS, "rangekeeper"]).arg(program);
    shell
}
