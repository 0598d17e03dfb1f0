//! The files that the loader would put into one process, and how it would bind their symbols.

use super::elf::{Depth, Elf, INJECT, Runtime};
use super::search::{Asker, Search};
use crate::text;
use anyhow::Result;
use std::ffi::{OsStr, OsString};
use std::iter;
use std::path::{self, Path, PathBuf};

pub struct Process {
    /// Breadth first, which is the order in which symbols are looked up.
    pub modules: Vec<Module>,
}

pub struct Module {
    /// As it was first asked for.
    pub name: OsString,
    /// With its links resolved. `None` if it was not found.
    pub path: Option<PathBuf>,
    /// `None` if it was not found.
    pub elf: Option<Result<Elf>>,
    pub needed_by: Option<usize>,
    origin: PathBuf,
}

impl Module {
    pub fn elf(&self) -> Option<&Elf> {
        self.elf.as_ref()?.as_ref().ok()
    }

    pub fn shown(&self) -> String {
        text::path(self.name.as_ref())
    }

    fn answers_to(&self, name: &OsStr) -> bool {
        let soname = self.elf().and_then(|elf| elf.dynamic.soname.as_deref());
        soname == Some(name) || (self.needed_by.is_some() && self.name == name)
    }
}

fn folder_of(path: &Path) -> PathBuf {
    path::absolute(path).unwrap_or_default().parent().map(Path::to_owned).unwrap_or_default()
}

impl Process {
    pub fn load(path: &Path, search: &Search, depth: Depth) -> Result<Self> {
        let real = search.root.resolve(path).unwrap_or_else(|| path.to_owned());
        let elf = Elf::read(&real, depth)?;
        // Only a program's origin is that of the file behind its links.
        let origin = folder_of(if elf.is_executable { &real } else { path });
        let (name, path) = (path.into(), Some(real));
        let first = Module { name, path, elf: Some(Ok(elf)), needed_by: None, origin };
        let (mut process, mut next) = (Self { modules: vec![first] }, 0);
        while let Some(module) = process.modules.get(next) {
            for name in module.elf().map(|elf| elf.dynamic.needed.clone()).unwrap_or_default() {
                let library = process.find(name, next, search, depth);
                process.modules.extend(library);
            }
            next += 1;
        }
        Ok(process)
    }

    /// `None` if the library is loaded already.
    fn find(&self, name: OsString, asker: usize, search: &Search, depth: Depth) -> Option<Module> {
        if self.modules.iter().any(|module| module.answers_to(&name)) {
            return None;
        }
        let chain = iter::successors(Some(asker), |index| self.modules[*index].needed_by);
        let askers: Vec<Asker<'_>> = chain
            .map(|index| &self.modules[index])
            .filter_map(|module| Some((&module.elf()?.dynamic, module.origin.as_path())))
            .collect();
        let (target, needed_by) = (self.modules[asker].elf()?.target, Some(asker));
        for candidate in search.candidates(&name, &askers, target) {
            let path = search.root.resolve(&candidate);
            let Some(real) = &path else { continue };
            if self.modules.iter().any(|module| module.path == path) {
                return None;
            }
            let elf = Elf::read(real, depth);
            if !elf.as_ref().is_ok_and(|elf| elf.target != target) {
                let origin = folder_of(&candidate);
                return Some(Module { name, path, elf: Some(elf), needed_by, origin });
            }
        }
        Some(Module { name, path: None, elf: None, needed_by, origin: PathBuf::new() })
    }

    pub fn readable(&self) -> impl Iterator<Item = (usize, &Elf)> {
        self.modules.iter().enumerate().filter_map(|(index, module)| Some((index, module.elf()?)))
    }

    /// The runtime that most modules share: the first file's own, or else the one that it would bind to.
    pub fn main_runtime(&self) -> Option<(Runtime, usize)> {
        let in_order = self.readable().take(1).chain(self.definer(INJECT)).chain(self.readable());
        in_order.filter_map(|(index, elf)| Some((elf.runtime?, index))).next()
    }

    /// The module that the loader binds `symbol` to.
    pub fn definer(&self, symbol: &str) -> Option<(usize, &Elf)> {
        self.readable().find(|(_, elf)| elf.dynamic.exports.contains(symbol))
    }
}
