//! Editor Settings and context files, each read for every request.

use std::collections::BTreeMap;
use std::fs;

use godex::settings::Settings;
use godex_testkit::service::{Options, SignIn};

use crate::steps::*;

/// What the settings dialog offers for each of Godex's settings.
fn hints(editor: &Editor) -> BTreeMap<String, String> {
    let body = "
        var hints = {}
        for property in EditorInterface.get_editor_settings().get_property_list():
            if property.name.begins_with('GodexCLI/'):
                hints[property.name.get_file()] = property.hint_string
        return hints";
    editor.evaluate(body, ())
}

/// Runs a marker with this prompt in a new script, and returns the report.
fn run_prompt(rig: &Rig, prompt: &str) -> String {
    rig.script(&body(&format!("#I {prompt} /$0")));
    rig.ask("#", code("pass"))
}

fn long_prompt() -> String {
    "word ".repeat(90)
}

#[test]
fn every_setting_is_listed_with_the_choices_that_codex_has() {
    let rig = Rig::shared();
    rig.wait_until(|editor| !hints(editor)["fast_model"].is_empty());
    let hints = hints(&rig);
    let defaults = Settings::defaults();
    assert!(hints.keys().all(|key| defaults.contains_key(key)));
    assert_eq!(hints.len(), 17);
    assert_has(&hints["deep_model"], &["codex-default,", "gpt-5.5"]);
    assert_has(&hints["fast_reasoning_effort"], &["low,medium,high"]);
}

#[test]
fn a_request_is_fast_and_lean_by_default() {
    let rig = Rig::shared();
    run_prompt(&rig, "x");
    let request = rig.last_request();
    assert_eq!(request.effort.as_deref(), Some("low"));
    assert_eq!(request.tier.as_deref(), Some("priority"));
    assert!(!request.offers("image_generation"));
    assert_lacks(&request.prompt(), "JSON Schema");
}

#[test]
fn a_project_overrides_the_effort_for_a_long_prompt() {
    let overrides = "[editor_overrides]\nGodexCLI/deep_reasoning_effort=\"high\"\n";
    let rig = Rig::start(Editor::builder().project_settings(overrides));
    run_prompt(&rig, &long_prompt());
    assert_eq!(rig.last_request().effort.unwrap(), "high");
    rig.finish();
}

#[test]
fn routing_and_the_fast_tier_can_be_switched_off() {
    let rig = Rig::shared();
    rig.set("auto_model_routing", false);
    rig.set("use_codex_fast_tier", false);
    assert_has(&run_prompt(&rig, &long_prompt()), &["standard tier"]);
    assert_eq!(rig.last_request().effort.as_deref(), Some("low"));
    assert_eq!(rig.last_request().tier, None);
}

#[test]
fn a_model_and_an_effort_that_codex_lacks_are_replaced() {
    let rig = Rig::shared();
    run_prompt(&rig, "x");
    let usual = rig.last_request();
    rig.set("fast_model", "retired-model");
    rig.set("fast_reasoning_effort", "minimal");
    assert_has(&run_prompt(&rig, "x"), &["no longer lists retired-model"]);
    assert_eq!(rig.last_request().model, usual.model);
    assert_eq!(rig.last_request().effort.as_deref(), Some("low"));
}

#[test]
fn the_native_harness_adds_codexs_own_instructions() {
    let rig = Rig::shared();
    run_prompt(&rig, "x");
    let usual = rig.last_request();
    rig.set("use_native_harness", true);
    run_prompt(&rig, "x");
    assert!(rig.last_request().size > usual.size + 10_000);
    assert_has(&rig.last_request().history(), &["You are Godex"]);
}

#[test]
fn without_an_output_schema_the_prompt_gives_the_shape() {
    let rig = Rig::shared();
    rig.set("use_output_schema", false);
    rig.script(BODY);
    let answer = json!({
        "status": "code",
        "code": "pass",
        "declarations": null,
        "summary": "s",
        "effort": null,
    });
    rig.respond("", move |_| Response::answer(answer));
    assert_applied(&rig.report_of(|| rig.type_text("#I x /#")), 1);
    assert!(rig.last_request().schema().is_null());
    assert_has(&rig.last_request().prompt(), &["JSON Schema"]);
}

#[test]
fn use_git_needs_a_repository() {
    let rig = Rig::shared();
    rig.set("use_git", true);
    assert_has(&run_prompt(&rig, "x"), &["git init"]);
}

#[test]
fn edited_context_reaches_a_local_provider() {
    let options = Options {
        sign_in: SignIn::Provider,
        ..Options::default()
    };
    let rig = Rig::start_with(Editor::builder(), options);
    rig.script(BODY);
    rig.type_text("# unsaved note\n#I x /");
    let context = rig.file("res://addons/godex-cli/context");
    fs::write(context.join("base.md"), "\u{feff}Our house rules.\r\n").unwrap();
    fs::remove_file(context.join("insert.md")).unwrap();
    assert_has(&rig.ask("#", code("pass")), &["applied", "local-model"]);

    let history = rig.last_request().history();
    let parts = [
        "Our house rules.",
        "Write GDScript",
        "Write new code",
        "# unsaved note\n\t<insert/>",
    ];
    assert_has(&history, &parts);
    assert!(
        parts.map(|part| history.find(part)).is_sorted(),
        "{history}"
    );
    assert_lacks(&history, "You are Godex");
    assert_has(&history, &["JSON Schema"]);
    assert!(rig.last_request().schema().is_object());
    rig.finish();
}
