//! The wrapper script, and the Codex home folder that it carries.

use std::fs;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use godex::codex::locate::native_behind;
use serde_json::json;

use super::{PROVIDER_KEY, SignIn};

/// Whatever Codex would send to another host goes here, and fails at once.
const CLOSED_PORT: &str = "http://127.0.0.1:9";
const REAL_CREDENTIALS: [&str; 3] = ["CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "OPENAI_API_KEY"];

pub struct Launcher {
    pub path: PathBuf,
    pub home: PathBuf,
    pub origin: String,
    /// Where the launcher expects the certificate authority.
    pub certificate: PathBuf,
}

impl Launcher {
    pub fn write(
        codex: &Path,
        folder: &Path,
        address: SocketAddr,
        sign_in: SignIn,
    ) -> Result<Self> {
        let origin = format!(
            "{}://{address}",
            if sign_in == SignIn::ChatGpt {
                "https"
            } else {
                "http"
            }
        );
        let (home, temporary, certificate) = (
            folder.join("home"),
            folder.join("tmp"),
            folder.join("authority.pem"),
        );
        fs::create_dir(&home)?;
        fs::create_dir(&temporary)?;

        let mut variables = vec![("CODEX_HOME", home.display().to_string())];
        // Codex will not set up its sandbox helper in a home that is inside its temporary folder.
        variables
            .extend(["TMPDIR", "TMP", "TEMP"].map(|name| (name, temporary.display().to_string())));
        let proxies = [
            "HTTPS_PROXY",
            "https_proxy",
            "HTTP_PROXY",
            "http_proxy",
            "ALL_PROXY",
            "all_proxy",
        ];
        variables.extend(proxies.map(|name| (name, CLOSED_PORT.into())));
        variables.extend(["NO_PROXY", "no_proxy"].map(|name| (name, "127.0.0.1".into())));
        match sign_in {
            SignIn::ChatGpt => {
                variables.push(("CODEX_CA_CERTIFICATE", certificate.display().to_string()));
                fs::write(home.join("auth.json"), made_up_sign_in())?;
            }
            SignIn::Provider => {
                variables.push(("LOCAL_PROVIDER_PASS", PROVIDER_KEY.into()));
                fs::write(home.join("config.toml"), provider_config(&origin))?;
            }
        }
        let command = [
            // Node's start-up is in no measurement.
            native_behind(codex)
                .map_or_else(|| codex.into(), |native| native.path)
                .display()
                .to_string(),
            "-c".into(),
            format!("chatgpt_base_url={origin}/backend-api/"),
            "-c".into(),
            format!("openai_base_url={origin}/backend-api/codex"),
        ];
        Ok(Self {
            path: write_script(folder, &variables, &command)?,
            home,
            origin,
            certificate,
        })
    }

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

fn made_up_sign_in() -> String {
    let account = json!({"chatgpt_plan_type": "plus", "chatgpt_account_id": "account", "chatgpt_user_id": "user"});
    let claims = json!({"exp": 4_102_444_800_u64, "email": "dev@example.invalid", "https://api.openai.com/auth": account});
    let parts = [json!({"alg": "none"}), claims, json!("made-up")];
    let token = parts
        .map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string()))
        .join(".");
    let tokens = json!({"id_token": token, "access_token": token, "refresh_token": "made-up", "account_id": "account"});
    json!({"auth_mode": "chatgpt", "last_refresh": "2099-01-01T00:00:00Z", "tokens": tokens})
        .to_string()
}

fn provider_config(origin: &str) -> String {
    format!(
        "model = 'local-model'\nmodel_provider = 'local'\n\n\
         [model_providers.local]\nname = 'Local'\nbase_url = '{origin}/local/v1'\nenv_key = 'LOCAL_PROVIDER_PASS'\n"
    )
}

#[cfg(unix)]
fn write_script(
    folder: &Path,
    variables: &[(&str, String)],
    command: &[String],
) -> Result<PathBuf> {
    let quote = |text: &String| format!("'{}'", text.replace('\'', r"'\''"));
    let mut script = format!("#!/bin/sh\nunset {}\n", REAL_CREDENTIALS.join(" "));
    script.extend(
        variables
            .iter()
            .map(|(name, value)| format!("export {name}={}\n", quote(value))),
    );
    script += &format!(
        "exec {} \"$@\"\n",
        command.iter().map(quote).collect::<Vec<_>>().join(" ")
    );
    let path = folder.join("codex");
    super::write_executable(&path, &script)?;
    Ok(path)
}

#[cfg(windows)]
fn write_script(
    folder: &Path,
    variables: &[(&str, String)],
    command: &[String],
) -> Result<PathBuf> {
    let mut script = String::from("@echo off\r\n");
    script.extend(REAL_CREDENTIALS.map(|name| format!("set \"{name}=\"\r\n")));
    script.extend(
        variables
            .iter()
            .map(|(name, value)| format!("set \"{name}={value}\"\r\n")),
    );
    script += &format!("\"{}\" %*\r\n", command.join("\" \""));
    let path = folder.join("codex.cmd");
    fs::write(&path, script)?;
    Ok(path)
}
