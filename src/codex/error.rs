//! What can go wrong, in words that fit on a marker line.

use std::io;
use std::sync::Arc;

use serde_json::Value;

use super::MINIMUM_VERSION;
use super::locate::NotFound;

const UPDATE: &str = "Update it with `npm install -g @openai/codex@latest`.";
const LONGEST_QUOTE: usize = 300;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    NotFound(#[from] NotFound),
    #[error("Codex could not be started: {0}. Check Editor Settings > GodexCLI/codex_executable.")]
    Start(Arc<io::Error>),
    #[error(
        "That program does not report a Codex version. Check Editor Settings > GodexCLI/codex_executable."
    )]
    NotCodex,
    #[error("Codex {0} is too old: Godex needs {MINIMUM_VERSION} or newer. {UPDATE}")]
    TooOld(semver::Version),
    #[error(
        "Your wrapper script undoes `{0}`, which keeps Codex read-only. Put its options before \"$@\"."
    )]
    Displaced(&'static str),
    #[error("Codex is not signed in. Run `codex login` in a terminal.")]
    SignedOut,
    #[error(
        "Codex's sign-in has expired or was refused. Run `codex login` in a terminal, or check your provider's key."
    )]
    Unauthorized,
    #[error(
        "Codex cannot reach the model service. Check your connection, or that your provider is running."
    )]
    Offline,
    /// The service's own words, which say what to buy or when to try again.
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
        "The project is not in a Git repository. Run `git init`, or turn off Editor Settings > GodexCLI/use_git."
    )]
    NotGit,
    #[error("Codex sent an event of more than 8 MiB, so it was stopped. Ask for less at once.")]
    LineTooLong,
    #[error("Codex does not respond. Check that `codex` runs in a terminal.")]
    Unresponsive,
    /// With the gist of its stderr.
    #[error("Codex stopped: {0} Run the request again, or check that `codex` runs in a terminal.")]
    Exited(String),
    #[error("Codex's app server answered unexpectedly: {0} Update Godex, or turn off keep_warm.")]
    Protocol(String),
    #[error(
        "Godex could not prepare a file for Codex: {0}. Check the temporary folder and its free space."
    )]
    File(Arc<io::Error>),
    #[error("Codex failed: {0} Run the request again.")]
    Failed(String),
}

impl Error {
    /// `codex exec` gives only text, so both transports go by that.
    pub(super) fn from_failure(message: &str) -> Self {
        let lower = message.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
        let quote = sentence(&inner_message(message).unwrap_or_else(|| message.into()));
        if says(&["401 unauthorized", "sign in again", "log in again"]) {
            Self::Unauthorized
        } else if says(&["usage limit", "quota", "out of credits"]) {
            Self::Quota(quote)
        } else if says(&["429 too many", "rate limit"]) {
            Self::RateLimited
        } else if says(&["context window"]) {
            Self::TooLong
        } else if says(&[
            "error sending request",
            "connection failed",
            "connection refused",
            "workspace routing",
        ]) {
            Self::Offline
        } else if says(&["model"])
            && says(&[
                "not exist",
                "not supported",
                "not found",
                "deprecated",
                "retired",
            ])
        {
            Self::Model(quote)
        } else {
            Self::Failed(quote)
        }
    }

    /// Codex prints warnings and progress before its error, and a backtrace or usage text after it.
    pub(super) fn from_exit(stderr: &str) -> Self {
        let is_said = |line: &&str| {
            !line.to_lowercase().starts_with("stack backtrace") && !line.starts_with("Usage:")
        };
        let lines: Vec<_> = stderr
            .split(['\n', '\r'])
            .map(str::trim)
            .take_while(is_said)
            .collect();
        // Progress may leave its line open.
        let error = lines.iter().skip_while(|line| {
            !line.to_lowercase().starts_with("error") && !line.contains(".Error: ")
        });
        let error: Vec<_> = error
            .map(|line| line.split_once("Error: ").map_or(*line, |(_, rest)| rest))
            .collect();
        // Its log lines, coloured or not, start with a time and say nothing of why it stopped.
        let is_log = |line: &&str| {
            line.starts_with("WARNING")
                || line.starts_with(|first| matches!(first, '\u{1b}' | '0'..='9'))
        };
        let last = lines
            .into_iter()
            .rfind(|line| !line.is_empty() && !is_log(line))
            .unwrap_or("it gave no reason");
        Self::Exited(sentence(&if error.is_empty() {
            last.into()
        } else {
            error.join(" ")
        }))
    }
}

/// The message inside a server's JSON error body.
fn inner_message(message: &str) -> Option<String> {
    let body: Value = serde_json::Deserializer::from_str(&message[message.find('{')?..])
        .into_iter()
        .next()?
        .ok()?;
    ["/error/message", "/detail", "/message", "/error"]
        .iter()
        .find_map(|at| body.pointer(at)?.as_str())
        .map(Into::into)
}

/// One line of bounded length that another sentence can follow.
pub(super) fn sentence(text: &str) -> String {
    let line = one_line(text);
    if line.ends_with(['.', '!', '?', '…']) {
        line
    } else {
        line + "."
    }
}

pub(super) fn one_line(text: &str) -> String {
    let mut characters = text
        .split_whitespace()
        .flat_map(|word| [' '].into_iter().chain(word.chars()))
        .skip(1);
    let mut line: String = characters.by_ref().take(LONGEST_QUOTE).collect();
    line.extend(characters.next().map(|_| '…'));
    line
}

#[cfg(test)]
mod tests {
    use expect_test::{Expect, expect};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn check(error: Error, expected: Expect) {
        expected.assert_eq(&format!("{error:?}"));
    }

    #[test]
    fn a_json_body_is_unwrapped() {
        let message = r#"{"detail": "The 'old' model is not supported when using Codex with a ChatGPT account."}"#;
        check(
            Error::from_failure(message),
            expect![[
                r#"Model("The 'old' model is not supported when using Codex with a ChatGPT account.")"#
            ]],
        );
        let message = r#"unexpected status 400: {"error": {"message": "Bad\nschema"}}, url: x"#;
        check(
            Error::from_failure(message),
            expect![[r#"Failed("Bad schema.")"#]],
        );
    }

    #[test]
    fn an_exit_quotes_the_error_without_warnings_or_backtrace() {
        let stderr = "WARNING: no aliases\r\nError loading config: bad type\r\nin `agents`\r\n\r\nStack backtrace:\r\n 0: x";
        check(
            Error::from_exit(stderr),
            expect![[r#"Exited("Error loading config: bad type in `agents`.")"#]],
        );
        let stderr =
            "\rPulling model...Error: OSS setup failed\n\nStack backtrace:\n   0: <unknown>\n";
        check(
            Error::from_exit(stderr),
            expect![[r#"Exited("OSS setup failed.")"#]],
        );
        let stderr = "thread 'main' panicked:\nno home\nstack backtrace:\n   0: x\nnote: details are omitted\n";
        check(Error::from_exit(stderr), expect![[r#"Exited("no home.")"#]]);
        check(
            Error::from_exit("WARNING: no aliases\n\u{1b}[2m2027-01-02 ERROR no bubblewrap\n"),
            expect![[r#"Exited("it gave no reason.")"#]],
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_text_gives_one_short_line(text in r#"(error|\{"detail":"|"\}|quota|[ \n\ré漢a{]|\PC{0,99}){0,30}"#) {
            for error in [Error::from_failure(&text), Error::from_exit(&text)] {
                let shown = error.to_string();
                prop_assert!(!shown.contains(['\n', '\r']) && shown.chars().count() < 400, "{shown}");
            }
        }
    }
}
