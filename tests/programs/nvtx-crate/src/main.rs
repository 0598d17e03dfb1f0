//! Annotated with NVIDIA's `nvtx` crate, which makes the wide calls for Rust strings.

use nvtx::{Domain, LocalRange, Range, Str};

fn text(value: &str) -> Str {
    Str::from_str_lossy(value)
}

fn main() {
    let domain = Domain::new(text("Fußgänger"));
    let category = domain.register_category(text("tracker"));
    for frame in 0..100_u64 {
        let _frame = LocalRange::new(text("frame"));
        let flight = Range::new(text("flight"));
        let event = domain.event_attributes_builder().message(text("detect"));
        drop(domain.local_range(event.category(category).payload(frame).build()));
        nvtx::mark(text("tick"));
        std::thread::spawn(move || drop(flight)).join().unwrap();
    }
}
