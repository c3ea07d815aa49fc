//! Runs the Windows build of the tests that find, start and kill processes, under Wine.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use godex_testkit::command::run;
use godex_testkit::tools::cached;

use crate::announce::announce;
use crate::cross::{Toolchain, WINDOWS};

/// The C source of a function that Rust's standard library imports and Wine 8 lacks.
const PROCESS_PRNG: &str = "
unsigned char SystemFunction036(void *, unsigned long);

__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long count) {
    return SystemFunction036(bytes, count);
}
";

pub fn process_tests() -> Result<()> {
    let wine =
        which::which("wine").context("Install Wine (wine and wine64 on Debian and Ubuntu)")?;
    let toolchain = Toolchain::with_targets(&[WINDOWS])?;
    let folder = cached("wine", |folder| build_missing_library(&toolchain, folder))?;
    announce("Running the process tests under Wine");
    run(toolchain
        .cargo("test", WINDOWS)?
        .args(["--test", "shipping", "--", "locate::", "tree::"])
        .env("CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER", wine)
        .env("WINEPREFIX", folder.join("prefix"))
        .env("WINEPATH", &folder)
        .env("WINEDEBUG", "-all")
        .env("WINEDLLOVERRIDES", "mscoree,mshtml="))
}

/// Builds the library in which Windows has [`PROCESS_PRNG`].
fn build_missing_library(toolchain: &Toolchain, folder: &Path) -> Result<()> {
    fs::write(folder.join("random.c"), PROCESS_PRNG)?;
    run(toolchain
        .command("python")?
        .args(["-m", "ziglang", "cc", "-target", "x86_64-windows-gnu"])
        .args(["-shared", "random.c", "-ladvapi32"])
        .args(["-o", "bcryptprimitives.dll"])
        .current_dir(folder))
}
