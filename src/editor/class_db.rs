//! Answers the checker's questions about engine classes.

use std::time::{Duration, Instant};

use godex::project::EditorQuestion;
use godex::project::EditorQuestions;
use godex::project::EngineClass;
use godot::classes::ClassDb;
use godot::global::{type_string, var_to_str};
use godot::prelude::*;
use godot::register::info::{MethodFlags, PropertyUsageFlags};

/// No question is started after this much of a frame; the rest wait for the next.
const BUDGET: Duration = Duration::from_millis(2);

pub fn serve(questions: &mut EditorQuestions) {
    let start = Instant::now();
    questions.start_frame();
    while start.elapsed() < BUDGET
        && let Some(question) = questions.next_question()
    {
        // A reply fails only if its request was cancelled.
        match question {
            EditorQuestion::Describe { class, reply } => {
                drop(reply.send(describe(&StringName::from(&class))))
            }
            EditorQuestion::Signature {
                class,
                member,
                reply,
            } => {
                drop(reply.send(signature(&StringName::from(&class), &member)));
            }
            EditorQuestion::MayHave {
                class,
                member,
                reply,
            } => {
                let _ = reply.send(may_have(
                    &StringName::from(&class),
                    &StringName::from(&member),
                ));
            }
        }
    }
}

fn may_have(class: &StringName, member: &StringName) -> bool {
    let mut database = ClassDb::singleton();
    let class = if database.class_exists(class) {
        class
    } else {
        &StringName::from("Object")
    };
    let children = database.get_inheriters_from_class(class);
    let mut has = |class: &StringName| {
        database.class_has_method(class, member)
            || !database.class_get_property_getter(class, member).is_empty()
            || database.class_has_signal(class, member)
            || database.class_has_integer_constant(class, member)
    };
    has(class)
        || children
            .as_slice()
            .iter()
            .any(|child| has(&StringName::from(child)))
}

fn describe(class: &StringName) -> Option<EngineClass> {
    let database = ClassDb::singleton();
    if !database.class_exists(class) {
        return None;
    }
    let key = "name".to_variant();
    let constants = database
        .class_get_integer_constant_list_ex(class)
        .no_inheritance(true)
        .done();
    let members = declarations(class).filter_map(|(_, info)| Some(info.get(&key)?.to_string()));
    let members = members
        .chain(constants.as_slice().iter().map(GString::to_string))
        .collect();
    Some(EngineClass {
        parent: database.get_parent_class(class).to_string(),
        members,
    })
}

/// `None` for a constant, whose name says it all.
fn signature(class: &StringName, member: &str) -> Option<String> {
    let (key, name) = ("name".to_variant(), Some(member.to_variant()));
    let (keyword, info) = declarations(class).find(|(_, info)| info.get(&key) == name)?;
    Some(match keyword {
        "func" => format!(
            "func {} -> {}",
            call(&info),
            type_name(&field(&info, "return"), "void")
        ),
        "signal" => format!("signal {}", call(&info)),
        _ => format!("var {}", typed(&info)),
    })
}

/// The class's own methods, signals and properties, each with the keyword that would declare it.
fn declarations(class: &StringName) -> impl Iterator<Item = (&'static str, VarDictionary)> {
    let database = ClassDb::singleton();
    let lists = [
        (
            "func",
            database
                .class_get_method_list_ex(class)
                .no_inheritance(true)
                .done(),
        ),
        (
            "signal",
            database
                .class_get_signal_list_ex(class)
                .no_inheritance(true)
                .done(),
        ),
        (
            "var",
            database
                .class_get_property_list_ex(class)
                .no_inheritance(true)
                .done(),
        ),
    ];
    let all = lists
        .into_iter()
        .flat_map(|(keyword, list)| (0..list.len()).map(move |index| (keyword, list.at(index))));
    // The Inspector's groups are listed as properties with no type.
    all.filter(|(keyword, info)| *keyword != "var" || field::<i64>(info, "type") != 0)
}

/// As in `play(name: StringName = &"", from_end: bool = false)`.
fn call(method: &VarDictionary) -> String {
    let list = |key| {
        method
            .get(key)
            .and_then(|list| list.try_to::<AnyArray>().ok())
    };
    let list = |key| list(key).map_or_else(Vec::new, |list| list.iter_shared().collect::<Vec<_>>());
    let mut parameters: Vec<_> = list("args")
        .iter()
        .filter_map(|info| Some(typed(&info.try_to().ok()?)))
        .collect();
    for (parameter, default) in parameters
        .iter_mut()
        .rev()
        .zip(list("default_args").iter().rev())
    {
        *parameter += &format!(" = {}", var_to_str(default));
    }
    if field::<i64>(method, "flags") as u64 & MethodFlags::VARARG.ord() != 0 {
        parameters.push("...".to_owned());
    }
    format!(
        "{}({})",
        field::<String>(method, "name"),
        parameters.join(", ")
    )
}

fn typed(info: &VarDictionary) -> String {
    format!(
        "{}: {}",
        field::<String>(info, "name"),
        type_name(info, "Variant")
    )
}

fn type_name(info: &VarDictionary, untyped: &str) -> String {
    let is_variant =
        field::<i64>(info, "usage") as u64 & PropertyUsageFlags::NIL_IS_VARIANT.ord() != 0;
    match (
        field::<StringName>(info, "class_name"),
        field::<i64>(info, "type"),
    ) {
        (class, _) if !class.is_empty() => class.to_string(),
        (_, 0) if is_variant => "Variant".to_owned(),
        (_, 0) => untyped.to_owned(),
        (_, kind) => type_string(kind).to_string(),
    }
}

fn field<T: FromGodot + Default>(info: &VarDictionary, key: &str) -> T {
    info.get(key)
        .and_then(|value| value.try_to_relaxed().ok())
        .unwrap_or_default()
}
