//! What a file asks of the loader, and what it offers to other files.

use super::Data;
use anyhow::{Context, Result};
use object::read::elf::{Dyn, FileHeader, GnuHashTable, HashTable, ProgramHeader, Rel, Rela, Sym};
use object::{Pod, ReadRef, elf};
use std::collections::BTreeSet;
use std::ffi::{CStr, OsStr, OsString};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;

/// What the hook points to.
pub const INJECT: &str = "rangekeeper_internal_inject";

/// The calls that make a row. Whole names, because applications call their own helpers `nvtx…` too.
const RECORDING: &str = "nvtxMarkA nvtxMarkW nvtxMarkEx nvtxDomainMarkEx nvtxMarkPayload \
    nvtxRangePushA nvtxRangePushW nvtxRangePushEx nvtxDomainRangePushEx nvtxRangePushPayload \
    nvtxRangeStartA nvtxRangeStartW nvtxRangeStartEx nvtxDomainRangeStartEx nvtxRangeStartPayload \
    nvtxCounterSample nvtxCounterSampleInt64 nvtxCounterSampleFloat64 nvtxCounterSampleNoValue \
    nvtxCounterBatchSubmit";

#[derive(Default)]
pub struct Dynamic {
    pub needed: Vec<OsString>,
    pub soname: Option<OsString>,
    /// It has none if it has a `runpath`.
    pub rpath: Option<OsString>,
    pub runpath: Option<OsString>,
    pub skips_default_folders: bool,
    pub is_executable: bool,
    /// Of [`INJECT`] and the recording calls: those that the loader binds for this file, defined here
    /// or not, and those that it can bind others to.
    pub imports: BTreeSet<&'static str>,
    pub exports: BTreeSet<&'static str>,
    /// It defines `malloc`.
    pub has_allocator: bool,
    /// Where the names of its symbols are in the file.
    pub strings: Range<u64>,
}

struct Tables<'a, H: FileHeader> {
    segments: &'a [H::ProgramHeader],
    entries: &'a [H::Dyn],
    endian: H::Endian,
    data: Data<'a>,
}

impl Dynamic {
    pub(super) fn read<'a, H: FileHeader>(
        segments: &'a [H::ProgramHeader],
        endian: H::Endian,
        data: Data<'a>,
    ) -> Result<Self> {
        let found = segments.iter().find_map(|it| it.dynamic(endian, data).transpose());
        let Some(entries) = found.transpose()? else { return Ok(Self::default()) };
        let tables = Tables::<H> { segments, entries, endian, data };
        let strings: &[u8] = tables.array(elf::DT_STRTAB, tables.value(elf::DT_STRSZ))?;
        let string = |at: u64| {
            let text =
                strings.get(at as usize..).and_then(|it| CStr::from_bytes_until_nul(it).ok());
            text.map(|it| OsStr::from_bytes(it.to_bytes())).context("a name is out of bounds")
        };
        let owned = |at| string(at).map(OsStr::to_owned);
        let text = |tag| tables.values(tag).last().map(owned).transpose();

        let (bound, offered) = (tables.relocated_symbols()?, tables.hashed_symbols()?);
        let count = bound.last().map_or(0, |last| u64::from(*last) + 1).max(offered.into());
        let symbols: &[H::Sym] =
            tables.array(elf::DT_SYMTAB, count * size_of::<H::Sym>() as u64)?;
        let (mut imports, mut exports) = (BTreeSet::new(), BTreeSet::new());
        let mut has_allocator = false;
        let watched: Vec<_> = RECORDING.split(' ').chain([INJECT]).collect();
        for (index, symbol) in (0..).zip(symbols) {
            let name = string(symbol.st_name(endian).into())?;
            has_allocator |= name == "malloc" && !symbol.is_undefined(endian);
            let name = watched.iter().copied().find(|it| name == *it);
            imports.extend(name.filter(|_| bound.contains(&index)));
            exports.extend(name.filter(|_| !symbol.is_undefined(endian) && !symbol.is_local()));
        }

        let (runpath, flags) = (text(elf::DT_RUNPATH)?, tables.value(elf::DT_FLAGS_1));
        let start = tables.place(elf::DT_STRTAB).map_or(0, |(start, _)| start);
        Ok(Self {
            needed: tables.values(elf::DT_NEEDED).map(owned).collect::<Result<_>>()?,
            soname: text(elf::DT_SONAME)?,
            rpath: text(elf::DT_RPATH)?.filter(|_| runpath.is_none()),
            runpath,
            skips_default_folders: flags & elf::DF_1_NODEFLIB.0 != 0,
            // Older linkers do not set the flag, but only a program has a place for the debugger.
            is_executable: flags & elf::DF_1_PIE.0 != 0 || tables.values(elf::DT_DEBUG).count() > 0,
            imports,
            exports,
            has_allocator,
            strings: start..start + strings.len() as u64,
        })
    }
}

impl<'a, H: FileHeader> Tables<'a, H> {
    fn values(&self, tag: elf::DynamicTag) -> impl Iterator<Item = u64> {
        let entries = self.entries.iter().map(|it| (it.tag(self.endian), it.val(self.endian)));
        entries.take_while(|it| it.0 != elf::DT_NULL).filter(move |it| it.0 == tag).map(|it| it.1)
    }

    fn value(&self, tag: elf::DynamicTag) -> u64 {
        self.values(tag).last().unwrap_or(0)
    }

    /// The offset of the address that `tag` gives, and the bytes left in its segment.
    fn place(&self, tag: elf::DynamicTag) -> Option<(u64, u64)> {
        let address = self.values(tag).last()?;
        let mut loaded = self.segments.iter().filter(|it| it.p_type(self.endian) == elf::PT_LOAD);
        loaded.find_map(|segment| {
            let (start, size) = segment.file_range(self.endian);
            let inside = address.checked_sub(segment.p_vaddr(self.endian).into())?;
            (inside < size).then(|| (start + inside, size - inside))
        })
    }

    fn array<T: Pod>(&self, tag: elf::DynamicTag, bytes: u64) -> Result<&'a [T]> {
        if bytes == 0 {
            return Ok(&[]);
        }
        let place = self.place(tag).filter(|(_, available)| bytes <= *available);
        let count = bytes as usize / size_of::<T>();
        let array = place.and_then(|(start, _)| self.data.read_slice_at(start, count).ok());
        array.context("a table is out of bounds")
    }

    fn relocated_symbols(&self) -> Result<BTreeSet<u32>> {
        let calls_are_rela = self.value(elf::DT_PLTREL) == elf::DT_RELA.0 as u64;
        let mut symbols = BTreeSet::new();
        for (table, size, is_rela) in [
            (elf::DT_RELA, elf::DT_RELASZ, true),
            (elf::DT_REL, elf::DT_RELSZ, false),
            (elf::DT_JMPREL, elf::DT_PLTRELSZ, calls_are_rela),
        ] {
            if is_rela {
                let all: &[H::Rela] = self.array(table, self.value(size))?;
                symbols.extend(all.iter().map(|it| it.r_sym(self.endian, false)));
            } else {
                let all: &[H::Rel] = self.array(table, self.value(size))?;
                symbols.extend(all.iter().map(|it| it.r_sym(self.endian)));
            }
        }
        Ok(symbols)
    }

    /// How many symbols can be looked up. Only the hash table tells, and that has no stated size.
    fn hashed_symbols(&self) -> Result<u32> {
        const LARGEST_TABLE: u64 = 16 << 20;
        let table = |tag| Some(self.array(tag, self.place(tag)?.1.min(LARGEST_TABLE)));
        if let Some(bytes) = table(elf::DT_GNU_HASH) {
            let table = GnuHashTable::<H>::parse(self.endian, bytes?)?;
            return Ok(table.symbol_table_length(self.endian).unwrap_or(0));
        }
        let Some(bytes) = table(elf::DT_HASH) else { return Ok(0) };
        Ok(HashTable::<H>::parse(self.endian, bytes?)?.symbol_table_length())
    }
}
