//! The app server's calls that open a thread, run its turns and close it.
//!
//! A `None` is sent as null, which leaves the choice to Codex.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::lenient;
use super::rpc::RpcCall;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StartThread<'a> {
    pub cwd: String,
    /// A thread has either this or `permissions`.
    pub sandbox: Option<SandboxMode>,
    /// The name of a profile in `config`.
    pub permissions: Option<String>,
    pub approval_policy: ApprovalPolicy,
    pub ephemeral: bool,
    pub model: Option<&'a str>,
    /// They replace Codex's agent instructions.
    pub base_instructions: Option<&'a str>,
    /// They replace those in the user's config.
    pub developer_instructions: Option<&'a str>,
    pub config: ThreadConfig<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SandboxMode {
    ReadOnly,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ApprovalPolicy {
    Never,
}

/// Keys of Codex's config that hold for one thread.
#[derive(Serialize)]
pub struct ThreadConfig<'a> {
    pub web_search: &'a str,
    pub service_tier: &'a str,
    pub model_reasoning_effort: &'a str,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub permissions: BTreeMap<String, PermissionProfile>,
}

#[derive(Serialize)]
pub struct PermissionProfile {
    filesystem: FilePermissions,
}

#[derive(Serialize)]
struct FilePermissions {
    #[serde(rename = ":root")]
    everything: FileAccess,
    #[serde(flatten)]
    by_path: BTreeMap<String, FileAccess>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum FileAccess {
    Read,
    Deny,
}

impl PermissionProfile {
    /// A profile that writes nothing, and reads everything but one file.
    pub fn read_all_but(path: String) -> Self {
        let filesystem = FilePermissions {
            everything: FileAccess::Read,
            by_path: BTreeMap::from([(path, FileAccess::Deny)]),
        };
        Self { filesystem }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StartedThread {
    #[serde(deserialize_with = "lenient::field")]
    pub thread: IdObject,
    #[serde(deserialize_with = "lenient::field")]
    pub active_permission_profile: IdObject,
    #[serde(deserialize_with = "lenient::field")]
    sandbox: Option<SandboxPolicy>,
    #[serde(deserialize_with = "lenient::field")]
    approval_policy: Option<ApprovalPolicy>,
}

/// An object of which only the id matters.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct IdObject {
    #[serde(deserialize_with = "lenient::field")]
    pub id: Option<String>,
}

#[derive(PartialEq, Deserialize)]
#[serde(
    tag = "type",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum SandboxPolicy {
    ReadOnly {
        #[serde(default, deserialize_with = "lenient::field")]
        network_access: bool,
    },
}

impl StartedThread {
    /// Whether the server confirms that the thread can neither write, nor use the network, nor ask
    /// for leave to. Any other sandbox or policy is read as `None`.
    pub fn is_read_only(&self) -> bool {
        let read_only = SandboxPolicy::ReadOnly {
            network_access: false,
        };
        self.sandbox == Some(read_only) && self.approval_policy == Some(ApprovalPolicy::Never)
    }
}

impl RpcCall for StartThread<'_> {
    const METHOD: &'static str = "thread/start";
    type Response = StartedThread;
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StartTurn<'a> {
    pub thread_id: &'a str,
    pub input: Vec<TurnInput<'a>>,
    pub model: Option<&'a str>,
    pub effort: &'a str,
    pub service_tier: &'a str,
    /// A JSON Schema, which is passed through.
    pub output_schema: Option<Value>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum TurnInput<'a> {
    Text { text: &'a str },
    LocalImage { path: String },
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct StartedTurn {
    #[serde(deserialize_with = "lenient::field")]
    pub turn: IdObject,
}

impl RpcCall for StartTurn<'_> {
    const METHOD: &'static str = "turn/start";
    type Response = StartedTurn;
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct InterruptTurn<'a> {
    pub thread_id: &'a str,
    pub turn_id: Option<&'a str>,
}

impl RpcCall for InterruptTurn<'_> {
    const METHOD: &'static str = "turn/interrupt";
    type Response = IgnoredAny;
}

/// Ends the commands that the model left running, which would last as long as the server.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EndCommands<'a> {
    pub thread_id: &'a str,
}

impl RpcCall for EndCommands<'_> {
    const METHOD: &'static str = "thread/backgroundTerminals/clean";
    type Response = IgnoredAny;
}

/// Lets the server free a thread.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Unsubscribe<'a> {
    pub thread_id: &'a str,
}

impl RpcCall for Unsubscribe<'_> {
    const METHOD: &'static str = "thread/unsubscribe";
    type Response = IgnoredAny;
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn is_read_only(sandbox: &Value, approval_policy: &Value) -> bool {
        let response = json!({"sandbox": sandbox, "approvalPolicy": approval_policy});
        lenient::from_value::<StartedThread>(response).is_read_only()
    }

    #[test]
    fn only_a_read_only_sandbox_without_network_is_confirmed() {
        let never = json!("never");
        assert!(is_read_only(&json!({"type": "readOnly"}), &never));
        for sandbox in [
            json!({"type": "readOnly", "networkAccess": true}),
            json!({"type": "workspaceWrite", "networkAccess": false}),
            json!({"type": 0}),
            json!(["readOnly"]),
            json!(null),
        ] {
            assert!(!is_read_only(&sandbox, &never), "{sandbox}");
        }
    }

    #[test]
    fn a_thread_that_may_ask_for_approval_is_not_confirmed() {
        let sandbox = json!({"type": "readOnly", "networkAccess": false});
        for policy in [json!("on-request"), json!({"granular": {}}), json!(null)] {
            assert!(!is_read_only(&sandbox, &policy), "{policy}");
        }
    }
}
