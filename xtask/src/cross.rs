//! Gets what compiling for other platforms takes: their standard libraries, and Zig as C compiler and linker.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use godex_testkit::addon::checkout;
use godex_testkit::tools::{cached, output, python_programs, run};

pub const WINDOWS: &str = "x86_64-pc-windows-gnu";
pub const MACOS: [&str; 2] = ["aarch64-apple-darwin", "x86_64-apple-darwin"];
pub const LINUX: [&str; 2] = ["x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu"];

/// The oldest Rust that Godex supports, and one for which conda-forge has all of these targets but `WINDOWS`.
const CONDA_RUST: &str = "1.94.0";
const ZIG: [&str; 2] = ["cargo-zigbuild==0.24.1", "ziglang==0.15.2"];

pub struct Toolchain {
    /// Folders of programs to put before PATH.
    programs: Vec<PathBuf>,
    from_conda: bool,
}

impl Toolchain {
    /// The user's own Rust if it has the targets. Otherwise a private one from conda-forge if micromamba is there,
    /// which leaves the user's as it is. Otherwise the user's, with the targets added by rustup.
    pub fn with_targets(targets: &[&str]) -> Result<Self> {
        let zig = python_programs(&ZIG)?;
        let own = Self {
            programs: vec![zig.clone()],
            from_conda: false,
        };
        let sysroot = output(Command::new("rustc").args(["--print", "sysroot"]))?;
        if targets.iter().all(|target| {
            Path::new(sysroot.trim())
                .join("lib/rustlib")
                .join(target)
                .exists()
        }) {
            return Ok(own);
        }
        if cfg!(unix) && which::which("micromamba").is_ok() {
            let folder = cached(&format!("rust-{CONDA_RUST}"), create_conda_environment)?;
            return Ok(Self {
                programs: vec![folder.join("environment/bin"), zig],
                from_conda: true,
            });
        }
        run(Command::new("rustup").args(["target", "add"]).args(targets))
            .context("Compiling for other platforms needs rustup or micromamba")?;
        Ok(own)
    }

    /// `cargo SUBCOMMAND --target TARGET`, with a target folder of its own so that two compilers never share one.
    pub fn cargo(&self, subcommand: &str, target: &str) -> Result<Command> {
        let mut command = self.command("cargo-zigbuild")?;
        command
            .args([subcommand, "--locked", "--target", target])
            .env("CARGO_TARGET_DIR", Self::target_folder());
        if self.from_conda && target == WINDOWS {
            command
                .arg("-Zbuild-std=std,panic_unwind")
                .env("RUSTC_BOOTSTRAP", "1");
        }
        Ok(command)
    }

    pub fn command(&self, program: &str) -> Result<Command> {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths(
            self.programs
                .iter()
                .cloned()
                .chain(env::split_paths(&inherited)),
        )?;
        let mut command = Command::new(program);
        command.current_dir(checkout()).env("PATH", path);
        if self.from_conda {
            command
                .env_remove("CARGO")
                .env_remove("RUSTUP_TOOLCHAIN")
                .env_remove("LD_LIBRARY_PATH");
        }
        Ok(command)
    }

    pub fn target_folder() -> PathBuf {
        checkout().join("target/cross")
    }
}

fn create_conda_environment(folder: &Path) -> Result<()> {
    let libraries = MACOS
        .into_iter()
        .chain(LINUX)
        .map(|target| format!("rust-std-{target}"));
    let packages = ["rust".into(), "rust-src".into()]
        .into_iter()
        .chain(libraries);
    run(Command::new("micromamba")
        .args([
            "create",
            "--yes",
            "--quiet",
            "--channel",
            "conda-forge",
            "--prefix",
        ])
        .arg(folder.join("environment"))
        .args(packages.map(|package| format!("{package}={CONDA_RUST}"))))
}
