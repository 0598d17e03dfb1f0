//! How `run` reaches code that was not relinked, and what it says where it does not.

use crate::command::check::injection::{self, Obstacle, SHARED_RUNTIME, VARIABLE};
use crate::command::check::{Checker, Mode, Root, Search};
use crate::command::installation;
use crate::text;
use anyhow::Result;
use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

pub struct Reach {
    /// `None` if it is not found, which starting it will report.
    program: Option<PathBuf>,
    checker: Checker,
    way: Way,
}

enum Way {
    Injected(PathBuf),
    /// The variable was set already, to this.
    Inherited(OsString),
    Declined,
    /// For the sake of the program's own allocator.
    Withheld,
    Blocked(Obstacle),
}

impl Reach {
    pub fn new(program: &OsStr, relinked_only: bool) -> Result<Self> {
        let search = Search::new(Root::new("/".as_ref())?, env::var_os("LD_LIBRARY_PATH"));
        let checker = Checker { search, mode: Mode::Plain, allowed: Vec::new() };
        let program = locate(program);
        let way = match env::var_os(VARIABLE) {
            Some(value) => Way::Inherited(value),
            None if relinked_only => Way::Declined,
            None => match injection::runtime_for(program.as_deref(), &checker.search) {
                Ok(_)
                    if program
                        .as_ref()
                        .is_some_and(|it| checker.is_safer_without_injection(it)) =>
                {
                    Way::Withheld
                }
                runtime => runtime.map_or_else(Way::Blocked, Way::Injected),
            },
        };
        Ok(Self { program, checker, way })
    }

    pub fn variable(&self) -> Option<(&str, &Path)> {
        let Way::Injected(runtime) = &self.way else { return None };
        Some((VARIABLE, runtime))
    }

    /// For a program that wrote a log: what that lacks, if it is known to lack something.
    pub fn shortfall(self) -> Option<String> {
        match &self.way {
            Way::Inherited(value) if !is_shared_runtime(value) => Some(taken_by(value)),
            Way::Blocked(obstacle @ (Obstacle::NoRuntime | Obstacle::OtherTarget)) => {
                let checked = self.checker.check(&self.program?).ok()?;
                let names = checked.awaiting_injection().join(", ");
                (!names.is_empty()).then(|| format!("the log lacks {names}, because {obstacle}"))
            }
            Way::Withheld => Some(format!(
                "the program has its own malloc, where loading a library may hang, so {VARIABLE} was \
                 left unset. Set it yourself to record plugins that were not relinked"
            )),
            _ => None,
        }
    }

    /// For one that wrote none.
    pub fn cause_of_silence(&self) -> String {
        let not_relinked = |cause: &dyn std::fmt::Display| {
            format!("It was not relinked, and other code is out of reach: {cause}. {}", link_line())
        };
        match &self.way {
            Way::Inherited(value) if !is_shared_runtime(value) => format!("{}.", taken_by(value)),
            Way::Injected(_) | Way::Inherited(_) | Way::Withheld => format!(
                "No NVTX call reached Rangekeeper. The code has no annotations, they are switched \
                 off (by NVTX_DISABLE, or a setting of its own), or the process that has them is \
                 static or was started without RANGEKEEPER_OUT and {VARIABLE}. `rangekeeper check` \
                 tells which files have some."
            ),
            Way::Declined => not_relinked(&"--relinked-only was given"),
            Way::Blocked(Obstacle::Strict) => {
                "It has the strict library, which gives its frames to the program's own sink."
                    .into()
            }
            Way::Blocked(obstacle @ Obstacle::Privileged) => {
                format!("The library ignores the environment, because {obstacle}.")
            }
            Way::Blocked(obstacle) => not_relinked(obstacle),
        }
    }
}

/// As `execvp` does.
fn locate(program: &OsStr) -> Option<PathBuf> {
    if program.as_encoded_bytes().contains(&b'/') {
        return Some(program.into());
    }
    let folders = env::var_os("PATH").unwrap_or_else(|| "/bin:/usr/bin".into());
    let mut files = env::split_paths(&folders).map(|folder| folder.join(program));
    files.find(|it| {
        it.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
    })
}

/// A bare name is left to the loader's search.
fn is_shared_runtime(value: &OsStr) -> bool {
    let real = Path::new(value).canonicalize();
    value == SHARED_RUNTIME || real.is_ok_and(|path| path.ends_with(SHARED_RUNTIME))
}

fn taken_by(value: &OsStr) -> String {
    format!(
        "{VARIABLE} is set to \"{}\", which is not the shared runtime, and takes the calls of \
         NVIDIA's headers. Unset it to record them",
        text::path(value.as_ref())
    )
}

fn link_line() -> String {
    let library = installation::library("librangekeeper.a");
    let folder = library.as_deref().and_then(Path::parent).map(text::path);
    let folder = folder.as_deref().unwrap_or("<prefix>/lib");
    format!("Add the library to its link line:\n\n    c++ app.o -L{folder} -lrangekeeper\n")
}
