//! Reads what Godot printed.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use anstream::adapter::strip_str;

const SIGNS_OF_A_PROBLEM: [&str; 7] = [
    "ERROR:",
    "WARNING: godot-rust",
    "panicked at",
    "[panic",
    "leaked",
    "still in use at exit",
    "handle_crash",
];
const MAX_TAIL_LINES: usize = 150;

/// The whole log, without colours.
pub fn read(file: &Path) -> String {
    read_from(file, 0)
}

/// The log from a byte offset on, without colours. A log that cannot be read is empty.
pub fn read_from(file: &Path, offset: u64) -> String {
    let bytes = bytes_from(file, offset).unwrap_or_default();
    strip_str(&String::from_utf8_lossy(&bytes)).to_string()
}

fn bytes_from(file: &Path, offset: u64) -> io::Result<Vec<u8>> {
    let mut file = File::open(file)?;
    file.seek(SeekFrom::Start(offset))?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The log's length in bytes.
pub fn length(file: &Path) -> u64 {
    fs::metadata(file).map_or(0, |metadata| metadata.len())
}

/// With `RUST_BACKTRACE` set, a debug build follows each panic with a heading of the same form.
pub fn count_panics(log: &str) -> usize {
    log.matches("[panic").count() - log.matches("[panic backtrace]").count()
}

/// The lines that tell of an engine error, a script error, a panic or a leak.
pub fn problems_in(log: &str) -> Vec<&str> {
    let mut problems = Vec::new();
    for (line, place) in lines_with_places(log) {
        // A windowed editor probes for Vulkan even when it draws with OpenGL.
        if place.contains("drivers/vulkan/") {
            continue;
        }
        if SIGNS_OF_A_PROBLEM.iter().any(|sign| line.contains(sign)) {
            problems.push(line);
        }
    }
    problems
}

/// Whether a test's script, or the driver that ran it, raised an error. GDScript carries on with a
/// null after an error, so only the log shows it.
pub fn has_driver_error(log: &str) -> bool {
    lines_with_places(log).any(|(line, place)| {
        let is_in_driver = place.contains("at: driven ") || place.contains("/driver.gd:");
        is_in_driver && line.contains("SCRIPT ERROR:")
    })
}

/// The end of the log, for a failure's message.
pub fn tail(log: &str) -> String {
    let lines: Vec<_> = log.lines().collect();
    lines[lines.len().saturating_sub(MAX_TAIL_LINES)..].join("\n")
}

/// Pairs each line with the next, where Godot says in which file an error arose.
fn lines_with_places(log: &str) -> impl Iterator<Item = (&str, &str)> {
    let places = log.lines().skip(1).chain([""]);
    log.lines().zip(places)
}
