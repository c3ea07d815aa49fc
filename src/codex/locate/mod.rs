//! Finds the Codex CLI, and starts it so that it cannot outlive its owner.
//!
//! An editor that is started from the desktop has a shorter PATH than the user's terminal, so the
//! search goes well beyond PATH.

mod folders;
mod machine;
mod npm;
mod program;
mod search;
mod shell;
mod tree;

use tokio::sync::Mutex;

pub use machine::Machine;
pub use npm::native_behind;
pub use program::Program;
pub use search::NotFound;
pub use tree::{Tree, spawn};

/// The result of the last search that succeeded.
static LAST_FOUND: Mutex<Option<FoundProgram>> = Mutex::const_new(None);

struct FoundProgram {
    setting: String,
    program: Program,
}

/// Resolves the `codex_executable` setting, which is a name or a path. The result is kept for as
/// long as its file exists.
pub async fn locate(setting: &str) -> Result<Program, NotFound> {
    let mut last_found = LAST_FOUND.lock().await;
    if let Some(found) = &*last_found
        && found.setting == setting
        && found.program.may_still_exist()
    {
        return Ok(found.program.clone());
    }
    let program = Machine::current().locate(setting).await?;
    *last_found = Some(FoundProgram {
        setting: setting.into(),
        program: program.clone(),
    });
    Ok(program)
}
