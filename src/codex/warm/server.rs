//! An app server that runs turns.

use std::sync::Arc;

use crate::codex::error::Error;
use crate::codex::process_config::{ProcessConfig, RejectedKeys, Restarts};
use crate::codex::rpc::RpcClient;
use crate::codex::setup::Setup;

/// A running server, and what it was started for. Dropping it kills the server.
pub struct WarmServer {
    pub client: RpcClient,
    pub setup: Arc<Setup>,
    pub is_lean: bool,
    pub config: ProcessConfig,
}

impl WarmServer {
    pub async fn start(
        setup: &Arc<Setup>,
        is_lean: bool,
        rejected_keys: &RejectedKeys,
    ) -> Result<Self, Error> {
        let mut restarts = Restarts::new(rejected_keys);
        loop {
            let config = ProcessConfig::new(setup, is_lean, rejected_keys)?;
            let command = setup.cli.command(&["app-server"], &config.overrides);
            match RpcClient::start(command).await {
                Ok((client, _)) => {
                    return Ok(Self {
                        client,
                        setup: setup.clone(),
                        is_lean,
                        config,
                    });
                }
                Err(error) => restarts.recover(&config, error)?,
            }
        }
    }

    /// Whether the server can go on running turns.
    ///
    /// A changed config may hold an MCP server that this process was not told to switch off. And
    /// the process needs its files for as long as it runs, as it reads them again and again.
    pub fn suits(&self, setup: &Arc<Setup>) -> bool {
        self.setup == *setup && self.client.is_running() && self.config.scratch.is_intact()
    }
}
