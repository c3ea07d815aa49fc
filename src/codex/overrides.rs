//! The `-c` overrides that every Codex process gets. Read-only is not a parameter.

use serde_json::Value;

use super::protocol::config::ConfigValues;

/// Each of these closes a way to act outside the sandbox, or to see the user's keys. None is ever
/// dropped.
const SAFETY: &[(&str, &str)] = &[
    ("sandbox_mode", "read-only"),
    ("approval_policy", "never"),
    ("notify", "[]"),
    ("features.hooks", "false"),
    ("features.plugins", "false"),
    ("features.apps", "false"),
    ("features.shell_snapshot", "false"),
    ("allow_login_shell", "false"),
    ("shell_environment_policy.inherit", "core"),
    ("shell_environment_policy.ignore_default_excludes", "false"),
];

/// The overrides for one process, each as `key=value`. The safety keys are always among them.
pub struct Overrides(Vec<String>);

impl Overrides {
    /// The safety keys alone, which is enough for a process that runs no turn.
    pub fn safe() -> Self {
        let mut overrides = Self(Vec::new());
        for (key, value) in SAFETY {
            overrides.set_verbatim(key, value);
        }
        overrides
    }

    pub fn set(&mut self, key: &str, value: impl Into<toml::Value>) {
        self.set_verbatim(key, &value.into().to_string());
    }

    /// Sets a value that is already written as Codex reads it: as TOML, or as a bare word.
    pub fn set_verbatim(&mut self, key: &str, value: &str) {
        self.0.push(format!("{key}={value}"));
    }

    pub fn arguments(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(|setting| ["-c", setting])
    }
}

/// The first safety key that `received` lacks or has another value for.
pub fn displaced_key(received: &ConfigValues) -> Option<&'static str> {
    for &(key, value) in SAFETY {
        // Each value is either a bare word or the same in JSON as in TOML.
        let expected = value.parse().unwrap_or_else(|_| Value::from(value));
        if received.get(key) != Some(&expected) {
            return Some(key);
        }
    }
    None
}
