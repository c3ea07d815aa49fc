//! The set-ups in which the app server would not behave as `codex exec` does.

use std::fs;
use std::path::{Path, PathBuf};

use crate::codex::setup::Setup;
use crate::codex::version::confines_rules;

/// Why `keep_warm` cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WarmObstacle {
    #[error(
        "Codex's app server cannot show its config, as when a wrapper script passes --profile or \
         --oss."
    )]
    UnknownConfig,
    #[error("Codex's app server ignores CODEX_API_KEY. Run `codex login --with-api-key` instead.")]
    KeyVariable,
    #[error("The rules in {} could run a command outside the read-only sandbox.", .0.display())]
    Rules(PathBuf),
}

impl WarmObstacle {
    pub(in crate::codex) fn find(setup: &Setup) -> Option<Self> {
        if !setup.config.is_known() {
            return Some(Self::UnknownConfig);
        }
        if setup.has_key_variable {
            return Some(Self::KeyVariable);
        }
        if confines_rules(&setup.cli.version) {
            return None;
        }
        rules_file(setup).map(Self::Rules)
    }
}

/// The first file of rules that the app server would follow. It has no `--ignore-rules`.
pub fn rules_file(setup: &Setup) -> Option<PathBuf> {
    for folder in &setup.config.folders {
        let Ok(entries) = fs::read_dir(folder.join("rules")) else {
            continue;
        };
        for entry in entries.flatten() {
            let path = entry.path();
            if may_hold_rules(&path) {
                return Some(dunce::canonicalize(&path).unwrap_or(path));
            }
        }
    }
    None
}

/// Whether this is a rules file with more than comments. A rule allows by default, so any text
/// counts, and so does a file that cannot be read.
fn may_hold_rules(path: &Path) -> bool {
    if path
        .extension()
        .is_none_or(|extension| extension != "rules")
    {
        return false;
    }
    let Ok(text) = fs::read_to_string(path) else {
        return true;
    };
    text.lines()
        .map(str::trim)
        .any(|line| !line.is_empty() && !line.starts_with('#'))
}
