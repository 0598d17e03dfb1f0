//! What `ffi/link` gives a C program: NVIDIA's static hooks, the start at load, and the notes that
//! `rangekeeper check` and the injected runtime read.

use core::ffi::{c_int, c_void};

type Injection = unsafe extern "C" fn(*mut c_void) -> c_int;

unsafe extern "C" {
    fn rangekeeper_internal_inject(get_export_table: *mut c_void) -> c_int;
    fn rangekeeper_internal_inject_extension(module: *mut c_void) -> c_int;
    safe fn rangekeeper_internal_load();
}

// These displace the weak null pointers in NVIDIA's headers.
#[used]
#[unsafe(export_name = "InitializeInjectionNvtx2_fnptr")]
static HOOK: Injection = rangekeeper_internal_inject;
#[used]
#[unsafe(export_name = "InitializeInjectionNvtxExtension_fnptr")]
static EXTENSION_HOOK: Injection = rangekeeper_internal_inject_extension;

#[used]
#[unsafe(link_section = ".init_array.00101")]
static LOAD: extern "C" fn() = rangekeeper_internal_load;

const TYPES: [u32; 2] =
    if cfg!(any(feature = "strict", not(target_os = "linux"))) { [3, 4] } else { [1, 2] };

// The notes of a hook and of a runtime, as in ffi/link/note.h.
// SAFETY: it only lays down data, and has no instruction.
core::arch::global_asm!(
    ".pushsection .data.rel.ro.rangekeeper_entries,\"aw\",%progbits",
    ".balign 8",
    "2: .quad {inject}, {inject_extension}",
    ".popsection",
    ".pushsection .note.rangekeeper,\"a\",%note",
    ".balign 4",
    ".long 12, 8, {hook}",
    ".asciz \"Rangekeeper\"",
    ".quad 2b - .",
    ".long 12, 0, {runtime}",
    ".asciz \"Rangekeeper\"",
    ".popsection",
    inject = sym rangekeeper_internal_inject,
    inject_extension = sym rangekeeper_internal_inject_extension,
    hook = const TYPES[0],
    runtime = const TYPES[1],
);
