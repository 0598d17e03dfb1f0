//! What a result rests on. It holds for as long as that is unchanged.

use std::collections::BTreeMap;
use std::fs;

use anyhow::Result;
use sha2::{Digest, Sha256};

use crate::{checkout_files, root};

const CODE: [&str; 2] = ["core/src", "ffi"];
const TESTS: [&str; 5] =
    ["core/tests", "tests/loom", "tests/product", "tests/programs", "tests/src"];

#[derive(Default)]
pub struct Basis {
    /// Of the code in scope, and of that with all tests.
    pub code: String,
    pub all: String,
    /// For each name of a function in the tests, that of the code with the files that have such a function.
    pub functions: BTreeMap<String, String>,
}

pub fn source_hash() -> Result<String> {
    Ok(Basis::read()?.all)
}

fn with(hash: &str, bytes: &[u8]) -> String {
    format!("{:x}", Sha256::new().chain_update(hash).chain_update(bytes).finalize())
}

impl Basis {
    pub fn read() -> Result<Self> {
        let mut this = Self::default();
        for file in CODE.map(checkout_files).into_iter().collect::<Result<Vec<_>>>()?.concat() {
            this.code = with(&this.code, &fs::read(root().join(file))?);
        }
        this.all = this.code.clone();
        for file in TESTS.map(checkout_files).into_iter().collect::<Result<Vec<_>>>()?.concat() {
            let text = fs::read_to_string(root().join(file))?;
            this.all = with(&this.all, text.as_bytes());
            let names = text.lines().filter_map(|it| it.strip_prefix("fn ")?.split_once('('));
            for (name, _) in names {
                let hash = this.functions.entry(name.into()).or_insert_with(|| this.code.clone());
                *hash = with(hash, text.as_bytes());
            }
        }
        Ok(this)
    }

    /// That of the code with this test's own file. A unit test is part of the code.
    pub fn of_test(&self, test: &str) -> &String {
        self.functions.get(test.rsplit([' ', ':']).next().unwrap_or(test)).unwrap_or(&self.code)
    }
}
