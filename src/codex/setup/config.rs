//! What the user's Codex config means for Godex. It holds on to none of that config's secrets.

use std::env;
use std::path::{Path, PathBuf};

use crate::codex::error::Error;
use crate::codex::protocol::calls::ServerInfo;
use crate::codex::protocol::config::{
    ConfigLayer, ConfigValues, LayerKind, LayeredConfig, ListedMcpServer, McpTransport,
};

/// The keys that say where requests go and as whom, besides `model_provider`.
///
/// A config with any of them is loaded even in fast mode. A provider's headers and tokens then stay
/// off the command line, and whatever Codex adds to these keys keeps working.
const ROUTING_KEYS: [&str; 9] = [
    "model_providers",
    "model_catalog_json",
    "openai_base_url",
    "chatgpt_base_url",
    "forced_login_method",
    "forced_chatgpt_workspace_id",
    "features.secret_auth_storage",
    "features.respect_system_proxy",
    "sqlite_home",
];

/// Plain choices that are passed on when the config is skipped.
const CARRIED_KEYS: [&str; 2] = ["cli_auth_credentials_store", "windows.sandbox"];

#[derive(Default, PartialEq)]
pub struct CodexConfig {
    /// Whether skipping the user's config could send a request elsewhere.
    pub is_needed: bool,
    /// The custom provider's name, or `None` for OpenAI.
    pub provider: Option<String>,
    pub model: Option<String>,
    /// The model that a system config or a wrapper names.
    pub model_without_user: Option<String>,
    /// Those of [`CARRIED_KEYS`] that are set, with their values.
    pub carried: Vec<(&'static str, String)>,
    /// A value for `mcp_servers` that switches off every server.
    pub disabled_servers: toml::Table,
    /// The folders whose `rules` apply.
    pub folders: Vec<PathBuf>,
    /// The files whose change, or creation, makes this stale.
    pub files: Vec<PathBuf>,
}

impl CodexConfig {
    /// Reads what the app server showed. It gives `None` if that is not enough to rely on.
    pub fn from_layers(
        layered: &LayeredConfig,
        server_info: &ServerInfo,
        project: &Path,
    ) -> Option<Self> {
        let effective = layered.effective.as_ref()?;
        let layers = &layered.layers;
        let home = server_info.codex_home.as_deref()?;
        // Changes in a home that only Codex can see would go unnoticed.
        if layers.is_empty() || !home.is_dir() {
            return None;
        }
        let mut all_values = vec![effective];
        all_values.extend(layers.iter().map(|layer| &layer.values));
        let provider = effective.model_provider.clone();
        let folders = config_folders(layers, home, project);
        Some(Self {
            is_needed: layers
                .iter()
                .any(|layer| is_users(layer) && has_routing_key(&layer.values)),
            provider: provider.filter(|name| name != "openai"),
            model: effective.model.clone(),
            model_without_user: layers
                .iter()
                .filter(|layer| !is_users(layer))
                .find_map(|layer| layer.values.model.clone()),
            carried: carried_values(&all_values),
            disabled_servers: disable_all_servers(&all_values),
            files: config_files(layers, home, &folders),
            folders,
        })
    }

    /// Reads `codex mcp list --json`, for a Codex whose app server will not start, as with
    /// `--profile`.
    pub fn from_server_list(output: &[u8]) -> Result<Self, Error> {
        let servers: Vec<ListedMcpServer> =
            serde_json::from_slice(output).map_err(|_| Error::NotCodex)?;
        let mut disabled_servers = toml::Table::new();
        for server in servers {
            disabled_servers.insert(server.name, disabled_server(&server.transport));
        }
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

/// Whether `--ignore-user-config` skips this layer.
fn is_users(layer: &ConfigLayer) -> bool {
    matches!(layer.source.kind, LayerKind::User | LayerKind::Project)
}

fn has_routing_key(values: &ConfigValues) -> bool {
    values.model_provider.is_some() || ROUTING_KEYS.iter().any(|key| values.get(key).is_some())
}

/// Every folder that Codex reads a config from, or would if there were one.
fn config_folders(layers: &[ConfigLayer], home: &Path, project: &Path) -> Vec<PathBuf> {
    let users_home = env::home_dir();
    let mut folders = Vec::new();
    for folder in project.ancestors() {
        // The usual Codex home is no project's folder, though it may lie above one.
        if Some(folder) != users_home.as_deref() {
            folders.push(folder.join(".codex"));
        }
    }
    for layer in layers {
        if let Some(folder) = &layer.source.dot_codex_folder {
            folders.push(folder.clone());
        }
    }
    folders.push(home.into());
    folders
}

fn config_files(layers: &[ConfigLayer], home: &Path, folders: &[PathBuf]) -> Vec<PathBuf> {
    let mut files = vec![home.join("auth.json")];
    for folder in folders {
        files.push(folder.join("config.toml"));
    }
    for layer in layers {
        if let Some(file) = &layer.source.file {
            files.push(file.clone());
        }
    }
    files
}

/// The first value that each of [`CARRIED_KEYS`] has.
fn carried_values(all_values: &[&ConfigValues]) -> Vec<(&'static str, String)> {
    let mut carried = Vec::new();
    for key in CARRIED_KEYS {
        let mut candidates = all_values.iter();
        if let Some(value) = candidates.find_map(|values| values.get(key)?.as_str()) {
            carried.push((key, value.into()));
        }
    }
    carried
}

fn disable_all_servers(all_values: &[&ConfigValues]) -> toml::Table {
    let mut disabled = toml::Table::new();
    for values in all_values {
        for (name, transport) in &values.mcp_servers {
            if !disabled.contains_key(name) {
                disabled.insert(name.clone(), disabled_server(transport));
            }
        }
    }
    disabled
}

/// The config of a server that is switched off. It names a transport of the same kind, as Codex
/// refuses a server that has none, and the server's own layer may not be loaded.
fn disabled_server(transport: &McpTransport) -> toml::Value {
    let mut server = toml::Table::new();
    server.insert("enabled".into(), false.into());
    if transport.url.is_some() {
        server.insert("url".into(), "http://disabled.invalid".into());
    } else {
        server.insert("command".into(), "disabled".into());
    }
    server.into()
}
