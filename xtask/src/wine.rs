//! Runs the Windows build of the tests that find, start and kill processes, under Wine.

use std::fs;

use anyhow::{Context, Result};
use godex_testkit::tools::{cached, run};

use crate::cross::{Toolchain, WINDOWS};
use crate::step;

/// Rust's standard library imports this function, which Wine 8 lacks.
const RANDOM_BYTES: &str = "
unsigned char SystemFunction036(void *, unsigned long);
__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long count) { return SystemFunction036(bytes, count); }
";

pub fn process_tests() -> Result<()> {
    let wine =
        which::which("wine").context("Install Wine (wine and wine64 on Debian and Ubuntu)")?;
    let toolchain = Toolchain::with_targets(&[WINDOWS])?;
    let folder = cached("wine", |folder| {
        fs::write(folder.join("random.c"), RANDOM_BYTES)?;
        run(toolchain
            .command("python")?
            .args([
                "-m",
                "ziglang",
                "cc",
                "-target",
                "x86_64-windows-gnu",
                "-shared",
                "random.c",
                "-ladvapi32",
            ])
            .args(["-o", "bcryptprimitives.dll"])
            .current_dir(folder))
    })?;
    step("Running the process tests under Wine");
    run(toolchain
        .cargo("test", WINDOWS)?
        .args(["--test", "shipping", "--", "locate::", "tree::"])
        .env("CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER", wine)
        .env("WINEPREFIX", folder.join("prefix"))
        .env("WINEPATH", &folder)
        .env("WINEDEBUG", "-all")
        .env("WINEDLLOVERRIDES", "mscoree,mshtml="))
}
