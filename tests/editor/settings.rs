//! Editor Settings and context files, each read for every request.

use godex_testkit::service::{Options, SignIn};

use crate::*;

const HINTS: &str = "var hints = {}
for property in EditorInterface.get_editor_settings().get_property_list():
    if property.name.begins_with('GodexCLI/'): hints[property.name.get_file()] = property.hint_string
return hints";

#[test]
fn settings_reach_the_request() {
    let rig = Rig::start(
        Editor::builder()
            .project_settings("[editor_overrides]\nGodexCLI/deep_reasoning_effort=\"high\"\n"),
    );
    rig.wait_until(|editor| editor.run(HINTS)["fast_model"] != "");
    let hints = rig.run(HINTS);
    assert!(
        hints
            .as_object()
            .unwrap()
            .keys()
            .all(|key| godex::settings::Settings::defaults().contains_key(key))
    );
    assert_eq!(hints.as_object().unwrap().len(), 17);
    assert_has(
        hints["deep_model"].as_str().unwrap(),
        &["codex-default,", "gpt-5.5"],
    );
    assert_has(
        hints["fast_reasoning_effort"].as_str().unwrap(),
        &["low,medium,high"],
    );

    let request = |keys: &str| {
        rig.script(BODY);
        (rig.ask(keys, code("pass")), rig.last_request())
    };
    let (_, usual) = request("#I x /#");
    assert_eq!(
        (usual.effort.as_deref(), usual.tier.as_deref()),
        (Some("low"), Some("priority"))
    );
    assert!(!usual.offers("image_generation") && !usual.prompt().contains("JSON Schema"));
    let long = format!("#I {}/#", "word ".repeat(90));
    assert_eq!(request(&long).1.effort.unwrap(), "high");

    rig.set("auto_model_routing", false);
    rig.set("use_codex_fast_tier", false);
    rig.set("fast_model", "retired-model");
    rig.set("fast_reasoning_effort", "minimal");
    rig.set("use_native_harness", true);
    let (report, changed) = request(&long);
    assert_has(&report, &["no longer lists retired-model", "standard tier"]);
    assert_eq!(
        (
            &changed.model,
            changed.effort.as_deref(),
            changed.tier.as_deref()
        ),
        (&usual.model, Some("low"), None)
    );
    assert!(changed.size > usual.size + 10_000 && changed.history().contains("You are Godex"));

    rig.set("use_output_schema", false);
    rig.script(BODY);
    let answer = json!({ "status": "code", "code": "pass", "declarations": null, "summary": "s", "effort": null });
    rig.respond("", move |_| Response::answer(answer));
    assert_has(&rig.report_of(|| rig.type_text("#I x /#")), &["applied"]);
    assert!(
        rig.last_request().schema().is_null()
            && rig.last_request().prompt().contains("JSON Schema")
    );

    rig.set("use_git", true);
    rig.script(BODY);
    assert_has(&rig.report_of(|| rig.type_text("#I x /#")), &["git init"]);
    rig.finish();
}

#[test]
fn edited_context_reaches_a_local_provider() {
    let rig = Rig::start_with(
        Editor::builder(),
        Options {
            sign_in: SignIn::Provider,
            ..Options::default()
        },
    );
    rig.script(BODY);
    rig.type_text("# unsaved note\n#I x /");
    let context = rig.file("res://addons/godex-cli/context");
    std::fs::write(context.join("base.md"), "\u{feff}Our house rules.\r\n").unwrap();
    std::fs::remove_file(context.join("insert.md")).unwrap();
    assert_has(&rig.ask("#", code("pass")), &["applied", "local-model"]);
    let history = rig.last_request().history();
    let places = [
        "Our house rules.",
        "Write GDScript",
        "Write new code",
        "# unsaved note\n\t<insert/>",
    ]
    .map(|part| history.find(part));
    assert!(
        places[0].is_some() && places.is_sorted() && !history.contains("You are Godex"),
        "{history}"
    );
    assert!(
        rig.last_request().schema().is_object() && history.contains("JSON Schema"),
        "{history}"
    );
    rig.finish();
}

#[test]
fn default_shortcuts_are_free_and_can_be_rebound() {
    let rig = Rig::start(Editor::builder());
    let clashes = rig.run(
        "var settings = EditorInterface.get_editor_settings()
var clashes = []
for ours in settings.get_shortcut_list():
    if not ours.begins_with('godex/') or ours == 'godex/cancel': continue
    for event in settings.get_shortcut(ours).events:
        for theirs in settings.get_shortcut_list():
            if theirs != ours and settings.is_shortcut(theirs, event): clashes.append([ours, theirs])
        for action in InputMap.get_actions():
            if InputMap.event_is_action(event, action, true): clashes.append([ours, action])
var event = InputEventKey.new()
event.keycode = KEY_F9
event.alt_pressed = true
settings.get_shortcut('godex/run').events = [event]
return clashes",
    );
    assert_eq!(clashes, json!([]));
    rig.script(&body("#I x /#$0"));
    assert_has(&rig.drawn(), &["Alt+F9 runs this"]);
    rig.reply(code("pass"));
    assert_has(&rig.report_of(|| rig.press("alt+f9")), &["applied"]);
    assert_eq!(rig.finish().matches("Godex is on").count(), 1);
}
