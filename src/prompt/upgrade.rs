//! Carries the user's edits of the context files across an upgrade, which is usually an unzip over the old copy.
//!
//! The zip holds a second copy of each context file, to tell edited ones by, and a flag file that says an unzip has
//! happened. Without the flag, a user who undoes their edits would look the same as an upgrade.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use crate::prompt::context;

const ORIGINALS: &str = "addons/godex-cli/bin/context";
const FLAG: &str = "addons/godex-cli/bin/just-unzipped";
const COPIES: &str = ".godot/godex/edited-context";

/// Copies each edited file aside, and puts back those that an unzip has overwritten since. Returns their names.
pub fn keep_edited_context(project: &Path) -> io::Result<Vec<String>> {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    let was_unzipped = project.join(FLAG).exists();
    let mut restored = Vec::new();
    for original in if_present(fs::read_dir(project.join(ORIGINALS)))?
        .into_iter()
        .flatten()
    {
        let original = original?;
        let name = original.file_name();
        let (file, copy) = (
            project.join(context::FOLDER).join(&name),
            project.join(COPIES).join(&name),
        );
        let original = fs::read(original.path())?;
        let edited = if_present(fs::read(&file))?.filter(|text| clean(text) != clean(&original));
        match (edited, if_present(fs::read(&copy))?) {
            (Some(text), copied) if copied.as_ref() != Some(&text) => {
                fs::create_dir_all(project.join(COPIES))?;
                fs::write(copy, text)?;
            }
            (None, Some(text)) if was_unzipped => {
                fs::write(file, text)?;
                restored.push(name.to_string_lossy().into_owned());
            }
            (None, Some(_)) => fs::remove_file(copy)?,
            _ => {}
        }
    }
    if was_unzipped {
        fs::remove_file(project.join(FLAG))?;
    }
    restored.sort();
    Ok(restored)
}

fn clean(text: &[u8]) -> String {
    context::clean(&String::from_utf8_lossy(text))
}

fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}
