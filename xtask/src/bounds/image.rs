//! A linked object: its instructions, its functions, and the marks that the source's declarations have left.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};
use rangekeeper_core::bound::mark;

use super::processor::{Instruction, Processor};
use crate::target::Target;
use crate::{root, run};

/// What `core/src/bound.rs` has declared at an instruction.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    /// Turns of the loops with this id are allowed, or with a negative number taken.
    Turns(u32, i64),
    Way(u32),
    Within(u64),
    Outside,
    End,
}

pub struct Image {
    pub processor: Processor,
    pub instructions: BTreeMap<u64, Instruction>,
    pub marks: HashMap<u64, Mark>,
    /// By their first address. Those that the object lacks are in `outside` too.
    pub functions: BTreeMap<u64, String>,
    pub outside: Vec<u64>,
    pub exported: BTreeMap<String, u64>,

    target: Target,
    file: PathBuf,
}

impl Image {
    /// Links the object as a program would, into `file`.
    pub fn link(target: &Target, object: &Path, file: &Path) -> Result<Self> {
        let processor = Processor::of(target)?;
        let own = fs::read(object)?;
        let undefined = object::File::parse(&*own)?
            .symbols()
            .filter(|it| it.is_undefined())
            .map(|it| Ok(it.name()?.to_owned()))
            .collect::<Result<Vec<_>>>()?;
        let lacking = Vec::from_iter(
            undefined.iter().filter(|it| !it.is_empty() && *it != "_GLOBAL_OFFSET_TABLE_"),
        );
        let stubs =
            lacking.iter().map(|it| format!(".globl {it}\n.type {it},%function\n{it}: nop\n"));
        let mode = if processor == Processor::CortexM4 { ".thumb\n" } else { "" };
        let (source, stubs_object) =
            (file.with_extension("stubs.s"), file.with_extension("stubs.o"));
        fs::write(&source, mode.to_owned() + &String::from_iter(stubs))?;
        run(target.tool("as").arg(&source).arg("-o").arg(&stubs_object))?;
        let flags = ["-static", "--entry=0", "--no-warn-mismatch", "-z", "noexecstack", "-o"];
        run(target.tool("ld").args(flags).args([file, object, &stubs_object]))?;

        let bytes = fs::read(file)?;
        let elf = object::File::parse(&*bytes)?;
        let section =
            |name| elf.section_by_name(name).and_then(|it| Some((it.address(), it.data().ok()?)));
        let (table, slots) = section(if processor == Processor::X86_64 { ".got" } else { ".text" })
            .unwrap_or_default();
        let read_slot = |address: u64| {
            let slot = slots.get(address.checked_sub(table)? as usize..)?.first_chunk()?;
            Some(u64::from_le_bytes(*slot))
        };
        let syntax = (processor == Processor::X86_64).then_some("-Mintel");
        let listing = run(target
            .tool("objdump")
            .args(["-dCz", "--no-show-raw-insn"])
            .args(syntax)
            .arg(file))?;
        let hexadecimal = |text: &str| u64::from_str_radix(text.trim(), 16).ok();
        let lines = listing.lines().filter_map(|line| line.split_once(":\t"));
        let (addresses, texts): (Vec<_>, Vec<_>) =
            lines.filter_map(|(address, text)| Some((hexadecimal(address)?, text))).unzip();
        let decoded = addresses.into_iter().zip(processor.decode(&texts, &read_slot));
        let heads = listing.lines().filter_map(|line| line.strip_suffix(">:")?.split_once(" <"));
        let mut exported = BTreeMap::new();
        for symbol in elf.symbols().filter(|it| it.is_global() && it.kind() == SymbolKind::Text) {
            exported.insert(symbol.name()?.to_owned(), processor.function(symbol.address()));
        }
        Ok(Self {
            processor,
            instructions: decoded.filter_map(|(address, it)| Some((address, it?))).collect(),
            marks: marks(section(mark::SECTION).unwrap_or_default().1)?,
            functions: heads
                .filter_map(|(at, name)| Some((hexadecimal(at)?, name.to_owned())))
                .collect(),
            outside: lacking.iter().filter_map(|name| exported.remove(*name)).collect(),
            exported,

            target: target.clone(),
            file: file.to_owned(),
        })
    }

    /// The first address of the function that this one lies in, and its name.
    pub fn function_at(&self, address: u64) -> (u64, &str) {
        self.functions.range(..=address).next_back().map_or((0, ""), |(at, name)| (*at, name))
    }

    /// The instruction after this one in its function.
    pub fn after(&self, address: u64) -> Option<u64> {
        let (next, _) = self.instructions.range(address + 1..).next()?;
        (!self.functions.contains_key(next)).then_some(*next)
    }

    /// The function of these instructions, and the lines of the checkout that most of them come from: the
    /// innermost, and then those into which that was inlined.
    pub fn place(&self, addresses: &[u64]) -> Result<String> {
        let mut addr2line = self.target.tool("addr2line");
        addr2line.args(["--addresses", "--inlines", "-e"]).arg(&self.file);
        let found = run(addr2line.args(addresses.iter().map(|it| format!("{it:x}"))))?;
        let (checkout, mut votes) = (format!("{}/", root().display()), BTreeMap::new());
        for frames in found.split("\n0x") {
            let own = frames.lines().skip(1).map(|it| it.strip_prefix(&checkout).unwrap_or(it));
            let is_of_ours = |it: &&str| {
                !["/library/", "/registry/", "/bound.rs:", "?"].iter().any(|part| it.contains(part))
            };
            let mut own =
                Vec::from_iter(own.filter(is_of_ours).filter_map(|it| it.split(' ').next()));
            own.dedup();
            own.truncate(3);
            *votes.entry(own.join(", in ")).or_insert(0) += usize::from(!own.is_empty());
        }
        let lines = votes.into_iter().max_by_key(|it| it.1).unwrap_or_default().0;
        let (first, name) = self.function_at(addresses[0]);
        Ok(format!("{lines} ({name} + {:#x})", addresses[0] - first).trim_start().to_owned())
    }
}

/// Each is four words: its address, its kind, an id and an amount.
fn marks(section: &[u8]) -> Result<HashMap<u64, Mark>> {
    let words = Vec::from_iter(section.as_chunks().0.iter().map(|it| u32::from_le_bytes(*it)));
    // A mark in code that the linker has dropped has no address.
    let kept = words.as_chunks::<4>().0.iter().filter(|[address, ..]| *address > 1);
    kept.map(|&[address, kind, id, amount]| {
        let found = match kind {
            mark::ALLOW => Mark::Turns(id, amount.into()),
            mark::TAKE => Mark::Turns(id, -i64::from(amount)),
            mark::WAY => Mark::Way(id),
            mark::WITHIN => Mark::Within(amount.into()),
            mark::OUTSIDE => Mark::Outside,
            mark::END => Mark::End,
            _ => bail!("the mark at {address:#x} is of no known kind"),
        };
        Ok((address.into(), found))
    })
    .collect()
}
