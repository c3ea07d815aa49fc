//! Finds the native binary behind npm's launcher. Starting it directly needs neither `node` nor
//! `cmd.exe`.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::path::{Path, PathBuf};

use crate::pattern;

const MAX_SHIM_BYTES: u64 = 16 * 1024;

/// A shim's call of the launcher, with nothing added. It captures the path from the shim's folder.
const SHIM_CALL: &str = concat!(
    r#"(?:"%_prog%"|node(?:\.exe)?"?) +"#,
    r#""(?:%dp0%|%~dp0|\$basedir)[\\/]([^"]+codex\.js)" "#,
    r#"(?:%\*|"\$@")"#,
);

/// The layouts of a vendor folder, newest first.
const VENDOR_LAYOUTS: [VendorLayout; 2] = [
    VendorLayout {
        programs: "bin",
        helpers: "codex-path",
    },
    VendorLayout {
        programs: "codex",
        helpers: "path",
    },
];

struct VendorLayout {
    programs: &'static str,
    helpers: &'static str,
}

/// Codex's own binary.
pub struct Native {
    pub path: PathBuf,
    /// The folder of the `rg` that comes with Codex. Older versions rely on the launcher to put it
    /// on PATH.
    pub helpers: PathBuf,
}

/// The binary that `program` would start, if that is npm's launcher or a generated shim for it.
pub fn native_behind(program: &Path) -> Option<Native> {
    let launcher = shim_target(program).unwrap_or_else(|| program.into());
    let launcher = dunce::canonicalize(launcher).ok()?;
    if !launcher.ends_with("@openai/codex/bin/codex.js") {
        return None;
    }
    let package = launcher.parent()?.parent()?;
    for vendor in vendor_folders(package) {
        for layout in VENDOR_LAYOUTS {
            let programs = vendor.join(layout.programs);
            let path = programs.join(format!("codex{EXE_SUFFIX}"));
            if path.is_file() {
                let helpers = vendor.join(layout.helpers);
                return Some(Native { path, helpers });
            }
        }
    }
    None
}

/// The folders in which this platform's binaries may be.
fn vendor_folders(package: &Path) -> Vec<PathBuf> {
    let (system, triple) = match OS {
        "windows" => ("win32", "pc-windows-msvc"),
        "macos" => ("darwin", "apple-darwin"),
        _ => ("linux", "unknown-linux-musl"),
    };
    let processor = if ARCH == "aarch64" { "arm64" } else { "x64" };
    let dependency = Path::new("node_modules")
        .join("@openai")
        .join(format!("codex-{system}-{processor}"));
    let vendor = Path::new("vendor").join(format!("{ARCH}-{triple}"));

    // Node looks for a dependency under each folder above the package.
    let mut folders = Vec::new();
    for folder in package.ancestors() {
        folders.push(folder.join(&dependency).join(&vendor));
    }
    // Older versions have every platform's binary in the package itself.
    folders.push(package.join(vendor));
    folders
}

/// The launcher that a generated shim starts: `codex.cmd` on Windows, or pnpm's shell script.
///
/// A user's own wrapper, which adds arguments or variables, must not match.
fn shim_target(shim: &Path) -> Option<PathBuf> {
    let shim = dunce::canonicalize(shim).ok()?;
    if fs::metadata(&shim).ok()?.len() > MAX_SHIM_BYTES {
        return None;
    }
    let text = fs::read_to_string(&shim).ok()?;
    let is_generated = text.contains("find_dp0") || text.contains("NODE_PATH");
    if !is_generated {
        return None;
    }
    let call = pattern(SHIM_CALL).captures(&text)?;
    Some(shim.parent()?.join(call[1].replace('\\', "/")))
}
