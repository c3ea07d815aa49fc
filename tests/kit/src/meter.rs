//! Measures a running editor: Godex's time on the main thread, memory, handles, and moments on its clock.

use std::time::{Instant, SystemTime, UNIX_EPOCH};

use serde::Deserialize;
use sysinfo::{Pid, ProcessesToUpdate, System};

use crate::editor::Editor;

/// Since the last reading. Times are in microseconds.
#[derive(Debug, Default, Deserialize)]
pub struct Reading {
    /// In Godex's frames, and in the handlers that [`time_handlers`] wrapped.
    pub spent: u64,
    pub longest_step: u64,
    /// Of the whole editor, whoever held it up.
    pub longest_frame: u64,
    pub busy_frames: u64,
}

pub fn attach(editor: &Editor) {
    let body = "var script = GDScript.new()\nscript.source_code = args\nscript.reload()\n\
                d.kept.meter = script.new()\nd.add_child(d.kept.meter)\nawait d.frames(3)";
    editor.run_with(body, include_str!("meter.gd"));
}

pub fn time_handlers(editor: &Editor) {
    editor.run("d.kept.meter.time_handlers(edit)");
}

pub fn read(editor: &Editor) -> Reading {
    serde_json::from_value(editor.run("return d.kept.meter.take()")).expect("the meter is attached")
}

/// Resident megabytes and open handles.
pub fn footprint(editor: &Editor) -> (f64, usize) {
    let (mut system, id) = (System::new(), Pid::from_u32(editor.pid()));
    system.refresh_processes(ProcessesToUpdate::Some(&[id]), true);
    let process = system.process(id).expect("the editor runs");
    (
        process.memory() as f64 / 1e6,
        process.open_files().unwrap_or_default(),
    )
}

/// `moment` as `Time.get_unix_time_from_system()` would have given it.
pub fn unix_time(moment: Instant) -> f64 {
    (SystemTime::now() - moment.elapsed())
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default()
        .as_secs_f64()
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
