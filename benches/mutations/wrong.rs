//! Answers that do what was asked, and also err as models do.

use std::ops::Range;

use fastrand::Rng;
use godex::gdscript::Line;

use crate::case::{Case, Kind};
use crate::fixture::code;
use crate::function::{Function, in_any_style};

const PLACEHOLDERS: [&str; 10] = [
    "# (rest is the same)",
    "# ... existing code ...",
    "# unchanged",
    "# keep the old logic here",
    "# as before",
    "pass # same as above",
    "...",
    "# 其余代码不变",
    "# el resto igual",
    "# остальное без изменений",
];

pub const KINDS: [Kind; 10] = [
    Kind {
        name: "A placeholder",
        make: placeholder,
    },
    Kind {
        name: "A placeholder beside a new line",
        make: placeholder_beside_new_line,
    },
    Kind {
        name: "Statements are left out",
        make: omission,
    },
    Kind {
        name: "A statement is left out beside a new line",
        make: omission_beside_new_line,
    },
    Kind {
        name: "The end is cut off",
        make: truncation,
    },
    Kind {
        name: "Comments and annotations are left out",
        make: no_comments,
    },
    Kind {
        name: "The second function is left out",
        make: lost_function,
    },
    Kind {
        name: "Lines above are repeated",
        make: repeats_above,
    },
    Kind {
        name: "Lines below are repeated",
        make: repeats_below,
    },
    Kind {
        name: "The whole function is repeated",
        make: repeats_function,
    },
];

fn placeholder(function: &Function, random: &mut Rng) -> Option<Case> {
    let run = function.any_run(8, random)?;
    let comment = any_placeholder(function, &run, random);
    fix_with_fault(function, run, &[comment], random)
}

fn placeholder_beside_new_line(function: &Function, random: &mut Rng) -> Option<Case> {
    let run = function.any_run(8, random)?;
    let comment = any_placeholder(function, &run, random);
    addition_with_fault(function, run, &[comment], random)
}

fn omission(function: &Function, random: &mut Rng) -> Option<Case> {
    let run = function.any_run(3, random)?;
    fix_with_fault(function, run, &[], random)
}

fn omission_beside_new_line(function: &Function, random: &mut Rng) -> Option<Case> {
    let statement = function.any_statement(random)?;
    addition_with_fault(function, statement, &[], random)
}

fn truncation(function: &Function, random: &mut Rng) -> Option<Case> {
    let start = function.any_statement(random)?.start;
    fix_with_fault(function, start..function.lines.end, &[], random)
}

fn any_placeholder(function: &Function, run: &Range<usize>, random: &mut Rng) -> String {
    let indent = function.script.lines[run.start].indent();
    format!(
        "{indent}{}",
        PLACEHOLDERS[random.usize(..PLACEHOLDERS.len())]
    )
}

/// The answer fixes a typo somewhere else, and has `instead` in place of the `lost` lines.
fn fix_with_fault(
    function: &Function,
    lost: Range<usize>,
    instead: &[String],
    random: &mut Rng,
) -> Option<Case> {
    let (line, text) = function.any_typo(random)?;
    let script = function.marked("fix it", &function.with(line..line + 1, &[text]));
    let answer = in_any_style(&function.with(lost, instead), random);
    Some(Case::mistake(script, code(&answer), function.truth()))
}

/// The answer adds a line, right beside which it has `instead` in place of the `lost` lines.
fn addition_with_fault(
    function: &Function,
    lost: Range<usize>,
    instead: &[String],
    random: &mut Rng,
) -> Option<Case> {
    let indent = function.script.lines[lost.start].indent();
    let new = [format!("{indent}play_sound(\"beep\")")];
    let (at, written) = if random.bool() {
        (lost.start, [&new, instead].concat())
    } else {
        (lost.end, [instead, &new].concat())
    };
    Some(Case::mistake(
        function.marked("play a sound", &function.texts(function.lines.clone())),
        code(&in_any_style(&function.with(lost, &written), random)),
        function.script_with(at..at, &new),
    ))
}

fn no_comments(function: &Function, random: &mut Rng) -> Option<Case> {
    let mut kept = Vec::new();
    for line in &function.script.lines[function.lines.clone()] {
        if !line.is_comment() && !line.is_annotation_only() {
            kept.push(line.without_comment().to_owned());
        }
    }
    let lines = &function.script.lines[function.lines.clone()];
    if lines.len() == kept.len() && lines.iter().all(|line| line.comment().is_none()) {
        return None;
    }
    fix_with_fault(function, function.lines.clone(), &kept, random)
}

fn lost_function(function: &Function, random: &mut Rng) -> Option<Case> {
    let below = &function.script.lines[function.lines.end..];
    let next = below.iter().find(|line| line.starts_function())?;
    let end = function.script.statement(next.number).end;
    let (line, text) = function.any_typo(random)?;
    let marked = [
        vec!["#F fix it".to_owned()],
        function.with(line..line + 1, &[text]),
        function.texts(function.lines.end..end),
        vec!["/#".to_owned()],
    ];
    Some(Case::mistake(
        function.script_with(function.lines.start..end, &marked.concat()),
        code(&in_any_style(
            &function.texts(function.lines.clone()),
            random,
        )),
        function.truth(),
    ))
}

fn repeats_above(function: &Function, random: &mut Rng) -> Option<Case> {
    let run = function.any_run(2, random)?;
    let mut start = run.start;
    for _ in 0..random.usize(1..4) {
        start = function.script.previous_statement(start)?;
    }
    let repeated = &function.script.lines[start..run.end];
    if start < function.lines.start || leaves_first_depth(repeated) {
        return None;
    }
    Some(insertion_with(
        function,
        run.clone(),
        start..run.end,
        random,
    ))
}

fn repeats_below(function: &Function, random: &mut Rng) -> Option<Case> {
    let run = function.any_run(2, random)?;
    let next = function.next_sibling(&run)?;
    Some(insertion_with(
        function,
        run.clone(),
        run.start..next.end,
        random,
    ))
}

fn repeats_function(function: &Function, random: &mut Rng) -> Option<Case> {
    let run = function.any_run(2, random)?;
    Some(insertion_with(
        function,
        run,
        function.lines.clone(),
        random,
    ))
}

/// True if a later statement is further out than the first. No model starts its code there.
fn leaves_first_depth(lines: &[Line]) -> bool {
    let mut statements = lines.iter().filter(|line| line.starts_statement());
    statements.any(|line| line.depth() < lines[0].depth())
}

/// The script lacks `missing`, and the answer has all of `written`.
fn insertion_with(
    function: &Function,
    missing: Range<usize>,
    written: Range<usize>,
    random: &mut Rng,
) -> Case {
    let answer = in_any_style(&function.texts(written), random);
    Case::mistake(function.with_gap(missing), code(&answer), function.truth())
}
