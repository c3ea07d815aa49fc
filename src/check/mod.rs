//! Asks Godot's own compiler what an edit would break, without running any of it.
//!
//! `judge` chooses what to compile and `blame` reads the result. `members` and `names` look for
//! mistakes that compile, and `help` adds what a repair needs. See `docs/checking.md`.

mod access;
mod blame;
mod comparison;
mod diagnostic;
mod difference;
mod excerpt;
mod half_typed;
mod help;
mod judge;
mod language_server;
mod members;
mod names;
mod nearest;
mod parts;
mod problem;
mod protocol;
mod selection;
mod stand_in;
mod verdict;

use std::ops::Range;
use std::path::PathBuf;

use crate::project::EditorClient;
use comparison::Comparison;
use excerpt::Excerpt;
use help::HelpFinder;
use language_server::LanguageServer;
use parts::{SplitScript, without_bom};
use selection::PartSelection;
use verdict::MAX_PROBLEMS;

pub use comparison::Candidate;
pub use diagnostic::{Diagnostic, Severity};
pub use problem::{Problem, ProblemHelp, ProblemKind};
pub use verdict::{Unavailable, Verdict};

/// Compiles scripts in the editor's language server. Clones share one connection, which is made
/// again when it drops.
#[derive(Clone)]
pub struct Checker {
    server: LanguageServer,
    editor: EditorClient,
}

impl Checker {
    /// `editor` answers questions about engine classes, and its frames time every wait.
    pub fn new(project: PathBuf, editor: EditorClient) -> Self {
        Self {
            server: LanguageServer::new(&project, editor.clone()),
            editor,
        }
    }

    /// Finds the errors that an edit brings, and the likely mistakes in the lines that it wrote.
    pub async fn check(&self, port: u16, candidate: &Candidate<'_>) -> Verdict {
        let comparison = Comparison::new(candidate);
        let judgement = judge::judge(&self.server, port, &comparison).await;
        let accesses = judgement.accesses;
        let mut verdict = judgement.verdict;

        verdict.errors.truncate(MAX_PROBLEMS);
        let missing = members::doubts(&comparison, &accesses, &verdict.errors, &self.editor).await;
        verdict.doubts.extend(missing);
        verdict.doubts.extend(names::doubts(&comparison));
        verdict.doubts.sort_by_key(|doubt| doubt.line);
        verdict.doubts.truncate(MAX_PROBLEMS);

        let finder = HelpFinder {
            editor: &self.editor,
            comparison: &comparison,
            accesses: &accesses,
        };
        for problem in verdict.errors.iter_mut().chain(&mut verdict.doubts) {
            finder.add_help(problem).await;
        }
        verdict
    }

    /// Succeeds if this project's language server answers on the loopback `port`.
    pub async fn connect(&self, port: u16) -> Result<(), Unavailable> {
        self.server.compile(port, "", []).await?;
        Ok(())
    }

    /// Godot's errors and warnings for the whole of `text`, as if it were the script at `path`.
    pub async fn diagnose(
        &self,
        port: u16,
        path: &str,
        text: &str,
    ) -> Result<Vec<Diagnostic>, Unavailable> {
        let text = without_bom(text).to_owned();
        let [diagnostics] = self.server.compile(port, path, [text]).await?;
        Ok(diagnostics)
    }

    /// Godot's errors and warnings in `block`. Quick in a script of any size.
    pub async fn diagnose_block(
        &self,
        port: u16,
        path: &str,
        text: &str,
        block: Range<usize>,
    ) -> Result<Vec<Diagnostic>, Unavailable> {
        let script = SplitScript::new(text);
        let selection = PartSelection::for_block(&script, &block);
        let excerpt = Excerpt::new(&script, &selection, &|line| !block.contains(&line));
        let [reply] = self.server.compile(port, path, [excerpt.text()]).await?;
        let mut diagnostics = excerpt.read(&reply).diagnostics;
        diagnostics.retain(|diagnostic| block.contains(&diagnostic.line));
        Ok(diagnostics)
    }
}

#[cfg(test)]
mod tests;
