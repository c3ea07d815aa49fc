//! Any text at all goes through the parsers without a panic, and changes nothing outside its target.

use godex::change::answer::{self, Replacement};
use godex::request::marker::{self, Mode, Reading};
use godex::request::{Lineage, Request};
use godex::text::document::Document;
use proptest::prelude::*;

use crate::*;

const PIECES: [&str; 44] = [
    "\n",
    "\n",
    "\n",
    "\n\t",
    "\n\t",
    "\n  ",
    "\n#I x /#\n",
    "\n#F\n",
    "\n/#\n",
    "\n#F /#\n",
    "\n#R /#\n",
    "#A ",
    "#/2#",
    "/",
    "#",
    " ",
    "\u{a0}",
    "\u{3000}",
    "é",
    "🎮",
    "a",
    "b",
    "\"",
    "'''",
    "\\",
    "(",
    ")",
    "]",
    ":",
    "```",
    "...",
    "func f():",
    "static ",
    "var v",
    "class C:",
    "if x:",
    "else:",
    "@export ",
    "enum {A}",
    "extends N",
    "\u{feff}",
    "<block>",
    "\"code\":\"",
    "\\u00",
];

fn text(most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(&PIECES[..]), 0..most)
        .prop_map(|pieces| pieces.concat())
}

fn body() -> impl Strategy<Value = Body> {
    let edit = (text(3), text(5)).prop_map(|(find, replace)| Replacement { find, replace });
    prop_oneof![3 => text(12).prop_map(Body::Code), 1 => prop::collection::vec(edit, 0..3).prop_map(Body::Edits)]
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn text_outside_the_target_stays(text in text(40), body in body(), declarations in prop::collection::vec(text(4), 0..2)) {
        let document = Document::new(&text);
        let (script, length) = (document.script(), document.lines().len());
        let mut targets = Vec::new();
        for line in 0..length {
            targets.extend([Target::of_caret(&document, line), Target::of_selection(&document, line..length)]);
            if let Some(Reading::Closed(marker)) = marker::read(&document, line).or(marker::enclosing_block(&document, line)) {
                let Ok(target) = Target::of_marker(&document, &marker, Some(0..length / 2 + 1)) else { continue };
                let first = Request::new((&marker).into(), String::new(), &document, target.clone(), None);
                let again = Request::new((&marker).into(), String::new(), &document, target.clone(), Some(&Lineage::of(&first, 0)));
                prop_assert!(again.target.block.end <= again.script().lines.len());
                targets.push(Ok(target));
            }
        }
        for target in targets.into_iter().flatten() {
            let Ok(plan) = plan(&script, &target, body.clone(), &declarations) else { continue };
            let after = plan.applied_to(&script);
            prop_assert!(plan.written.iter().chain([&plan.result]).all(|lines| lines.end <= after.len()));
            for line in (0..length).filter(|line| !target.touches(*line)) {
                prop_assert_eq!(after[plan.moved(line)], script.lines[line].text);
            }
        }
    }

    #[test]
    fn messages_are_read_without_a_panic(message in text(30)) {
        prop_assert!(answer::parse(Mode::Fix, Some(&message)).is_err());
        prop_assert!(answer::preview(&message).is_none_or(|code| code.len() <= message.len()));
        prop_assert!(godex::text::markdown::read(&message).len() <= message.len());
        prop_assert!(!godex::text::one_line(&message).contains(char::is_control));
    }
}
