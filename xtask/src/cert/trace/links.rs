//! Which of the libraries each test of a C program has linked. The tests' harness leaves a file for each test.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::{env, fs, thread};

use anyhow::{Context, Result};

use super::results::TestName;

/// The name under which the harness notes the strict library.
const STRICT: &str = "Strict";

pub struct Links(pub PathBuf);

impl Links {
    pub fn of_this_checkout() -> Self {
        Self(crate::target_dir().join("test-links"))
    }

    fn file(&self, test: &TestName) -> PathBuf {
        self.0.join(&test.program).join(&test.path)
    }

    /// For the test that is running, whose thread has its name. It replaces what an earlier run has noted.
    pub fn note(&self, library: String) -> Result<()> {
        thread_local!(static LINKED: RefCell<BTreeSet<String>> = const { RefCell::new(BTreeSet::new()) });
        let Some(path) = thread::current().name().map(String::from) else { return Ok(()) };
        let executable = env::current_exe()?;
        let name = executable.file_name().context("no program")?.to_string_lossy();
        let program = name.rsplit_once('-').map_or(&*name, |(name, _hash)| name).into();
        let all = LINKED.with_borrow_mut(|all| {
            all.insert(library);
            Vec::from_iter(all.iter().cloned()).join("\n")
        });
        let file = self.file(&TestName { program, path });
        file.parent().map(fs::create_dir_all).transpose()?;
        Ok(fs::write(file, all)?)
    }

    pub fn has_strict(&self, test: &TestName) -> bool {
        fs::read_to_string(self.file(test)).is_ok_and(|all| all.lines().any(|it| it == STRICT))
    }
}
