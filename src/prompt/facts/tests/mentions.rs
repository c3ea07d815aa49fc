use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn game() -> Fixture {
    let mut fixture = Fixture::new(&GAME);
    fixture.write("art/main menu (é).PNG", "\0");
    fixture.write("notes.md", "Use ```code```.\r\n");
    fixture.write("sound.ogg", "Ogg\0");
    fixture.write("big.json", &"x".repeat(32_001));
    fixture.write(
        "hud.tscn",
        "[ext_resource path=\"score.gd\" id=\"1\"]\n[node name=\"Hud\" type=\"Control\"]\nscript = ExtResource(\"1\")",
    );
    fixture.write("../secret.gd", "var password");
    fixture.live.engine_types = Arc::new(["Node2D".to_owned()].into());
    fixture
}

/// For each prompt, the headings of what it attaches, or its hint.
fn outcomes(fixture: &Fixture, prompts: &[&str]) -> String {
    let outcome = |prompt: &&str| match fixture.ask("res://hero.gd", "var Speed\n#I", prompt) {
        Ok(facts) => {
            let attached: Vec<_> = facts
                .mentions
                .iter()
                .filter_map(|text| text.lines().next()?.strip_prefix("## Mentioned: "))
                .collect();
            format!("{prompt} => {attached:?}\n")
        }
        Err(error) => format!("{prompt} => {error}\n"),
    };
    prompts.iter().map(outcome).collect()
}

#[test]
fn mentions_are_found_in_ordinary_sentences() {
    let prompts = [
        "like @Weapon, and @Weapon.fire (@res://weapon.gd).",
        "see @res://hud.tscn and @Score's signal",
        "match @res://art/main menu (é).PNG, please",
        "@\"res://notes.md\" 参照@uid://score。",
        "add @export and @onready, mail me@Example.com @ 5, extend @Node2D, use @Speed",
    ];
    expect![[r#"
        like @Weapon, and @Weapon.fire (@res://weapon.gd). => ["res://weapon.gd"]
        see @res://hud.tscn and @Score's signal => ["res://hud.tscn", "res://score.gd"]
        match @res://art/main menu (é).PNG, please => ["res://art/main menu (é).PNG, attached as image 1"]
        @"res://notes.md" 参照@uid://score。 => ["res://notes.md", "res://score.gd"]
        add @export and @onready, mail me@Example.com @ 5, extend @Node2D, use @Speed => []
    "#]]
    .assert_eq(&outcomes(&game(), &prompts));
}

#[test]
fn a_wrong_mention_gets_a_hint() {
    let prompts = [
        "@Wepon",
        "@Node2d",
        "@Zzz",
        "@res://wepon.gd.",
        "@res://actor.gd and more",
        "@weapon.gd",
        "@res://art/main menu.png now",
        "@res://actors",
        "@res://sound.ogg",
        "@res://big.json",
        "@res://../secret.gd",
        "@res:///secret.gd",
        "@res://",
    ];
    expect![[r#"
        @Wepon => @Wepon is not in the project. Did you mean @Weapon?
        @Node2d => @Node2d is not in the project. Did you mean @Node2D?
        @Zzz => @Zzz is not in the project. Check the name, or remove the @.
        @res://wepon.gd. => @res://wepon.gd is not in the project. Did you mean @res://weapon.gd?
        @res://actor.gd and more => @res://actor.gd is not in the project. Did you mean @res://actors/actor.gd?
        @weapon.gd => @weapon.gd is not in the project. Did you mean @res://weapon.gd?
        @res://art/main menu.png now => @res://art/main menu.png is not in the project. Did you mean @res://art/main menu (é).PNG?
        @res://actors => @res://actors cannot be attached. Mention a script, a text scene, a text file, or a PNG, JPEG, WebP or GIF image.
        @res://sound.ogg => @res://sound.ogg cannot be attached. Mention a script, a text scene, a text file, or a PNG, JPEG, WebP or GIF image.
        @res://big.json => @res://big.json is over 32 KB. Mention a smaller file, or name it without the @ for Codex to read.
        @res://../secret.gd => @res://../secret.gd may lead outside the project. Mention a file inside it, by a path without `..`.
        @res:///secret.gd => @res:///secret.gd may lead outside the project. Mention a file inside it, by a path without `..`.
        @res:// => @res:// cannot be attached. Mention a script, a text scene, a text file, or a PNG, JPEG, WebP or GIF image.
    "#]].assert_eq(&outcomes(&game(), &prompts));
}

#[test]
fn attachments_are_fenced_unsaved_and_limited() {
    let mut fixture = game();
    fixture.live.scripts.push((
        "res://weapon.gd".into(),
        "class_name Weapon\n## Unsaved.".into(),
    ));
    let facts = fixture.facts("@res://notes.md @Weapon @res://art/main menu (é).PNG");
    assert_eq!(
        facts.mentions[0],
        "## Mentioned: res://notes.md\n````\nUse ```code```.\n````"
    );
    let whole =
        "## Mentioned: res://weapon.gd\n```\nclass_name Weapon\n## Unsaved.\n```".to_owned();
    assert!(crate::prompt::briefing::background(&facts, Vec::new()).contains(&whole));
    assert_eq!(facts.images, [fixture.file("art/main menu (é).PNG")]);

    fixture.write(
        "long.gd",
        &format!("func a() -> void:\n{}", "\tpass\n".repeat(6_000)),
    );
    assert!(
        fixture.facts("@res://long.gd").mentions[0]
            .contains("long.gd, declarations only\n```\nfunc a() -> void\n```")
    );

    File::create(fixture.file("huge.png"))
        .unwrap()
        .set_len(10_000_001)
        .unwrap();
    assert!(outcomes(&fixture, &["@res://huge.png"]).contains("is over 10000 KB"));
    (0..9).for_each(|n| fixture.write(&format!("{n}.txt"), ""));
    let many = |count| {
        (0..count)
            .map(|n| format!("@res://{n}.txt "))
            .collect::<String>()
    };
    assert_eq!(fixture.facts(&many(8)).mentions.len(), 8);
    assert_eq!(
        fixture.ask("res://hero.gd", "#I", &many(9)).err(),
        Some(MentionError::TooMany)
    );
}

#[test]
#[cfg(unix)]
fn links_do_not_lead_out_of_the_project() {
    let fixture = game();
    fixture.write("../outside/leak.gd", "class_name Leak");
    std::os::unix::fs::symlink(fixture.file("../outside"), fixture.file("linked")).unwrap();
    std::os::unix::fs::symlink(fixture.file("../secret.gd"), fixture.file("link.gd")).unwrap();
    for path in ["res://linked/leak.gd", "res://link.gd"] {
        assert_eq!(
            fixture
                .ask("res://hero.gd", "#I", &format!("@{path}"))
                .err(),
            Some(MentionError::Outside(path.into()))
        );
    }
    let script = fixture
        .ask("res://hero.gd", "extends \"link.gd\"\n#I", "Leak password")
        .unwrap()
        .script;
    assert!(
        !script.contains("Leak") && !script.contains("password"),
        "{script}"
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 128, ..ProptestConfig::default() })]
    #[test]
    fn no_prompt_reads_outside(prompt in r#"(@|@res://|@uid://|\.\./|secret\.gd|weapon\.gd|Weapon|actors/|[é。 ."/\\\x00]){0,12}"#) {
        match game().ask("res://hero.gd", "#I", &prompt) {
            Ok(facts) => prop_assert!(!(facts.mentions.concat() + &facts.script).contains("password")),
            Err(error) => prop_assert!(!error.to_string().contains('\n')),
        }
    }
}
