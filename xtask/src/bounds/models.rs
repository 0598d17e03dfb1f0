//! What is assumed of code that has no marks. docs/bounds.md states the same.

/// Stands for any function that the application has passed in.
pub const APPLICATION: &str = "your functions";

/// A store-conditional succeeds at this try, at the latest.
pub const TRIES: u64 = 3;

/// For a function whose work goes by a length: which argument that is, from 0.
pub fn length_argument(name: &str) -> Option<usize> {
    match name.trim_end_matches(['4', '8']) {
        "memcpy" | "memmove" | "memset" | "memcmp" | "bcmp" => Some(2),
        "__aeabi_memcpy" | "__aeabi_memmove" => Some(2),
        "strnlen" | "__aeabi_memclr" | "__aeabi_memset" => Some(1),
        _ => None,
    }
}

/// Of such a function in the C library. A long copy may be a `rep`, which counts once for each byte.
pub fn instructions_for(name: &str, bytes: u64) -> u64 {
    let only_reads = matches!(name, "memcmp" | "bcmp" | "strnlen");
    64 + if bytes < 2048 { bytes / if only_reads { 2 } else { 4 } } else { bytes }
}

/// The compiler's own routines divide with a turn for each bit, at most.
pub fn turns_of_builtin(name: &str) -> Option<u64> {
    name.starts_with("compiler_builtins::").then_some(64)
}
