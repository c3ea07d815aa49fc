//! Answers with one true statement, while another in the same function is only half typed.

use godex::gdscript::{Line, Script};

use crate::report::{Share, list};
use crate::rig::{Rig, ScriptEdit};
use crate::samples::Sample;

pub fn count_checked(rig: &Rig, samples: &[Sample]) {
    let mut held = Share::default();
    let mut unchecked = Share::default();
    for sample in samples {
        let Some(edit) = edit_while_typing(sample) else {
            continue;
        };
        if !rig.errors(&sample.path, &sample.source).is_empty() {
            continue;
        }
        let (verdict, _) = rig.check(&sample.path, &edit);
        held.count(!verdict.errors.is_empty());
        unchecked.count(verdict.unchecked.is_some());
        if let Some(error) = verdict.errors.first() {
            list(sample, format!("beside a half-typed line: {error}"));
        } else if let Some(reason) = verdict.unchecked {
            list(sample, format!("beside a half-typed line: {reason}"));
        }
    }
    println!(
        "  true statements beside a half-typed one: held back {held}, not checked {unchecked}"
    );
}

/// The answer is one of the body's statements. Above another, the user has begun to type a copy of
/// it. Both choices are the same on every run.
fn edit_while_typing(sample: &Sample) -> Option<ScriptEdit> {
    let script = Script::new(&sample.source);
    let mut statements: Vec<&Line> = script.lines[sample.body.clone()].iter().collect();
    statements.retain(|line| line.starts_statement() && !line.starts_branch());
    let seed = sample.body.start + sample.source.len();
    let copied = statements[seed.checked_rem(statements.len())?];
    statements.retain(|line| line.number != copied.number);
    statements.retain(|line| script.statement(line.number).len() == 1);
    let answer = statements[(seed / 7).checked_rem(statements.len())?];

    let code = copied.code();
    let typed_bytes = code.ceil_char_boundary(1 + seed / 3 % code.len());
    let typed = format!("{}{}", copied.indent(), &code[..typed_bytes]);
    let mut lines: Vec<&str> = script.lines.iter().map(|line| line.text).collect();
    lines.insert(copied.number, &typed);
    let after = lines.join("\n");

    let mut answer_line = answer.number;
    if answer_line > copied.number {
        answer_line += 1;
    }
    lines[answer_line] = "";
    let written = answer_line..answer_line + 1;
    Some(ScriptEdit {
        before: lines.join("\n"),
        after,
        written: vec![written],
    })
}
