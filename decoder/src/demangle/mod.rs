//! Turns the symbols of kernels into names for people.

mod worker;

use cpp_demangle::{DemangleOptions, ParseOptions, Symbol};
use std::collections::HashMap;
use std::fmt;
use worker::Worker;

/// Substitutions can double a name every few bytes of its symbol.
const LONGEST_NAME: usize = 64 * 1024;
/// Several times the crate's own limit, which the kernels of template libraries pass.
const DEEPEST_RECURSION: u32 = 512;
/// In characters: template arguments up to this length stay in a short name.
const SHORT_ARGUMENTS: usize = 24;

#[derive(Clone, Debug, PartialEq)]
pub struct Names {
    /// Without return type, parameters and long template arguments.
    pub short: String,
    pub full: String,
}

#[derive(Default)]
pub struct Demangler {
    known: HashMap<Vec<u8>, Option<Names>>,
    worker: Worker,
}

impl Demangler {
    /// Nothing, if the symbol is best shown as it is.
    pub fn names(&mut self, symbol: &[u8], is_cut: bool) -> Option<Names> {
        // The crate would also take "f" for `float`.
        let symbol = str::from_utf8(symbol).ok().filter(|symbol| symbol.starts_with("_Z"))?;
        // What is left of a cut symbol may parse, and mean something else.
        let whole = (!is_cut).then(|| {
            self.known.entry(symbol.into()).or_insert_with(|| self.worker.demangle(symbol)).clone()
        });
        let leading = || Some(Names { short: leading_name(symbol)?, full: symbol.into() });
        whole.flatten().or_else(leading)
    }
}

/// Its time has no bound, so only the worker calls this.
fn demangle(symbol: &str) -> Option<Names> {
    let options = ParseOptions::default().recursion_limit(DEEPEST_RECURSION);
    let parsed = Symbol::new_with_options(symbol, &options).ok()?;
    let write = |options: DemangleOptions| {
        let mut name = Capped(String::new());
        let options = options.recursion_limit(DEEPEST_RECURSION);
        parsed.structured_demangle(&mut name, &options).ok().map(|()| name.0)
    };
    let bare = DemangleOptions::new().no_params().no_return_type().hide_expression_literal_types();
    Some(Names { short: shorten(&write(bare)?), full: write(DemangleOptions::new())? })
}

struct Capped(String);

impl fmt::Write for Capped {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > LONGEST_NAME { Err(fmt::Error) } else { Ok(()) }
    }
}

/// Replaces each long list of template arguments with `<…>`.
fn shorten(name: &str) -> String {
    let (mut short, mut rest) = (String::new(), name);
    while let Some((before, inside)) = rest.split_once('<') {
        let (arguments, after) = inside.split_at(end_of_arguments(inside));
        let is_short = arguments.chars().count() <= SHORT_ARGUMENTS;
        short.extend([before, "<", if is_short { arguments.trim_end() } else { "…" }, ">"]);
        rest = after.get(1..).unwrap_or_default();
    }
    short + rest
}

/// Where the `>` is that closes a list. Between parentheses, `<` and `>` may be operators.
fn end_of_arguments(inside: &str) -> usize {
    let (mut angles, mut parentheses) = (1, 0);
    let end = inside.bytes().position(|byte| {
        match byte {
            b'(' => parentheses += 1,
            b')' => parentheses -= 1,
            b'<' if parentheses == 0 => angles += 1,
            b'>' if parentheses == 0 => angles -= 1,
            _ => {}
        }
        angles == 0
    });
    end.unwrap_or(inside.len())
}

/// The qualified name that a symbol begins with, for one that cannot be demangled whole.
fn leading_name(symbol: &str) -> Option<String> {
    let rest = symbol.strip_prefix("_Z")?;
    let (mut rest, most) = rest.strip_prefix('N').map_or((rest, 1), |rest| (rest, usize::MAX));
    let mut parts = Vec::new();
    while parts.len() < most
        && let Some((part, after)) = identifier(rest)
    {
        parts.push(if part.starts_with("_GLOBAL__N") { "(anonymous namespace)" } else { part });
        rest = after;
    }
    let arguments = if rest.starts_with('I') { "<…>" } else { "" };
    (!parts.is_empty()).then(|| parts.join("::") + arguments)
}

/// An identifier behind its length, and what follows it. `L` marks internal linkage.
fn identifier(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix('L').unwrap_or(text);
    let (digits, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    rest.split_at_checked(digits.parse().ok().filter(|&length| length > 0)?)
}
