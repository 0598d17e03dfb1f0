//! What `--strict` asks besides: only the strict library, and nothing that loads a tool.

use super::{Coverage, FORWARDERS, Fault, Holder, Judge, SYSTEM, is_among};
use crate::command::check::elf::Runtime;
use crate::command::check::process::Module;

impl Judge<'_> {
    pub(super) fn hold_to_strict(&self, reaches: Option<Holder>) -> Result<(), Fault> {
        let Some(elf) = self.module.elf().filter(|_| self.is_strict) else { return Ok(()) };
        let (mut reasons, mut fixes) = (Vec::new(), Vec::new());
        let mut add = |reason: &str, fix: &str| {
            reasons.push(reason.to_owned());
            fixes.push(fix.to_owned());
        };
        let has_loader = "It holds NVIDIA's injection loader.";
        if elf.has_loader && is_among(FORWARDERS, self.module) {
            let asker = self.name(self.module.needed_by.unwrap_or(0));
            add(has_loader, &format!("Link {asker} without it."));
        } else if elf.has_loader {
            add(has_loader, "Compile all its objects with -DNVTX_NO_IMPL.");
        }
        let may_be_there = |it: &Module| match it.elf() {
            Some(elf) => elf.runtime.is_some() || elf.is_unmarked,
            None => !is_among(SYSTEM, it),
        };
        if elf.runtime == Some(Runtime::SelfStarting) {
            add("It holds the self-starting library.", "Link it with -lrangekeeper_strict alone.");
        } else if let Some((Runtime::SelfStarting, holder)) = reaches {
            let holder = self.name(holder);
            add(
                &format!("Its calls reach the self-starting library in {holder}."),
                &format!("Let -lrangekeeper_strict take the place of that in {holder}."),
            );
        } else if self.index == 0 && !self.process.modules.iter().any(may_be_there) {
            let reason = "Neither it nor its libraries hold the strict library.";
            add(reason, "Link it with -lrangekeeper_strict.");
        }
        if reasons.is_empty() {
            return Ok(());
        }
        Err(Fault(Coverage::NotStrict, reasons.join(" "), fixes.join(" ")))
    }
}
