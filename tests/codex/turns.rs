//! What one turn sends, and what comes back.

use std::fs;
use std::io::Write;
use std::process::{Child, Stdio};

use godex::codex::{Activity, Message, Options, Usage};
use godex::settings::{Effort, WebSearch};
use godex_testkit::service::{Gate, Request, Response, baseline_command};
use semver::Version;
use serde_json::Value;
use walkdir::WalkDir;

use crate::rig::{
    INSTRUCTIONS, Rig, SCHEMA, Transport, Turn, assert_contains, counting, eventually, obedient,
    options, options_with_model, say,
};

on_both_transports!(
    a_turn_carries_its_prompt_and_options,
    a_lean_turn_has_our_instructions_and_no_extra_tools,
    the_reply_is_the_last_message_with_the_tokens_used,
    reasoning_is_reported_and_a_warm_answer_streams,
    commentary_is_no_answer,
    the_model_reads_files_and_the_projects_agents_file,
    four_turns_run_at_once,
    web_search_follows_the_setting_and_minimal_effort,
    the_native_harness_keeps_codexs_instructions,
    the_first_request_is_at_most_half_the_plain_one,
    threads_are_saved_only_on_request,
    an_image_is_sent,
);

async fn a_turn_carries_its_prompt_and_options(transport: Transport) {
    let rig = Rig::new(transport, counting);
    let catalog = rig.catalog().await;
    let model = catalog.models.iter().rfind(|model| model.fast_tier);
    let model = &model.unwrap().id;
    let options = Options {
        model: Some(model.clone()),
        effort: Effort::High,
        fast_tier: true,
        schema: Some(SCHEMA),
    };
    let prompt = "--help $(id) é漢字🎮\n\tend";
    let reply = say(&mut rig.conversation(), &options, prompt).await;
    assert_eq!(reply.sent, prompt);

    let request = rig.only_request();
    assert_eq!(request.prompt(), prompt);
    assert_eq!(&request.model, model);
    assert_eq!(request.effort.as_deref(), Some("high"));
    assert_eq!(request.tier.as_deref(), Some("priority"));
    assert_eq!(*request.schema(), SCHEMA.parse::<Value>().unwrap());
    assert_eq!(request.body["reasoning"]["summary"], "auto");
    assert_is_lean(&request);
}

async fn a_lean_turn_has_our_instructions_and_no_extra_tools(transport: Transport) {
    let rig = Rig::new(transport, counting);
    rig.answer("hello").await;
    assert_is_lean(&rig.only_request());
}

#[track_caller]
fn assert_is_lean(request: &Request) {
    assert_eq!(request.history().matches(INSTRUCTIONS).count(), 1);
    for tool in [
        "image_gen",
        "image_generation",
        "spawn_agent",
        "apply_patch",
    ] {
        assert!(!request.offers(tool), "{tool}");
    }
}

fn long_answer() -> String {
    "é漢字🎮\t\"x\"\n".repeat(5000)
}

/// A model that reasons, comments and writes a draft before its answer.
fn talkative(_: &Request) -> Response {
    Response::new()
        .reasoning("**Reading**\n\nSlowly.")
        .commentary("hi")
        .message("draft")
        .message(long_answer())
}

async fn the_reply_is_the_last_message_with_the_tokens_used(transport: Transport) {
    let rig = Rig::new(transport, talkative);
    let reply = rig.ask("hello").await.result.unwrap();
    assert_eq!(reply.text, Some(long_answer()));
    let expected = Usage {
        input: 1234,
        cached_input: 321,
        output: 87,
        reasoning: 19,
    };
    assert_eq!(reply.usage, expected);
}

async fn reasoning_is_reported_and_a_warm_answer_streams(transport: Transport) {
    let rig = Rig::new(transport, talkative);
    let events = rig.ask("hello").await.events;
    assert_eq!(events[0], Activity::Reasoning("Reading".into()));

    let mut preview = String::new();
    for event in &events[1..] {
        match event {
            Activity::TextReset => preview.clear(),
            Activity::Text(text) => preview += text,
            other => panic!("{other:?}"),
        }
    }
    match transport {
        Transport::Exec => assert_eq!(preview, ""),
        Transport::Warm => assert_eq!(preview, long_answer()),
    }
}

async fn commentary_is_no_answer(transport: Transport) {
    let rig = Rig::new(transport, |request| match request.prompt().as_str() {
        "silence" => Response::new(),
        "chatter" => Response::new().commentary("bye"),
        _ => Response::answer("done").commentary("bye"),
    });
    // An older `codex exec` does not say which messages are commentary.
    let version: Version = rig.status().await.version.parse().unwrap();
    let marks_commentary = transport == Transport::Warm || version >= Version::new(0, 177, 4);
    for (prompt, expected) in [("silence", None), ("chatter", None), ("both", Some("done"))] {
        let text = rig.ask(prompt).await.result.unwrap().text;
        if !marks_commentary && text.as_deref() == Some("bye") {
            continue;
        }
        assert_eq!(text.as_deref(), expected, "{prompt}");
    }
}

async fn the_model_reads_files_and_the_projects_agents_file(transport: Transport) {
    let mut rig = Rig::new(transport, obedient);
    rig.write_project("player.gd", "var lives := 9");
    rig.write_project("AGENTS.md", "Cats land on their feet.");
    for native_harness in [false, true] {
        rig.launch.native_harness = native_harness;
        let turn = rig.ask("cat player.gd").await;
        assert_contains(turn.answer(), "var lives := 9");
        assert_eq!(turn.events[0], Activity::Tool("cat player.gd".into()));
        assert_eq!(turn.result.unwrap().usage.input, 2 * 1234);
        assert_contains(&rig.last_request().history(), "Cats land on their feet.");
    }
}

async fn four_turns_run_at_once(transport: Transport) {
    let gate = Gate::default();
    let held = Response::new().gate(&gate);
    let rig = Rig::new(transport, move |request| {
        held.clone().message(request.prompt())
    });
    let release = async {
        eventually("four requests are open", || rig.request_count() == 4).await;
        gate.release();
    };
    let (a, b, c, d, ()) = tokio::join!(
        rig.answer("a"),
        rig.answer("b"),
        rig.answer("c"),
        rig.answer("d"),
        release
    );
    assert_eq!([a, b, c, d], ["a", "b", "c", "d"]);
}

async fn web_search_follows_the_setting_and_minimal_effort(transport: Transport) {
    let mut rig = Rig::new(transport, counting);
    for (setting, effort, expected) in [
        (WebSearch::Cached, Effort::Low, WebSearch::Cached),
        (WebSearch::Live, Effort::Low, WebSearch::Live),
        (WebSearch::Disabled, Effort::Low, WebSearch::Disabled),
        (WebSearch::Live, Effort::Minimal, WebSearch::Disabled),
    ] {
        rig.launch.web_search = setting;
        let mut conversation = rig.conversation();
        conversation.prepare(&options()).await;
        // Newer models search through a tool that does not show its mode.
        let options = Options {
            effort,
            ..options_with_model("gpt-5.5")
        };
        say(&mut conversation, &options, "hello").await;
        let offered = offered_web_search(&rig.last_request());
        assert_eq!(offered, expected, "{setting:?} at {:?}", options.effort);
    }
}

fn offered_web_search(request: &Request) -> WebSearch {
    let is_live = request
        .context
        .iter()
        .filter_map(|item| item["tools"].as_array())
        .flatten()
        .find_map(|tool| tool["external_web_access"].as_bool());
    match is_live {
        Some(true) => WebSearch::Live,
        Some(false) => WebSearch::Cached,
        None => WebSearch::Disabled,
    }
}

async fn the_native_harness_keeps_codexs_instructions(transport: Transport) {
    let mut rig = Rig::new(transport, counting);
    for native_harness in [false, true] {
        rig.launch.native_harness = native_harness;
        rig.answer("hello").await;
        let history = rig.last_request().history();
        assert_eq!(history.contains("You are Codex"), native_harness);
        assert_contains(&history, INSTRUCTIONS);
    }
}

/// Both get the same 2 KB of code. Only Godex adds 8 KB of facts, and its instructions are 4 KB
/// against 3.
async fn the_first_request_is_at_most_half_the_plain_one(transport: Transport) {
    let mut rig = Rig::new(transport, counting);
    rig.launch.instructions = kilobytes_of_code(4);
    rig.answer(&kilobytes_of_code(8 + 2)).await;

    let mut plain_codex = start_plain_codex(&rig, &kilobytes_of_code(3 + 2));
    let requests = rig.service.wait_for_requests(2);
    plain_codex.wait().unwrap();

    let ours = requests[0].size;
    let plain = requests[1].size;
    println!("Godex {ours} bytes, plain {plain} bytes");
    // Older versions have a smaller plain request, so the figure is held against the newest one's.
    assert!(2 * ours <= plain.max(60_000));
}

fn kilobytes_of_code(count: usize) -> String {
    "\tvar speed: float = 1.0 # Note\n\n".repeat(32 * count)
}

fn start_plain_codex(rig: &Rig, prompt: &str) -> Child {
    rig.write_project("schema.json", SCHEMA);
    let launcher = rig.service.launcher();
    let mut codex = baseline_command(launcher, &rig.launch.project, "schema.json".as_ref())
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut input = codex.stdin.take().unwrap();
    input.write_all(prompt.as_bytes()).unwrap();
    codex
}

async fn threads_are_saved_only_on_request(transport: Transport) {
    let mut rig = Rig::new(transport, counting);
    rig.answer("hello").await;
    assert_eq!(saved_threads(&rig), 0);

    rig.launch.ephemeral = false;
    rig.answer("hello").await;
    assert_eq!(saved_threads(&rig), 1);
}

fn saved_threads(rig: &Rig) -> usize {
    WalkDir::new(rig.service.home().join("sessions"))
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .count()
}

async fn an_image_is_sent(transport: Transport) {
    const ONE_PIXEL: &[u8] =
        b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";
    let rig = Rig::new(transport, counting);
    let image = rig.launch.project.join("a, b.gif");
    fs::write(&image, ONE_PIXEL).unwrap();
    let message = Message {
        text: "like this".into(),
        images: vec![image],
    };
    let mut conversation = rig.conversation();
    conversation.prepare(&options()).await;
    let turn = Turn::run(&mut conversation, &options(), message).await;
    assert_eq!(turn.answer(), "answer 0");

    let request = rig.last_request();
    assert_eq!(request.history().matches("data:image/").count(), 1);
    assert!(request.prompt().ends_with("like this"));
}
