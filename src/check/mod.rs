//! Asks Godot's own compiler what an edit would break, without running any of it. See `docs/checking.md`.

mod blame;
mod complaint;
mod excerpt;
mod help;
mod members;
mod names;
mod server;
mod tokens;

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;

use crate::project::EditorClient;
use excerpt::{Compiled, Excerpt, Plan, Source};
use help::Help;
use members::Access;
use server::Server;

use crate::project::Symbols;

/// More than this is nearly always one mistake repeated.
const PROBLEM_LIMIT: usize = 12;
const CODE_CHARACTERS: usize = 200;

/// Clones share one connection to the editor's language server, which is made again when it drops.
#[derive(Clone)]
pub struct Checker {
    server: Server,
    classes: EditorClient,
}

pub struct Candidate<'a> {
    /// The script's `res://` path.
    pub path: &'a str,
    /// The script without the edit, with every marker line blank.
    pub before: &'a str,
    pub after: &'a str,
    /// The lines of `after` that the answer wrote, declarations included.
    pub written: &'a [Range<usize>],
    pub symbols: &'a Symbols,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Verdict {
    /// Compile errors that the edit brings.
    pub errors: Vec<Problem>,
    /// Likely mistakes that are no reason to refuse the edit.
    pub doubts: Vec<Problem>,
    /// Why the compiler could not judge the edit.
    pub unchecked: Option<Unavailable>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    /// Counted from 0, in the edited script.
    pub line: usize,
    pub code: String,
    pub message: String,
    /// The real signature, or the nearest real names.
    pub help: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diagnostic {
    /// Counted from 0.
    pub line: usize,
    pub severity: Severity,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unavailable {
    #[error(
        "Godot's language server is not on port {0}. See Network > Language Server in Editor Settings."
    )]
    Refused(u16),
    #[error(
        "Port {0} belongs to another project's editor. Close that editor and restart this one, or choose another \
         port under Network > Language Server in Editor Settings."
    )]
    OtherProject(u16),
    #[error(
        "No language server answered on port {0}. If another program uses that port, choose another under \
         Network > Language Server in Editor Settings."
    )]
    Silent(u16),
    #[error("The code that this edit touches is over {} KiB. Split it into smaller parts.", server::TEXT_LIMIT / 1024)]
    TooLarge,
    #[error("Godot stops at an error on line {}, before it checks the new code. Fix that first: {message}", line + 1)]
    Blocked { line: usize, message: String },
    #[error(
        "`{0}` comes from a script with unsaved changes, which Godot's compiler cannot see. Save that script."
    )]
    Unsaved(String),
    #[error("The new code uses a script that Godot cannot load. Fix or save that script: {0}")]
    BrokenDependency(String),
}

impl Checker {
    pub fn new(project: PathBuf, classes: EditorClient) -> Self {
        Self {
            server: Server::new(&project),
            classes,
        }
    }

    /// Succeeds if this project's language server answers on the loopback `port`.
    pub async fn connect(&self, port: u16) -> Result<(), Unavailable> {
        self.server.compile(port, "", Vec::new()).await.map(drop)
    }

    /// Godot's errors and warnings for the whole of `text`, as if it were the script at `path`.
    pub async fn diagnose(
        &self,
        port: u16,
        path: &str,
        text: &str,
    ) -> Result<Vec<Diagnostic>, Unavailable> {
        Ok(self
            .server
            .compile(port, path, vec![without_bom(text).to_owned()])
            .await?
            .concat())
    }

    /// Godot's errors and warnings in `block`. Quick in a script of any size.
    pub async fn diagnose_block(
        &self,
        port: u16,
        path: &str,
        text: &str,
        block: Range<usize>,
    ) -> Result<Vec<Diagnostic>, Unavailable> {
        let source = Source::new(without_bom(text));
        let plan = Plan::new(&source, &source, std::slice::from_ref(&block));
        let excerpt = source.excerpt(&plan, |line| !block.contains(&line));
        let [compiled] = self.compile(port, path, [&excerpt]).await?;
        Ok(compiled
            .diagnostics
            .into_iter()
            .filter(|diagnostic| block.contains(&diagnostic.line))
            .collect())
    }

    pub async fn check(&self, port: u16, candidate: &Candidate<'_>) -> Verdict {
        let edit = Edit::new(candidate);
        let mut accesses = members::accesses(&edit);
        let compiled = self.judge(port, &edit, &mut accesses).await;
        let mut verdict = compiled.unwrap_or_else(|why| Verdict {
            unchecked: Some(why),
            ..Verdict::default()
        });
        verdict.errors.truncate(PROBLEM_LIMIT);

        let help = Help {
            classes: &self.classes,
            edit: &edit,
            accesses: &accesses,
        };
        for problem in verdict.errors.iter_mut().chain(&mut verdict.doubts) {
            help.add_to(problem).await;
        }
        let mut missing = members::missing(&accesses, &edit, &self.classes).await;
        missing.retain(|(access, _)| verdict.errors.iter().all(|error| error.line != access.line));
        for (access, class) in missing.into_iter().take(PROBLEM_LIMIT) {
            let doubt = edit.problem(
                access.line,
                format!("{class} has no member \"{}\".", access.name),
            );
            verdict.doubts.push(Problem {
                help: help.nearest_members(class, access.name).await,
                ..doubt
            });
        }
        verdict.doubts.extend(names::doubts(&edit));
        verdict.doubts.sort_by_key(|doubt| doubt.line);
        verdict.doubts.truncate(PROBLEM_LIMIT);
        verdict
    }

    /// Good code takes one compile, which also reveals the types in `accesses`.
    async fn judge(
        &self,
        port: u16,
        edit: &Edit<'_>,
        accesses: &mut [Access<'_>],
    ) -> Result<Verdict, Unavailable> {
        let plan = Plan::new(&edit.before, &edit.after, edit.written);
        let was_empty = edit.before.empty_blocks();
        let after = edit.after.excerpt(&plan, |line| {
            !edit.wrote(line) && was_empty.contains(edit.after.code(line))
        });
        let [probed] = self
            .compile(
                port,
                edit.path,
                [&after.with_probes(members::probes(accesses))],
            )
            .await?;
        members::read_types(accesses, &probed.probes);
        if probed.analysed && probed.errors().next().is_none() {
            return Ok(Verdict::default());
        }
        let before = edit.before.excerpt(&plan, |_| true);
        let [before, after] = self.compile(port, edit.path, [&before, &after]).await?;
        Ok(blame::judge(edit, &before, &after))
    }

    async fn compile<const N: usize>(
        &self,
        port: u16,
        path: &str,
        excerpts: [&Excerpt<'_>; N],
    ) -> Result<[Compiled; N], Unavailable> {
        let answers = self
            .server
            .compile(port, path, excerpts.map(Excerpt::text).into())
            .await?;
        Ok(std::array::from_fn(|index| {
            excerpts[index].read(&answers[index])
        }))
    }
}

/// A candidate with both of its texts scanned.
struct Edit<'a> {
    path: &'a str,
    before: Source<'a>,
    after: Source<'a>,
    written: &'a [Range<usize>],
    symbols: &'a Symbols,
    /// The tokens of each statement that has a written line.
    statements: Vec<Vec<tokens::Token<'a>>>,
}

impl<'a> Edit<'a> {
    fn new(
        &Candidate {
            path,
            before,
            after,
            written,
            symbols,
        }: &Candidate<'a>,
    ) -> Self {
        let (before, after) = (
            Source::new(without_bom(before)),
            Source::new(without_bom(after)),
        );
        let statements = tokens::statements(&after.script, written);
        Self {
            path,
            before,
            after,
            written,
            symbols,
            statements,
        }
    }

    fn wrote(&self, line: usize) -> bool {
        self.written.iter().any(|lines| lines.contains(&line))
    }

    fn problem(&self, line: usize, message: String) -> Problem {
        let code = self.after.script.lines[line]
            .text
            .trim()
            .chars()
            .take(CODE_CHARACTERS)
            .collect();
        Problem {
            line,
            code,
            message,
            help: None,
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "Line {}, `{}`: {}",
            self.line + 1,
            self.code,
            self.message
        )?;
        self.help.iter().try_for_each(|help| write!(out, " {help}"))
    }
}

fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const CODE: &str = r#"(func a\(\):|func |var b|class C:|enum |match |elif |await |@a|get_node\(|é|a\.b|[$%.:(){}\["\\# 1]|\n|\n|\n\t|\r\n){0,40}"#;

    #[test]
    fn an_excerpt_keeps_only_the_bodies_that_the_edit_can_affect() {
        let rest = "func caller():\n\ta(1) # One.\n\nfunc other():\n\t# Slow.\n\tawait b\n\nfunc far():\n\tcaller()\n";
        let (before, after) = (
            format!("func a():\n\tpass\n{rest}"),
            format!("func a(n):\n\tpass\n{rest}"),
        );
        let (before, after) = (Source::new(&before), Source::new(&after));
        let text = after
            .excerpt(&Plan::new(&before, &after, &[]), |_| true)
            .text();
        let kept = "func a(n):\n\tpass\nfunc caller():\n\ta(1)\nfunc other():\n\tawait null\nfunc far():\n\tpass\n";
        assert_eq!(&text[..kept.len()], kept);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn any_text_and_any_reply_give_lines_of_the_script(
            (before, after) in (CODE, CODE),
            (start, length) in (0..8_usize, 0..8_usize),
            lines in prop::collection::vec(0..30_usize, 0..6),
            analysed: [bool; 2],
        ) {
            let (written, symbols) = (start..start + length, Symbols::default());
            let written = std::slice::from_ref(&written);
            let edit = Edit::new(&Candidate { path: "", before: &before, after: &after, written, symbols: &symbols });
            let plan = Plan::new(&edit.before, &edit.after, written);
            let read = |excerpt: Excerpt, analysed: bool| {
                let error = |line, message: &str| Diagnostic { line, severity: Severity::Error, message: message.into() };
                let errors = lines.iter().map(|line| error(*line, "Not all code paths \"a\" at line 3"));
                let end = analysed.then(|| error(usize::MAX, "\"_godex_analysed()\""));
                excerpt.read(&errors.chain(end).collect::<Vec<_>>())
            };
            let probed = edit.after.excerpt(&plan, |_| true).with_probes(members::probes(&members::accesses(&edit)));
            let old = read(edit.before.excerpt(&plan, |_| true), analysed[0]);
            let verdict = blame::judge(&edit, &old, &read(probed, analysed[1]));
            for problem in verdict.errors.iter().chain(&verdict.doubts).chain(&names::doubts(&edit)) {
                prop_assert!(after.split('\n').nth(problem.line).is_some_and(|line| line.contains(&problem.code)));
            }
        }
    }
}
