//! The set-up check: what was found, or what is wrong and how to fix it.

use std::sync::Arc;

use super::Services;
use crate::codex::{self, Catalog, SignIn, Status};
use crate::settings::Settings;
use crate::text::one_line;

pub struct Survey {
    pub catalog: Option<Arc<Catalog>>,
    pub findings: Vec<Finding>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Finding {
    pub subject: &'static str,
    pub text: String,
    pub is_fine: bool,
}

pub async fn survey(
    services: &Services,
    settings: &Settings,
    language_server_port: Option<u16>,
) -> Survey {
    let mut survey = match services.launch(settings) {
        Err(error) => Survey {
            catalog: None,
            findings: vec![wrong("Context files", error)],
        },
        Ok(launch) => match services.codex.status(&launch).await {
            Err(error) => Survey {
                catalog: None,
                findings: vec![wrong("Codex", error)],
            },
            Ok(status) => Survey {
                catalog: services.codex.catalog(&launch).await.ok(),
                findings: describe(status, settings),
            },
        },
    };
    if let Some(port) = language_server_port {
        survey
            .findings
            .push(match services.checker.connect(port).await {
                Ok(()) => fine(
                    "Language server",
                    format!("On port {port}. Answers can be compiled before they are applied."),
                ),
                Err(why) => wrong("Language server", why),
            });
    }
    survey
}

fn describe(status: Status, settings: &Settings) -> Vec<Finding> {
    let sign_in = match status.sign_in {
        SignIn::ChatGpt => fine("Sign-in", "ChatGPT. Requests count against that plan."),
        SignIn::ApiKey => fine("Sign-in", "An API key. Requests are billed to its account."),
        SignIn::Provider => fine("Sign-in", "The provider's own. OpenAI bills nothing."),
        SignIn::Unknown => fine(
            "Sign-in",
            "Codex does not say. `codex login status` in a terminal may.",
        ),
        SignIn::SignedOut => wrong("Sign-in", codex::Error::SignedOut),
    };
    let mut findings = vec![
        fine(
            "Codex",
            format!("{} at {}", status.version, status.path.display()),
        ),
        sign_in,
        fine("Provider", status.provider.as_deref().unwrap_or("OpenAI")),
    ];
    findings.extend(
        status
            .not_warm
            .filter(|_| settings.keep_warm)
            .map(|why| wrong("Keep warm", why)),
    );
    findings
}

fn fine(subject: &'static str, text: impl ToString) -> Finding {
    Finding {
        subject,
        text: one_line(&text.to_string()),
        is_fine: true,
    }
}

fn wrong(subject: &'static str, text: impl ToString) -> Finding {
    Finding {
        is_fine: false,
        ..fine(subject, text)
    }
}
