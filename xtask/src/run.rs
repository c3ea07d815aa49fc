//! Opens the example game with Godex in it, or types its tour when there is no display.

mod model;
mod steps;
mod tour;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use godex::codex::{Codex, Launch, SignIn};
use godex::settings::WebSearch;
use godex_testkit::addon::Addon;
use godex_testkit::command::{path_starting_with, run, variable};
use godex_testkit::editor::{Builder, Editor};
use godex_testkit::service::Service;
use godex_testkit::tools;
use godex_testkit::workspace::example_game;
use tokio::runtime::Runtime;

use crate::announce::announce;
use crate::{install, package};

const SCRIPTED_NOTICE: &str = "\
NO MODEL WILL ANSWER. The real Codex CLI will talk to a scripted stand-in on this machine, \
which knows only the
prompts in player.gd. For real answers, run `codex login` and then `cargo xtask run`.";

/// Runs the example with the user's Codex if that is signed in, or else with the scripted model.
pub fn with_any_model() -> Result<()> {
    let godot = tools::godot()?;
    let Some(codex) = signed_in_codex()? else {
        return run_scripted(&godot, "Codex is not signed in");
    };
    let zip = package::given_or_new()?;
    announce(&format!(
        "Using {} and its sign-in. Each request counts against your plan or credits",
        codex.display()
    ));
    if has_display() {
        open_editor(&godot, &zip, &codex)
    } else {
        type_tour(Editor::builder().with_users_sign_in(), &zip, &codex)
    }
}

pub fn with_scripted_model() -> Result<()> {
    run_scripted(&tools::godot()?, "Scripted, as asked")
}

fn run_scripted(godot: &Path, reason: &str) -> Result<()> {
    let zip = package::given_or_new()?;
    announce(reason);
    eprintln!("{SCRIPTED_NOTICE}");
    let service = Service::start(&tools::codex()?, model::respond)?;
    if has_display() {
        open_editor(godot, &zip, service.launcher())
    } else {
        type_tour(Editor::builder(), &zip, service.launcher())
    }
}

/// The path of a Codex that has credentials or a provider of its own. It is the user's Codex, or
/// the cached one if theirs does not start.
fn signed_in_codex() -> Result<Option<PathBuf>> {
    let runtime = Runtime::new()?;
    let status = runtime.block_on(async {
        if let Ok(status) = Codex::default().status(&launch_of("codex")).await {
            return anyhow::Ok(status);
        }
        let cached = launch_of(&tools::codex()?.to_string_lossy());
        Ok(Codex::default().status(&cached).await?)
    })?;
    if status.sign_in == SignIn::SignedOut {
        return Ok(None);
    }
    Ok(Some(status.path))
}

/// A launch that serves only to ask Codex for its status.
fn launch_of(executable: &str) -> Launch {
    Launch {
        executable: executable.into(),
        project: example_game(),
        instructions: String::new(),
        use_git: false,
        ephemeral: true,
        fast_mode: true,
        native_harness: false,
        keep_warm: false,
        web_search: WebSearch::Disabled,
    }
}

fn has_display() -> bool {
    !cfg!(target_os = "linux")
        || variable("DISPLAY").is_some()
        || variable("WAYLAND_DISPLAY").is_some()
}

/// Installs the addon in the example game, and opens that for the user.
fn open_editor(godot: &Path, zip: &Path, codex: &Path) -> Result<()> {
    announce(
        "Opening examples/. Follow the notes in player.gd; `git restore examples` starts over",
    );
    install::unzip(zip, &example_game())?;
    // Codex goes first on the editor's PATH, which leaves the user's editor settings as they are.
    let codex_folder = codex.parent().context("Codex is in no folder")?;
    run(Command::new(godot)
        .args(["--editor", "--path"])
        .arg(example_game())
        .env("PATH", path_starting_with(&[codex_folder.into()])?))
}

fn type_tour(builder: Builder, zip: &Path, codex: &Path) -> Result<()> {
    announce(
        "There is no display, so the tour is typed into a headless editor, in a copy of examples/",
    );
    let editor = tour::start_editor(builder.addon(Addon::read_zip(zip)?), codex)?;
    tour::take(&editor)?;
    editor.finish();
    Ok(())
}
