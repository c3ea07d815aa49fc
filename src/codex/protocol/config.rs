//! Codex's config, as `config/read` and `codex mcp list --json` show it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::lenient;
use super::rpc::RpcCall;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReadConfig<'a> {
    pub cwd: &'a str,
    pub include_layers: bool,
}

impl RpcCall for ReadConfig<'_> {
    const METHOD: &'static str = "config/read";
    type Response = LayeredConfig;
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct LayeredConfig {
    /// All layers merged.
    #[serde(rename = "config", deserialize_with = "lenient::field")]
    pub effective: Option<ConfigValues>,
    /// The strongest comes first.
    #[serde(deserialize_with = "lenient::list")]
    pub layers: Vec<ConfigLayer>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ConfigLayer {
    #[serde(rename = "name", deserialize_with = "lenient::field")]
    pub source: LayerSource,
    #[serde(rename = "config", deserialize_with = "lenient::field")]
    pub values: ConfigValues,
}

/// Where a layer comes from.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LayerSource {
    #[serde(rename = "type", deserialize_with = "lenient::field")]
    pub kind: LayerKind,
    #[serde(deserialize_with = "lenient::field")]
    pub file: Option<PathBuf>,
    /// A project layer's folder, which holds its file.
    #[serde(deserialize_with = "lenient::field")]
    pub dot_codex_folder: Option<PathBuf>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum LayerKind {
    /// The `-c` overrides.
    SessionFlags,
    Project,
    User,
    /// Such as the system's or an administrator's.
    #[default]
    Other,
}

/// The keys of one layer, or of all layers merged.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ConfigValues {
    #[serde(deserialize_with = "lenient::field")]
    pub model: Option<String>,
    #[serde(deserialize_with = "lenient::field")]
    pub model_provider: Option<String>,
    #[serde(deserialize_with = "lenient::map")]
    pub mcp_servers: BTreeMap<String, McpTransport>,
    #[serde(flatten)]
    other_keys: Map<String, Value>,
}

impl ConfigValues {
    /// The value of a key that has no field here, named as for `-c`: `features.hooks`.
    pub fn get(&self, key: &str) -> Option<&Value> {
        let mut names = key.split('.');
        let mut value = self.other_keys.get(names.next()?)?;
        for name in names {
            value = value.get(name)?;
        }
        Some(value)
    }
}

/// How an MCP server is reached: at a URL, or else by running a command.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct McpTransport {
    #[serde(deserialize_with = "lenient::field")]
    pub url: Option<String>,
}

/// An item of `codex mcp list --json`. Its name is required, as a server that cannot be named
/// cannot be switched off.
#[derive(Deserialize)]
pub struct ListedMcpServer {
    pub name: String,
    #[serde(default, deserialize_with = "lenient::field")]
    pub transport: McpTransport,
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn no_mcp_server_is_lost_to_an_oddly_typed_neighbour() {
        let values: ConfigValues = lenient::from_value(json!({
            "model": 7,
            "mcp_servers": {"local": {"command": "run"}, "odd": 1, "remote": {"url": "here"}},
        }));
        let names: Vec<_> = values.mcp_servers.keys().collect();
        assert_eq!(names, ["local", "odd", "remote"]);
        assert_eq!(values.mcp_servers["remote"].url.as_deref(), Some("here"));
    }
}
