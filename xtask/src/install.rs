//! Puts the addon in a game.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use godex::prompt::upgrade::keep_edited_context;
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
    let next = if is_upgrade {
        "Restart Godot if it is open"
    } else {
        "Enable Godex CLI under Project Settings > Plugins"
    };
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

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn an_upgrade_keeps_edits_that_no_editor_has_seen() {
        let folder = tempfile::tempdir().unwrap();
        let (zip, game) = (folder.path().join("addon.zip"), folder.path().join("game"));
        let context = game.join(FOLDER).join("context");
        let mut addon = Addon::assemble(&[]).unwrap();
        addon.write_zip(&zip).unwrap();
        assert!(unzip(&zip, &game).unwrap().is_empty());

        fs::write(context.join("base.md"), "mine").unwrap();
        for path in [
            "context/base.md",
            "context/fix.md",
            "bin/context/base.md",
            "bin/context/fix.md",
        ] {
            addon.add(path, "new".into());
        }
        addon.write_zip(&zip).unwrap();
        assert_eq!(unzip(&zip, &game).unwrap(), ["base.md"]);
        assert_eq!(
            ["base.md", "fix.md"].map(|name| fs::read_to_string(context.join(name)).unwrap()),
            ["mine", "new"]
        );
    }

    #[test]
    fn a_folder_that_is_no_project_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        assert!(
            into(folder.path())
                .unwrap_err()
                .to_string()
                .contains("project.godot")
        );
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}
