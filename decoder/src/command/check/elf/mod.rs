//! What one ELF file holds. Like the loader, this goes by segments, so stripping hides nothing.

mod dynamic;
mod traces;

pub use dynamic::{Dynamic, INJECT};

use anyhow::{Context, Result, bail, ensure};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader, SectionTable, Sym};
use object::{Endianness, ReadCache, elf};
use serde::Serialize;
use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::Path;

/// The owner and the types of the notes that ffi/link/note.h writes.
const OWNER: &[u8] = b"Rangekeeper";
const HOOK_NOTES: [(u32, Runtime); 2] = [(1, Runtime::SelfStarting), (3, Runtime::Strict)];
const RUNTIME_NOTES: [(u32, Runtime); 2] = [(2, Runtime::SelfStarting), (4, Runtime::Strict)];

/// Every runtime from before the notes has far more zeroed memory than this.
const RUNTIME_ZEROS: u64 = 512 << 10;

const DAMAGED: &str = "this ELF file is cut short or damaged";

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Runtime {
    SelfStarting,
    Strict,
}

/// The loader passes over a library of another target.
#[derive(Clone, Copy, PartialEq)]
pub struct Target {
    pub machine: elf::Machine,
    pub is_64: bool,
    endian: Endianness,
}

/// How much of a file is read.
#[derive(Clone, Copy)]
pub enum Depth {
    /// Its headers, notes and dynamic symbols.
    Linkage,
    /// Also all its code, which may be gigabytes.
    Annotations,
}

pub struct Elf {
    pub target: Target,
    /// A program, and not a library.
    pub is_executable: bool,
    pub dynamic: Dynamic,
    /// The code of NVIDIA's version 3 headers.
    pub has_header_code: bool,
    /// The part of that code which loads a tool.
    pub has_loader: bool,
    /// The library that its hook came with.
    pub hook: Option<Runtime>,
    pub runtime: Option<Runtime>,
    /// It has something of Rangekeeper's, but no note that this version knows.
    pub is_unmarked: bool,
    /// It has `nvtx*` functions of its own, beside Rangekeeper's. A stripped file does not show it.
    pub has_stubs: bool,
}

type Data<'a> = &'a ReadCache<&'a File>;

struct Layout<'a, H: FileHeader> {
    segments: &'a [H::ProgramHeader],
    /// The offset and the size of each segment that is loaded.
    loaded: Vec<(u64, u64)>,
    sections: SectionTable<'a, H, Data<'a>>,
}

impl Elf {
    pub fn read(path: &Path, depth: Depth) -> Result<Self> {
        // Opening a FIFO would wait for a writer.
        let metadata = fs::metadata(path)?;
        ensure!(metadata.is_file(), "this is not a file: name a program or a shared library");
        let (file, mut start) = (File::open(path)?, [0; 16]);
        let length = file.read_at(&mut start, 0)?;
        match &start[..length] {
            [0x7F, b'E', b'L', b'F', 1, ..] => Self::parse::<elf::FileHeader32<_>>(&file, depth),
            [0x7F, b'E', b'L', b'F', ..] => Self::parse::<elf::FileHeader64<_>>(&file, depth),
            [b'!', b'<', ..] => bail!("this is an archive: name the program that links it"),
            [b'#', b'!', ..] => bail!("this is a script: name the program that it runs"),
            _ => bail!("this is not an ELF file: name a program or a shared library"),
        }
    }

    fn parse<H: FileHeader<Endian = Endianness>>(file: &File, depth: Depth) -> Result<Self> {
        let data = &ReadCache::new(file);
        let header = H::parse(data).context(DAMAGED)?;
        let endian = header.endian().context(DAMAGED)?;
        let layout = Layout::read(header, endian, file, data)?;
        let Layout { segments, loaded, sections } = &layout;

        let dynamic = Dynamic::read::<H>(segments, endian, data).context(DAMAGED)?;
        let (traces, symbols) = match depth {
            Depth::Linkage => Default::default(),
            Depth::Annotations => (
                traces::find(file, loaded, &dynamic.strings)?,
                sections.symbols(endian, data, elf::SHT_SYMTAB).unwrap_or_default(),
            ),
        };
        // In one piece: the cache would keep each of a million names apart.
        let names = sections.section(symbols.string_section()).and_then(|it| it.data(endian, data));
        let defined = |prefix: &'static [u8]| {
            symbols.iter().filter(move |it| {
                let name = names.ok().and_then(|names| names.get(it.st_name(endian) as usize..));
                !it.is_undefined(endian) && name.is_some_and(|name| name.starts_with(prefix))
            })
        };
        let has_symbol = |prefix| defined(prefix).next().is_some();
        let has_nvtx_function = |binding| {
            let kind = (binding, elf::STT_FUNC, elf::STV_DEFAULT);
            defined(b"nvtx").any(|it| (it.st_bind(), it.st_type(), it.st_visibility()) == kind)
        };

        let [hook, runtime] = layout.noted(endian, data);
        // Firmware has no note, which its linker script could put before the vectors. It can only
        // have the strict library.
        let is_firmware = header.e_machine(endian) == elf::EM_ARM && dynamic.needed.is_empty();
        let in_firmware = (is_firmware && traces.has_runtime).then_some(Runtime::Strict);
        let runtime = runtime.or(in_firmware);
        // A program that reads logs has the same string, but not the static memory.
        let has_static_memory = segments.iter().any(|it| {
            it.p_memsz(endian).into().saturating_sub(it.file_range(endian).1) >= RUNTIME_ZEROS
        });
        let has_runtime_code = (traces.has_runtime && has_static_memory)
            || dynamic.exports.contains(INJECT)
            || has_symbol(INJECT.as_bytes());
        let (machine, is_64) = (header.e_machine(endian), header.is_type_64());
        Ok(Self {
            target: Target { machine, is_64, endian },
            is_executable: header.e_type(endian) == elf::ET_EXEC || dynamic.is_executable,
            has_header_code: traces.has_loader || has_symbol(b"nvtxGlobals_v3"),
            has_loader: traces.has_loader,
            is_unmarked: runtime.is_none()
                && (has_runtime_code || (dynamic.imports.contains(INJECT) && hook.is_none())),
            // Ours are weak, so that the strong ones are not ours.
            has_stubs: runtime.is_some()
                && has_nvtx_function(elf::STB_WEAK)
                && has_nvtx_function(elf::STB_GLOBAL),
            hook,
            runtime,
            dynamic,
        })
    }
}

impl<'a, H: FileHeader> Layout<'a, H> {
    /// Refuses a file that cannot be loaded.
    fn read(header: &H, endian: H::Endian, file: &File, data: Data<'a>) -> Result<Self> {
        match header.e_type(endian) {
            elf::ET_EXEC | elf::ET_DYN => {}
            elf::ET_REL => bail!("this is an object file: name the program that links it"),
            _ => bail!("this ELF file is neither a program nor a shared library"),
        }
        let segments = header.program_headers(endian, data).context(DAMAGED)?;
        let loaded = segments.iter().filter(|it| it.p_type(endian) == elf::PT_LOAD);
        let loaded: Vec<_> = loaded.map(|it| it.file_range(endian)).collect();
        let length = file.metadata()?.len();
        let is_there = |&(at, size): &(u64, u64)| size == 0 || at.saturating_add(size) <= length;
        ensure!(!loaded.is_empty() && loaded.iter().all(is_there), DAMAGED);
        // The loader needs no sections, so a file works without them.
        let sections = header.sections(endian, data).unwrap_or_default();
        let text = sections.section_by_name(endian, b".text");
        ensure!(
            text.is_none_or(|(_, text)| text.sh_type(endian) != elf::SHT_NOBITS),
            "this has only debugging information: name the file that it belongs to"
        );
        Ok(Self { segments, loaded, sections })
    }

    /// The libraries that its hook and its runtime are of. Odd notes of others are no reason to refuse it.
    fn noted(&self, endian: H::Endian, data: Data<'a>) -> [Option<Runtime>; 2] {
        // A linker script of firmware may leave notes outside every segment.
        let in_segments = self.segments.iter().filter_map(|it| it.notes(endian, data).ok()?);
        let in_sections = self.sections.iter().filter_map(|it| it.notes(endian, data).ok()?);
        let notes = in_segments.chain(in_sections).flat_map(|list| list.map_while(Result::ok));
        let ours = notes.filter(|note| note.name() == OWNER);
        let ours = Vec::from_iter(ours.map(|note| note.n_type(endian).0));
        [HOOK_NOTES, RUNTIME_NOTES].map(|types| {
            types.into_iter().find(|(note, _)| ours.contains(note)).map(|(_, library)| library)
        })
    }
}
