//! Lends running editors to tests, because starting one takes longer than most tests do.
//!
//! A test has its editor to itself, and gets it with no script open and with default settings. One
//! that has a builder of its own, or that damages the editor, uses [`Rig::start`].

use std::ffi::c_int;
use std::ops::Deref;
use std::sync::{Mutex, MutexGuard, Once};
use std::thread;

use super::Rig;
use crate::editor::Editor;
use crate::service::Request;

/// Closes every script without saving it, deletes its file, restores Godex's settings, and hides
/// the panel.
const TIDY_UP: &str = "
    var scripts = EditorInterface.get_script_editor()
    for script in scripts.get_open_scripts():
        var path = script.resource_path
        (await d.open(path)).tag_saved_version()
        await d.press('ctrl+w')
        DirAccess.remove_absolute(path)
        EditorInterface.get_resource_filesystem().update_file(path)
    var settings = EditorInterface.get_editor_settings()
    for name in d.kept.settings:
        if settings.get_setting(name) != d.kept.settings[name]:
            settings.set_setting(name, d.kept.settings[name])
    await d.frames(1)
    var panel = EditorInterface.get_base_control().find_child('Godex', true, false)
    if panel.is_visible_in_tree():
        panel.get_parent().current_tab = -1
    return scripts.get_open_scripts().size()";

const REMEMBER_SETTINGS: &str = "
    var settings = EditorInterface.get_editor_settings()
    d.kept.settings = {}
    for property in settings.get_property_list():
        if property.name.begins_with('GodexCLI/'):
            d.kept.settings[property.name] = settings.get_setting(property.name)";

/// An idle editor would otherwise take a share of the processor from those that are in use.
const SLOW_DOWN: &str = "Engine.max_fps = 15";
const WAKE_UP: &str = "Engine.max_fps = 0";

/// The editors that no test is using.
static IDLE_RIGS: Mutex<Vec<IdleRig>> = Mutex::new(Vec::new());

unsafe extern "C" {
    safe fn atexit(callback: extern "C" fn()) -> c_int;
}

/// A borrowed [`Rig`]. Dropping it fails the test if the editor has logged a problem, or if a
/// request outlives its script.
pub struct SharedRig {
    /// `None` once it is given back.
    rig: Option<Rig>,
    has_window: bool,
}

struct IdleRig {
    rig: Rig,
    has_window: bool,
}

impl Rig {
    /// Borrows a headless editor in an empty project.
    pub fn shared() -> SharedRig {
        SharedRig::borrow(false)
    }

    /// Borrows an editor with a window, for clicks, menus and the clipboard.
    pub fn shared_window() -> SharedRig {
        SharedRig::borrow(true)
    }
}

impl SharedRig {
    fn borrow(has_window: bool) -> Self {
        static FINISH_AT_EXIT: Once = Once::new();
        FINISH_AT_EXIT.call_once(|| {
            atexit(finish_idle_rigs);
        });
        let mut rig = take_idle_rig(has_window).unwrap_or_else(|| start_rig(has_window));
        rig.run(WAKE_UP);
        rig.forget_history();
        Self {
            rig: Some(rig),
            has_window,
        }
    }
}

impl Deref for SharedRig {
    type Target = Rig;

    fn deref(&self) -> &Rig {
        self.rig.as_ref().expect("it is only taken on drop")
    }
}

impl Drop for SharedRig {
    fn drop(&mut self) {
        let Some(rig) = self.rig.take() else {
            return;
        };
        // A failed test may leave its editor in any state, so no other test gets it.
        if thread::panicking() {
            return;
        }
        let still_open: usize = rig.evaluate(TIDY_UP, ());
        assert_eq!(still_open, 0, "some scripts did not close");
        rig.wait_until(|_| rig.requests().iter().all(Request::has_ended));
        // Godex may keep a Codex ready for a next request, until it is switched off.
        if !rig.descendants().is_empty() {
            rig.set_addon_enabled(false);
            rig.wait_until(|editor| editor.descendants().is_empty());
            rig.set_addon_enabled(true);
        }
        rig.assert_no_problem_is_logged();
        rig.run(SLOW_DOWN);
        idle_rigs().push(IdleRig {
            rig,
            has_window: self.has_window,
        });
    }
}

fn take_idle_rig(has_window: bool) -> Option<Rig> {
    let mut rigs = idle_rigs();
    let index = rigs.iter().position(|idle| idle.has_window == has_window)?;
    Some(rigs.remove(index).rig)
}

fn start_rig(has_window: bool) -> Rig {
    let mut builder = Editor::builder();
    if has_window {
        builder = builder.window(1200, 800);
    }
    let rig = Rig::start(builder);
    rig.run(REMEMBER_SETTINGS);
    rig.stop_rendering();
    rig
}

/// Quits the editors after the last test, for which Rust's test harness has no hook. A leak or a
/// process that is left behind aborts the run.
extern "C" fn finish_idle_rigs() {
    // The main thread's local variables are gone by now, and the service's runtime needs some.
    let finishing = thread::spawn(|| {
        for idle in idle_rigs().drain(..) {
            idle.rig.finish();
        }
    });
    if finishing.join().is_err() {
        std::process::abort();
    }
}

fn idle_rigs() -> MutexGuard<'static, Vec<IdleRig>> {
    IDLE_RIGS.lock().expect("no test panics with this lock")
}
