//! The panel's small parts. Text goes in through `add_text`, so nothing that a model writes is ever
//! read as BBCode.

use godex::session::Tone;
use godex::text::markdown::Run;
use godot::classes::control::SizeFlags;
use godot::classes::node::AutoTranslateMode;
use godot::classes::{
    Button, ClassDb, CodeEdit, Control, EditorInterface, GDScriptSyntaxHighlighter, RichTextLabel,
    StyleBoxEmpty,
};
use godot::global::type_string;
use godot::prelude::*;

use crate::link::Listen;
use crate::theme;

/// A longer view scrolls by itself, and so lays out only what is in sight.
const MAX_FITTED_LINES: usize = 200;

/// Adds `child` to `parent`, and gives it back.
pub fn add<Parent: Inherits<Node>, Child: Inherits<Node>>(
    parent: &mut Gd<Parent>,
    child: Gd<Child>,
) -> Gd<Child> {
    let mut parent = parent.clone().upcast::<Node>();
    parent.add_child(&child.clone().upcast::<Node>());
    child
}

/// Lets `control` fill the room that its container has.
pub fn expanded<T: Inherits<Control>>(control: Gd<T>) -> Gd<T> {
    let mut base = control.clone().upcast::<Control>();
    base.set_h_size_flags(SizeFlags::EXPAND_FILL);
    base.set_v_size_flags(SizeFlags::EXPAND_FILL);
    control
}

pub fn button(text: &str, icon: &str, tooltip: &str, pressed: &Callable) -> Gd<Button> {
    let mut button = Button::new_alloc();
    button.set_text(text);
    button.set_button_icon(theme::icon(icon).as_ref());
    button.set_tooltip_text(tooltip);
    button.set_accessibility_name(tooltip);
    if text.is_empty() {
        button.set_theme_type_variation("FlatButton");
    }
    button.listen("pressed", pressed);
    button
}

/// Text that wraps. An engine class or member in it is a link to its help.
pub fn prose(runs: &[Run], tone: Option<Tone>) -> Gd<RichTextLabel> {
    let mut label = RichTextLabel::new_alloc();
    label.set_fit_content(true);
    label.set_selection_enabled(true);
    label.set_context_menu_enabled(true);
    label.set_auto_translate_mode(AutoTranslateMode::DISABLED);
    label.add_theme_stylebox_override("normal", &StyleBoxEmpty::new_gd());
    if let Some(tone) = tone {
        label.push_color(theme::tone_color(tone));
    }
    for run in runs {
        label.push_context();
        add_run(&mut label, run);
        label.pop_context();
    }
    let on_click =
        Callable::from_linked_fn("godex", &label, |topic| open_help(&topic[0].to_string()));
    label.listen("meta_clicked", &on_click);
    label
}

pub fn plain(text: &str, tone: Tone) -> Gd<RichTextLabel> {
    prose(&[Run::Plain(text.into())], Some(tone))
}

/// Read-only code, coloured as in the script editor.
pub fn gdscript(text: &str) -> Gd<CodeEdit> {
    let mut view = monospaced(text);
    view.set_syntax_highlighter(&GDScriptSyntaxHighlighter::new_gd());
    view
}

/// Read-only text in the script editor's font.
pub fn monospaced(text: &str) -> Gd<CodeEdit> {
    let mut view = CodeEdit::new_alloc();
    view.set_editable(false);
    view.set_tab_input_mode(false);
    view.add_theme_color_override("font_readonly_color", theme::color("font_color"));
    view.set_text(text);
    if text.lines().nth(MAX_FITTED_LINES).is_none() {
        view.set_fit_content_height_enabled(true);
        return view;
    }
    view.set_custom_minimum_size(Vector2::new(0.0, theme::scaled(120.0)));
    expanded(view)
}

fn add_run(label: &mut Gd<RichTextLabel>, run: &Run) {
    match run {
        Run::Plain(text) => label.add_text(text),
        Run::Strong(text) => {
            push_font(label, "bold");
            label.add_text(text);
        }
        Run::Code(text) => {
            push_font(label, "source");
            if let Some(topic) = help_topic(text) {
                label.push_color(theme::tone_color(Tone::Busy));
                label.push_meta(&topic.to_variant());
            }
            label.add_text(text);
        }
    }
}

fn push_font(label: &mut Gd<RichTextLabel>, name: &str) {
    if let Some(font) = theme::font(name) {
        label.push_font(&font);
    }
}

fn open_help(topic: &str) {
    let mut editor = EditorInterface::singleton();
    editor.set_main_screen_editor("Script");
    if let Some(mut scripts) = editor.get_script_editor() {
        scripts.goto_help(topic);
    }
}

/// The help page of `Class`, `Class.member` or `Class.method()`, if the engine has it.
fn help_topic(code: &str) -> Option<String> {
    let name = code.split('(').next()?;
    let (class, member) = name.split_once('.').unwrap_or((name, ""));
    let classes = ClassDb::singleton();
    let is_class = classes.class_exists(class);
    if !is_class && !is_built_in_type(class) {
        return None;
    }
    // ClassDB does not list the members of built-in types.
    if !is_class || member.is_empty() {
        return Some(format!("class_name:{class}"));
    }
    // The editor looks for an inherited member's page by itself.
    let kind = if classes.class_has_signal(class, member) {
        "signal"
    } else if classes.class_has_integer_constant(class, member) {
        "constant"
    } else if code.contains('(') || classes.class_has_method(class, member) {
        "method"
    } else {
        "property"
    };
    Some(format!("class_{kind}:{class}:{member}"))
}

fn is_built_in_type(name: &str) -> bool {
    (1..VariantType::MAX.ord()).any(|variant_type| type_string(variant_type.into()) == name)
}
