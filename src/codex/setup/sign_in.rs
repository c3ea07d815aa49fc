//! Who is billed for Codex's requests.

use std::env;
use std::path::Path;

use tokio::time::timeout;

use crate::codex::process::RESPONSE_TIMEOUT;
use crate::codex::protocol::calls::{AuthMethod, AuthStatus, SpawnProcess};
use crate::codex::protocol::notifications::Notification;
use crate::codex::rpc::RpcClient;

const KEY_VARIABLE: &str = "CODEX_API_KEY";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SignIn {
    ChatGpt,
    ApiKey,
    /// The custom provider has its own credentials, or needs none.
    Provider,
    SignedOut,
    /// Codex would not say, as when a wrapper names a profile.
    Unknown,
}

impl SignIn {
    pub(super) fn from_status(status: &AuthStatus) -> Self {
        match (status.requires_openai_auth, &status.auth_method) {
            (Some(false), _) => Self::Provider,
            (Some(true), None) => Self::SignedOut,
            (_, Some(AuthMethod::ApiKey)) => Self::ApiKey,
            (_, Some(AuthMethod::ChatGpt)) => Self::ChatGpt,
            _ => Self::Unknown,
        }
    }
}

/// Whether Codex's environment holds an API key, which a wrapper script may have put there. If the
/// server cannot tell, the editor's own environment decides.
pub async fn has_key_variable(client: &RpcClient, project: &Path) -> bool {
    match test_key_variable(client, project).await {
        Some(exit_code) => exit_code == 0,
        None => env::var_os(KEY_VARIABLE).is_some_and(|key| !key.is_empty()),
    }
}

/// Has the server start a shell that tests for the key, so that Godex never sees it. It gives the
/// shell's exit code.
async fn test_key_variable(client: &RpcClient, project: &Path) -> Option<i64> {
    let spawn = SpawnProcess {
        command: test_command()?,
        process_handle: KEY_VARIABLE,
        cwd: &project.to_string_lossy(),
    };
    let mut notifications = client.listen(spawn.process_handle);
    client.call(&spawn).await.ok()?;
    match timeout(RESPONSE_TIMEOUT, notifications.recv()).await {
        Ok(Some(Notification::ProcessExited { exit_code })) => exit_code,
        _ => None,
    }
}

/// The shell is named by its whole path, so that no file in the project can stand in for it.
fn test_command() -> Option<Vec<String>> {
    if cfg!(windows) {
        let shell = env::var("COMSPEC").ok()?;
        let test = format!("if defined {KEY_VARIABLE} (exit 0) else (exit 1)");
        Some(vec![shell, "/d".into(), "/c".into(), test])
    } else {
        let test = format!("test -n \"${KEY_VARIABLE}\"");
        Some(vec!["/bin/sh".into(), "-c".into(), test])
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::codex::protocol::lenient;

    fn signed_in_by(method: Value) -> SignIn {
        let status = json!({"requiresOpenaiAuth": true, "authMethod": method});
        SignIn::from_status(&lenient::from_value(status))
    }

    #[test]
    fn only_the_lack_of_any_method_is_being_signed_out() {
        assert_eq!(signed_in_by(json!(null)), SignIn::SignedOut);
        assert_eq!(signed_in_by(json!("apikey")), SignIn::ApiKey);
        assert_eq!(signed_in_by(json!("chatgptAuthTokens")), SignIn::ChatGpt);
        assert_eq!(signed_in_by(json!("passkey")), SignIn::Unknown);
        assert_eq!(signed_in_by(json!({"type": "new"})), SignIn::Unknown);
    }
}
