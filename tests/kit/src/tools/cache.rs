//! The per-user folder in which fetched tools are kept.

use std::fs::{self, File};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};

use crate::command::variable;

/// The file that tells a finished folder from one whose filling was interrupted.
const STAMP: &str = ".finished";

/// Returns the cache's folder `name`, which `fill` fills the first time.
///
/// It is filled in place, because virtual environments and patched executables cannot be moved. A
/// lock holds other callers back meanwhile.
pub fn cached(name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let root = root()?;
    let folder = root.join(name);
    if is_cached(name)? {
        return Ok(folder);
    }
    fs::create_dir_all(&root)
        .with_context(|| format!("Cannot create {}. Set GODEX_CACHE", root.display()))?;
    let lock = File::create(root.join(format!("{name}.lock")))?;
    lock.lock()?;
    // Whoever held the lock may have filled the folder.
    if is_cached(name)? {
        return Ok(folder);
    }

    eprintln!("Getting {name} into {}", folder.display());
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir(&folder)?;
    fill(&folder).with_context(|| format!("Could not get {name}"))?;
    fs::write(folder.join(STAMP), "")?;
    Ok(folder)
}

pub fn is_cached(name: &str) -> Result<bool> {
    Ok(root()?.join(name).join(STAMP).exists())
}

fn root() -> Result<PathBuf> {
    if let Some(folder) = variable("GODEX_CACHE") {
        return Ok(path::absolute(folder)?);
    }
    let caches = dirs::cache_dir().context("This user has no cache folder. Set GODEX_CACHE")?;
    Ok(caches.join("godex"))
}
