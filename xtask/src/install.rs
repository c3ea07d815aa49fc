//! Puts the addon in a game.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use godex::upgrade::keep_edited_context;
use godex_testkit::addon::{Addon, FOLDER};

use crate::package;

pub fn into(game: &Path) -> Result<()> {
    ensure!(
        game.join("project.godot").is_file(),
        "{} is not a Godot project. Name the folder that holds project.godot.",
        game.display()
    );
    let is_upgrade = game.join(FOLDER).exists();
    for name in unzip(&package::given_or_new()?, game)? {
        eprintln!("Kept your context/{name}. This version's own is bin/context/{name}.");
    }
    let next =
        if is_upgrade { "Restart Godot if it is open" } else { "Enable Godex CLI under Project Settings > Plugins" };
    eprintln!("Installed in {}. {next}.", game.join(FOLDER).display());
    Ok(())
}

/// Returns the names of the context files that the user had edited, which stay as they were.
pub fn unzip(zip: &Path, game: &Path) -> Result<Vec<String>> {
    let addon = Addon::read_zip(zip)?;
    keep_edited_context(game).context("Cannot save the edited context files")?;
    addon.install(game)?;
    keep_edited_context(game).context("Cannot put the edited context files back")
}
