//! Variables are initialised in an order that works.

use proptest::collection::vec;
use proptest::prelude::*;

use super::check;
use crate::fixture::{Editor, code};

/// Where a variable comes from.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Source {
    Script,
    Code,
    Declarations,
}

/// Each variable is its source, whether it is exported, and which earlier one it reads.
type Variable = (Source, bool, usize);

fn variables() -> impl Strategy<Value = Vec<Variable>> {
    let source = prop_oneof![
        Just(Source::Script),
        Just(Source::Code),
        Just(Source::Declarations)
    ];
    vec((source, any::<bool>(), 0..100_usize), 2..7)
}

/// The declarations that come from `wanted`. The script's own variables read only each other.
fn declarations(variables: &[Variable], wanted: Source, is_ready: bool) -> Vec<String> {
    let mut lines = Vec::new();
    for (index, (source, is_exported, read)) in variables.iter().enumerate() {
        let read = read % index.max(1);
        let may_read = *source != Source::Script || variables[read].0 == Source::Script;
        let value = if index > 0 && may_read {
            format!("v{read}")
        } else {
            "1".into()
        };
        let prefix = match (is_ready, is_exported) {
            (true, _) => "@onready ",
            (false, true) => "@export ",
            (false, false) => "",
        };
        if *source == wanted {
            lines.push(format!("{prefix}var v{index} = {value}"));
        }
    }
    lines
}

#[test]
fn each_variable_stands_below_the_one_that_it_reads() {
    let inputs = (variables(), any::<bool>(), 0..100_usize);
    check(600, 0.8, inputs, |(variables, is_ready, marker)| {
        let mut lines = declarations(&variables, Source::Script, is_ready);
        if lines.len() == variables.len() {
            return false;
        }
        lines.insert(marker % (lines.len() + 1), "#I x /#".into());
        let inserted = declarations(&variables, Source::Code, is_ready).join("\n");
        let declared = declarations(&variables, Source::Declarations, is_ready);
        let declared: Vec<&str> = declared.iter().rev().map(String::as_str).collect();

        let mut editor = Editor::asking(&format!("extends Node\n\n{}\n", lines.join("\n")));
        editor.answer(&code(&inserted).declaring(&declared));
        assert_eq!(editor.status(), "applied", "{}", editor.outcome());
        for index in 0..variables.len() {
            let line = editor.line_with(&format!("var v{index} "));
            if let Some((_, read)) = editor.lines[line].split_once("= v") {
                let read_line = editor.line_with(&format!("var v{read} "));
                assert!(read_line < line, "{}", editor.text());
            }
        }
        true
    });
}
