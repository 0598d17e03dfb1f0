//! Follows a module's NVTX calls to where they end.

use super::{Annotations, Coverage, FORWARDERS, Fault, Holder, Judge, SYSTEM, calls, is_among};
use crate::command::check::elf::{Elf, INJECT, Runtime};

impl Judge<'_> {
    /// A file may have objects of both routes, and then each must arrive.
    pub(super) fn follow(
        &self,
        elf: &Elf,
        annotations: Annotations,
    ) -> Result<Option<Holder>, Fault> {
        if elf.is_unmarked {
            return Err(self.unmarked(self.index));
        }
        if elf.has_stubs {
            let reason =
                "It defines nvtx* functions of its own, which take the place of Rangekeeper's.";
            let fix = "Link it without the object or archive that has them.";
            return Err(Fault(Coverage::CannotTell, reason.into(), fix.into()));
        }
        let own = elf.runtime.map(|runtime| (runtime, self.index));
        let by_hook = (annotations == Annotations::Headers).then(|| self.follow_hook(elf, own));
        let routes = by_hook.into_iter().chain(calls(elf).map(|symbol| self.bind(symbol)));
        let reaches = routes.collect::<Result<Vec<_>, _>>()?.first().copied().or(own);
        let Some((Runtime::Strict, holder)) = reaches else { return Ok(reaches) };
        let name = self.name(holder);
        if elf.hook == Some(Runtime::SelfStarting) {
            let reason = format!(
                "It links -lrangekeeper, but its calls go to the strict library in {name}. \
                 That ignores RANGEKEEPER_OUT, and records only if it is initialised."
            );
            let fix = format!("Link it and {name} with the same one of the two libraries.");
            return Err(Fault(Coverage::CannotTell, reason, fix));
        }
        if let Some((_, first)) = self.process.main_runtime().filter(|it| it.1 != holder) {
            let first = self.name(first);
            let reason = format!(
                "Its calls go to a strict library apart from that in {first}, which records only \
                 if {name} initialises it too."
            );
            let fix =
                "Keep rangekeeper_* and nvtx* global in both, and link them without -Bsymbolic.";
            return Err(Fault(Coverage::CannotTell, reason, fix.into()));
        }
        Ok(reaches)
    }

    /// Whether each route that does not arrive ends in NVIDIA's loader, which obeys the variable.
    pub(super) fn can_be_injected(&self) -> bool {
        let Some(elf) = self.module.elf() else { return false };
        let is_forwarded = |symbol| {
            let definer = self.process.definer(symbol).map(|(index, _)| index);
            definer.is_some_and(|index| is_among(FORWARDERS, &self.process.modules[index]))
        };
        (elf.has_loader || !elf.has_header_code)
            && (elf.hook.is_none() || elf.runtime.is_some() || self.bind(INJECT).is_ok())
            && calls(elf).all(|symbol| self.bind(symbol).is_ok() || is_forwarded(symbol))
    }

    fn follow_hook(&self, elf: &Elf, own: Option<Holder>) -> Result<Holder, Fault> {
        if elf.hook.is_some() {
            // Without a relocation, the linker has bound the hook to the file's own library.
            let bound = own.filter(|_| !elf.dynamic.imports.contains(INJECT));
            return bound.map_or_else(|| self.bind(INJECT), Ok);
        }
        let flag = self.flag();
        let reason = match own {
            Some(_) => "It has the library's runtime, but not the hook that leads there.",
            None => "It has the code of NVTX's headers, and no hook of Rangekeeper's.",
        };
        let mut fix = format!("Relink it with {flag} after its objects, and name no *_runtime.a.");
        if self.is_strict {
            fix.insert_str(0, "Compile it with -DNVTX_NO_IMPL. ");
        }
        if self.index == 0 && !elf.is_executable && flag == "-lrangekeeper" {
            fix += " For a plugin of a host that is not relinked, take -lrangekeeper_shared.";
        }
        if self.module.needed_by.is_some() {
            fix += " Each shared library needs its own hook.";
        }
        Err(Fault(Coverage::NotRecorded, reason.into(), fix))
    }

    fn bind(&self, symbol: &str) -> Result<Holder, Fault> {
        let flag = self.flag();
        let definer = self.process.definer(symbol);
        let before = &self.process.modules[..definer.map_or(self.process.modules.len(), |it| it.0)];
        let unread = before.iter().find(|it| it.elf().is_none() && !is_among(SYSTEM, it));
        let is_program = self.process.modules[0].elf().is_some_and(|elf| elf.is_executable);
        let replace = |name: String| {
            let reason = format!("Its calls of {symbol} go to {name}, and not to Rangekeeper.");
            let fix = format!("Link {} with {flag} in place of {name}.", self.name(0));
            Fault(Coverage::NotRecorded, reason, fix)
        };
        Err(match (definer, unread) {
            (_, Some(unread)) if is_among(FORWARDERS, unread) && symbol != INJECT => {
                replace(unread.shown())
            }
            // A library that was not found could come first, but has a verdict of its own.
            (Some((index, Elf { runtime: Some(runtime), .. })), _) => return Ok((*runtime, index)),
            (Some((index, elf)), _) if elf.is_unmarked => self.unmarked(index),
            (Some((index, _)), _) => replace(self.name(index)),
            (None, Some(unread)) => Fault(
                Coverage::CannotTell,
                format!("It needs {symbol}, which may be in {}.", unread.shown()),
                format!("Check again when {} can be read.", unread.shown()),
            ),
            (None, None) if is_program => Fault(
                Coverage::NotRecorded,
                format!("It needs {symbol}, which no file defines."),
                format!("Relink it with {flag}."),
            ),
            (None, None) => Fault(
                Coverage::CannotTell,
                format!("It leaves {symbol} to the program that loads it."),
                format!("Check that program, or relink this with {flag}."),
            ),
        })
    }

    fn unmarked(&self, index: usize) -> Fault {
        let name = self.name(index);
        Fault(
            Coverage::CannotTell,
            format!(
                "{name} seems to hold Rangekeeper, but has no note that says how. Another release \
                 linked it, or the note was removed."
            ),
            format!("Relink {name} with this release, and keep the section .note.rangekeeper."),
        )
    }

    /// What there is to know about calls that are recorded.
    pub(super) fn remark(&self, reaches: Option<Holder>) -> Option<String> {
        let (runtime, holder) = reaches?;
        let (_, first) = self.process.main_runtime()?;
        let own = self.module.elf()?.hook;
        if own.is_some_and(|own| own != runtime) {
            Some(format!(
                "It links the other library, but that in {} comes first.",
                self.name(holder)
            ))
        } else if holder != first {
            // A hook starts a runtime. The shared one has none, and waits for a module's.
            let is_started = holder != self.index || own.is_some();
            is_started.then(|| {
                format!("It makes a run of its own, apart from that of {}.", self.name(first))
            })
        } else if runtime == Runtime::Strict && holder == self.index {
            Some("The strict library writes nothing until rangekeeper_init is called.".into())
        } else if own.is_some() && self.annotations() == Annotations::Unknown {
            Some("The linker has bound its NVTX calls, so the file does not show whether it has any.".into())
        } else {
            None
        }
    }
}
