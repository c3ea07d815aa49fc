//! Finds the native binary behind npm's launcher. Starting it directly needs neither `node` nor `cmd.exe`.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::path::{Path, PathBuf};

use crate::pattern;

const LARGEST_SHIM_BYTES: u64 = 16 * 1024;

pub struct Native {
    pub path: PathBuf,
    /// Holds the `rg` that comes with Codex. Older versions rely on the launcher to put it on PATH.
    pub helpers: PathBuf,
}

pub fn native_behind(program: &Path) -> Option<Native> {
    let launcher = dunce::canonicalize(shim_target(program).as_deref().unwrap_or(program)).ok()?;
    let package = launcher
        .ancestors()
        .nth(2)
        .filter(|_| launcher.ends_with("@openai/codex/bin/codex.js"))?;
    let (system, triple) = match OS {
        "windows" => ("win32", "pc-windows-msvc"),
        "macos" => ("darwin", "apple-darwin"),
        _ => ("linux", "unknown-linux-musl"),
    };
    let processor = if ARCH == "aarch64" { "arm64" } else { "x64" };
    // As Node resolves a dependency. Older versions have every platform's binary in the package itself.
    let dependency = Path::new("node_modules")
        .join("@openai")
        .join(format!("codex-{system}-{processor}"));
    let packages = package
        .ancestors()
        .map(|folder| folder.join(&dependency))
        .chain([package.to_path_buf()]);
    packages
        .map(|package| package.join("vendor").join(format!("{ARCH}-{triple}")))
        .find_map(|vendor| {
            [("bin", "codex-path"), ("codex", "path")]
                .into_iter()
                .find_map(|(programs, helpers)| {
                    let path = vendor.join(programs).join(format!("codex{EXE_SUFFIX}"));
                    path.is_file().then(|| Native {
                        path,
                        helpers: vendor.join(helpers),
                    })
                })
        })
}

/// The launcher that a generated shim starts: `codex.cmd` on Windows, or pnpm's shell script.
/// A user's own wrapper, which adds arguments or variables, must not match.
fn shim_target(shim: &Path) -> Option<PathBuf> {
    let shim = dunce::canonicalize(shim).ok()?;
    if fs::metadata(&shim).ok()?.len() > LARGEST_SHIM_BYTES {
        return None;
    }
    let text = fs::read_to_string(&shim).ok()?;
    let call = pattern(
        r#"(?:"%_prog%"|node(?:\.exe)?"?) +"(?:%dp0%|%~dp0|\$basedir)[\\/]([^"]+codex\.js)" (?:%\*|"\$@")"#,
    );
    let is_generated = ["find_dp0", "NODE_PATH"]
        .iter()
        .any(|sign| text.contains(sign));
    let relative = call.captures(&text).filter(|_| is_generated)?[1].replace('\\', "/");
    Some(shim.parent()?.join(relative))
}
