//! How Codex is set up. Codex itself is asked, as a wrapper script may give it another home,
//! profile or provider.

mod catalog;
mod config;
mod sign_in;
mod wrapper;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use semver::Version;

use super::cli::Cli;
use super::error::Error;
use super::launch::Launch;
use super::locate::Program;
use super::overrides::Overrides;
use super::process::CodexProcess;
use super::protocol::calls::GetAuthStatus;
use super::protocol::config::ReadConfig;
use super::rpc::RpcClient;
use super::version;
use catalog::KnownModels;
pub use catalog::{Catalog, Model};
use config::CodexConfig;
pub use sign_in::SignIn;

/// All that Codex has told about itself.
#[derive(PartialEq)]
pub struct Setup {
    pub cli: Cli,
    pub sign_in: SignIn,
    /// Whether `codex exec` takes its key from the environment, which the app server does not.
    pub has_key_variable: bool,
    pub config: CodexConfig,
    pub models: KnownModels,
    /// The files that all this came from.
    sources: Vec<WatchedFile>,
}

impl Setup {
    /// Asks Codex. No thread is opened, so nothing in the user's config starts.
    pub async fn probe(program: Program, project: PathBuf) -> Result<Self, Error> {
        let (version, is_redirected) =
            tokio::join!(ask_version(&program), wrapper::redirects_exec(&program));
        let cli = Cli {
            program,
            version: version?,
            project,
        };
        let mut catalog = Vec::new();
        let account = if is_redirected {
            Account::from_server_list(&cli).await?
        } else {
            // One after the other: the first may renew the sign-in, which two processes must not do
            // at once.
            catalog = output(&cli, &["debug", "models"]).await.unwrap_or_default();
            Account::ask(&cli).await?
        };
        wrapper::check_overrides_arrive(&cli).await?;

        let mut sources = vec![WatchedFile::look_at(cli.program.path())];
        for file in &account.config.files {
            sources.push(WatchedFile::look_at(file));
        }
        Ok(Self {
            cli,
            sign_in: account.sign_in,
            has_key_variable: account.has_key_variable,
            config: account.config,
            models: KnownModels::parse(&catalog, account.sign_in),
            sources,
        })
    }

    /// Whether Codex would still say the same. Being signed out is never remembered, as signing in
    /// to a keyring changes no file.
    pub fn holds_for(&self, program: &Program, project: &Path) -> bool {
        self.cli.program == *program
            && self.cli.project == project
            && self.sign_in != SignIn::SignedOut
            && self.config.is_known()
            && self.sources.iter().all(WatchedFile::is_unchanged)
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

    /// The model that Codex uses when none is named.
    pub fn default_model(&self, launch: &Launch) -> Option<String> {
        let configured = if self.skips_user_config(launch) {
            &self.config.model_without_user
        } else {
            &self.config.model
        };
        if configured.is_some() {
            return configured.clone();
        }
        Some(self.models.listed.first()?.id.clone())
    }

    pub fn skips_user_config(&self, launch: &Launch) -> bool {
        launch.fast_mode && !self.config.is_needed
    }
}

/// The user's config and sign-in.
struct Account {
    config: CodexConfig,
    sign_in: SignIn,
    has_key_variable: bool,
}

impl Account {
    /// Asks the app server, and makes do with less if that fails.
    async fn ask(cli: &Cli) -> Result<Self, Error> {
        match Self::from_app_server(cli).await {
            Ok(account) => Ok(account),
            Err(Error::Displaced(key)) => Err(Error::Displaced(key)),
            Err(_) => Self::from_server_list(cli).await,
        }
    }

    async fn from_app_server(cli: &Cli) -> Result<Self, Error> {
        let command = cli.command(&["app-server"], &Overrides::safe());
        let (client, server_info) = RpcClient::start(command).await?;
        let read_config = ReadConfig {
            cwd: &cli.project.to_string_lossy(),
            include_layers: true,
        };
        let layered = client.call(&read_config).await?;
        wrapper::check_overrides_hold(&layered)?;
        let Some(config) = CodexConfig::from_layers(&layered, &server_info, &cli.project) else {
            return Err(Error::Protocol("no config.".into()));
        };

        let auth_status = client.call(&GetAuthStatus {}).await.unwrap_or_default();
        let mut sign_in = SignIn::from_status(&auth_status);
        let has_key_variable =
            sign_in != SignIn::Provider && sign_in::has_key_variable(&client, &cli.project).await;
        if has_key_variable {
            sign_in = SignIn::ApiKey;
        }
        Ok(Self {
            config,
            sign_in,
            has_key_variable,
        })
    }

    /// Learns only which MCP servers there are, which is the least that keeps Codex read-only.
    async fn from_server_list(cli: &Cli) -> Result<Self, Error> {
        let list = output(cli, &["mcp", "list", "--json"]).await?;
        Ok(Self {
            config: CodexConfig::from_server_list(&list)?,
            sign_in: SignIn::Unknown,
            has_key_variable: false,
        })
    }
}

async fn ask_version(program: &Program) -> Result<Version, Error> {
    let mut command = program.command();
    command.arg("--version");
    let output = CodexProcess::output(command).await?;
    let version = version::parse(&String::from_utf8_lossy(&output)).ok_or(Error::NotCodex)?;
    if version::is_too_old(&version) {
        return Err(Error::TooOld(version));
    }
    Ok(version)
}

async fn output(cli: &Cli, subcommand: &[&str]) -> Result<Vec<u8>, Error> {
    CodexProcess::output(cli.command(subcommand, &Overrides::safe())).await
}

/// A file as it was when Codex was asked. One that did not exist has no time and no size.
#[derive(PartialEq)]
struct WatchedFile {
    path: PathBuf,
    modified: Option<SystemTime>,
    bytes: Option<u64>,
}

impl WatchedFile {
    fn look_at(path: &Path) -> Self {
        let mut file = Self {
            path: path.into(),
            modified: None,
            bytes: None,
        };
        if let Ok(metadata) = fs::metadata(path) {
            file.modified = metadata.modified().ok();
            file.bytes = Some(metadata.len());
        }
        file
    }

    fn is_unchanged(&self) -> bool {
        *self == Self::look_at(&self.path)
    }
}
