//! What is sent, and what comes back.

use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use godex::codex::{Event, MINIMUM_VERSION, Message, Options, SignIn, Usage};
use godex::settings::WebSearch;
use godex_testkit::service::{Gate, Response, baseline_command};
use serde_json::Value;

use crate::rig::*;

on_both_transports!(
    a_turn_carries_its_options_and_brings_the_last_answer,
    commentary_is_no_answer,
    the_model_reads_files_and_the_projects_agents_file,
    preparing_sends_nothing_and_binds_no_options,
    later_turns_see_earlier_ones_and_no_others,
    a_later_turn_may_change_the_model,
    rewinding_forgets_a_turn,
    four_turns_run_at_once,
    web_search_follows_the_setting_and_minimal_effort,
    the_native_harness_keeps_codexs_instructions,
    the_first_request_is_at_most_half_the_plain_one,
    threads_are_saved_only_on_request,
    an_image_is_sent,
    the_catalog_and_status_come_from_codex,
);

async fn a_turn_carries_its_options_and_brings_the_last_answer(transport: Transport) {
    let answer = "é漢字🎮\t\"x\"\n".repeat(5000);
    let response = Response::new()
        .reasoning("**Reading**\n\nSlowly.")
        .commentary("hi")
        .message("draft")
        .message(&answer);
    let rig = Rig::new(transport, move |_| response.clone());
    let catalog = rig.codex.catalog(&rig.launch).await.unwrap();
    let model = catalog
        .models
        .iter()
        .rfind(|model| model.fast_tier)
        .unwrap()
        .id
        .clone();
    let options = Options {
        model: Some(model.clone()),
        effort: "high".to_owned().into(),
        fast_tier: true,
        schema: Some(SCHEMA),
    };
    let (prompt, mut events) = ("--help $(id) é漢字🎮\n\tend", Vec::new());
    let reply = rig
        .conversation()
        .turn(&options, message(prompt), |event| events.push(event))
        .await
        .unwrap();

    assert_eq!((reply.text.as_ref(), &*reply.sent), (Some(&answer), prompt));
    assert_eq!(
        reply.usage,
        Usage {
            input: 1234,
            cached_input: 321,
            output: 87,
            reasoning: 19
        }
    );
    let [request] = &rig.service.requests()[..] else {
        panic!("not one request")
    };
    assert_eq!((request.prompt(), &request.model), (prompt.into(), &model));
    assert_eq!(
        (request.effort.as_deref(), request.tier.as_deref()),
        (Some("high"), Some("priority"))
    );
    assert_eq!(
        request.schema(),
        &serde_json::from_str::<Value>(SCHEMA).unwrap()
    );
    assert_eq!(request.body["reasoning"]["summary"], "auto");
    assert_eq!(request.history().matches(INSTRUCTIONS).count(), 1);
    for tool in [
        "image_gen",
        "image_generation",
        "spawn_agent",
        "apply_patch",
    ] {
        assert!(!request.offers(tool), "{tool}");
    }

    assert_eq!(events[0], Event::Reasoning("Reading".into()));
    let last_message = events[1..]
        .rsplit(|event| *event == Event::TextReset)
        .next()
        .unwrap();
    let preview: String = last_message
        .iter()
        .map(|event| {
            if let Event::Text(text) = event {
                &**text
            } else {
                "?"
            }
        })
        .collect();
    assert!(
        preview
            == if transport == Transport::Warm {
                &answer
            } else {
                ""
            }
    );
}

async fn commentary_is_no_answer(transport: Transport) {
    let rig = Rig::new(transport, |request| match &*request.prompt() {
        "silence" => Response::new(),
        "chatter" => Response::new().commentary("bye"),
        _ => Response::answer("done").commentary("bye"),
    });
    // An older `codex exec` does not say which messages are commentary.
    let version: semver::Version = rig
        .codex
        .status(&rig.launch)
        .await
        .unwrap()
        .version
        .parse()
        .unwrap();
    let is_marked = transport == Transport::Warm || version >= semver::Version::new(0, 177, 4);
    for (prompt, answer) in [("silence", None), ("chatter", None), ("both", Some("done"))] {
        let text = rig.ask(prompt).await.0.unwrap().text;
        assert!(
            text.as_deref() == answer || !is_marked && text.as_deref() == Some("bye"),
            "{prompt}: {text:?}"
        );
    }
}

async fn the_model_reads_files_and_the_projects_agents_file(transport: Transport) {
    let mut rig = Rig::new(transport, obedient);
    rig.write_project("player.gd", "var lives := 9");
    rig.write_project("AGENTS.md", "Cats land on their feet.");
    for native_harness in [false, true] {
        rig.launch.native_harness = native_harness;
        let (reply, events) = rig.ask("cat player.gd").await;
        let reply = reply.unwrap();
        assert!(
            reply.text.as_ref().unwrap().contains("var lives := 9"),
            "{reply:?}"
        );
        assert_eq!(reply.usage.input, 2 * 1234);
        assert_eq!(events[0], Event::Tool("cat player.gd".into()));
        assert!(
            rig.last_request()
                .history()
                .contains("Cats land on their feet.")
        );
    }
}

async fn preparing_sends_nothing_and_binds_no_options(transport: Transport) {
    let rig = Rig::new(transport, counting);
    let mut conversation = rig.conversation();
    for milliseconds in [0, 1, 20, 100] {
        let _ = tokio::time::timeout(
            Duration::from_millis(milliseconds),
            conversation.prepare(&options()),
        )
        .await;
    }
    conversation
        .prepare(&Options {
            fast_tier: true,
            schema: None,
            ..options()
        })
        .await;
    tokio::time::sleep(Duration::from_millis(500)).await;
    assert_eq!(rig.service.requests().len(), 0);

    say(
        &mut conversation,
        &Options {
            effort: "medium".to_owned().into(),
            ..options()
        },
        "hello",
    )
    .await;
    let [request] = &rig.service.requests()[..] else {
        panic!("not one request")
    };
    assert_eq!(
        (request.effort.as_deref(), &request.tier),
        (Some("medium"), &None)
    );
    assert!(request.schema().is_object());
}

async fn later_turns_see_earlier_ones_and_no_others(transport: Transport) {
    let rig = Rig::new(transport, counting);
    let mut conversation = rig.conversation();
    say(&mut conversation, &options(), "first prompt").await;
    rig.answer("unrelated prompt").await;
    assert!(!rig.last_request().history().contains("first prompt"));

    let reply = say(
        &mut conversation,
        &Options {
            effort: "high".to_owned().into(),
            ..options()
        },
        "second prompt",
    )
    .await;
    let (request, history) = (rig.last_request(), rig.last_request().history());
    assert_eq!(request.effort.as_deref(), Some("high"));
    assert_eq!(
        ["first prompt", "answer 0", "unrelated"].map(|text| history.matches(text).count()),
        [1, 1, 0]
    );
    assert_eq!((reply.usage.input, conversation.turns()), (1234, 2));
    assert_eq!(reply.sent, request.prompt());
    assert!(reply.sent.ends_with("second prompt"));
    assert_eq!(
        reply.sent.contains("first prompt"),
        transport == Transport::Exec
    );

    say(
        &mut conversation,
        &Options {
            effort: "high".to_owned().into(),
            ..options()
        },
        "third prompt",
    )
    .await;
    assert_eq!(
        rig.last_request().body.to_string().contains("first prompt"),
        transport == Transport::Exec
    );
}

async fn a_later_turn_may_change_the_model(transport: Transport) {
    let rig = Rig::new(transport, counting);
    let catalog = rig.codex.catalog(&rig.launch).await.unwrap();
    let (other, mut conversation) = (
        catalog.models.last().unwrap().id.clone(),
        rig.conversation(),
    );
    say(
        &mut conversation,
        &Options {
            model: Some(other.clone()),
            ..options()
        },
        "first prompt",
    )
    .await;
    say(&mut conversation, &options(), "second prompt").await;
    let models: Vec<_> = rig
        .service
        .requests()
        .into_iter()
        .map(|request| request.model)
        .collect();
    assert_eq!(models, [other, catalog.default.clone().unwrap()]);
    assert!(
        ["first prompt", INSTRUCTIONS]
            .iter()
            .all(|text| rig.last_request().history().contains(text))
    );
}

async fn rewinding_forgets_a_turn(transport: Transport) {
    let rig = Rig::new(transport, counting);
    let mut conversation = rig.conversation();
    say(&mut conversation, &options(), "kept prompt").await;
    say(&mut conversation, &options(), "dropped prompt").await;
    conversation.rewind(1);
    say(&mut conversation, &options(), "new prompt").await;
    let history = rig.last_request().history();
    assert_eq!(
        ["kept prompt", "answer 0", "dropped", "answer 1"].map(|text| history.contains(text)),
        [true, true, false, false]
    );
    assert_eq!(conversation.turns(), 2);
}

async fn four_turns_run_at_once(transport: Transport) {
    let gate = Gate::default();
    let held = Response::new().gate(&gate);
    let rig = Rig::new(transport, move |request| {
        held.clone().message(request.prompt())
    });
    let release = async {
        eventually("four requests are open", || {
            rig.service.requests().len() == 4
        })
        .await;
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
    // Newer models search through a tool that does not show its mode.
    let model = Some("gpt-5.5".to_owned());
    for (mode, effort, is_live) in [
        (WebSearch::Cached, "low", Some(false)),
        (WebSearch::Live, "low", Some(true)),
        (WebSearch::Disabled, "low", None),
        (WebSearch::Live, "minimal", None),
    ] {
        rig.launch.web_search = mode;
        let mut conversation = rig.conversation();
        conversation.prepare(&options()).await;
        say(
            &mut conversation,
            &Options {
                model: model.clone(),
                effort: effort.to_owned().into(),
                ..options()
            },
            "hello",
        )
        .await;
        let request = rig.last_request();
        let mut tools = request
            .context
            .iter()
            .filter_map(|item| item["tools"].as_array())
            .flatten();
        assert_eq!(
            tools.find_map(|tool| tool["external_web_access"].as_bool()),
            is_live,
            "{mode:?} at {effort}"
        );
    }
}

async fn the_native_harness_keeps_codexs_instructions(transport: Transport) {
    let mut rig = Rig::new(transport, counting);
    for native_harness in [false, true] {
        rig.launch.native_harness = native_harness;
        rig.answer("hello").await;
        let history = rig.last_request().history();
        assert_eq!(
            (
                history.contains("You are Codex"),
                history.contains(INSTRUCTIONS)
            ),
            (native_harness, true)
        );
    }
}

/// Both get the same window. Only Godex adds 8 KB of facts, and its instructions are 4 KB against 3.
async fn the_first_request_is_at_most_half_the_plain_one(transport: Transport) {
    let kilobytes = |count: usize| "\tvar speed: float = 1.0 # Note\n\n".repeat(32 * count);
    let mut rig = Rig::new(transport, counting);
    rig.launch.instructions = kilobytes(4);
    rig.answer(&kilobytes(8 + 2)).await;

    rig.write_project("schema.json", SCHEMA);
    let mut plain = baseline_command(
        rig.service.launcher(),
        &rig.launch.project,
        "schema.json".as_ref(),
    );
    let mut plain = plain
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    plain
        .stdin
        .take()
        .unwrap()
        .write_all(kilobytes(3 + 2).as_bytes())
        .unwrap();
    let sizes: Vec<_> = rig
        .service
        .wait_for_requests(2)
        .iter()
        .map(|request| request.size)
        .collect();
    plain.wait().unwrap();
    println!("Godex {} bytes, plain {} bytes", sizes[0], sizes[1]);
    // Older versions have a smaller plain request, so the figure is held against the newest one's.
    assert!(2 * sizes[0] <= sizes[1].max(60_000), "{sizes:?}");
}

async fn threads_are_saved_only_on_request(transport: Transport) {
    let mut rig = Rig::new(transport, counting);
    let saved = |rig: &Rig| {
        let files = walkdir::WalkDir::new(rig.service.home().join("sessions"))
            .into_iter()
            .flatten();
        files.filter(|entry| entry.file_type().is_file()).count()
    };
    rig.answer("hello").await;
    assert_eq!(saved(&rig), 0);
    rig.launch.ephemeral = false;
    rig.answer("hello").await;
    assert_eq!(saved(&rig), 1);
}

async fn an_image_is_sent(transport: Transport) {
    const ONE_PIXEL: &[u8] =
        b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";
    let rig = Rig::new(transport, counting);
    let image = rig.launch.project.join("a, b.gif");
    std::fs::write(&image, ONE_PIXEL).unwrap();
    let mut conversation = rig.conversation();
    conversation.prepare(&options()).await;
    conversation
        .turn(
            &options(),
            Message {
                text: "like this".into(),
                images: vec![image],
            },
            drop,
        )
        .await
        .unwrap();
    assert_eq!(
        rig.last_request().history().matches("data:image/").count(),
        1
    );
    assert!(rig.last_request().prompt().ends_with("like this"));
}

async fn the_catalog_and_status_come_from_codex(transport: Transport) {
    let mut rig = Rig::new(transport, counting);
    let status = rig.codex.status(&rig.launch).await.unwrap();
    assert_eq!(
        (status.sign_in, status.provider, status.not_warm),
        (SignIn::ChatGpt, None, None)
    );
    assert!(status.version.parse::<semver::Version>().unwrap() >= MINIMUM_VERSION);

    let catalog = rig.codex.catalog(&rig.launch).await.unwrap();
    assert!(
        !catalog.open
            && catalog
                .models
                .iter()
                .all(|model| model.efforts.contains(&"low".to_owned().into()))
    );
    let chosen = catalog.models.last().unwrap().id.clone();
    rig.write_home(
        "config.toml",
        &format!("model = '{chosen}'\nservice_tier = 'fast'\ndeveloper_instructions = 'Rhyme.'"),
    );
    for (fast_mode, model) in [(true, &catalog.models[0].id), (false, &chosen)] {
        rig.launch.fast_mode = fast_mode;
        rig.answer("hello").await;
        let request = rig.last_request();
        assert_eq!(
            (
                &request.model,
                &request.tier,
                request.history().contains("Rhyme.")
            ),
            (model, &None, !fast_mode)
        );
        assert_eq!(
            rig.codex
                .catalog(&rig.launch)
                .await
                .unwrap()
                .default
                .as_ref(),
            Some(model)
        );
    }
}
