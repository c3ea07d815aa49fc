//! Real keys in the real editor, through real Codex. Each test runs many cases in one editor, as starting one is slow.

#![cfg(test)]

mod checking;
mod failures;
mod firing;
mod flow;
mod landing;
mod meanwhile;
mod screenshots;
mod settings;

use std::sync::atomic::{AtomicUsize, Ordering};

use godex_testkit::editor::Editor;
use godex_testkit::rig::Rig;
use godex_testkit::service::{Gate, Request, Response};
use serde_json::{Value, json};

const BODY: &str = "extends Node\n\n\nfunc a() -> void:\n\tprint(0)\n\t$0\n";

/// Runs each test on `codex exec` and on the warm server.
macro_rules! on_both_transports {
    ($($test:ident),+) => {
        mod exec { $(#[test] fn $test() { super::$test(crate::Rig::start(crate::Editor::builder())) })+ }
        mod warm { $(#[test] fn $test() { super::$test(crate::Rig::start(crate::Editor::builder().setting("GodexCLI/keep_warm", true))) })+ }
    };
}
use on_both_transports;

trait Steps {
    /// Opens a new script with the caret at `$0`, and returns its path.
    fn script(&self, text: &str) -> String;
    /// Types `keys`, has the model answer, and returns the report.
    fn ask(&self, keys: &str, fields: Value) -> String;
    /// Types `keys` and waits until the model has the request. It answers once the gate is released.
    fn hold(&self, keys: &str, fields: Value) -> Gate;
    fn last_request(&self) -> Request;
    fn assert_no_process(&self);
}

impl Steps for Rig {
    fn script(&self, text: &str) -> String {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let path = format!("res://script_{}.gd", COUNT.fetch_add(1, Ordering::Relaxed));
        self.open(&path, &text.replace("$0", ""));
        if let Some((before, _)) = text.split_once("$0") {
            self.set_caret(
                before.matches('\n').count(),
                before.rsplit('\n').next().unwrap().chars().count(),
            );
        }
        path
    }

    #[track_caller]
    fn ask(&self, keys: &str, fields: Value) -> String {
        self.reply(fields);
        self.report_of(|| self.type_text(keys))
    }

    fn hold(&self, keys: &str, fields: Value) -> Gate {
        let (gate, count) = (Gate::default(), self.service.requests().len());
        self.reply_after("", Response::new().gate(&gate), fields);
        self.type_text(keys);
        self.wait_within(std::time::Duration::from_secs(20), |_| {
            self.service.requests().len() > count
        });
        gate
    }

    fn last_request(&self) -> Request {
        self.service.requests().pop().unwrap()
    }

    /// The warm server is meant to stay.
    #[track_caller]
    fn assert_no_process(&self) {
        if self
            .run("return EditorInterface.get_editor_settings().get_setting('GodexCLI/keep_warm')")
            == false
        {
            self.wait_until(|editor| editor.descendants().is_empty());
        }
    }
}

fn code(text: &str) -> Value {
    json!({ "code": text })
}

/// `BODY` with this in place of its caret.
fn body(with: &str) -> String {
    BODY.replace("$0", with)
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
