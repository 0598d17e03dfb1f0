//! The C programs that `rangekeeper-board` runs, linked against a prefix.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::prefix::Prefix;
use crate::target::Target;
use crate::{WARNINGS, headers, root, run, wrappers};

type Builder = fn(&Target, &Path, &Path) -> Result<()>;

pub(super) fn install(target: &Target, prefix: &Prefix) -> Result<()> {
    let mut programs: Vec<(_, Builder)> = vec![("self-test", self_test), ("pairs", pairs)];
    if target.has_gpu() {
        programs.push(("gpu-check", gpu_check));
    }
    let scratch = tempfile::tempdir()?;
    for (name, build) in programs {
        let program = scratch.path().join(name);
        build(target, &prefix.folder, &program)?;
        prefix.copy_stripped(target, &program, format!("libexec/rangekeeper/{name}"))?;
    }
    Ok(())
}

/// What a library's linker script names, from within `lib`. Zig's compiler cannot follow the script.
pub fn inputs_of(library: &str) -> [String; 4] {
    ["rangekeeper_pull.o", &format!("lib{library}_runtime.a"), "-lpthread", "-ldl"]
        .map(String::from)
}

/// `sources` are in `folder` of the checkout.
fn compiler(target: &Target, prefix: &Path, folder: &str, sources: &[&str]) -> Result<Command> {
    let (mut compiler, folder) = (target.shipping_cc()?, root().join(folder));
    compiler.current_dir(prefix.join("lib")).args(["-I../include", "-L."]);
    compiler.args(WARNINGS).args(["-std=gnu11", "-O2", "-pthread"]);
    compiler.arg(format!("-ffile-prefix-map={}/=", folder.display()));
    compiler.arg("-xc").args(sources.iter().map(|source| folder.join(source))).arg("-xnone");
    Ok(compiler)
}

fn self_test(target: &Target, prefix: &Path, program: &Path) -> Result<()> {
    let mut link = compiler(target, prefix, "tests/board", &["self_test.c"])?;
    link.arg("-isystem").arg(headers::current()?);
    run(link.args(inputs_of("rangekeeper")).arg("-o").arg(program)).map(drop)
}

fn pairs(target: &Target, prefix: &Path, program: &Path) -> Result<()> {
    let sources = [
        "pairs.c",
        "support/collector_thread.c",
        "support/cpus.c",
        "support/harness.c",
        "support/output.c",
        "support/ranges.c",
        "support/strict_run.c",
    ];
    let mut link = compiler(target, prefix, "bench", &sources)?;
    link.arg("-isystem").arg(headers::current()?).arg("-DWITHOUT_PEERS");
    run(link.args(inputs_of("rangekeeper_strict")).arg("-o").arg(program)).map(drop)
}

/// It links against a stub, so that the linker need not find the driver.
pub fn gpu_check(target: &Target, prefix: &Path, program: &Path) -> Result<()> {
    let compiler = |sources| compiler(target, prefix, "tests/board/gpu-check", sources);
    let scratch = tempfile::tempdir()?;
    let stub = scratch.path().join("libcuda.so");
    let as_stub = ["-DDRIVER_STUB", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", "-o"];
    run(compiler(&["driver.h"])?.args(as_stub).arg(&stub))?;

    let mut link =
        compiler(&["main.c", "rig.c", "expect.c", "timing.c", "graphs.c", "contexts.c"])?;
    // The spelling that Zig takes too.
    link.args(wrappers::all()?.iter().map(|wrapper| format!("-Wl,-wrap,{}", wrapper.symbol)));
    link.arg("-lrangekeeper_cuda").args(inputs_of("rangekeeper"));
    run(link.arg(stub).arg("-o").arg(program)).map(drop)
}
