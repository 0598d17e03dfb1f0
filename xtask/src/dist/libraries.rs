//! The libraries and their headers.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::extract::{extract_injectable, extract_runtime, with_lines};
use super::prefix::Prefix;
use crate::target::Target;
use crate::{root, run, work_dir, wrappers};

/// `rangekeeper check` and `run` know this name.
pub const SHARED_RUNTIME: &str = "librangekeeper_shared_runtime.so.1";

pub fn install(target: &Target, prefix: &Prefix) -> Result<()> {
    let build = Build::new(target, prefix)?;
    let mut headers = vec![("ffi", "rangekeeper.h")];
    if target.is_bare_metal() {
        headers.push(("ffi", "rangekeeper_port.h"));
        build.firmware_library()?;
    } else {
        prefix.copy(&build.compile("pull", "rangekeeper")?, "lib/rangekeeper_pull.o")?;
        build.library("rangekeeper_strict", "rangekeeper-strict")?;
    }
    if target.is_linux() {
        let built = build.library("rangekeeper", "rangekeeper-starter")?;
        let mut runtimes = build.injectable(&built)?;
        let mut hooks = vec![build.compile("hook", "rangekeeper")?];
        if target.has_gpu() {
            headers.push(("cuda-backend", "rangekeeper_cuda.h"));
            let module = build.cuda_module("rangekeeper_cuda", None)?;
            runtimes.push(build.cuda(&module)?);
            runtimes.push(build.cuda_module("shared_cuda", Some("-DSHARED_RUNTIME"))?);
            hooks.push(module);
        }
        build.shared_library(&runtimes, &hooks)?;
    }
    for (folder, header) in headers {
        let name = format!("include/{header}");
        prefix.copy(&root().join(folder).join(&name), name)?;
    }
    Ok(())
}

/// The strict library's runtime as it ships, and its twin with line tables and marks, in this folder.
pub fn strict_objects(target: &Target, folder: &Path) -> Result<[PathBuf; 2]> {
    let prefix = Prefix::open(folder, target)?;
    let build = Build::new(target, &prefix)?;
    let shipped = if target.is_bare_metal() {
        build.firmware_library()?;
        "lib/librangekeeper_strict.a"
    } else {
        build.library("rangekeeper_strict", "rangekeeper-strict")?;
        "lib/librangekeeper_strict_runtime.a"
    };
    let members = run(target.tool("ar").arg("xv").current_dir(folder).arg(shipped))?;
    let runtime = members.split_whitespace().last().unwrap_or_default();
    let mut objcopy = target.tool("objcopy");
    // The linker's plugin would try to read the bitcode of Rust's own library.
    objcopy.args(["--remove-section=.llvmbc", "--remove-section=.llvmcmd"]);
    run(objcopy
        .arg(with_lines(&build.work.join("rangekeeper-strict.o")))
        .arg(folder.join("lines.o")))?;
    Ok([folder.join(runtime), folder.join("lines.o")])
}

struct Build<'a> {
    target: &'a Target,
    work: PathBuf,
    prefix: &'a Prefix,
    _lock: File,
}

impl<'a> Build<'a> {
    fn new(target: &'a Target, prefix: &'a Prefix) -> Result<Self> {
        let work = work_dir(format!("dist-work/{}", target.name()))?;
        let lock = File::create(work.join("lock"))?;
        lock.lock()?;
        Ok(Self { target, work, prefix, _lock: lock })
    }

    /// Returns Cargo's archive.
    fn library(&self, library: &str, package: &str) -> Result<PathBuf> {
        let built = self.target.build_archive(package, "archive", "ship")?;
        let parts = [self.extract(package, &built)?, self.compile("runtime_note", library)?];
        let object = self.work.join(format!("{library}_runtime.o"));
        run(self.target.tool("ld").arg("--relocatable").args(parts).arg("-o").arg(&object))?;
        let runtime = format!("lib{library}_runtime.a");
        self.archive(&runtime, &[self.compile("hook", library)?, object])?;
        let system = if self.target.is_linux() { " -lpthread -ldl" } else { "" };
        self.script(library, &format!("{runtime}{system}"))?;
        Ok(built)
    }

    /// The self-starter's objects for the shared runtime.
    fn injectable(&self, built: &Path) -> Result<Vec<PathBuf>> {
        let object = self.work.join("rangekeeper_injectable.o");
        extract_injectable(self.target, built, &object)?;
        let notes = ["runtime_note", "shared_note"].map(|note| self.compile(note, "rangekeeper"));
        [Ok(object)].into_iter().chain(notes).collect()
    }

    /// The GPU's runtime is in it too, so that plugins share their pools and their selection.
    /// `hooks` are what each plugin gets for itself.
    fn shared_library(&self, runtimes: &[PathBuf], hooks: &[PathBuf]) -> Result<()> {
        let (file, start) = (self.work.join(SHARED_RUNTIME), self.work.join("shared_start.o"));
        let source = root().join("ffi/link/shared_start.c");
        self.target.compile(self.target.shipping_cc()?.arg(source), &start)?;
        let mut link = self.target.shipping_cc()?;
        link.args(["-shared", "-nostartfiles", "-Wl,-z,nodelete,-z,now,-z,defs"]).arg(start);
        link.arg(format!("-Wl,-soname,{SHARED_RUNTIME}")).args(runtimes);
        run(link.args(["-lpthread", "-ldl", "-o"]).arg(&file))?;
        self.prefix.copy_stripped(self.target, &file, format!("lib/{SHARED_RUNTIME}"))?;
        let hook = "librangekeeper_shared_hook.a";
        self.archive(hook, hooks)?;
        self.script("rangekeeper_shared", &format!("{hook} {SHARED_RUNTIME}"))
    }

    /// The file that users name is a linker script, because a plain archive would link and record
    /// nothing: see ffi/link/pull.c.
    fn script(&self, library: &str, inputs: &str) -> Result<()> {
        // nvcc's device linker reads every archive, and fails on a script that lacks this comment.
        let script = format!("/* GNU ld script */\nINPUT(rangekeeper_pull.o {inputs})\n");
        self.prefix.write(format!("lib/lib{library}.a"), script)
    }

    /// NVIDIA's hook does not compile there, so a plain archive will do.
    fn firmware_library(&self) -> Result<()> {
        // Only the build for speed can show that no call panics, and only the other fits the flash.
        self.runtime("rangekeeper-strict", "archive", "ship")?;
        let small = self.runtime("rangekeeper-strict", "proven", "ship-small")?;
        // Nothing unwinds through it, and the tables would pull in the unwinder.
        let tables = [
            "--remove-section=.ARM.ex*",
            "--strip-symbol=__aeabi_unwind_cpp_pr0",
            "--strip-symbol=__aeabi_unwind_cpp_pr1",
        ];
        run(self.target.tool("objcopy").args(tables).arg(&small))?;
        self.archive("librangekeeper_strict.a", &[small])
    }

    /// Returns the runtime's object.
    fn cuda(&self, module: &Path) -> Result<PathBuf> {
        let runtime = self.runtime("rangekeeper-cuda-archive", "", "ship")?;
        let mut objects = wrappers::compile(self.target, &self.work)?;
        objects.extend([runtime.clone(), module.into()]);
        self.archive("librangekeeper_cuda.a", &objects)?;
        self.prefix.write("lib/rangekeeper_cuda.wrap", wrappers::link_flags()?)?;
        Ok(runtime)
    }

    fn cuda_module(&self, library: &str, flag: Option<&str>) -> Result<PathBuf> {
        let object = self.work.join(format!("{library}_module.o"));
        let source = wrappers::folder().join("module.c");
        self.target.compile(self.target.cc().args(flag).arg(source), &object)?;
        Ok(object)
    }

    /// Compiles a file of ffi/link for one of the libraries, and returns the object.
    fn compile(&self, name: &str, library: &str) -> Result<PathBuf> {
        let object = self.work.join(format!("{library}_{name}.o"));
        let mut compiler = self.target.cc();
        compiler.args((library == "rangekeeper_strict").then_some("-DSTRICT_LIBRARY"));
        self.target.compile(compiler.arg(root().join(format!("ffi/link/{name}.c"))), &object)?;
        Ok(object)
    }

    fn runtime(&self, package: &str, features: &str, profile: &str) -> Result<PathBuf> {
        self.extract(package, &self.target.build_archive(package, features, profile)?)
    }

    fn extract(&self, package: &str, built: &Path) -> Result<PathBuf> {
        let object = self.work.join(format!("{package}.o"));
        extract_runtime(self.target, built, &object)?;
        if self.target.lse {
            self.target.refuse_load_linked(&object)?;
        }
        Ok(object)
    }

    fn archive(&self, name: &str, objects: &[PathBuf]) -> Result<()> {
        let _ = fs::remove_file(self.work.join(name));
        run(self.target.tool("ar").current_dir(&self.work).args(["rcsD", name]).args(objects))?;
        self.prefix.copy(&self.work.join(name), format!("lib/{name}"))
    }
}
