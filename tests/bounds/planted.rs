//! The libraries, built from a copy of the source with a fault in it.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use rangekeeper_tests::must;

/// The strict library's object, with an allocation and a loop that has no declaration. Its line tables lie beside it.
pub static STRICT: LazyLock<PathBuf> = LazyLock::new(|| {
    let planted = r#"#[unsafe(no_mangle)]
        extern "C" fn rangekeeper_planted() -> *mut libc::c_void { unsafe { libc::malloc(8) } }
        #[unsafe(no_mangle)]
        extern "C" fn rangekeeper_planted_loop(flag: &core::sync::atomic::AtomicBool) {
            while flag.load(core::sync::atomic::Ordering::Relaxed) { core::hint::spin_loop() }
        }"#;
    let built = built_with("rangekeeper-strict", planted);
    must(xtask::dist::extract_runtime(&Default::default(), &built, &built.with_extension("o")));
    built.with_extension("o")
});

/// Builds a library's package from a copy of the source, to which `planted` has been added.
pub fn built_with(package: &str, planted: &str) -> PathBuf {
    let copy = must(xtask::work_dir("planted"));
    let lock = fs::File::create(copy.join("lock")).unwrap();
    lock.lock().unwrap();
    let sources = "Cargo.toml Cargo.lock core cuda-backend decoder ffi rust starter tests xtask";
    let sources = Vec::from_iter(sources.split(' '));
    must(xtask::run(Command::new("rm").current_dir(&copy).arg("-rf").args(&sources)));
    must(xtask::run(
        Command::new("cp").current_dir(xtask::root()).arg("-a").args(&sources).arg(&copy),
    ));
    let file = copy.join("ffi/src/exports/calls.rs");
    fs::write(&file, fs::read_to_string(&file).unwrap() + planted).unwrap();
    let build = "rustc --offline --crate-type=staticlib --features=archive --profile=ship --target-dir=target";
    must(xtask::run(
        xtask::cargo().current_dir(&copy).args(build.split(' ')).args(["--package", package]),
    ));
    let built = copy.join(format!("{package}-{}.a", planted.len()));
    fs::copy(copy.join(format!("target/ship/lib{}.a", package.replace('-', "_"))), &built).unwrap();
    built
}
