//! Measures a running editor: Godex's time on the main thread, memory, handles, and moments on the
//! editor's clock.

use std::time::{Instant, SystemTime, UNIX_EPOCH};

use serde::Deserialize;
use sysinfo::{Pid, ProcessesToUpdate, System};

use crate::editor::Editor;

/// What the meter has counted since it was last read. Times are in microseconds.
#[derive(Debug, Default, Deserialize)]
pub struct Reading {
    /// The time in Godex's part of each frame, and in the handlers that [`time_handlers`] wrapped.
    pub spent: u64,
    /// Godex's longest part of one frame.
    pub longest_step: u64,
    /// The whole editor's longest frame, whoever held it up.
    pub longest_frame: u64,
    /// The number of frames in which Godex ran.
    pub busy_frames: u64,
}

/// Starts `meter.gd` in the editor. Scripts find it as `d.kept.meter`.
pub fn attach(editor: &Editor) {
    let body = "
        var script = GDScript.new()
        script.source_code = args
        script.reload()
        d.kept.meter = script.new()
        d.add_child(d.kept.meter)
        await d.frames(3)";
    editor.run_with(body, include_str!("meter.gd"));
}

/// Makes the meter count the time in Godex's signal handlers on the current script too.
pub fn time_handlers(editor: &Editor) {
    editor.run("d.kept.meter.time_handlers(edit)");
}

/// Returns the meter's figures, and sets them back to zero.
pub fn read(editor: &Editor) -> Reading {
    editor.evaluate("return d.kept.meter.take()", ())
}

/// The editor's resident megabytes and its number of open handles.
pub fn footprint(editor: &Editor) -> (f64, usize) {
    let id = Pid::from_u32(editor.pid());
    let mut system = System::new();
    system.refresh_processes(ProcessesToUpdate::Some(&[id]), true);
    let process = system.process(id).expect("the editor runs");
    let megabytes = process.memory() as f64 / 1e6;
    (megabytes, process.open_files().unwrap_or_default())
}

/// Converts a moment to seconds, as `Time.get_unix_time_from_system()` would have given it.
pub fn unix_time(moment: Instant) -> f64 {
    let time = SystemTime::now() - moment.elapsed();
    let since_epoch = time.duration_since(UNIX_EPOCH).unwrap_or_default();
    since_epoch.as_secs_f64()
}

/// The middle value, or the higher of the two in the middle. Panics if there is none.
pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
