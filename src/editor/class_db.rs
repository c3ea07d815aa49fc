//! Answers the worker's questions about engine classes.

use std::time::{Duration, Instant};

use godex::project::{EditorQuestion, EditorQuestions, EngineClass};
use godot::classes::ClassDb;
use godot::global::{type_string, var_to_str};
use godot::prelude::*;
use godot::register::info::{MethodFlags, PropertyUsageFlags};

/// No question is started after this much of a frame. The rest wait for the next.
const FRAME_BUDGET: Duration = Duration::from_millis(2);

/// A member as ClassDB describes it.
enum MemberInfo {
    Method(VarDictionary),
    Signal(VarDictionary),
    Property(VarDictionary),
}

/// Call it once in each frame while the worker is busy. That is also what makes its time pass.
pub fn serve(questions: &mut EditorQuestions) {
    questions.start_frame();
    let start = Instant::now();
    while start.elapsed() < FRAME_BUDGET
        && let Some(question) = questions.next_question()
    {
        // A reply fails only if its request was cancelled.
        match question {
            EditorQuestion::Describe { class, reply } => {
                let _ = reply.send(describe(&StringName::from(&class)));
            }
            EditorQuestion::Signature {
                class,
                member,
                reply,
            } => {
                let _ = reply.send(signature(&StringName::from(&class), &member));
            }
            EditorQuestion::MayHave {
                class,
                member,
                reply,
            } => {
                let _ = reply.send(may_have(&class, &StringName::from(&member)));
            }
        }
    }
}

fn may_have(class: &str, member: &StringName) -> bool {
    let database = ClassDb::singleton();
    let class = StringName::from(if database.class_exists(class) {
        class
    } else {
        "Object"
    });
    if has_member(&class, member) {
        return true;
    }
    let descendants = database.get_inheriters_from_class(&class);
    let mut descendants = descendants.as_slice().iter();
    descendants.any(|descendant| has_member(&StringName::from(descendant), member))
}

fn has_member(class: &StringName, member: &StringName) -> bool {
    let mut database = ClassDb::singleton();
    database.class_has_method(class, member)
        || !database.class_get_property_getter(class, member).is_empty()
        || database.class_has_signal(class, member)
        || database.class_has_integer_constant(class, member)
}

fn describe(class: &StringName) -> Option<EngineClass> {
    let database = ClassDb::singleton();
    if !database.class_exists(class) {
        return None;
    }
    let mut members: Vec<String> = own_members(class).iter().map(MemberInfo::name).collect();
    let constants = database
        .class_get_integer_constant_list_ex(class)
        .no_inheritance(true)
        .done();
    members.extend(constants.as_slice().iter().map(GString::to_string));
    Some(EngineClass {
        parent: database.get_parent_class(class).to_string(),
        members,
    })
}

/// `None` for a constant, whose name says it all.
fn signature(class: &StringName, name: &str) -> Option<String> {
    let member = own_members(class)
        .into_iter()
        .find(|member| member.name() == name)?;
    Some(match member {
        MemberInfo::Method(info) => {
            let result = type_name(&field(&info, "return"), "void");
            format!("func {} -> {result}", name_and_parameters(&info))
        }
        MemberInfo::Signal(info) => format!("signal {}", name_and_parameters(&info)),
        MemberInfo::Property(info) => format!("var {}", name_and_type(&info)),
    })
}

/// The methods, signals and properties that the class itself declares.
fn own_members(class: &StringName) -> Vec<MemberInfo> {
    let database = ClassDb::singleton();
    let methods = database
        .class_get_method_list_ex(class)
        .no_inheritance(true)
        .done();
    let signals = database
        .class_get_signal_list_ex(class)
        .no_inheritance(true)
        .done();
    let properties = database
        .class_get_property_list_ex(class)
        .no_inheritance(true)
        .done();
    let mut members: Vec<MemberInfo> = methods.iter_shared().map(MemberInfo::Method).collect();
    members.extend(signals.iter_shared().map(MemberInfo::Signal));
    for property in properties.iter_shared() {
        // The Inspector's groups are listed as properties with no type.
        if field::<i64>(&property, "type") != 0 {
            members.push(MemberInfo::Property(property));
        }
    }
    members
}

impl MemberInfo {
    fn name(&self) -> String {
        let (Self::Method(info) | Self::Signal(info) | Self::Property(info)) = self;
        field(info, "name")
    }
}

/// As in `play(name: StringName = &"", from_end: bool = false)`.
fn name_and_parameters(method: &VarDictionary) -> String {
    let mut parameters = Vec::new();
    for info in list(method, "args") {
        parameters.push(name_and_type(&info.try_to().unwrap_or_default()));
    }
    // The defaults belong to the last parameters.
    let defaults = list(method, "default_args");
    for (parameter, default) in parameters.iter_mut().rev().zip(defaults.iter().rev()) {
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

fn name_and_type(info: &VarDictionary) -> String {
    format!(
        "{}: {}",
        field::<String>(info, "name"),
        type_name(info, "Variant")
    )
}

/// `untyped` is the name for a value that has no type and is not marked as a Variant.
fn type_name(info: &VarDictionary, untyped: &str) -> String {
    let class: StringName = field(info, "class_name");
    let variant_type: i64 = field(info, "type");
    let usage = field::<i64>(info, "usage") as u64;
    if !class.is_empty() {
        class.to_string()
    } else if variant_type != 0 {
        type_string(variant_type).to_string()
    } else if usage & PropertyUsageFlags::NIL_IS_VARIANT.ord() != 0 {
        "Variant".to_owned()
    } else {
        untyped.to_owned()
    }
}

fn list(info: &VarDictionary, key: &str) -> Vec<Variant> {
    match info.get_or_nil(key).try_to::<AnyArray>() {
        Ok(list) => list.iter_shared().collect(),
        Err(_) => Vec::new(),
    }
}

fn field<T: FromGodot + Default>(info: &VarDictionary, key: &str) -> T {
    info.get_or_nil(key).try_to_relaxed().unwrap_or_default()
}
