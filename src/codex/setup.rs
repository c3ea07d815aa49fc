//! How Codex is set up. Codex itself is asked, as a wrapper script may give it another home, profile or provider.

mod config;
mod wrapper;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use semver::Version;
use serde_json::{Value, json};

use super::catalog::{Catalog, Models};
use super::locate::Program;
use super::process::Process;
use super::rpc::Rpc;
use super::settings::Settings;
use super::{Error, Launch};
use config::Config;

/// The oldest Codex that the tests have shown to stay read-only. 0.145 hides a profile's MCP servers from its list.
pub const MINIMUM_VERSION: Version = Version::new(0, 150, 1);

/// Who is billed.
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

#[derive(PartialEq)]
pub struct Setup {
    pub program: Program,
    pub project: PathBuf,
    pub version: Version,
    pub sign_in: SignIn,
    /// Whether `codex exec` takes its key from the environment, which the app server does not.
    pub has_key_variable: bool,
    pub config: Config,
    pub models: Models,
    /// The files that all this came from.
    stamps: Vec<(PathBuf, Option<(SystemTime, u64)>)>,
}

impl Setup {
    pub async fn probe(program: Program, project: PathBuf) -> Result<Self, Error> {
        let (version, is_redirected) =
            tokio::join!(version(&program), wrapper::redirects_exec(&program));
        let version = version?;
        let command = |subcommand: &[&str]| {
            Settings::safe().command(&program, &version, &project, subcommand)
        };
        let (mut models, mut answers) = (None, None);
        if !is_redirected {
            // One after the other: the first may renew the sign-in, which two processes must not do at once.
            models = Process::output(command(&["debug", "models"])).await.ok();
            answers = match ask_app_server(command(&["app-server"]), &project).await {
                Err(error @ Error::Displaced(_)) => return Err(error),
                answers => answers.ok(),
            };
        }
        let (config, sign_in, has_key_variable) = match answers {
            Some(answers) => answers,
            None => (
                Config::from_server_list(
                    &Process::output(command(&["mcp", "list", "--json"])).await?,
                )?,
                SignIn::Unknown,
                false,
            ),
        };
        wrapper::check_overrides(&program, &version, &project).await?;
        let sign_in = if has_key_variable {
            SignIn::ApiKey
        } else {
            sign_in
        };
        let models = models.and_then(|output| Models::parse(&output, sign_in == SignIn::ChatGpt));
        let files = config.files.iter().cloned().chain([program.path().into()]);
        let stamps = files.map(|file| (file.clone(), stamp(&file))).collect();
        Ok(Self {
            program,
            project,
            version,
            sign_in,
            has_key_variable,
            config,
            models: models.unwrap_or_default(),
            stamps,
        })
    }

    /// Signing in to a keyring changes no file, so being signed out is never remembered.
    pub fn holds_for(&self, program: &Program, project: &Path) -> bool {
        (&self.program, &*self.project) == (program, project)
            && self.sign_in != SignIn::SignedOut
            && self.config.is_known()
            && self
                .stamps
                .iter()
                .all(|(file, known)| stamp(file) == *known)
    }

    pub fn catalog(&self, launch: &Launch) -> Catalog {
        let models = self.models.listed.clone();
        let open = self.config.provider.is_some() || !self.config.is_known() || models.is_empty();
        Catalog {
            models,
            default: self.default_model(launch),
            open,
        }
    }

    pub fn default_model(&self, launch: &Launch) -> Option<String> {
        let configured = if launch.skips_user_config(self) {
            &self.config.model_without_user
        } else {
            &self.config.model
        };
        configured
            .clone()
            .or_else(|| Some(self.models.listed.first()?.id.clone()))
    }
}

async fn version(program: &Program) -> Result<Version, Error> {
    let mut command = program.command();
    command.arg("--version");
    let output = Process::output(command).await?;
    let output = String::from_utf8_lossy(&output);
    let number = output
        .lines()
        .find_map(|line| line.strip_prefix("codex")?.split_whitespace().last());
    let version = number
        .and_then(|number| Version::parse(number).ok())
        .ok_or(Error::NotCodex)?;
    // A build from source calls itself 0.0.0.
    if version < MINIMUM_VERSION && version != Version::new(0, 0, 0) {
        Err(Error::TooOld(version))
    } else {
        Ok(version)
    }
}

/// Also gives `has_key_variable`. No thread is opened, so nothing in the user's config starts.
async fn ask_app_server(
    command: tokio::process::Command,
    project: &Path,
) -> Result<(Config, SignIn, bool), Error> {
    let (rpc, hello) = Rpc::start(command).await?;
    let read = rpc
        .call(
            "config/read",
            json!({"cwd": project.to_string_lossy(), "includeLayers": true}),
        )
        .await?;
    let mut layers = read["layers"].as_array().into_iter().flatten();
    let overrides = layers.find(|layer| layer["name"]["type"] == "sessionFlags");
    if let Some(key) = overrides.and_then(|layer| Settings::displaced(&layer["config"])) {
        return Err(Error::Displaced(key));
    }
    let config = Config::from_layers(&hello, &read, project)
        .ok_or_else(|| Error::Protocol("no config.".into()))?;
    // Unlike `account/read`, this needs no network.
    let status = rpc
        .call("getAuthStatus", json!({}))
        .await
        .unwrap_or_default();
    let sign_in = match (&status["requiresOpenaiAuth"], &status["authMethod"]) {
        (Value::Bool(false), _) => SignIn::Provider,
        (Value::Bool(true), Value::Null) => SignIn::SignedOut,
        (_, Value::String(method)) if method == "apikey" => SignIn::ApiKey,
        (_, Value::String(method)) if method.starts_with("chatgpt") => SignIn::ChatGpt,
        _ => SignIn::Unknown,
    };
    Ok((
        config,
        sign_in,
        sign_in != SignIn::Provider && wrapper::has_key_variable(&rpc, project).await,
    ))
}

fn stamp(file: &Path) -> Option<(SystemTime, u64)> {
    let metadata = fs::metadata(file).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
