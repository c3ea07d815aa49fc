//! Reads what Godot printed.

const SIGNS: [&str; 7] = [
    "ERROR:",
    "WARNING: godot-rust",
    "panicked at",
    "[panic",
    "leaked",
    "still in use at exit",
    "handle_crash",
];
const TAIL_LINES: usize = 150;

/// The lines that tell of an engine error, a script error, a panic or a leak.
pub fn problems_in(log: &str) -> Vec<&str> {
    // A windowed editor probes for Vulkan even when it draws with OpenGL.
    let lines = with_places(log).filter(|(_, place)| !place.contains("drivers/vulkan/"));
    lines
        .map(|(line, _)| line)
        .filter(|line| SIGNS.iter().any(|sign| line.contains(sign)))
        .collect()
}

/// GDScript carries on after an error with a null, so only the log shows that a test's script went wrong.
pub fn has_driver_error(log: &str) -> bool {
    let is_ours = |place: &str| place.contains("at: driven ") || place.contains("/driver.gd:");
    with_places(log).any(|(error, place)| error.contains("SCRIPT ERROR:") && is_ours(place))
}

pub fn tail(log: &str) -> String {
    let lines: Vec<_> = log.lines().collect();
    lines[lines.len().saturating_sub(TAIL_LINES)..].join("\n")
}

/// Each line with the next, where Godot says in which file an error arose.
fn with_places(log: &str) -> impl Iterator<Item = (&str, &str)> {
    log.lines().zip(log.lines().skip(1).chain([""]))
}
