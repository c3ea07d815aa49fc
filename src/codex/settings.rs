//! The `-c` overrides that every Codex process gets. Read-only is not a parameter.

use std::collections::HashSet;
use std::path::Path;
use std::sync::{Arc, Mutex};

use semver::Version;
use serde_json::Value;
use tokio::process::Command;

use super::locate::Program;
use super::scratch::Scratch;
use super::setup::Setup;
use super::{Error, Launch, lock};

/// Each closes a way to act outside the sandbox, or to see the user's keys. None is ever dropped.
const SAFETY: [&str; 10] = [
    "sandbox_mode=read-only",
    "approval_policy=never",
    "notify=[]",
    "features.hooks=false",
    "features.plugins=false",
    "features.apps=false",
    "features.shell_snapshot=false",
    "allow_login_shell=false",
    "shell_environment_policy.inherit=core",
    "shell_environment_policy.ignore_default_excludes=false",
];

/// Work that an inline edit never needs. A Codex that rejects one of these runs without it.
const UNUSED: [&str; 13] = [
    "features.image_generation=false",
    "agents.enabled=false",
    "features.multi_agent=false",
    "features.multi_agent_v2=false",
    "features.memories=false",
    "features.goals=false",
    "features.skill_mcp_dependency_install=false",
    "features.unbounded_connection_retries=false",
    "features.tool_suggest=false",
    "tools.experimental_request_user_input.enabled=false",
    "analytics.enabled=false",
    "model_reasoning_summary=auto",
    "thread_unload_delay_secs=1",
];

/// The parts of the general agent's prompt that go with its instructions. Optional as well.
const LEAN: [&str; 7] = [
    "skills.include_instructions=false",
    "skills.bundled.enabled=false",
    "include_permissions_instructions=false",
    "include_collaboration_mode_instructions=false",
    "features.sleep_tool=false",
    "features.view_image=false",
    "features.unified_exec_tty=false",
];

/// Older versions drop the `-c` options before a subcommand if there are any after it, and with them a wrapper
/// script's provider.
pub const MERGES_OVERRIDES: Version = Version::new(0, 177, 4);

/// The overrides for one process.
pub struct Settings {
    overrides: Vec<String>,
    /// The optional keys among them.
    pub optional: Vec<&'static str>,
}

impl Settings {
    /// For a process that runs no turn.
    pub fn safe() -> Self {
        Self {
            overrides: SAFETY.map(String::from).into(),
            optional: Vec::new(),
        }
    }

    pub fn for_turns(
        setup: &Setup,
        is_lean: bool,
        scratch: &mut Scratch,
        rejected: &Rejected,
    ) -> Result<Self, Error> {
        let mut optional: Vec<_> = (UNUSED.iter().chain(LEAN.iter().filter(|_| is_lean)))
            .filter_map(|setting| Some((setting.split_once('=')?.0, setting.to_string())))
            .collect();
        if let Some(catalog) = setup.models.trimmed.as_ref().filter(|_| is_lean) {
            let path =
                toml::Value::from(&*scratch.write("models.json", catalog)?.to_string_lossy());
            optional.push(("model_catalog_json", format!("model_catalog_json={path}")));
        }
        let (mut settings, rejected) = (Self::safe(), rejected.of(&setup.version));
        settings.set("mcp_servers", setup.config.disabled_servers.clone());
        for (key, setting) in optional
            .into_iter()
            .filter(|(key, _)| !rejected.contains(key))
        {
            settings.optional.push(key);
            settings.overrides.push(setting);
        }
        Ok(settings)
    }

    /// The first safety key that `config` lacks or has another value for.
    pub fn displaced(config: &Value) -> Option<&'static str> {
        let is_displaced = |(key, value): &(&str, &str)| {
            let wanted = value.parse().unwrap_or_else(|_| Value::from(*value));
            *key.split('.').fold(config, |table, name| &table[name]) != wanted
        };
        SAFETY
            .iter()
            .filter_map(|setting| setting.split_once('='))
            .find(is_displaced)
            .map(|(key, _)| key)
    }

    pub fn set(&mut self, key: &str, value: impl Into<toml::Value>) {
        self.overrides.push(format!("{key}={}", value.into()));
    }

    pub fn command(
        &self,
        program: &Program,
        version: &Version,
        project: &Path,
        subcommand: &[&str],
    ) -> Command {
        let overrides = self.overrides.iter().flat_map(|setting| ["-c", setting]);
        let mut command = program.command();
        command.current_dir(project);
        if *version < MERGES_OVERRIDES {
            command.args(overrides).args(subcommand);
        } else {
            command.args(subcommand).args(overrides);
        }
        command
    }
}

/// The optional keys that each version of Codex has refused.
#[derive(Clone, Default)]
pub struct Rejected(Arc<Mutex<Vec<(Version, &'static str)>>>);

impl Rejected {
    /// Whether `error` blames one of the optional keys `used`, so that another try will go without it.
    pub fn learn(&self, setup: &Setup, used: &[&'static str], error: &Error) -> bool {
        let Error::Exited(reason) = error else {
            return false;
        };
        let key = blamed(used, reason);
        lock(&self.0).extend(key.map(|key| (setup.version.clone(), key)));
        key.is_some()
    }

    fn of(&self, version: &Version) -> HashSet<&'static str> {
        lock(&self.0)
            .iter()
            .filter(|(known, _)| known == version)
            .map(|(_, key)| *key)
            .collect()
    }
}

/// Codex names the key, or the table that it is in.
fn blamed(used: &[&'static str], reason: &str) -> Option<&'static str> {
    let words: Vec<_> = reason.split([' ', '`']).collect();
    let names_table = |key: &str| {
        key.match_indices('.')
            .any(|(end, _)| reason.contains(&format!("`{}`", &key[..end])))
    };
    used.iter()
        .find(|key| words.contains(key))
        .or_else(|| used.iter().find(|key| names_table(key)))
        .copied()
}

impl Launch {
    pub(super) fn skips_user_config(&self, setup: &Setup) -> bool {
        self.fast_mode && !setup.config.is_needed
    }
}

#[cfg(test)]
mod tests {
    use super::blamed;

    #[test]
    fn only_an_optional_key_that_is_named_is_blamed() {
        let check = |reason| {
            blamed(
                &[
                    "features.multi_agent",
                    "features.multi_agent_v2",
                    "agents.enabled",
                ],
                reason,
            )
        };
        assert_eq!(
            check("unknown configuration field `features.multi_agent_v2` for -c"),
            Some("features.multi_agent_v2")
        );
        assert_eq!(
            check("invalid type: boolean `false` in `agents`."),
            Some("agents.enabled")
        );
        assert_eq!(
            check("unknown configuration field `features.hooks` for -c"),
            None
        );
    }
}
