//! Another Rust static library, with its own standard library, allocator and unwinding.

#[unsafe(no_mangle)]
pub extern "C" fn caught_panics() -> i32 {
    let unwind = || std::panic::resume_unwind(Box::new(String::from("expected")));
    i32::from(std::panic::catch_unwind::<_, ()>(unwind).is_err())
}
