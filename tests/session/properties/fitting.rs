//! Fitting changes indentation, and nothing else.

use godex::gdscript::Piece;
use proptest::prelude::*;

use crate::*;

const STATEMENTS: [&str; 7] = [
    "a()",
    "b = \"é # 体 🎮\"",
    "c = \"\"\"  \n\t one\n\n    two  \n```\n#I x /#\n  \"\"\"",
    "d = r'''\\'\n/#\n\t'''",
    "e = 'one\\\n        two'",
    "f()  # it's",
    "g = [\"\"\"\n x\"\"\", '\t']",
];

/// Statements, each with its level. A level is entered only after an `if`.
fn code() -> impl Strategy<Value = Vec<(usize, &'static str)>> {
    prop::collection::vec((0..4_usize, prop::sample::select(&STATEMENTS[..])), 1..8).prop_map(
        |wanted| {
            let (mut lines, mut level) = (Vec::new(), 0);
            for (goal, statement) in wanted {
                lines.extend(
                    (level..goal)
                        .map(|level| (level, "if x:"))
                        .chain([(goal, statement)]),
                );
                level = goal;
            }
            lines
        },
    )
}

fn written(code: &[(usize, &str)], base: usize, unit: &str) -> String {
    code.iter()
        .map(|(level, text)| unit.repeat(base + level) + text)
        .collect::<Vec<_>>()
        .join("\n")
}

fn strings(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    for line in Script::new(text).lines {
        line.pieces(|piece| {
            found.extend(if let Piece::String(text) = piece {
                Some(text.to_owned())
            } else {
                None
            })
        });
    }
    found
}

fn unit() -> impl Strategy<Value = &'static str> {
    prop::sample::select(&["\t", "  ", "   ", "    "][..])
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn structure_and_strings_survive_any_style(code in code(), file in unit(), model in unit(), base in 0..4_usize, wrapping in 0..4) {
        let head = format!("func a():\n{file}if y:\n");
        let text = format!("{head}{file}{file}#I x /#\n");
        let answer = written(&code, base, model);
        let wrapped = match wrapping {
            0 => answer.clone(),
            1 => answer.trim_start().to_owned(),
            2 => format!("```gdscript\n{answer}\n```"),
            _ => answer.replace('\n', "\r\n"),
        };
        let script = Script::new(&text);
        let plan = plan(&script, &Target { block: 2..3, markers: vec![2] }, Body::Code(wrapped), &[]).unwrap();
        let result = plan.applied_to(&script).join("\n");
        prop_assert_eq!(strings(&result), strings(&answer));
        prop_assert_eq!(result, format!("{head}{}\n", written(&code, 2, file)));
    }

    #[test]
    fn a_block_that_comes_back_unchanged_is_not_written(code in code(), file in unit()) {
        let block = written(&code, 1, file);
        let text = format!("func a():\n{block}\n");
        let script = Script::new(&text);
        let target = Target { block: 1..script.lines.len() - 1, markers: Vec::new() };
        prop_assert_eq!(plan(&script, &target, Body::Code(block), &[]).unwrap().hunks, []);
    }
}
