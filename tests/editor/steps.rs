//! The steps and scripts that most tests here are made of.

use std::sync::atomic::{AtomicUsize, Ordering};

pub use godex_testkit::editor::Editor;
pub use godex_testkit::rig::Rig;
pub use godex_testkit::service::{Gate, Request, Response};
pub use serde_json::{Value, json};

/// A script with the caret on a new line of a function's body.
pub const BODY: &str = "extends Node\n\n\nfunc a() -> void:\n\tprint(0)\n\t$0\n";

/// Makes two tests of each function: one on `codex exec`, and one on the warm server.
macro_rules! on_both_transports {
    ($($test:ident),+ $(,)?) => {
        mod exec {
            $(
                #[test]
                fn $test() {
                    super::$test(&super::Rig::shared());
                }
            )+
        }
        mod warm {
            $(
                #[test]
                fn $test() {
                    let rig = super::Rig::shared();
                    rig.set("keep_warm", true);
                    super::$test(&rig);
                }
            )+
        }
    };
}

pub trait Steps {
    /// Opens a new script with the caret at `$0`, and returns its path.
    fn script(&self, text: &str) -> String;
    /// Puts text that does not compile in a new script. Loading it would log an error.
    fn broken_script(&self, text: &str);
    /// Types `keys`, has the model answer, and returns the report.
    fn ask(&self, keys: &str, fields: Value) -> String;
    /// Presses Alt+Enter, has the model answer, and returns the report.
    fn fix(&self, fields: Value) -> String;
    /// Types `keys` and waits until the model has the request. It answers once the gate opens.
    fn begin(&self, keys: &str, fields: Value) -> Gate;
    /// Does the same as `begin`, with Alt+Enter.
    fn begin_fix(&self, fields: Value) -> Gate;
    /// Lets the model answer, and returns the report.
    fn release(&self, gate: &Gate) -> String;
    /// Presses the key for Accept, and returns the report.
    fn accept(&self) -> String;
    /// Selects the first `old` in the script, and types `keys` over it.
    fn type_over(&self, old: &str, keys: &str);
    fn last_request(&self) -> Request;
}

impl Steps for Rig {
    fn script(&self, text: &str) -> String {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let path = format!("res://script_{}.gd", COUNT.fetch_add(1, Ordering::Relaxed));
        self.open(&path, &text.replace("$0", ""));
        if let Some((before, _)) = text.split_once("$0") {
            let (line, column) = position_after(before);
            self.set_caret(line, column);
        }
        path
    }

    fn broken_script(&self, text: &str) {
        self.script("");
        self.run_with("edit.text = args", text);
    }

    #[track_caller]
    fn ask(&self, keys: &str, fields: Value) -> String {
        self.reply(fields);
        self.report_of(|| self.type_text(keys))
    }

    #[track_caller]
    fn fix(&self, fields: Value) -> String {
        self.reply(fields);
        self.report_of(|| self.press("alt+enter"))
    }

    #[track_caller]
    fn begin(&self, keys: &str, fields: Value) -> Gate {
        begin_with(self, fields, || self.type_text(keys))
    }

    #[track_caller]
    fn begin_fix(&self, fields: Value) -> Gate {
        begin_with(self, fields, || self.press("alt+enter"))
    }

    #[track_caller]
    fn release(&self, gate: &Gate) -> String {
        self.report_of(|| gate.release())
    }

    #[track_caller]
    fn accept(&self) -> String {
        self.report_of(|| self.press("ctrl+alt+enter"))
    }

    #[track_caller]
    fn type_over(&self, old: &str, keys: &str) {
        let text = self.text();
        let start = text.find(old).expect("the script holds the text");
        let end = start + old.len();
        self.select(position_after(&text[..start]), position_after(&text[..end]));
        self.type_text(keys);
    }

    fn last_request(&self) -> Request {
        self.requests().pop().unwrap()
    }
}

#[track_caller]
fn begin_with(rig: &Rig, fields: Value, start: impl FnOnce()) -> Gate {
    let gate = Gate::default();
    let count = rig.requests().len();
    rig.reply_after("", Response::new().gate(&gate), fields);
    start();
    rig.wait_until(|_| rig.requests().len() > count);
    gate
}

/// The line and column at which `text` ends.
fn position_after(text: &str) -> (usize, usize) {
    let last_line = text.rsplit('\n').next().unwrap();
    (text.matches('\n').count(), last_line.chars().count())
}

pub fn code(text: &str) -> Value {
    json!({ "code": text })
}

pub fn declaring(code: &str, declarations: &[&str]) -> Value {
    json!({ "code": code, "declarations": declarations })
}

pub fn edit(find: &str, replace: &str) -> Value {
    json!({ "edits": [{ "find": find, "replace": replace }] })
}

/// `BODY` with this in place of its caret.
pub fn body(with: &str) -> String {
    BODY.replace("$0", with)
}

/// One `print` for each number below `count`, in a function's body.
pub fn prints(count: usize) -> String {
    (0..count)
        .map(|index| format!("\tprint({index})\n"))
        .collect()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "{part:?} is in:\n{text}");
}

#[track_caller]
pub fn assert_status(report: &str, status: &str) {
    let start = format!("{status} (res://");
    assert!(report.starts_with(&start), "not {status:?}:\n{report}");
}

/// Checks that the answer was compiled and written, for this many calls of the model.
#[track_caller]
pub fn assert_applied(report: &str, attempts: usize) {
    assert_status(report, "applied");
    assert_lacks(report, "Not checked");
    if attempts == 1 {
        assert_lacks(report, " attempts");
    } else {
        assert_has(report, &[&format!(" {attempts} attempts")]);
    }
}
