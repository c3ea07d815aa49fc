//! What can go wrong, in words that fit on a marker line.

use std::io;
use std::sync::Arc;

use semver::Version;

use super::locate::NotFound;
use super::protocol::service_error;
use super::quote::sentence;
use super::version::MINIMUM_VERSION;

const UNAUTHORIZED_PHRASES: &[&str] = &["401 unauthorized", "sign in again", "log in again"];
const QUOTA_PHRASES: &[&str] = &["usage limit", "quota", "out of credits"];
const RATE_LIMIT_PHRASES: &[&str] = &["429 too many", "rate limit"];
const OFFLINE_PHRASES: &[&str] = &[
    "error sending request",
    "connection failed",
    "connection refused",
    "workspace routing",
];
const UNAVAILABLE_PHRASES: &[&str] = &[
    "not exist",
    "not supported",
    "not found",
    "deprecated",
    "retired",
];

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    NotFound(#[from] NotFound),
    #[error("Codex could not be started: {0}. Check Editor Settings > GodexCLI/codex_executable.")]
    Start(Arc<io::Error>),
    #[error(
        "That program does not report a Codex version. Check Editor Settings > \
         GodexCLI/codex_executable."
    )]
    NotCodex,
    #[error(
        "Codex {0} is too old: Godex needs {MINIMUM_VERSION} or newer. Update it with \
         `npm install -g @openai/codex@latest`."
    )]
    TooOld(Version),
    /// Holds the key that was undone.
    #[error(
        "Your wrapper script undoes `{0}`, which keeps Codex read-only. Put its options before \
         \"$@\"."
    )]
    Displaced(&'static str),
    #[error("Codex is not signed in. Run `codex login` in a terminal.")]
    SignedOut,
    #[error(
        "Codex's sign-in has expired or was refused. Run `codex login` in a terminal, or check \
         your provider's key."
    )]
    Unauthorized,
    #[error(
        "Codex cannot reach the model service. Check your connection, or that your provider is \
         running."
    )]
    Offline,
    /// Holds the service's own words, which say what to buy or when to try again.
    #[error("{0}")]
    Quota(String),
    #[error(
        "The model service is limiting your requests. Wait a moment and run the request again."
    )]
    RateLimited,
    #[error("{0} Choose another model or effort in the Godex panel.")]
    Model(String),
    #[error("The request is too long for the model. Mark a smaller block, or start a new request.")]
    TooLong,
    #[error(
        "The project is not in a Git repository. Run `git init`, or turn off Editor Settings > \
         GodexCLI/use_git."
    )]
    NotGit,
    #[error("Codex sent an event of more than 8 MiB, so it was stopped. Ask for less at once.")]
    LineTooLong,
    #[error("Codex does not respond. Check that `codex` runs in a terminal.")]
    Unresponsive,
    /// Holds the gist of Codex's stderr.
    #[error("Codex stopped: {0} Run the request again, or check that `codex` runs in a terminal.")]
    Exited(String),
    #[error("Codex's app server answered unexpectedly: {0} Update Godex, or turn off keep_warm.")]
    Protocol(String),
    #[error(
        "Godex could not prepare a file for Codex: {0}. Check the temporary folder and its free \
         space."
    )]
    File(Arc<io::Error>),
    #[error("Codex failed: {0} Run the request again.")]
    Failed(String),
}

/// An error, and whether the turn that it ended may be tried another way.
#[derive(Debug)]
pub(super) enum TurnError {
    /// The model was not asked, so another try costs nothing.
    NotStarted(Error),
    /// The model may have been asked, so another try could cost twice, or no other try can help.
    Failed(Error),
}

impl Error {
    /// Classifies the message of a failed turn. `codex exec` gives only text, so both transports go
    /// by that.
    pub(super) fn from_failure(message: &str) -> Self {
        let lower = message.to_lowercase();
        let quote = match service_error::message_in(message) {
            Some(inner) => sentence(&inner),
            None => sentence(message),
        };
        if contains_any(&lower, UNAUTHORIZED_PHRASES) {
            Self::Unauthorized
        } else if contains_any(&lower, QUOTA_PHRASES) {
            Self::Quota(quote)
        } else if contains_any(&lower, RATE_LIMIT_PHRASES) {
            Self::RateLimited
        } else if lower.contains("context window") {
            Self::TooLong
        } else if contains_any(&lower, OFFLINE_PHRASES) {
            Self::Offline
        } else if lower.contains("model") && contains_any(&lower, UNAVAILABLE_PHRASES) {
            Self::Model(quote)
        } else {
            Self::Failed(quote)
        }
    }

    /// Quotes why Codex stopped. It prints warnings and progress before its error, and a backtrace
    /// or usage text after it.
    pub(super) fn from_exit(stderr: &str) -> Self {
        let lines: Vec<&str> = stderr
            .split(['\n', '\r'])
            .map(str::trim)
            .take_while(|line| !starts_trailer(line))
            .collect();
        if let Some(start) = lines.iter().position(|line| starts_error(line)) {
            let parts: Vec<&str> = lines[start..].iter().copied().map(without_label).collect();
            return Self::Exited(sentence(&parts.join(" ")));
        }
        let last = lines
            .into_iter()
            .rfind(|line| !line.is_empty() && !is_log(line));
        Self::Exited(sentence(last.unwrap_or("it gave no reason")))
    }
}

fn contains_any(text: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| text.contains(phrase))
}

/// Whether the backtrace or the usage text starts on this line.
fn starts_trailer(line: &str) -> bool {
    line.to_lowercase().starts_with("stack backtrace") || line.starts_with("Usage:")
}

/// Whether the error starts on this line. It may follow progress that left its line open.
fn starts_error(line: &str) -> bool {
    line.to_lowercase().starts_with("error") || line.contains(".Error: ")
}

fn without_label(line: &str) -> &str {
    match line.split_once("Error: ") {
        Some((_, rest)) => rest,
        None => line,
    }
}

/// Whether this is a warning or a log line, which says nothing of why Codex stopped. Log lines
/// start with a time, coloured or not.
fn is_log(line: &str) -> bool {
    line.starts_with("WARNING")
        || line.starts_with('\u{1b}')
        || line.starts_with(|first: char| first.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use expect_test::{Expect, expect};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const ANY_TEXT: &str = r#"(error|\{"detail":"|"\}|quota|[ \n\ré漢a{]|\PC{0,99}){0,30}"#;

    fn check_failure(message: &str, expected: Expect) {
        expected.assert_eq(&format!("{:?}", Error::from_failure(message)));
    }

    fn check_exit(stderr: &str, expected: Expect) {
        expected.assert_eq(&format!("{:?}", Error::from_exit(stderr)));
    }

    #[test]
    fn a_json_body_is_unwrapped() {
        check_failure(
            r#"{"detail": "The 'old' model is not supported with a ChatGPT account."}"#,
            expect![[r#"Model("The 'old' model is not supported with a ChatGPT account.")"#]],
        );
    }

    #[test]
    fn a_json_body_is_found_among_other_text() {
        check_failure(
            r#"unexpected status 400: {"error": {"message": "Bad\nschema"}}, url: x"#,
            expect![[r#"Failed("Bad schema.")"#]],
        );
    }

    #[test]
    fn a_json_body_may_give_its_error_as_text() {
        check_failure(
            r#"{"error": "Bad schema", "detail": [1]}"#,
            expect![[r#"Failed("Bad schema.")"#]],
        );
    }

    #[test]
    fn an_exit_quotes_the_error_without_warnings_or_backtrace() {
        check_exit(
            "WARNING: no aliases\r\nError loading config: bad type\r\nin `agents`\r\n\r\n\
             Stack backtrace:\r\n 0: x",
            expect![[r#"Exited("Error loading config: bad type in `agents`.")"#]],
        );
    }

    #[test]
    fn an_exit_quotes_an_error_that_follows_progress_on_its_line() {
        check_exit(
            "\rPulling model...Error: OSS setup failed\n\nStack backtrace:\n   0: <unknown>\n",
            expect![[r#"Exited("OSS setup failed.")"#]],
        );
    }

    #[test]
    fn an_exit_without_an_error_quotes_the_last_line() {
        check_exit(
            "thread 'main' panicked:\nno home\n\
             stack backtrace:\n   0: x\nnote: details are omitted\n",
            expect![[r#"Exited("no home.")"#]],
        );
    }

    #[test]
    fn an_exit_does_not_quote_the_log() {
        check_exit(
            "WARNING: no aliases\n\u{1b}[2m2027-01-02 ERROR no bubblewrap\n",
            expect![[r#"Exited("it gave no reason.")"#]],
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_text_gives_one_short_line(text in ANY_TEXT) {
            for error in [Error::from_failure(&text), Error::from_exit(&text)] {
                let shown = error.to_string();
                prop_assert!(!shown.contains(['\n', '\r']), "{shown}");
                prop_assert!(shown.chars().count() < 400, "{shown}");
            }
        }
    }
}
