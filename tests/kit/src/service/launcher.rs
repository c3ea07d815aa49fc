//! The script that starts Codex against the service, and the Codex home folder that goes with it.

use std::fs;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use godex::codex::locate::native_behind;
use serde_json::json;

/// The made-up key that [`SignIn::Provider`] expects as a bearer token.
pub const PROVIDER_KEY: &str = "made-up-provider-key";

/// The launcher's proxy. Whatever Codex would send to another host goes here, and fails at once.
const CLOSED_PORT: &str = "http://127.0.0.1:9";
/// The variables that may hold the user's own credentials. The launcher unsets them.
const REAL_CREDENTIALS: [&str; 3] = ["CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "OPENAI_API_KEY"];

/// How Codex is signed in to the service.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SignIn {
    /// TLS and a websocket, with made-up tokens in `auth.json`.
    #[default]
    ChatGpt,
    /// Plain HTTP and server-sent events, as the provider `local` in `config.toml`. Its model is
    /// `local-model`.
    Provider,
}

pub struct Launcher {
    pub path: PathBuf,
    pub home: PathBuf,
    pub origin: String,
    /// Where the launcher expects the certificate authority.
    pub authority_file: PathBuf,
}

impl Launcher {
    /// Writes the script and the home folder into `folder`, for a service at `address`.
    pub fn write(
        codex: &Path,
        folder: &Path,
        address: SocketAddr,
        sign_in: SignIn,
    ) -> Result<Self> {
        let origin = match sign_in {
            SignIn::ChatGpt => format!("https://{address}"),
            SignIn::Provider => format!("http://{address}"),
        };
        let home = folder.join("home");
        // Codex will not set up its sandbox helper in a home that is inside its temporary folder.
        let temporary = folder.join("tmp");
        let authority_file = folder.join("authority.pem");
        fs::create_dir(&home)?;
        fs::create_dir(&temporary)?;

        let mut script = WrapperScript::new(codex, &origin);
        script.set("CODEX_HOME", home.display());
        for name in ["TMPDIR", "TMP", "TEMP"] {
            script.set(name, temporary.display());
        }
        script.block_other_hosts();
        match sign_in {
            SignIn::ChatGpt => {
                script.set("CODEX_CA_CERTIFICATE", authority_file.display());
                fs::write(home.join("auth.json"), made_up_sign_in())?;
            }
            SignIn::Provider => {
                script.set("LOCAL_PROVIDER_PASS", PROVIDER_KEY);
                fs::write(home.join("config.toml"), provider_config(&origin))?;
            }
        }
        Ok(Self {
            path: script.write_into(folder)?,
            home,
            origin,
            authority_file,
        })
    }

    /// The list of models that is built into Codex, as JSON.
    pub fn bundled_catalog(&self) -> Result<Vec<u8>> {
        let output = Command::new(&self.path)
            .args(["debug", "models", "--bundled"])
            .output()?;
        ensure!(
            output.status.success(),
            "Codex listed no models: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(output.stdout)
    }
}

/// The text of an `auth.json` whose tokens do not expire.
fn made_up_sign_in() -> String {
    let claims = json!({
        "exp": 4_102_444_800_u64,
        "email": "dev@example.invalid",
        "https://api.openai.com/auth": {
            "chatgpt_plan_type": "plus",
            "chatgpt_account_id": "account",
            "chatgpt_user_id": "user",
        },
    });
    let token = [json!({"alg": "none"}), claims, json!("made-up")]
        .map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string()))
        .join(".");
    let sign_in = json!({
        "auth_mode": "chatgpt",
        "last_refresh": "2099-01-01T00:00:00Z",
        "tokens": {
            "id_token": token,
            "access_token": token,
            "refresh_token": "made-up",
            "account_id": "account",
        },
    });
    sign_in.to_string()
}

fn provider_config(origin: &str) -> String {
    format!(
        "\
model = 'local-model'
model_provider = 'local'

[model_providers.local]
name = 'Local'
base_url = '{origin}/local/v1'
env_key = 'LOCAL_PROVIDER_PASS'
"
    )
}

/// A script that sets variables, then runs a command with the script's own arguments after it.
struct WrapperScript {
    variables: Vec<(String, String)>,
    command: Vec<String>,
}

impl WrapperScript {
    fn new(codex: &Path, origin: &str) -> Self {
        // Going past npm's launcher keeps Node's start-up out of every measurement.
        let program = match native_behind(codex) {
            Some(native) => native.path,
            None => codex.into(),
        };
        Self {
            variables: Vec::new(),
            command: vec![
                program.display().to_string(),
                "-c".into(),
                format!("chatgpt_base_url={origin}/backend-api/"),
                "-c".into(),
                format!("openai_base_url={origin}/backend-api/codex"),
            ],
        }
    }

    fn set(&mut self, name: &str, value: impl ToString) {
        self.variables.push((name.into(), value.to_string()));
    }

    fn block_other_hosts(&mut self) {
        for (name, value) in [
            ("HTTPS_PROXY", CLOSED_PORT),
            ("HTTP_PROXY", CLOSED_PORT),
            ("ALL_PROXY", CLOSED_PORT),
            ("NO_PROXY", "127.0.0.1"),
        ] {
            self.set(name, value);
            self.set(&name.to_lowercase(), value);
        }
    }

    #[cfg(unix)]
    fn write_into(&self, folder: &Path) -> Result<PathBuf> {
        let mut text = format!("#!/bin/sh\nunset {}\n", REAL_CREDENTIALS.join(" "));
        for (name, value) in &self.variables {
            text += &format!("export {name}={}\n", quote(value));
        }
        let words: Vec<String> = self.command.iter().map(|word| quote(word)).collect();
        text += &format!("exec {} \"$@\"\n", words.join(" "));
        let path = folder.join("codex");
        write_executable(&path, &text)?;
        Ok(path)
    }

    #[cfg(windows)]
    fn write_into(&self, folder: &Path) -> Result<PathBuf> {
        let mut text = String::from("@echo off\r\n");
        for name in REAL_CREDENTIALS {
            text += &format!("set \"{name}=\"\r\n");
        }
        for (name, value) in &self.variables {
            text += &format!("set \"{name}={value}\"\r\n");
        }
        text += &format!("\"{}\" %*\r\n", self.command.join("\" \""));
        let path = folder.join("codex.cmd");
        fs::write(&path, text)?;
        Ok(path)
    }
}

/// Quotes a word for the shell.
#[cfg(unix)]
fn quote(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// Writes a script that can be run at once.
///
/// A child process does the writing. If this process had the file open while another thread forked,
/// running the script would fail with "Text file busy".
#[cfg(unix)]
pub fn write_executable(path: &Path, script: &str) -> Result<()> {
    let status = Command::new("/bin/sh")
        .args(["-c", r#"printf %s "$2" > "$1" && chmod +x "$1""#, "sh"])
        .arg(path)
        .arg(script)
        .status()?;
    ensure!(status.success(), "Cannot write {}", path.display());
    Ok(())
}
