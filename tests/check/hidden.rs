//! What is left out of a compile never hides an error.
//!
//! Each edit breaks code that it does not touch. The check must find what Godot finds in the whole
//! script, whether the script is short or long.

use std::collections::BTreeSet;

use crate::diffs::{parse, show};
use crate::projects::{PATH, game, strict};
use crate::rig::Rig;

#[track_caller]
fn check(diff: &str) {
    check_in(&game(), diff);
}

#[track_caller]
fn check_in(rig: &Rig, diff: &str) {
    let edit = parse(diff);
    assert_eq!(rig.errors(PATH, &edit.before), [], "before the edit");
    let errors = rig.errors(PATH, &edit.after);
    assert_ne!(errors, [], "the edit breaks nothing");
    let expected: BTreeSet<usize> = errors.iter().map(|error| error.line).collect();

    for edit in [edit.in_long_script(), edit] {
        let (verdict, _) = rig.check(PATH, &edit);
        let found: BTreeSet<usize> = verdict.errors.iter().map(|error| error.line).collect();
        assert_eq!(found, expected, "{}instead of {errors:#?}", show(&verdict));
        assert_eq!(verdict.unchecked, None);
    }
}

#[test]
fn a_constructor_called_by_its_class_name() {
    check(
        "class_name Bullet\n\
         -func _init():\n\
         +func _init(speed):\n\
         \tpass\n\
         func split():\n\
         \tprint(Bullet.new())",
    );
}

#[test]
fn a_constructor_called_by_a_bare_new() {
    check(
        "-func _init():\n\
         +func _init(speed):\n\
         \tpass\n\
         static func make() -> Object:\n\
         \treturn new()",
    );
}

#[test]
fn an_inner_classes_first_constructor() {
    check(
        "class Inner:\n\
         \tvar size\n\
         +\tfunc _init(n):\n\
         +\t\tsize = n\n\
         func b():\n\
         \tprint(Inner.new())",
    );
}

#[test]
fn a_constructor_called_by_super() {
    check(
        "class A:\n\
         -\tfunc _init(n):\n\
         +\tfunc _init(n, m):\n\
         \t\tpass\n\
         class B extends A:\n\
         \tvar size\n\
         \tfunc _init():\n\
         \t\tsuper(1)",
    );
}

#[test]
fn an_inherited_constructor_in_an_initial_value() {
    check(
        "class A:\n\
         \tvar size\n\
         -\tfunc _init(n):\n\
         -\t\tsize = n\n\
         class B extends A:\n\
         \tpass\n\
         var made = B.new(1)",
    );
}

#[test]
fn an_iterator_called_by_for() {
    check(
        "class Walk:\n\
         \tfunc _iter_init(_state): return true\n\
         \tfunc _iter_next(_state): return true\n\
         -\tfunc _iter_get(_state) -> Vector2:\n\
         +\tfunc _iter_get(_state) -> Vector2i:\n\
         \t\treturn Vector2()\n\
         func b(walk: Walk):\n\
         \tfor step in walk:\n\
         \t\tstep.normalized()",
    );
}

#[test]
fn a_member_after_a_semicolon() {
    check("-var a := 1; var b := 2\n+var a := 1\nfunc c():\n\tprint(b)");
}

#[test]
fn a_member_on_the_line_of_extends() {
    check("-extends Node; var a := 1\n+extends Node; var b := 1\nfunc c():\n\tprint(a)");
}

#[test]
fn a_type_that_passes_through_the_line_of_extends() {
    check("extends Node; var a := B\n-const B = Vector2()\n+const B = 1\nfunc c():\n\tprint(a.x)");
}

#[test]
fn a_type_that_passes_through_many_variables() {
    let mut diff = String::from("func use():\n\tprint(v0.x)\n");
    for index in 0..30 {
        diff += &format!("var v{index} := v{}\n", index + 1);
    }
    check(&(diff + "-var v30 := Vector2()\n+var v30 := 1"));
}

#[test]
fn a_type_that_passes_through_a_signature() {
    check(
        "-const Kind = preload(\"enemy.gd\")\n\
         +const Kind = preload(\"game.gd\")\n\
         func make() -> Kind:\n\
         \treturn null\n\
         func b():\n\
         \tvar made: Node2D = make()",
    );
}

#[test]
fn a_type_that_passes_through_a_default_value() {
    check(
        "-const START = 1\n+const START = \"a\"\nfunc a(from := START):\n\tpass\nfunc b():\n\ta(2)",
    );
}

#[test]
fn a_constants_value() {
    check("-const A = 1\n+const A = 2\nconst B = A\nfunc c():\n\tprint({B: 1, 2: 2})");
}

#[test]
fn an_inferred_return_type() {
    check(
        "func a():\n\
         -\treturn {}\n\
         +\treturn []\n\
         func b():\n\
         \treturn a()\n\
         func c():\n\
         \tprint(b()[\"key\"])",
    );
}

#[test]
fn the_inferred_return_type_of_a_function_that_the_answer_calls() {
    check(
        "func a():\n\
         \treturn []\n\
         func b():\n\
         \treturn a()\n\
         func c():\n\
         \tpass\n\
         +\tprint(b()[\"key\"])",
    );
}

#[test]
fn an_untyped_variable_that_loses_an_assignment() {
    check("var data = []\nfunc a():\n\tprint(1)\n-\tdata = {}\nfunc b():\n\tprint(data[\"key\"])");
}

#[test]
fn an_await_beside_a_lambdas() {
    check(
        "signal s\n\
         func a() -> int:\n\
         \tprint(func(): await s)\n\
         +\tawait s\n\
         \treturn 1\n\
         func b():\n\
         \tprint(a())",
    );
}

#[test]
fn a_function_that_is_no_longer_static() {
    check("-static func a():\n+func a():\n\tpass\nstatic func b():\n\ta()");
}

#[test]
fn a_variable_that_is_no_longer_static() {
    check("-static var a := 1\n+var a := 1\nstatic func b():\n\tprint(a)");
}

#[test]
fn a_removed_class_name() {
    check("-class_name Bullet\nfunc a():\n\tvar other: Bullet");
}

#[test]
fn a_first_extends() {
    check("+extends Node\nfunc a():\n\tprint(get_reference_count())");
}

#[test]
fn an_inner_classes_first_extends() {
    check(
        "class Inner:\n+\textends Node\n\tvar size\n\tfunc a():\n\t\tprint(get_reference_count())",
    );
}

#[test]
fn a_base_class_behind_a_constant() {
    check(
        "-const Base = preload(\"enemy.gd\")\n\
         +const Base = preload(\"game.gd\")\n\
         class Inner extends Base:\n\
         \tvar size\n\
         \tfunc a():\n\
         \t\tprint(health)",
    );
}

#[test]
fn a_removed_inner_class() {
    check("-class Inner:\n-\tvar size\nfunc a():\n\tprint(Inner.new())");
}

#[test]
fn a_new_inner_class_that_takes_a_members_name() {
    check("+class a:\n+\tpass\nfunc a():\n\tpass");
}

#[test]
fn a_new_inner_class_that_takes_in_members() {
    check("class A:\n\tvar size\n+class B:\n\tvar count\n\tfunc c():\n\t\tprint(size)");
}

#[test]
fn a_member_that_moves_to_another_class() {
    check(
        "class A:\n\
         \tvar size\n\
         -\tvar count\n\
         \tfunc c():\n\
         \t\tprint(count)\n\
         class B:\n\
         \tvar size\n\
         +\tvar count",
    );
}

#[test]
fn a_value_of_a_named_enum() {
    check(
        "-enum State { IDLE, RUN }\n\
         +enum State { IDLE }\n\
         const Alias = State\n\
         func a():\n\
         \tprint(Alias.RUN)",
    );
}

#[test]
fn an_override_of_a_changed_method() {
    check(
        "class A:\n\
         -\tfunc f():\n\
         +\tfunc f(n):\n\
         \t\tpass\n\
         class B extends A:\n\
         \tvar size\n\
         \tfunc f():\n\
         \t\tpass",
    );
}

#[test]
fn a_new_member_that_a_subclass_has() {
    check("class A:\n\tvar size\n+\tvar count\nclass B extends A:\n\tvar other\n\tvar count");
}

#[test]
fn a_changed_setter_function() {
    check("var hp: int: set = set_hp\n-func set_hp(value):\n+func set_hp(value, by):\n\tpass");
}

#[test]
fn a_name_in_a_getter() {
    check("-var base := 1\nvar hp: int:\n\tget:\n\t\treturn base");
}

#[test]
fn a_changed_signal() {
    check("-signal died\n+var died := 1\nfunc a():\n\tdied.emit()");
}

#[test]
fn a_removed_method_that_another_script_requires() {
    check(
        "extends Figure\n\
         func area() -> int:\n\
         \treturn 1\n\
         -func sides() -> int:\n\
         -\treturn 3\n\
         func other():\n\
         \tpass",
    );
}

#[test]
fn a_removed_method_that_an_inner_class_requires() {
    check(
        "@abstract class A:\n\
         \tvar size\n\
         \t@abstract func f()\n\
         class B extends A:\n\
         \tvar count\n\
         -\tfunc f():\n\
         -\t\tpass",
    );
}

#[test]
fn a_new_class_that_lacks_an_abstract_method() {
    check("@abstract class A:\n\tvar size\n\t@abstract func f()\n+class B extends A:\n+\tpass");
}

#[test]
fn a_class_that_becomes_abstract() {
    check("+@abstract\nclass A:\n\tvar size\nfunc b():\n\tprint(A.new())");
}

#[test]
fn a_variable_that_loses_its_onready() {
    check("extends Node\n-@onready\nvar body = $Body");
}

#[test]
fn a_copy_of_a_function() {
    check("func a():\n\tpass\n+func a():\n+\tpass");
}

#[test]
fn a_deleted_function() {
    check("-func a():\n-\tpass\nfunc b():\n\ta()");
}

#[test]
fn a_deleted_local_variable() {
    check("func a():\n-\tvar n := 1\n\tprint(n)");
}

#[test]
fn a_deleted_header_that_joins_two_functions() {
    check("func a():\n\tpass\n-func b(n):\n\tprint(n)");
}

#[test]
fn a_deletion_that_leaves_an_annotation_at_the_end() {
    check("extends Node\n@rpc\n-func a():\n-\tpass");
}

#[test]
fn a_blank_after_a_backslash() {
    check("func a():\n\tpass\n+\tvar n = 1 + \\ \n+\t2");
}

#[test]
fn a_warning_that_is_no_longer_ignored() {
    check(
        "@warning_ignore_start(\"inference_on_variant\")\n\
         var size\n\
         +@warning_ignore_restore(\"inference_on_variant\")\n\
         func a(data: Dictionary):\n\
         \tvar n := data.get(1)",
    );
}

#[test]
fn a_variable_whose_other_mentions_are_not_uses() {
    check_in(
        &strict(),
        "var _n := 1\n\
         func a() -> void:\n\
         \tprint(1)\n\
         -\tprint(_n)\n\
         func b() -> void:\n\
         \tprint(\"_n\")",
    );
}

#[test]
fn a_signal_that_loses_its_last_use() {
    check_in(
        &strict(),
        "signal died\n\
         func a() -> void:\n\
         \tprint(1)\n\
         -\tdied.emit()\n\
         func b() -> void:\n\
         \tprint(\"died\")",
    );
}

#[test]
fn methods_that_are_left_out_do_not_count_as_unimplemented() {
    game().passes(
        "extends Figure\n\
         func area() -> int:\n\
         \treturn 1\n\
         func sides() -> int:\n\
         \treturn 3\n\
         -func other():\n\
         +func renamed():\n\
         \tpass",
    );
}
