//! The set-up check: what was found, or what is wrong and how to fix it.

use std::sync::Arc;

use super::services::Services;
use crate::codex::{self, Catalog, SignIn};
use crate::settings::Settings;
use crate::text::one_line;

#[derive(Debug, Default)]
pub struct SetupReport {
    pub catalog: Option<Arc<Catalog>>,
    pub items: Vec<SetupItem>,
}

/// One line of the panel's set-up page.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct SetupItem {
    pub subject: &'static str,
    pub text: String,
    pub is_fine: bool,
}

pub async fn check(services: &Services, settings: &Settings, port: Option<u16>) -> SetupReport {
    let mut report = SetupReport::default();
    report.check_codex(services, settings).await;
    if let Some(port) = port {
        match services.checker.connect(port).await {
            Ok(()) => report.fine(
                "Language server",
                format!("On port {port}. Answers can be compiled before they are applied."),
            ),
            Err(reason) => report.wrong("Language server", reason),
        }
    }
    report
}

impl SetupReport {
    pub fn is_fine(&self) -> bool {
        self.items.iter().all(|item| item.is_fine)
    }

    async fn check_codex(&mut self, services: &Services, settings: &Settings) {
        let launch = match services.launch(settings) {
            Ok(launch) => launch,
            Err(error) => return self.wrong("Context files", error),
        };
        let status = match services.codex.status(&launch).await {
            Ok(status) => status,
            Err(error) => return self.wrong("Codex", error),
        };
        self.catalog = services.codex.catalog(&launch).await.ok();
        self.fine(
            "Codex",
            format!("{} at {}", status.version, status.path.display()),
        );
        self.describe_sign_in(status.sign_in);
        self.fine("Provider", status.provider.as_deref().unwrap_or("OpenAI"));
        if let (true, Some(reason)) = (settings.keep_warm, status.not_warm) {
            self.wrong("Keep warm", reason);
        }
    }

    fn describe_sign_in(&mut self, sign_in: SignIn) {
        let text = match sign_in {
            SignIn::ChatGpt => "ChatGPT. Requests count against that plan.",
            SignIn::ApiKey => "An API key. Requests are billed to its account.",
            SignIn::Provider => "The provider's own. OpenAI bills nothing.",
            SignIn::Unknown => "Codex does not say. `codex login status` in a terminal may.",
            SignIn::SignedOut => return self.wrong("Sign-in", codex::Error::SignedOut),
        };
        self.fine("Sign-in", text);
    }

    fn fine(&mut self, subject: &'static str, text: impl ToString) {
        self.items.push(SetupItem {
            subject,
            text: one_line(&text.to_string()),
            is_fine: true,
        });
    }

    fn wrong(&mut self, subject: &'static str, text: impl ToString) {
        self.items.push(SetupItem {
            subject,
            text: one_line(&text.to_string()),
            is_fine: false,
        });
    }
}
