//! Judges one module of a process, and says what would mend it.

mod routes;
mod strict;

use super::elf::{Elf, INJECT, Runtime};
use super::process::{Module, Process};
use super::{Mode, injection};
use serde::Serialize;
use std::path::Path;

/// Libraries of the C and C++ runtimes. They have no annotations, so they need not be found.
const SYSTEM: &str = "libc libm libdl librt libpthread libutil libgcc_s libstdc++ libatomic \
    ld-linux ld-linux-x86-64 ld-linux-aarch64 ld-linux-armhf";
/// NVIDIA's libraries of `nvtx*` functions. They hold the headers' code only to pass calls on.
const FORWARDERS: &str = "libnvToolsExt libnvtx3interop";
const SHARED_RUNTIME: &str = "librangekeeper_shared_runtime";

/// Whether a module's calls are recorded.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Coverage {
    Recorded,
    NoAnnotations,
    NotRecorded,
    NotStrict,
    CannotTell,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Annotations {
    /// The code of the version 3 headers, which goes by the hook.
    Headers,
    /// Calls to `nvtx*` functions.
    Calls,
    None,
    /// The file was not read, or the linker has bound whatever calls it has.
    Unknown,
}

/// A library, and the place of the module that holds it.
type Holder = (Runtime, usize);

pub struct Finding {
    pub annotations: Annotations,
    pub verdict: Coverage,
    pub reaches: Option<Holder>,
    pub needs_injection: bool,
    pub reason: Option<String>,
    pub fix: Option<String>,
}

/// A verdict that does not pass, with its reason and its fix.
struct Fault(Coverage, String, String);

impl Coverage {
    pub fn passes(self) -> bool {
        matches!(self, Self::Recorded | Self::NoAnnotations)
    }
}

struct Judge<'a> {
    process: &'a Process,
    index: usize,
    module: &'a Module,
    is_strict: bool,
}

pub fn judge(process: &Process, index: usize, mode: Mode) -> Finding {
    let is_strict = mode == Mode::Strict;
    let judge = Judge { process, index, module: &process.modules[index], is_strict };
    let annotations = judge.annotations();
    let followed = match judge.module.elf() {
        Some(elf) => judge.follow(elf, annotations),
        None if annotations == Annotations::None => Ok(None),
        None => Err(judge.unread()),
    };
    let needs_injection = matches!(followed, Err(Fault(Coverage::NotRecorded, ..)))
        && !is_strict
        && injection::obstacle(process).is_none()
        && judge.can_be_injected();
    if needs_injection && mode == Mode::Injected {
        return Finding {
            annotations,
            verdict: Coverage::Recorded,
            reaches: process.main_runtime(),
            needs_injection,
            reason: Some(format!("Its calls arrive through {}.", injection::VARIABLE)),
            fix: None,
        };
    }
    let reaches = *followed.as_ref().unwrap_or(&None);
    let (verdict, reason, fix) = match followed.and_then(|reaches| judge.hold_to_strict(reaches)) {
        Err(Fault(verdict, reason, fix)) => (verdict, Some(reason), Some(fix)),
        Ok(()) if reaches.is_some() => (Coverage::Recorded, judge.remark(reaches), None),
        Ok(()) => (Coverage::NoAnnotations, None, None),
    };
    Finding { annotations, verdict, reaches, needs_injection, reason, fix }
}

fn is_among(list: &str, module: &Module) -> bool {
    let name = Path::new(&module.name).file_name().unwrap_or_default().to_string_lossy();
    list.split(' ').any(|known| name.split(".so").next() == Some(known))
}

fn calls(elf: &Elf) -> impl Iterator<Item = &'static str> {
    elf.dynamic.imports.iter().copied().filter(|symbol| *symbol != INJECT)
}

impl Judge<'_> {
    fn name(&self, index: usize) -> String {
        self.process.modules[index].shown()
    }

    /// The flag that suits the rest of the process.
    fn flag(&self) -> &'static str {
        match self.process.main_runtime() {
            _ if self.is_strict => "-lrangekeeper_strict",
            Some((Runtime::Strict, _)) => "-lrangekeeper_strict",
            Some((_, holder)) if is_among(SHARED_RUNTIME, &self.process.modules[holder]) => {
                "-lrangekeeper_shared"
            }
            _ => "-lrangekeeper",
        }
    }

    fn annotations(&self) -> Annotations {
        match self.module.elf() {
            None if self.module.elf.is_none() && is_among(SYSTEM, self.module) => Annotations::None,
            None => Annotations::Unknown,
            Some(_) if is_among(FORWARDERS, self.module) => Annotations::None,
            Some(elf) if elf.has_header_code => Annotations::Headers,
            Some(elf) if calls(elf).next().is_some() => Annotations::Calls,
            Some(elf) if elf.runtime.is_some() || elf.is_unmarked => Annotations::Unknown,
            Some(_) => Annotations::None,
        }
    }

    fn unread(&self) -> Fault {
        let asker = self.name(self.module.needed_by.unwrap_or(0));
        if let Some(Err(error)) = &self.module.elf {
            let reason = format!("{asker} needs it, but it cannot be read ({error:#}).");
            return Fault(Coverage::CannotTell, reason, "Install it again.".into());
        }
        let fix = "Add its folder to LD_LIBRARY_PATH, give the target's files with --sysroot, or --allow it.";
        Fault(Coverage::CannotTell, format!("{asker} needs it, but it was not found."), fix.into())
    }
}
