//! What the user's Codex config means for Godex. It keeps no secret from that config.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::codex::Error;

/// Keys that say where requests go, and as whom. A config with any of them is loaded even in fast mode: a provider's
/// headers and tokens then stay off the command line, and whatever Codex adds to these keys keeps working.
const ROUTING: [&str; 10] = [
    "/model_provider",
    "/model_providers",
    "/model_catalog_json",
    "/openai_base_url",
    "/chatgpt_base_url",
    "/forced_login_method",
    "/forced_chatgpt_workspace_id",
    "/features/secret_auth_storage",
    "/features/respect_system_proxy",
    "/sqlite_home",
];

/// Plain choices that are passed on when the config is skipped.
const CARRIED: [&str; 2] = ["cli_auth_credentials_store", "windows.sandbox"];

#[derive(Default, PartialEq)]
pub struct Config {
    /// Whether skipping it could send a request elsewhere.
    pub is_needed: bool,
    pub provider: Option<String>,
    pub model: Option<String>,
    /// The model that a system config or a wrapper names.
    pub model_without_user: Option<String>,
    pub carried: Vec<(&'static str, String)>,
    /// A value for `mcp_servers` that switches off every server.
    pub disabled_servers: toml::Table,
    /// The folders whose `rules` apply.
    pub folders: Vec<PathBuf>,
    /// The files whose change, or creation, makes this stale.
    pub files: Vec<PathBuf>,
}

impl Config {
    /// From the app server's answers to `initialize` and `config/read`. Layers come strongest first.
    pub fn from_layers(hello: &Value, read: &Value, project: &Path) -> Option<Self> {
        let (home, layers) = (
            Path::new(hello["codexHome"].as_str()?),
            read["layers"].as_array()?,
        );
        // Changes in a home that only Codex can see would go unnoticed.
        let effective = read.get("config").filter(|_| home.is_dir())?;
        let text = |value: &Value| value.as_str().map(String::from);
        let (users, others): (Vec<_>, Vec<_>) = layers
            .iter()
            .partition(|layer| matches!(layer["name"]["type"].as_str(), Some("user" | "project")));

        let mut folders: Vec<_> = project
            .ancestors()
            .map(|folder| folder.join(".codex"))
            .collect();
        // The usual home folder is no project's, though it may lie above one.
        folders.retain(|folder| folder.parent() != std::env::home_dir().as_deref());
        folders.extend(
            layers
                .iter()
                .filter_map(|layer| text(&layer["name"]["dotCodexFolder"]))
                .map(PathBuf::from),
        );
        folders.push(home.into());
        let mut files: Vec<_> = folders
            .iter()
            .map(|folder| folder.join("config.toml"))
            .collect();
        files.extend(
            layers
                .iter()
                .filter_map(|layer| text(&layer["name"]["file"]))
                .map(PathBuf::from),
        );
        files.push(home.join("auth.json"));

        let mut disabled_servers = toml::Table::new();
        let configs = || {
            [effective]
                .into_iter()
                .chain(layers.iter().map(|layer| &layer["config"]))
        };
        for config in configs() {
            for (name, server) in config["mcp_servers"].as_object().into_iter().flatten() {
                disabled_servers
                    .entry(name)
                    .or_insert_with(|| disabled(server));
            }
        }
        let carry = |key: &'static str| {
            Some((
                key,
                configs().find_map(|config| {
                    text(key.split('.').fold(config, |table, name| &table[name]))
                })?,
            ))
        };
        Some(Self {
            is_needed: users.iter().any(|layer| {
                ROUTING
                    .iter()
                    .any(|key| layer["config"].pointer(key).is_some())
            }),
            provider: text(&effective["model_provider"]).filter(|provider| provider != "openai"),
            model: text(&effective["model"]),
            model_without_user: others
                .iter()
                .find_map(|layer| text(&layer["config"]["model"])),
            carried: CARRIED.into_iter().filter_map(carry).collect(),
            disabled_servers,
            folders,
            files,
        })
    }

    /// From `codex mcp list --json`, for a Codex whose app server will not start, as with `--profile`.
    pub fn from_server_list(output: &[u8]) -> Result<Self, Error> {
        let servers: Vec<Value> = serde_json::from_slice(output).map_err(|_| Error::NotCodex)?;
        let disable = |server: &Value| {
            Some((
                server["name"].as_str()?.into(),
                disabled(&server["transport"]),
            ))
        };
        let disabled_servers = servers
            .iter()
            .map(disable)
            .collect::<Option<_>>()
            .ok_or(Error::NotCodex)?;
        Ok(Self {
            is_needed: true,
            disabled_servers,
            ..Self::default()
        })
    }

    /// Whether Codex showed the whole config, and not just its servers.
    pub fn is_known(&self) -> bool {
        !self.files.is_empty()
    }
}

/// Codex refuses a server that has no transport, as this one would where its own layer is not loaded.
fn disabled(server: &Value) -> toml::Value {
    let transport = if server["url"].is_string() {
        ("url", "http://disabled.invalid")
    } else {
        ("command", "disabled")
    };
    toml::Table::from_iter([
        ("enabled".into(), false.into()),
        (transport.0.into(), transport.1.into()),
    ])
    .into()
}
