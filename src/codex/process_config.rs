//! What a process that runs turns is started with, and how to start again if it objects.

use std::sync::{Arc, Mutex};

use semver::Version;

use super::error::Error;
use super::lock::lock;
use super::overrides::Overrides;
use super::scratch::Scratch;
use super::setup::Setup;

/// These switch off work that an inline edit never needs. They are optional: a Codex that rejects
/// one runs without it.
const UNUSED_WORK: &[(&str, &str)] = &[
    ("features.image_generation", "false"),
    ("agents.enabled", "false"),
    ("features.multi_agent", "false"),
    ("features.multi_agent_v2", "false"),
    ("features.memories", "false"),
    ("features.goals", "false"),
    ("features.skill_mcp_dependency_install", "false"),
    ("features.unbounded_connection_retries", "false"),
    ("features.tool_suggest", "false"),
    ("tools.experimental_request_user_input.enabled", "false"),
    ("analytics.enabled", "false"),
    ("model_reasoning_summary", "auto"),
    ("thread_unload_delay_secs", "1"),
];

/// These remove the parts of the general agent's prompt that go with its instructions. They are
/// optional as well.
const LEAN_PROMPT: &[(&str, &str)] = &[
    ("skills.include_instructions", "false"),
    ("skills.bundled.enabled", "false"),
    ("include_permissions_instructions", "false"),
    ("include_collaboration_mode_instructions", "false"),
    ("features.sleep_tool", "false"),
    ("features.view_image", "false"),
    ("features.unified_exec_tty", "false"),
];

/// Files that vanish more often than this in one start are not the victims of a passing clean-up.
const MAX_RESTARTS_FOR_LOST_FILES: usize = 2;

/// The overrides of one process that runs turns, and the files that they name.
pub struct ProcessConfig {
    pub overrides: Overrides,
    pub scratch: Scratch,
    /// The overridden keys that the process could do without.
    optional_keys: Vec<&'static str>,
    version: Version,
}

impl ProcessConfig {
    pub fn new(setup: &Setup, is_lean: bool, rejected_keys: &RejectedKeys) -> Result<Self, Error> {
        let mut config = Self {
            overrides: Overrides::safe(),
            scratch: Scratch::new(&setup.cli.program)?,
            optional_keys: Vec::new(),
            version: setup.cli.version.clone(),
        };
        let disabled_servers = setup.config.disabled_servers.clone();
        config.overrides.set("mcp_servers", disabled_servers);
        config.set_optional(UNUSED_WORK, rejected_keys);
        if !is_lean {
            return Ok(config);
        }
        config.set_optional(LEAN_PROMPT, rejected_keys);
        if let Some(catalog) = &setup.models.lean_catalog {
            let file = config.scratch.write("models.json", catalog)?;
            let path = toml::Value::from(&*file.to_string_lossy()).to_string();
            config.set_optional(&[("model_catalog_json", &path)], rejected_keys);
        }
        Ok(config)
    }

    fn set_optional(&mut self, settings: &[(&'static str, &str)], rejected_keys: &RejectedKeys) {
        for &(key, value) in settings {
            if !rejected_keys.contains(&self.version, key) {
                self.overrides.set_verbatim(key, value);
                self.optional_keys.push(key);
            }
        }
    }
}

/// The optional keys that each version of Codex has refused.
#[derive(Clone, Default)]
pub struct RejectedKeys(Arc<Mutex<Vec<(Version, &'static str)>>>);

impl RejectedKeys {
    fn insert(&self, version: &Version, key: &'static str) {
        lock(&self.0).push((version.clone(), key));
    }

    fn contains(&self, version: &Version, key: &'static str) -> bool {
        lock(&self.0).contains(&(version.clone(), key))
    }
}

/// Decides whether a process that failed before it asked the model is worth replacing.
pub struct Restarts {
    rejected_keys: RejectedKeys,
    for_lost_files: usize,
}

impl Restarts {
    pub fn new(rejected_keys: &RejectedKeys) -> Self {
        Self {
            rejected_keys: rejected_keys.clone(),
            for_lost_files: 0,
        }
    }

    /// Succeeds if a process with a new config may get past `error`, and otherwise gives it back.
    pub fn recover(&mut self, failed: &ProcessConfig, error: Error) -> Result<(), Error> {
        // This comes first, as Codex's complaint about a missing file may name a key that is fine.
        if !failed.scratch.is_intact() {
            return self.recover_from_lost_files(error);
        }
        if let Error::Exited(reason) = &error
            && let Some(key) = blamed_key(&failed.optional_keys, reason)
        {
            self.rejected_keys.insert(&failed.version, key);
            return Ok(());
        }
        Err(error)
    }

    /// Succeeds unless files have been lost too often, and then gives `error` back.
    pub fn recover_from_lost_files(&mut self, error: Error) -> Result<(), Error> {
        if self.for_lost_files == MAX_RESTARTS_FOR_LOST_FILES {
            return Err(error);
        }
        self.for_lost_files += 1;
        Ok(())
    }
}

/// The one of `keys` that Codex gives as its reason to stop. It names the key, or the table that
/// the key is in.
fn blamed_key(keys: &[&'static str], reason: &str) -> Option<&'static str> {
    let words: Vec<&str> = reason.split([' ', '`']).collect();
    if let Some(key) = keys.iter().find(|key| words.contains(key)) {
        return Some(key);
    }
    keys.iter().copied().find(|key| names_table_of(reason, key))
}

fn names_table_of(reason: &str, key: &str) -> bool {
    key.match_indices('.')
        .any(|(end, _)| reason.contains(&format!("`{}`", &key[..end])))
}

#[cfg(test)]
mod tests {
    use super::blamed_key;

    const KEYS: &[&str] = &[
        "features.multi_agent",
        "features.multi_agent_v2",
        "agents.enabled",
    ];

    #[test]
    fn a_key_is_blamed_by_its_whole_name() {
        let reason = "unknown configuration field `features.multi_agent_v2` for -c";
        assert_eq!(blamed_key(KEYS, reason), Some("features.multi_agent_v2"));
    }

    #[test]
    fn a_key_is_blamed_by_its_table() {
        let reason = "invalid type: boolean `false` in `agents`.";
        assert_eq!(blamed_key(KEYS, reason), Some("agents.enabled"));
    }

    #[test]
    fn a_key_that_is_not_optional_is_not_blamed() {
        let reason = "unknown configuration field `features.hooks` for -c";
        assert_eq!(blamed_key(KEYS, reason), None);
    }
}
