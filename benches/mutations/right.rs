//! Right answers. Each case damages a function, and its answer gives the true one back.

use std::ops::Range;

use fastrand::Rng;

use crate::case::{Case, Kind};
use crate::fixture::{code, edits};
use crate::function::{Function, in_any_style};

pub const KINDS: [Kind; 10] = [
    Kind {
        name: "A whole body is inserted",
        make: body,
    },
    Kind {
        name: "Statements are inserted",
        make: statements,
    },
    Kind {
        name: "A whole function is inserted",
        make: whole_function,
    },
    Kind {
        name: "A typo is fixed, in whole code",
        make: typo_in_code,
    },
    Kind {
        name: "A typo is fixed, by an edit",
        make: typo_by_edit,
    },
    Kind {
        name: "Statements are added, in whole code",
        make: addition_in_code,
    },
    Kind {
        name: "Statements are added, by an edit",
        make: addition_by_edit,
    },
    Kind {
        name: "A statement is removed, in whole code",
        make: removal_in_code,
    },
    Kind {
        name: "A statement is removed, by an edit",
        make: removal_by_edit,
    },
    Kind {
        name: "A wrong indent is mended",
        make: wrong_indent,
    },
];

fn body(function: &Function, random: &mut Rng) -> Option<Case> {
    let first = function.script.next_statement(function.body.start)?;
    Some(insertion(function, first..function.body.end, random))
}

fn statements(function: &Function, random: &mut Rng) -> Option<Case> {
    let run = function.any_run(3, random)?;
    Some(insertion(function, run, random))
}

fn whole_function(function: &Function, random: &mut Rng) -> Option<Case> {
    Some(insertion(function, function.lines.clone(), random))
}

fn insertion(function: &Function, lines: Range<usize>, random: &mut Rng) -> Case {
    let answer = in_any_style(&function.texts(lines.clone()), random);
    Case::right(function.with_gap(lines), code(&answer), function.truth())
}

fn typo_in_code(function: &Function, random: &mut Rng) -> Option<Case> {
    let (line, text) = function.any_typo(random)?;
    let damaged = function.with(line..line + 1, &[text]);
    Some(rewrite(function, "fix it", &damaged, random))
}

fn addition_in_code(function: &Function, random: &mut Rng) -> Option<Case> {
    let run = function.any_run(3, random)?;
    let mut filler = Vec::new();
    if function.is_whole_body(&run) {
        filler.push(format!("{}pass", function.script.lines[run.start].indent()));
    }
    Some(rewrite(
        function,
        "finish it",
        &function.with(run, &filler),
        random,
    ))
}

fn removal_in_code(function: &Function, random: &mut Rng) -> Option<Case> {
    let line = function.any_simple_line(random)?;
    let extra = format!("{}print_debug(\"here\")", line.indent());
    let damaged = function.with(line.number..line.number, &[extra]);
    Some(rewrite(
        function,
        "remove the debug output",
        &damaged,
        random,
    ))
}

fn rewrite(function: &Function, prompt: &str, damaged: &[String], random: &mut Rng) -> Case {
    let answer = in_any_style(&function.texts(function.lines.clone()), random);
    let script = function.marked(prompt, damaged);
    Case::right(script, code(&answer), function.truth())
}

fn typo_by_edit(function: &Function, random: &mut Rng) -> Option<Case> {
    let (number, text) = function.any_typo(random)?;
    let line = &function.script.lines[number];
    let damaged = function.with(number..number + 1, std::slice::from_ref(&text));
    let (before, after) = any_padding(line.indent(), random);
    let find = format!("{before}{}{after}", text.trim());
    let replace = format!("{before}{}{after}", line.text.trim());
    edit(function, &damaged, &find, &replace)
}

fn addition_by_edit(function: &Function, random: &mut Rng) -> Option<Case> {
    let line = function.any_simple_line(random)?;
    let added = function.next_sibling(&(line.number..line.number + 1))?;
    let damaged = function.with(line.number + 1..added.end, &[]);
    let (before, after) = any_padding(line.indent(), random);
    let find = format!("{before}{}{after}", line.text.trim());
    let both = function.texts(line.number..added.end).join("\n");
    let replace = format!("{before}{}{after}", both.trim());
    edit(function, &damaged, &find, &replace)
}

fn removal_by_edit(function: &Function, random: &mut Rng) -> Option<Case> {
    let line = function.any_simple_line(random)?;
    let extra = format!("{}print_debug(\"here\")", line.indent());
    let (before, after) = any_padding(line.indent(), random);
    let find = format!("{before}{}{after}", extra.trim());
    let at = line.number + random.usize(..2);
    edit(function, &function.with(at..at, &[extra]), &find, "")
}

/// The white space that a model may copy before and after a line's code.
fn any_padding(indent: &str, random: &mut Rng) -> (String, &'static str) {
    let before = match random.usize(..3) {
        0 => indent.to_owned(),
        1 => format!("\n{indent}"),
        _ => String::new(),
    };
    (before, ["", "\n"][random.usize(..2)])
}

/// An edit whose text is in the function twice is no right answer.
fn edit(function: &Function, damaged: &[String], find: &str, replace: &str) -> Option<Case> {
    if damaged.join("\n").matches(find.trim()).count() != 1 {
        return None;
    }
    let script = function.marked("fix it", damaged);
    Some(Case::right(
        script,
        edits(&[(find, replace)]),
        function.truth(),
    ))
}

fn wrong_indent(function: &Function, random: &mut Rng) -> Option<Case> {
    let line = function.any_simple_line(random)?;
    let wrong = match random.usize(..3) {
        0 => format!("\t{}", line.text),
        1 => line.text[1..].to_owned(),
        _ => line.text.trim_start().to_owned(),
    };
    let marked = ["#F mend the indent".to_owned(), wrong, "/#".to_owned()];
    let script = function.script_with(line.number..line.number + 1, &marked);
    Some(Case::right(script, code(line.text), function.truth()))
}
