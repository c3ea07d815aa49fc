//! Each folder of `src/` imports only those above it in `docs/architecture.md`.

use std::fs;
use std::path::Path;

use godex_testkit::files::files_under;

const STAGES: [&str; 11] = [
    "settings", "text", "gdscript", "project", "request", "prompt", "codex", "change", "check",
    "worker", "session",
];

#[test]
fn no_stage_imports_a_later_one() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut files_read = 0;
    for name in files_under(&root).unwrap() {
        if name == "lib.rs" || name.starts_with("editor/") {
            continue;
        }
        let stage = name.split(['/', '.']).next().unwrap();
        let Some(position) = STAGES.iter().position(|known| *known == stage) else {
            panic!("src/{name} belongs to no stage");
        };
        let source = fs::read_to_string(root.join(&name)).unwrap();
        for later in &STAGES[position + 1..] {
            let import = format!("crate::{later}");
            assert!(!source.contains(&import), "src/{name} uses {import}");
        }
        // A grouped import would hide a stage from the search above.
        assert!(!source.contains("crate::{"), "src/{name} groups stages");
        files_read += 1;
    }
    assert!(files_read > STAGES.len());
}
