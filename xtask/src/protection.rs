//! Keeps a host's control-flow protection: IBT and SHSTK on x86-64, and BTI, PAC and GCS on aarch64.
//!
//! A linker marks its output with a feature only if every input has it. Rust's precompiled libraries have
//! none, so no object that holds a part of them has. Here an object's code is read, and the object is
//! marked with what is true of that.

use std::fs;
use std::path::Path;

use anyhow::Result;
use object::read::elf::{ElfFile64, ElfSection64};
use object::{Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget};
use object::{SectionIndex, SectionKind, SymbolKind, elf};

use crate::run;
use crate::target::Target;

const NOTE_SECTION: &str = ".note.gnu.property";

const ENDBR64: [u8; 4] = [0xF3, 0x0F, 0x1E, 0xFA];
const BTI_C: u32 = 0xD503_245F;
const BTI_J: u32 = 0xD503_249F;
const BTI_JC: u32 = 0xD503_24DF;
const PACIASP: u32 = 0xD503_233F;

/// For the C compiler.
pub fn c_flag(target: &Target) -> &'static str {
    if target.is_aarch64() { "-mbranch-protection=standard" } else { "-fcf-protection=full" }
}

/// Rust has only unstable ones. A Cortex-M4 has no such protection.
pub fn rust_flag(target: &Target) -> Option<&'static str> {
    let flag = if target.is_aarch64() {
        "-Zbranch-protection=bti,pac-ret"
    } else {
        "-Zcf-protection=full"
    };
    (!target.is_bare_metal()).then_some(flag)
}

/// The names of the functions that would make a marking false.
#[derive(Debug, Default, PartialEq)]
pub struct Gaps {
    /// An indirect branch can reach them where they have no landing pad.
    pub without_pad: Vec<String>,
    /// On aarch64, they keep a return address in memory without signing it.
    pub unsigned: Vec<String>,
}

/// Gives a relocatable object the features that its code has. Another compiler may leave a gap, which
/// costs a host that marking, but should not keep anyone from building.
pub fn mark(target: &Target, object: &Path) -> Result<()> {
    if target.is_bare_metal() {
        return Ok(());
    }
    let gaps = gaps(object)?;
    if gaps != Gaps::default() {
        eprintln!("{} is not marked with all protections: {gaps:?}", object.display());
    }
    let (has_pads, is_signed) = (gaps.without_pad.is_empty(), gaps.unsigned.is_empty());
    // Shadow stacks ask only that every return goes back to its call, as all of ours do.
    let (property, features) = if target.is_aarch64() {
        let (bti, pac, gcs) = (u32::from(has_pads), u32::from(is_signed) << 1, 1 << 2);
        (0xC000_0000, bti | pac | gcs)
    } else {
        let (ibt, shstk) = (u32::from(has_pads), 1 << 1);
        (0xC000_0002, ibt | shstk)
    };
    // The sizes of the owner and the description, NT_GNU_PROPERTY_TYPE_0, the owner, and one property.
    let words = [4, 16, 5, u32::from_le_bytes(*b"GNU\0"), property, 4, features, 0];
    let note = object.with_extension("note");
    fs::write(&note, words.map(u32::to_le_bytes).as_flattened())?;
    let objcopy = |flags: &[String]| run(target.tool("objcopy").args(flags).arg(object));
    objcopy(&[
        format!("--remove-section={NOTE_SECTION}"),
        // On aarch64 it says the same to newer linkers, which refuse a contradiction.
        "--remove-section=.ARM.attributes".into(),
        format!("--add-section={NOTE_SECTION}={}", note.display()),
        format!("--set-section-flags={NOTE_SECTION}=alloc,contents,readonly,data"),
    ])?;
    objcopy(&[format!("--set-section-alignment={NOTE_SECTION}=8")]).map(drop)
}

/// Reads the code of a relocatable object.
pub fn gaps(object: &Path) -> Result<Gaps> {
    let bytes = fs::read(object)?;
    let file = ElfFile64::parse(&*bytes)?;
    let is_aarch64 = file.architecture() == object::Architecture::Aarch64;
    let (functions, mut gaps) = (functions(&file)?, Gaps::default());
    let mut entries: Vec<_> =
        functions.iter().filter(|it| it.is_global).map(|it| (it.section, it.start)).collect();
    for section in file.sections() {
        for reference in references(&file, &section, is_aarch64)? {
            match reference {
                Reference::Address(place) => entries.push(place),
                Reference::Case(index) if has_notrack(file.section_by_index(index)?.data()?) => {}
                Reference::Case(index) => gaps.without_pad.push(name_at(&functions, index, 0)),
            }
        }
    }
    for (index, offset) in entries {
        let code = file.section_by_index(index)?.data()?.get(offset as usize..).unwrap_or_default();
        let has_pad = code.first_chunk().is_some_and(|first| match is_aarch64 {
            true => [BTI_C, BTI_JC, PACIASP].contains(&u32::from_le_bytes(*first)),
            false => *first == ENDBR64,
        });
        gaps.without_pad.extend((!has_pad).then(|| name_at(&functions, index, offset)));
    }
    for function in functions.iter().filter(|_| is_aarch64) {
        let has = |test: fn(u32) -> bool| {
            function.code.as_chunks().0.iter().any(|word| test(u32::from_le_bytes(*word)))
        };
        // A switch's table has no relocation. A protected tail call goes through x16 or x17.
        let is_switch =
            |word: u32| word & !0x3E0 == 0xD61F_0000 && !matches!(word >> 5 & 31, 16 | 17);
        if has(is_switch) && !has(|word| matches!(word, BTI_J | BTI_JC)) {
            gaps.without_pad.push(function.name.into());
        }
        let is_call = |word: u32| word >> 26 == 0x25 || word & !0x3E0 == 0xD63F_0000;
        if has(is_call) && !has(|word| word == PACIASP) {
            gaps.unsigned.push(function.name.into());
        }
    }
    gaps.without_pad.sort();
    gaps.without_pad.dedup();
    Ok(gaps)
}

struct Function<'a> {
    name: &'a str,
    is_global: bool,
    section: SectionIndex,
    start: u64,
    code: &'a [u8],
}

fn functions<'a>(file: &ElfFile64<'a>) -> Result<Vec<Function<'a>>> {
    let mut functions = Vec::new();
    for symbol in file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text) {
        let Some(section) = symbol.section_index() else { continue };
        let (name, is_global, start) = (symbol.name()?, symbol.is_global(), symbol.address());
        let code = file.section_by_index(section)?.data_range(start, symbol.size())?;
        functions.push(Function {
            name,
            is_global,
            section,
            start,
            code: code.unwrap_or_default(),
        });
    }
    Ok(functions)
}

fn name_at(functions: &[Function], section: SectionIndex, offset: u64) -> String {
    let before = functions.iter().filter(|it| it.section == section && it.start <= offset);
    before.max_by_key(|it| it.start).map_or("(unnamed)", |it| it.name).into()
}

/// A way into code, other than a direct branch.
enum Reference {
    Address((SectionIndex, u64)),
    /// On x86-64, an entry of a switch's table, whose jump is exempt if it has the prefix `notrack`.
    Case(SectionIndex),
}

fn references(
    file: &ElfFile64,
    section: &ElfSection64,
    is_aarch64: bool,
) -> Result<Vec<Reference>> {
    let mut references = Vec::new();
    let name = section.name()?;
    if [".eh_frame", ".sframe", ".debug"].iter().any(|table| name.starts_with(table)) {
        return Ok(references);
    }
    for (at, relocation) in section.relocations() {
        let (RelocationTarget::Symbol(symbol), RelocationFlags::Elf { r_type }) =
            (relocation.target(), relocation.flags())
        else {
            continue;
        };
        let symbol = file.symbol_by_index(symbol)?;
        let Some(index) = symbol.section_index() else { continue };
        if file.section_by_index(index)?.kind() != SectionKind::Text {
            continue;
        }
        let place = symbol.address().wrapping_add_signed(relocation.addend());
        let before = &section.data()?[..at as usize];
        references.push(match r_type {
            elf::R_AARCH64_CALL26
            | elf::R_AARCH64_JUMP26
            | elf::R_AARCH64_CONDBR19
            | elf::R_AARCH64_TSTBR14 => continue,
            _ if is_aarch64 => Reference::Address((index, place)),
            elf::R_X86_64_64 => Reference::Address((index, place)),
            _ if section.kind() != SectionKind::Text => Reference::Case(index),
            // A call, a jump or a conditional jump.
            _ if matches!(before, [.., 0xE8 | 0xE9] | [.., 0x0F, 0x80..=0x8F]) => continue,
            // The distance is from the end of its own four bytes.
            _ => Reference::Address((index, place.wrapping_add(4))),
        });
    }
    Ok(references)
}

fn has_notrack(code: &[u8]) -> bool {
    code.windows(3).any(|it| matches!(it, [0x3E, 0xFF, 0xE0..=0xE7] | [0x3E, 0x41, 0xFF]))
}
