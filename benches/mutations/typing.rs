//! Right answers to a function in which the user goes on typing.

use fastrand::Rng;

use crate::case::{Case, Kind};
use crate::fixture::code;
use crate::function::{Function, in_any_style};

const HELPER: [&str; 4] = ["", "", "func new_helper() -> void:", "\tpass"];

pub const KINDS: [Kind; 2] = [
    Kind {
        name: "A line is typed, and another is fixed",
        make: line_and_fix,
    },
    Kind {
        name: "A last line is typed, and a helper is added",
        make: last_line_and_helper,
    },
];

fn line_and_fix(function: &Function, random: &mut Rng) -> Option<Case> {
    let (line, text) = function.any_typo(random)?;
    let above = function.any_simple_line(random)?;
    let at = above.number + 1;
    let typed = format!("{}typed_by_user()", above.indent());
    let answer = in_any_style(&function.texts(function.lines.clone()), random);
    let mut case = Case::right(
        function.marked("fix it", &function.with(line..line + 1, &[text])),
        code(&answer),
        function.script_with(at..at, std::slice::from_ref(&typed)),
    );
    // The marker has moved the function down by a line.
    case.typed = Some((at + 1, typed));
    Some(case)
}

fn last_line_and_helper(function: &Function, random: &mut Rng) -> Option<Case> {
    let end = function.lines.end;
    let first = function.script.next_statement(function.body.start)?;
    let typed = format!("{}typed_by_user()", function.script.lines[first].indent());
    let helper = HELPER.map(str::to_owned);
    let answer = in_any_style(&function.with(end..end, &helper), random);
    let added = [std::slice::from_ref(&typed), &helper].concat();
    let mut case = Case::right(
        function.marked("add a helper", &function.texts(function.lines.clone())),
        code(&answer),
        function.script_with(end..end, &added),
    );
    case.typed = Some((end + 1, typed));
    Some(case)
}
