//! The parts of the system that the search depends on.

use std::collections::HashMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// A machine to search. Tests make one up.
#[derive(Clone, Debug)]
pub struct Machine {
    /// The environment, with names in capitals.
    pub variables: HashMap<String, OsString>,
    pub home: PathBuf,
    /// What system folders such as `opt/homebrew` are under.
    pub root: PathBuf,
}

impl Machine {
    pub(super) fn current() -> Self {
        let variables = env::vars_os()
            .map(|(name, value)| (name.to_string_lossy().to_uppercase(), value))
            .collect();
        Self {
            variables,
            home: env::home_dir().unwrap_or_default(),
            root: "/".into(),
        }
    }

    /// The value of a variable that is set and not empty.
    pub(super) fn variable(&self, name: &str) -> Option<PathBuf> {
        let value = self.variables.get(name)?;
        if value.is_empty() {
            return None;
        }
        Some(value.into())
    }

    /// `path` with the home folder in place of a leading `~`.
    pub(super) fn expand_home(&self, path: &str) -> PathBuf {
        match Path::new(path).strip_prefix("~") {
            Ok(rest) => self.home.join(rest),
            Err(_) => path.into(),
        }
    }

    pub(super) fn is_flatpak(&self) -> bool {
        self.root.join(".flatpak-info").exists()
    }
}
