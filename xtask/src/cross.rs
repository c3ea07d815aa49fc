//! Gets what compiling for other platforms takes: their standard libraries, and Zig as C compiler
//! and linker.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use godex_testkit::command::{output, path_starting_with, run};
use godex_testkit::tools::{cached, python_programs};
use godex_testkit::workspace::checkout;

pub const LINUX_X86_64: &str = "x86_64-unknown-linux-gnu";
pub const LINUX_ARM64: &str = "aarch64-unknown-linux-gnu";
pub const MACOS_ARM64: &str = "aarch64-apple-darwin";
const MACOS_X86_64: &str = "x86_64-apple-darwin";
pub const WINDOWS: &str = "x86_64-pc-windows-gnu";
/// Every target that Godex ships for.
pub const TARGETS: [&str; 5] = [
    LINUX_X86_64,
    LINUX_ARM64,
    MACOS_ARM64,
    MACOS_X86_64,
    WINDOWS,
];

/// The oldest Rust that Godex supports. For it, conda-forge has the standard library of every
/// target but [`WINDOWS`], which is built from source.
const CONDA_RUST: &str = "1.94.0";
const ZIG_PACKAGES: [&str; 2] = ["cargo-zigbuild==0.24.1", "ziglang==0.15.2"];

/// A Rust that can compile for other platforms.
pub struct Toolchain {
    /// The folders of its programs, which go in front of `PATH`.
    program_folders: Vec<PathBuf>,
    is_from_conda: bool,
}

impl Toolchain {
    /// Finds or installs a Rust that has these targets. It takes the first of:
    ///
    /// 1. The user's own Rust, if it has them.
    /// 2. A private one from conda-forge, if micromamba is there. The user's stays as it is.
    /// 3. The user's own, with the targets added by rustup.
    pub fn with_targets(targets: &[&str]) -> Result<Self> {
        let zig = python_programs(&ZIG_PACKAGES)?;
        if !users_rust_has(targets)? {
            if cfg!(unix) && which::which("micromamba").is_ok() {
                let folder = cached(&format!("rust-{CONDA_RUST}"), create_conda_environment)?;
                return Ok(Self {
                    program_folders: vec![folder.join("environment/bin"), zig],
                    is_from_conda: true,
                });
            }
            run(Command::new("rustup").args(["target", "add"]).args(targets))
                .context("Compiling for other platforms needs rustup or micromamba")?;
        }
        Ok(Self {
            program_folders: vec![zig],
            is_from_conda: false,
        })
    }

    /// Builds the command `cargo SUBCOMMAND --target TARGET`.
    pub fn cargo(&self, subcommand: &str, target: &str) -> Result<Command> {
        let mut command = self.command("cargo-zigbuild")?;
        command
            .args([subcommand, "--locked", "--target", target])
            .env("CARGO_TARGET_DIR", Self::target_folder());
        if self.is_from_conda && target == WINDOWS {
            command
                .arg("-Zbuild-std=std,panic_unwind")
                .env("RUSTC_BOOTSTRAP", "1");
        }
        Ok(command)
    }

    /// Builds a command that runs in the checkout and finds this toolchain's programs first.
    pub fn command(&self, program: &str) -> Result<Command> {
        let mut command = Command::new(program);
        command
            .current_dir(checkout())
            .env("PATH", path_starting_with(&self.program_folders)?);
        if self.is_from_conda {
            // These would lead back to the Rust that is running this program.
            for name in ["CARGO", "RUSTUP_TOOLCHAIN", "LD_LIBRARY_PATH"] {
                command.env_remove(name);
            }
        }
        Ok(command)
    }

    /// Where the builds go. It is not Cargo's usual folder, so that two compilers never share one.
    pub fn target_folder() -> PathBuf {
        checkout().join("target/cross")
    }
}

fn users_rust_has(targets: &[&str]) -> Result<bool> {
    let sysroot = output(Command::new("rustc").args(["--print", "sysroot"]))?;
    let libraries = Path::new(sysroot.trim()).join("lib/rustlib");
    Ok(targets.iter().all(|target| libraries.join(target).exists()))
}

fn create_conda_environment(folder: &Path) -> Result<()> {
    let mut command = Command::new("micromamba");
    command
        .args(["create", "--yes", "--quiet", "--channel", "conda-forge"])
        .arg("--prefix")
        .arg(folder.join("environment"))
        .arg(format!("rust={CONDA_RUST}"))
        .arg(format!("rust-src={CONDA_RUST}"));
    for target in TARGETS {
        if target != WINDOWS {
            command.arg(format!("rust-std-{target}={CONDA_RUST}"));
        }
    }
    run(&mut command)
}
