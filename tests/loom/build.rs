//! Small capacities, so that a few operations fill a table or wrap a queue.

const LIMITS: [(&str, usize); 20] = [
    ("LANES", 3),
    ("QUEUE_SLOTS", 3),
    ("OPEN_PUSHES", 2),
    ("OPEN_SCOPES", 2),
    ("OPEN_STARTS", 2),
    ("RANGES", 8),
    ("DOMAINS", 0),
    ("CATEGORIES", 2),
    ("NAMED_THREADS", 2),
    ("REGISTERED_STRINGS", 2),
    ("LABELS", 1),
    ("NAME_BYTES", 16),
    ("RULES", 2),
    ("PATTERN_WORDS", 1),
    ("FLIGHT_RING", 0),
    ("CALLS", 0),
    ("STAGE_INSTANCES", 0),
    ("LONG_KERNEL_NAMES", 0),
    ("HISTOGRAM_PRECISION", 0),
    ("QUEUED_FRAMES", 2),
];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-env=RANGEKEEPER_PROFILE=default");
    for (name, value) in LIMITS {
        println!("cargo::rustc-env=RANGEKEEPER_LIMIT_{name}={value}");
    }
}
