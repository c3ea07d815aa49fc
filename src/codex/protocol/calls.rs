//! The app server's calls that need no thread.

use std::path::PathBuf;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::lenient;
use super::rpc::RpcCall;

/// The greeting, which must be the first call.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Initialize {
    client_info: ClientInfo,
    capabilities: ClientCapabilities,
}

#[derive(Serialize)]
struct ClientInfo {
    name: &'static str,
    version: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ClientCapabilities {
    experimental_api: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ServerInfo {
    #[serde(deserialize_with = "lenient::field")]
    pub codex_home: Option<PathBuf>,
}

impl Initialize {
    pub fn as_godex() -> Self {
        Self {
            client_info: ClientInfo {
                name: "godex",
                version: env!("CARGO_PKG_VERSION"),
            },
            capabilities: ClientCapabilities {
                experimental_api: true,
            },
        }
    }
}

impl RpcCall for Initialize {
    const METHOD: &str = "initialize";
    type Response = ServerInfo;
}

/// Asks who is signed in. Unlike `account/read`, it needs no network.
#[derive(Serialize)]
pub struct GetAuthStatus {}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AuthStatus {
    #[serde(deserialize_with = "lenient::field")]
    pub requires_openai_auth: Option<bool>,
    /// `None` if nobody is signed in.
    pub auth_method: Option<AuthMethod>,
}

/// A method that cannot be read is `Other`, as it must not pass for being signed out.
#[derive(Deserialize)]
#[serde(from = "Value")]
pub enum AuthMethod {
    ApiKey,
    ChatGpt,
    Other,
}

impl From<Value> for AuthMethod {
    fn from(name: Value) -> Self {
        match name.as_str() {
            Some("apikey") => Self::ApiKey,
            Some(name) if name.starts_with("chatgpt") => Self::ChatGpt,
            _ => Self::Other,
        }
    }
}

impl RpcCall for GetAuthStatus {
    const METHOD: &str = "getAuthStatus";
    type Response = AuthStatus;
}

/// Runs a program in the server's own environment. `process/exited` tells how it ended.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SpawnProcess<'a> {
    pub command: Vec<String>,
    /// Any name, under which the process's notifications come.
    pub process_handle: &'a str,
    pub cwd: &'a str,
}

impl RpcCall for SpawnProcess<'_> {
    const METHOD: &'static str = "process/spawn";
    type Response = IgnoredAny;
}
