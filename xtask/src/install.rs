//! Puts the addon in a game.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use godex::prompt::upgrade::keep_edited_context;
use godex_testkit::addon::{Addon, FOLDER};

use crate::package;

/// Installs or upgrades the addon in a game, and tells the user what to do next.
pub fn into(game: &Path) -> Result<()> {
    ensure!(
        game.join("project.godot").is_file(),
        "{} is not a Godot project. Name the folder that holds project.godot.",
        game.display()
    );
    let addon_folder = game.join(FOLDER);
    let next_step = if addon_folder.exists() {
        "Restart Godot if it is open"
    } else {
        "Enable Godex CLI under Project Settings > Plugins"
    };
    for name in unzip(&package::given_or_new()?, game)? {
        eprintln!("Kept your context/{name}. This version's own is bin/context/{name}.");
    }
    eprintln!("Installed in {}. {next_step}.", addon_folder.display());
    Ok(())
}

/// Unzips the addon into a game. The context files that the user had edited stay as they were, and
/// their names are returned.
pub fn unzip(zip: &Path, game: &Path) -> Result<Vec<String>> {
    let addon = Addon::read_zip(zip)?;
    keep_edited_context(game).context("Cannot save the edited context files")?;
    addon.install(game)?;
    keep_edited_context(game).context("Cannot put the edited context files back")
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tempfile::tempdir;

    use super::*;

    #[test]
    fn an_upgrade_keeps_edits_that_no_editor_has_seen() {
        let folder = tempdir().unwrap();
        let zip = folder.path().join("addon.zip");
        let game = folder.path().join("game");
        let context = game.join(FOLDER).join("context");
        let mut addon = Addon::assemble(&[]).unwrap();
        addon.write_zip(&zip).unwrap();
        assert!(unzip(&zip, &game).unwrap().is_empty());
        fs::write(context.join("base.md"), "mine").unwrap();

        for name in ["base.md", "fix.md"] {
            addon.add(&format!("context/{name}"), "new".into());
            addon.add(&format!("bin/context/{name}"), "new".into());
        }
        addon.write_zip(&zip).unwrap();
        assert_eq!(unzip(&zip, &game).unwrap(), ["base.md"]);
        assert_eq!(fs::read_to_string(context.join("base.md")).unwrap(), "mine");
        assert_eq!(fs::read_to_string(context.join("fix.md")).unwrap(), "new");
    }

    #[test]
    fn a_folder_that_is_no_project_is_refused() {
        let folder = tempdir().unwrap();
        let error = into(folder.path()).unwrap_err();
        assert!(error.to_string().contains("project.godot"), "{error}");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}
