use super::*;
use crate::change::answer::Body;
use crate::request::marker::{self, Reading};
use crate::text::document::Document;

fn planned(
    text: &str,
    answer: &str,
    declarations: &[&str],
    base: Proposal,
) -> Result<(String, Plan), Flaw> {
    let document = Document::new(text);
    let closed = |line| match marker::read(&document, line) {
        Some(Reading::Closed(marker)) => Some(marker),
        _ => None,
    };
    let marker = (0..document.lines().len()).find_map(closed).unwrap();
    let (target, script) = (
        Target::of_marker(&document, &marker, None).unwrap(),
        document.script(),
    );
    let code = fit::lines(
        &Body::Code(answer.into()),
        &target.code(&script),
        &marker.prompt,
    )?;
    let plan = plan(
        &script,
        &target,
        &Proposal {
            code,
            declarations: members(declarations)?,
            ..base
        },
        Style::Tabs,
    )?;
    Ok((plan.applied_to(&script).join("\n"), plan))
}

fn members(texts: &[&str]) -> Result<Vec<Declaration>, Flaw> {
    declare::read(&Vec::from_iter(texts.iter().map(|text| text.to_string())))
}

/// `@` in `text` is a marker, and `expected` is what stands in place of its line.
#[track_caller]
fn inserts(text: &str, answer: &str, expected: &str) {
    let (before, after) = text.split_once('@').unwrap();
    let (result, _) = planned(
        &format!("{before}#I x /#{after}"),
        answer,
        &[],
        Proposal::default(),
    )
    .unwrap();
    assert_eq!(
        result,
        format!("{}{expected}{after}", before.trim_end_matches([' ', '\t']))
    );
}

#[track_caller]
fn declares(text: &str, declarations: &[&str], expected: &str) {
    assert_eq!(
        planned(text, "use()", declarations, Proposal::default())
            .unwrap()
            .0,
        expected
    );
}

const DEEP: &str = "func a():\n\tif b:\n\t\t@\n";

#[test]
fn the_answer_takes_the_files_indentation() {
    for answer in [
        "if c:\n    d\ne",
        "if c:\n  d\ne",
        "\t\t\tif c:\n\t\t\t\td\n\t\t\te",
        "if c:\n\td\ne",
    ] {
        inserts(DEEP, answer, "\t\tif c:\n\t\t\td\n\t\te");
    }
    inserts(
        "func a():\n  if b:\n    @\n",
        "if c:\n\td",
        "    if c:\n      d",
    );
    inserts(DEEP, "c = [\n    1,\n]", "\t\tc = [\n\t\t\t1,\n\t\t]");
    inserts(
        DEEP,
        "c = '''\n    é\n\n '''\nd",
        "\t\tc = '''\n    é\n\n '''\n\t\td",
    );
}

#[test]
fn a_first_line_that_lost_its_indent_gets_it_back() {
    inserts(DEEP, "c\n\t\td", "\t\tc\n\t\td");
    inserts(DEEP, "if c:\n\t\t\td", "\t\tif c:\n\t\t\td");
    inserts(
        DEEP,
        "if c:\n            d\n        e",
        "\t\tif c:\n\t\t\td\n\t\te",
    );
    inserts(
        DEEP,
        "if c:\n            if d:\n                e",
        "\t\tif c:\n\t\t\tif d:\n\t\t\t\te",
    );
    inserts(DEEP, "# note\n\t\tc", "\t\t# note\n\t\tc");
    inserts(DEEP, "c = [\n\t\t\t1,\n\t\t]", "\t\tc = [\n\t\t\t1,\n\t\t]");
    inserts(
        DEEP,
        "if c:\n    if d:\n        e",
        "\t\tif c:\n\t\t\tif d:\n\t\t\t\te",
    );
}

#[test]
fn a_carelessly_indented_marker_still_lands_where_it_must() {
    inserts("func a():\n@\n", "b", "\tb");
    inserts("func a():\n\tb\n@\n\tc\n", "d", "\td");
    inserts("func a():\n\tb\n@\n", "c()", "\tc()");
    inserts(
        "func a():\n\tb\n\n\t@\n",
        "func c():\n\td",
        "func c():\n\td",
    );
    inserts(
        "func a():\n\tif b:\n\t\tc\n\t\t@\n\td\n",
        "else:\n\te",
        "\telse:\n\t\te",
    );
    inserts("func a():\n\tif b:\n\t\tc\n\t@\n", "d", "\td");
    inserts("func a():\n\tb\n@\n", "var c", "var c");
    inserts(
        "class A:\n\tfunc a():\n\t\tb\n\t\t@\n",
        "func c(): pass",
        "\tfunc c(): pass",
    );
    inserts("var a = [\n\t1,\n\t@\n]\n", "2,\n3,", "\t2,\n\t3,");
}

#[test]
fn an_answer_may_not_swallow_the_rest_of_its_function() {
    let result = planned(
        "func a():\n\t#I x /#\n\tb\n",
        "\tc()\nfunc c():\n\tpass",
        &[],
        Proposal::default(),
    );
    assert_eq!(result.unwrap_err(), Flaw::LeavesScope);
}

#[test]
fn only_changed_lines_are_written() {
    let (result, plan) = planned(
        "#F\n\na\nb\n\t\nc\n/#\nd",
        "a\nB\n\nc",
        &[],
        Proposal::default(),
    )
    .unwrap();
    assert_eq!(result, "\na\nB\n\t\nc\nd");
    assert_eq!(
        (plan.written.first(), plan.written.len(), plan.result),
        (Some(&(2..3)), 1, 1..5)
    );
}

#[test]
fn a_block_at_the_end_gets_the_final_newline() {
    for text in ["#F\na\n/#", "#F\na\n/#\n", "#F /#\na", "#I x /#"] {
        assert_eq!(
            planned(text, "b", &[], Proposal::default()).unwrap().0,
            "b\n"
        );
    }
}

#[test]
fn declarations_follow_the_style_guide() {
    let all = [
        "func h():\n    pass",
        "var v",
        "signal s\nconst C = 1",
        "@onready var o = $O",
    ];
    declares(
        "extends Node\n\nvar a\n\n\nfunc f():\n\t#I x /#\n",
        &all,
        "extends Node\n\nsignal s\n\nconst C = 1\n\nvar a\nvar v\n\n@onready var o = $O\n\n\nfunc f():\n\tuse()\n\n\nfunc h():\n\tpass\n",
    );
    declares(
        "func f():\n  #I x /#\n  pass",
        &["var v"],
        "var v\n\n\nfunc f():\n  use()\n  pass",
    );
    declares(
        "var a\nclass B:\n\tfunc f():\n\t\t#I x /#\n",
        &["var a"],
        "var a\nclass B:\n\tvar a\n\n\n\tfunc f():\n\t\tuse()\n",
    );
    declares(
        "func f():\n\t#I x /#\n#F\nfunc g(): pass\n/#\n",
        &["func h(): pass"],
        "func f():\n\tuse()\n#F\nfunc g(): pass\n/#\n\n\nfunc h(): pass\n",
    );
    declares(
        "## Doc\nvar a\nfunc f():\n\t#I x /#\n",
        &["var v"],
        "## Doc\nvar a\n\nvar v\n\n\nfunc f():\n\tuse()\n",
    );
    declares(
        "func _ready(): pass\n\n\nfunc f():\n\t#I x /#\n",
        &["func _draw(): pass"],
        "func _ready(): pass\n\n\nfunc _draw(): pass\n\n\nfunc f():\n\tuse()\n",
    );
    assert_eq!(
        members(&["print(1)"]),
        Err(Flaw::NotAMember("print(1)".into()))
    );
}

#[test]
fn nothing_is_declared_twice() {
    let text = "var a = 1\nvar b = 1\nfunc f():\n\t#I x /#\n";
    let (result, plan) = planned(
        text,
        "c",
        &["var a = 1", "var b = 2", "var b = 3"],
        Proposal::default(),
    )
    .unwrap();
    assert_eq!(result, text.replace("#I x /#", "c"));
    assert!(matches!(&plan.refused[..], [refusal] if refusal.contains("`b`")));
}

#[test]
fn a_revision_owns_what_it_declared_until_the_user_edits_it() {
    let earlier = members(&["var speed = 1", "var spare = 1", "var mine = 1"]).unwrap();
    let text = "var speed = 1\nvar spare = 1\nvar mine = 5\nfunc f():\n\t#I x /#\n";
    let revise = |roll_back| {
        let base = Proposal {
            earlier: earlier.clone(),
            roll_back,
            ..Proposal::default()
        };
        planned(text, "speed", &["var speed = 2", "var mine = 2"], base)
            .unwrap()
            .0
    };
    assert_eq!(
        revise(false),
        "var speed = 2\nvar spare = 1\nvar mine = 5\nfunc f():\n\tspeed\n"
    );
    assert_eq!(
        revise(true),
        "var speed = 2\nvar mine = 5\nfunc f():\n\tspeed\n"
    );
}
