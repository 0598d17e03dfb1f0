//! What the libraries add to a program: their sizes, and their symbols.

use std::fs;
use std::path::Path;

use rangekeeper_tests::{Build, Library, gpu, must, target};

use crate::examples::strict_example;

const KIB: u64 = 1024;
const MIB: u64 = 1024 * KIB;

fn empty(library: Library) -> Build {
    Build::new("linking/empty.c").library(library)
}

fn bss_bytes(program: &Path) -> u64 {
    let table = must(xtask::run(target().tool("size").arg(program)));
    let columns: Vec<_> = table.lines().nth(1).unwrap().split_whitespace().collect();
    columns[2].parse().unwrap()
}

#[test]
fn the_strict_library_adds_under_200_kib_to_a_stripped_binary() {
    let stripped = |build: Build| fs::metadata(build.args(["-s"]).output()).unwrap().len();
    let added = stripped(strict_example()) - stripped(empty(Library::None));
    println!("{added} bytes added");
    assert!(added < 200 * KIB);
}

/// @relation(MEM-2, scope=function)
#[test]
fn static_memory_is_under_its_limit_in_each_library() {
    let limits = [
        (empty(Library::SelfStarting), MIB),
        (gpu::program("times.c"), 5 * MIB),
        (strict_example(), 60 * MIB + 600 * 1024),
        (gpu::program("strict.c").library(Library::Strict), 64 * MIB),
    ];
    for (build, limit) in limits {
        let bytes = bss_bytes(&build.output());
        println!("{bytes} bytes of .bss");
        assert!((limit / 2..limit).contains(&bytes));
    }
}

#[test]
fn four_threads_and_a_hundred_ranges_add_under_6_mib_of_resident_memory() {
    let run = |library| Build::new("resident.c").library(library).launch().arg("four_threads");
    let (plain, recorded) = (run(Library::None).succeed(), run(Library::SelfStarting).succeed());
    assert_eq!(recorded.report().ranges.len(), 100);
    let added = recorded.printed("resident") - plain.printed("resident");
    println!("{added} bytes added");
    assert!(added < 6 * MIB);
}

/// @relation(MEM-1, FLOW-5, scope=function)
#[test]
fn the_strict_library_refers_to_no_thread_environment_file_socket_or_heap() {
    let imports_of = |library| {
        must(xtask::run(target().tool("nm").arg("--undefined-only").arg(empty(library).output())))
    };
    let (linked, plain) = (imports_of(Library::Strict), imports_of(Library::None));
    // On aarch64, the C library's own start-up code calls `abort`.
    let added = linked.lines().filter(|line| !plain.lines().any(|it| it == *line));
    let imports: Vec<_> = added.flat_map(|line| line.split([' ', '@'])).collect();
    assert!(imports.contains(&"clock_gettime"), "the library is not linked: {imports:?}");
    let forbidden = "pthread_create getenv secure_getenv open open64 openat fopen write socket \
                     dlopen malloc calloc realloc mmap mmap64 abort";
    let found: Vec<_> = forbidden.split(' ').filter(|name| imports.contains(name)).collect();
    assert_eq!(found, [""; 0]);
}

/// @relation(MEM-11, scope=function)
#[test]
fn the_libraries_displace_no_symbol_of_another() {
    let exported = |library| {
        let flags = ["-shared", "-fPIC"];
        let output = empty(library).args(flags).output();
        must(xtask::run(target().tool("nm").args(["--dynamic", "--defined-only"]).arg(output)))
    };
    let baseline = exported(Library::None);
    let ours = ["nvtx", "rangekeeper_", "InitializeInjectionNvtx"];
    for library in [Library::SelfStarting, Library::Strict] {
        let symbols = exported(library);
        assert!(symbols.contains("nvtxRangePushA"), "{symbols}");
        let names = symbols.lines().filter_map(|line| line.split_whitespace().last());
        let added = names.filter(|name| !baseline.split_whitespace().any(|word| word == *name));
        let foreign = added.filter(|name| !ours.iter().any(|prefix| name.starts_with(prefix)));
        assert_eq!(Vec::from_iter(foreign), [""; 0], "{library:?}");
    }
}
