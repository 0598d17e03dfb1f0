//! What a build is for: a target, and its choice of limits.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, iter};

use anyhow::{Result, ensure};
use rangekeeper_core::limits::SETTABLE;

use crate::{WARNINGS, cargo, cc, cxx, old_glibc, protection, run, target_dir};

const LIMIT_PREFIX: &str = "RANGEKEEPER_LIMIT_";
/// These leave out padding, and copies of loops and functions. `opt-level = "s"` saves more, but adds a quarter to the bounds.
const SMALLER: [&str; 7] = [
    "-Cno-vectorize-loops",
    "-Cllvm-args=-unroll-runtime=false",
    "-Cllvm-args=-tail-dup-placement=false",
    "-Cllvm-args=-align-all-functions=2",
    "-Cllvm-args=-x86-experimental-pref-innermost-loop-alignment=0",
    "-Cllvm-args=-max-bytes-for-alignment=1",
    "-Cllvm-args=-inline-threshold=55",
];
/// It uses no other instructions. The default splits an address of three parts in two, for the sake of old processors.
const ONE_LEA: &str = "-Ztune-cpu=icelake-server";
/// `cargo xtask bounds` could not follow a jump through a table.
const NO_JUMP_TABLES: [&str; 2] = [
    "-Cllvm-args=-min-jump-table-entries=65536",
    "-Cllvm-args=-aarch64-min-jump-table-entries=65536",
];
const PROFILE: &str = "RANGEKEEPER_PROFILE";

#[derive(clap::Args, Clone, Debug, Default, Hash, PartialEq)]
#[group(id = "target options")]
pub struct Target {
    /// aarch64-unknown-linux-gnu, thumbv7em-none-eabihf, or one of QNX [default: this machine]
    #[arg(long = "target", value_name = "TRIPLE")]
    pub triple: Option<String>,
    /// Use aarch64's single-instruction atomics (LSE), which need Armv8.1
    #[arg(long)]
    pub lse: bool,
    /// Which limits to begin with [default: microcontroller for a target without a system]
    #[arg(long, value_parser = ["default", "microcontroller"])]
    pub profile: Option<String>,
    /// Change a limit of docs/limits.md, as in LANES=16. May be repeated
    #[arg(long = "limit", value_name = "NAME=VALUE", value_parser = limit, value_delimiter = ',')]
    pub limits: Vec<(String, usize)>,
    /// Also what is linked for this machine is to run on an old glibc. The archives stay the same.
    #[arg(skip)]
    pub is_portable: bool,
}

impl Target {
    pub fn of(triple: &str) -> Self {
        Self { triple: Some(triple.into()), ..Self::default() }
    }

    /// With the limits that the environment sets, which a flag overrides.
    pub fn with_environment(mut self) -> Result<Self> {
        for (name, value) in env::vars_os() {
            if let Some(name) = name.to_string_lossy().strip_prefix(LIMIT_PREFIX) {
                let given = limit(&format!("{name}={}", value.to_string_lossy()));
                self.limits.insert(0, given.map_err(anyhow::Error::msg)?);
            }
        }
        self.profile = self.profile.or(env::var(PROFILE).ok());
        ensure!(!self.lse || self.is_aarch64(), "--lse is for aarch64");
        Ok(self)
    }

    fn has(&self, part: &str) -> bool {
        self.triple.as_ref().is_some_and(|triple| triple.split('-').any(|it| it == part))
    }

    pub fn is_aarch64(&self) -> bool {
        self.has("aarch64") || (self.triple.is_none() && env::consts::ARCH == "aarch64")
    }

    /// As its triple begins.
    pub fn processor(&self) -> &str {
        self.triple
            .as_deref()
            .and_then(|triple| triple.split('-').next())
            .unwrap_or(env::consts::ARCH)
    }

    pub fn is_bare_metal(&self) -> bool {
        self.has("none")
    }

    pub fn is_linux(&self) -> bool {
        self.triple.is_none() || self.has("linux")
    }

    /// Whether its atomic updates use LSE if the processor turns out to have that.
    pub fn chooses_atomics_at_load(&self) -> bool {
        self.is_aarch64() && self.is_linux() && !self.lse
    }

    /// Whether the build has space for GPU work.
    pub fn has_gpu(&self) -> bool {
        let chosen = self.limits.iter().rfind(|(name, _)| name == "GPU_CONTEXTS");
        let by_profile = self.profile.as_deref() != Some("microcontroller");
        self.is_linux() && chosen.map_or(by_profile, |(_, contexts)| *contexts != 0)
    }

    /// Tells its files from those of other builds.
    pub fn name(&self) -> String {
        let triple = self.triple.as_deref().unwrap_or("host");
        if !self.is_variant() {
            return triple.into();
        }
        let mut hasher = DefaultHasher::new();
        (&self.triple, self.lse, &self.profile, &self.limits).hash(&mut hasher);
        format!("{triple}-{:08x}", hasher.finish() as u32)
    }

    fn is_variant(&self) -> bool {
        self.lse || self.profile.is_some() || !self.limits.is_empty()
    }

    /// What the names of its compiler and binutils begin with: `CROSS_COMPILE`, or the usual.
    fn tool_prefix(&self) -> String {
        let Some(processor) = self.triple.is_some().then(|| self.processor()) else {
            return String::new();
        };
        env::var("CROSS_COMPILE").unwrap_or_else(|_| match self {
            _ if self.is_bare_metal() => "arm-none-eabi-".into(),
            _ if self.is_linux() => format!("{processor}-linux-gnu-"),
            _ => format!("nto{processor}-"),
        })
    }

    /// One of binutils, or `g++`.
    pub fn tool(&self, name: &str) -> Command {
        Command::new(self.tool_prefix() + name)
    }

    pub fn cc(&self) -> Command {
        if self.triple.is_none() {
            return cc();
        }
        let mut gcc = self.tool("gcc");
        let sysroot = env::var("CROSS_SYSROOT").ok().filter(|folder| !folder.is_empty());
        gcc.args(sysroot.map(|folder| format!("--sysroot={folder}")));
        gcc
    }

    pub fn cxx(&self) -> Command {
        if self.triple.is_none() { cxx() } else { self.tool("g++") }
    }

    /// The compiler that links a package's programs and its shared object. For a named Linux target
    /// they run on an old glibc, unless `CROSS_COMPILE` names a toolchain with a glibc of its own.
    pub fn shipping_cc(&self) -> Result<Command> {
        let is_portable = match self.triple {
            Some(_) => env::var_os("CROSS_COMPILE").is_none(),
            None => self.is_portable,
        };
        if is_portable {
            old_glibc::compiler(self.processor()).map(Command::new)
        } else {
            Ok(self.cc())
        }
    }

    /// Makes an object to ship. `compiler` has been given the C source.
    pub fn compile(&self, compiler: &mut Command, object: &Path) -> Result<()> {
        compiler.args(WARNINGS).args(["-std=gnu99", "-O2", "-fPIC", protection::c_flag(self)]);
        run(compiler.args(["-c", "-o"]).arg(object))?;
        protection::mark(self, object)
    }

    /// Builds the program of a package's own name.
    pub fn build_command(&self, package: &str, is_debug: bool) -> Result<PathBuf> {
        // Another linker takes a folder of its own, which Cargo gives to a named target.
        let own = self.is_portable.then(|| format!("{}-unknown-linux-gnu", self.processor()));
        let named = Self { triple: self.triple.clone().or(own), ..self.clone() };
        let mut cargo = named.cargo("build")?;
        cargo.args(["--package", package]).args((!is_debug).then_some("--release"));
        if let Some(triple) = &named.triple {
            let (compiler, name) = (self.shipping_cc()?, triple.replace('-', "_"));
            cargo.env(
                format!("CARGO_TARGET_{}_LINKER", name.to_uppercase()),
                compiler.get_program(),
            );
            cargo.env(format!("CC_{name}"), compiler.get_program());
            for flag in compiler.get_args() {
                let flag = flag.to_string_lossy();
                cargo.env(format!("CFLAGS_{name}"), &*flag);
                cargo.arg(format!("--config=target.{triple}.rustflags=['-Clink-arg={flag}']"));
            }
            cargo.env(format!("AR_{name}"), self.tool("ar").get_program());
        }
        run(&mut cargo)?;
        Ok(named.output(if is_debug { "debug" } else { "release" }).join(package))
    }

    /// Builds a package as a static library. One at a time, so that no other's features get into it.
    pub fn build_archive(&self, package: &str, features: &str, profile: &str) -> Result<PathBuf> {
        let mut cargo = self.cargo("rustc")?;
        cargo.args(["--crate-type=staticlib", "--profile", profile, "--package", package]);
        // For every target, or the procedural macros would be built again at each change of target.
        cargo
            .env("RUSTC_BOOTSTRAP", "1")
            .args(["-Zprofile-rustflags", "--config=profile.ship.build-override.rustflags=[]"]);
        // A profile's flags are added to the user's, wherever those are set.
        let tuning = if self.is_aarch64() { &[][..] } else { &[ONE_LEA] };
        let mut flags = NO_JUMP_TABLES.to_vec();
        flags.extend(
            protection::rust_flag(self)
                .iter()
                .flat_map(|flag| [&[*flag][..], &SMALLER, tuning].concat()),
        );
        cargo.arg(format!("--config=profile.ship.rustflags={flags:?}"));
        run(cargo.args(["--features", features]))?;
        Ok(self.output(profile).join(format!("lib{}.a", package.replace('-', "_"))))
    }

    /// Where cargo leaves what it builds with this profile.
    pub fn output(&self, profile: &str) -> PathBuf {
        let parts = self.triple.as_deref().into_iter().chain(iter::once(profile));
        parts.fold(self.cargo_folder(), |path, part| path.join(part))
    }

    /// Each choice of limits has its own, so that builds do not undo each other.
    fn cargo_folder(&self) -> PathBuf {
        if self.is_variant() {
            target_dir().join("variants").join(self.name())
        } else {
            target_dir()
        }
    }

    /// Cargo takes its flags from one place only, so this one goes into each that is in use.
    fn add_rust_flag(&self, cargo: &mut Command, flag: &str) {
        cargo.arg(format!("--config=build.rustflags=['{flag}']"));
        let triple = self.triple.as_deref().unwrap_or(crate::emulation::AARCH64);
        let of_target =
            format!("CARGO_TARGET_{}_RUSTFLAGS", triple.replace('-', "_").to_uppercase());
        for (name, gap) in
            [("CARGO_ENCODED_RUSTFLAGS", "\x1f"), ("RUSTFLAGS", " "), (&of_target, " ")]
        {
            if let Ok(flags) = env::var(name) {
                cargo.env(name, format!("{flags}{gap}{flag}").trim_start_matches(gap));
            }
        }
    }

    /// What `--lse` promises of an object or an archive.
    pub fn refuse_load_linked(&self, file: &Path) -> Result<()> {
        let code = run(self.tool("objdump").args(["-d", "--no-show-raw-insn"]).arg(file))?;
        ensure!(
            !["\tldx", "\tldax"].iter().any(|mnemonic| code.contains(mnemonic)),
            "{} has load-linked instructions in spite of --lse. If Cargo's configuration has \
             rustflags for this target, add -Ctarget-feature=+lse to them",
            file.display()
        );
        Ok(())
    }

    pub fn cargo(&self, subcommand: &str) -> Result<Command> {
        let mut cargo = cargo();
        cargo.args([subcommand, "--quiet", "--locked", "--target-dir"]).arg(self.cargo_folder());
        for (name, _) in env::vars_os() {
            if name.to_string_lossy().starts_with(LIMIT_PREFIX) || name == PROFILE {
                cargo.env_remove(name);
            }
        }
        for (name, value) in &self.limits {
            cargo.env(format!("{LIMIT_PREFIX}{name}"), value.to_string());
        }
        cargo.envs(self.profile.as_ref().map(|profile| (PROFILE, profile)));
        if self.lse {
            self.add_rust_flag(&mut cargo, "-Ctarget-feature=+lse");
        }
        let Some(triple) = &self.triple else { return Ok(cargo) };
        cargo.args(["--target", triple]);
        let sysroot = crate::rust_sysroot()?;
        if !sysroot.join("lib/rustlib").join(triple).exists() {
            ensure!(
                sysroot.join("lib/rustlib/src/rust/library").exists(),
                "Rust has no library for {triple}. Run `rustup target add {triple}`, or for a \
                 target that rustup lacks, such as QNX, `rustup component add rust-src`"
            );
            let crates = if self.is_linux() { "std,panic_abort" } else { "core" };
            cargo.env("RUSTC_BOOTSTRAP", "1").arg(format!("-Zbuild-std={crates}"));
        }
        Ok(cargo)
    }
}

fn limit(text: &str) -> Result<(String, usize), String> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE, as in LANES=16")?;
    let name = name.trim().to_uppercase().replace('-', "_");
    let Some(&(_, least, most)) = SETTABLE.iter().find(|(known, ..)| *known == name) else {
        let known: Vec<_> = SETTABLE.iter().map(|(name, ..)| *name).collect();
        return Err(format!("there is no limit {name}. There are {}", known.join(", ")));
    };
    let value = value.trim().parse().ok().filter(|value| (least..=most).contains(value));
    Ok((name.clone(), value.ok_or(format!("{name} is a number from {least} to {most}"))?))
}
