//! Opens the example game with Godex in it, or types its tour when there is no display.

mod steps;
mod tour;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use godex::codex::{Codex, Launch, SignIn};
use godex::settings::WebSearch;
use godex_testkit::addon::{Addon, checkout};
use godex_testkit::service::Service;
use godex_testkit::tools::{self, run, variable};

use crate::{install, package, step};

const SCRIPTED: &str = "\
NO MODEL WILL ANSWER. The real Codex CLI will talk to a scripted stand-in on this machine, which knows only the
prompts in player.gd. For real answers, run `codex login` and then `cargo xtask run`.";

pub fn example(force_scripted: bool) -> Result<()> {
    let godot = tools::godot()?;
    let own = if force_scripted {
        None
    } else {
        signed_in_codex()?
    };
    let zip = package::given_or_new()?;
    let service;
    let codex = if let Some(own) = &own {
        step(&format!(
            "Using {} and its sign-in. Each request counts against your plan or credits",
            own.display()
        ));
        own
    } else {
        step(if force_scripted {
            "Scripted, as asked"
        } else {
            "Codex is not signed in"
        });
        eprintln!("{SCRIPTED}");
        service = Service::start(&tools::codex()?, steps::model)?;
        service.launcher()
    };
    if has_display() {
        step(
            "Opening examples/. Follow the notes in player.gd; `git restore examples` starts over",
        );
        install::unzip(&zip, &game())?;
        open(&godot, codex)
    } else {
        step(
            "There is no display, so the tour is typed into a headless editor, in a copy of examples/",
        );
        tour::take(tour::start(&Addon::read_zip(&zip)?, codex, own.is_some())?)?.finish();
        Ok(())
    }
}

fn game() -> PathBuf {
    checkout().join("examples")
}

/// The user's Codex, or else ours, if it has credentials or a provider of its own.
fn signed_in_codex() -> Result<Option<PathBuf>> {
    let runtime = tokio::runtime::Runtime::new()?;
    let status = |executable: String| {
        let launch = Launch {
            executable,
            project: game(),
            instructions: String::new(),
            use_git: false,
            ephemeral: true,
            fast_mode: true,
            native_harness: false,
            keep_warm: false,
            web_search: WebSearch::Disabled,
        };
        runtime.block_on(async { Codex::default().status(&launch).await })
    };
    let status = match status("codex".into()) {
        Ok(status) => status,
        Err(_) => status(tools::codex()?.display().to_string())?,
    };
    Ok((status.sign_in != SignIn::SignedOut).then_some(status.path))
}

fn has_display() -> bool {
    !cfg!(target_os = "linux")
        || variable("DISPLAY")
            .or_else(|| variable("WAYLAND_DISPLAY"))
            .is_some()
}

/// Codex goes first on the editor's PATH, which leaves the user's editor settings as they are.
fn open(godot: &Path, codex: &Path) -> Result<()> {
    let folder = codex.parent().context("Codex is in no folder")?;
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths(
        [folder.into()]
            .into_iter()
            .chain(env::split_paths(&inherited)),
    )?;
    run(Command::new(godot)
        .arg("--editor")
        .arg("--path")
        .arg(game())
        .env("PATH", path))
}
