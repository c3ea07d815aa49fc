//! The panel's small parts. Text goes in through `add_text`, so nothing that a model writes is ever BBCode.

use godex::text::markdown::Run;
use godot::classes::control::SizeFlags;
use godot::classes::node::AutoTranslateMode;
use godot::classes::{
    Button, ClassDb, CodeEdit, Control, EditorInterface, GDScriptSyntaxHighlighter, RichTextLabel,
};
use godot::prelude::*;

use crate::inbox::Listen;
use crate::theme::{self, Tone};

/// A longer view scrolls by itself, and so lays out only what is in sight.
const FITTED_LINES: usize = 200;

pub fn add<Parent: Inherits<Node>, Child: Inherits<Node>>(
    parent: &mut Gd<Parent>,
    child: Gd<Child>,
) -> Gd<Child> {
    parent
        .clone()
        .upcast::<Node>()
        .add_child(&child.clone().upcast::<Node>());
    child
}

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
    button.set_theme_type_variation(if text.is_empty() { "FlatButton" } else { "" });
    button.listen("pressed", pressed);
    button
}

pub fn prose(runs: &[Run], tone: Option<Tone>) -> Gd<RichTextLabel> {
    let mut label = RichTextLabel::new_alloc();
    label.set_fit_content(true);
    label.set_selection_enabled(true);
    label.set_context_menu_enabled(true);
    label.set_auto_translate_mode(AutoTranslateMode::DISABLED);
    label.add_theme_stylebox_override("normal", &godot::classes::StyleBoxEmpty::new_gd());
    tone.into_iter()
        .for_each(|tone| label.push_color(tone.color()));
    for run in runs {
        label.push_context();
        let text = match run {
            Run::Plain(text) => text,
            Run::Strong(text) => {
                theme::font("bold")
                    .into_iter()
                    .for_each(|font| label.push_font(&font));
                text
            }
            Run::Code(text) => {
                theme::font("source")
                    .into_iter()
                    .for_each(|font| label.push_font(&font));
                if let Some(topic) = help_topic(text) {
                    label.push_color(Tone::Busy.color());
                    label.push_meta(&topic.to_variant());
                }
                text
            }
        };
        label.add_text(text);
        label.pop_context();
    }
    let open_help = |arguments: &[&Variant]| {
        let mut editor = EditorInterface::singleton();
        editor.set_main_screen_editor("Script");
        editor
            .get_script_editor()
            .into_iter()
            .for_each(|mut scripts| scripts.goto_help(&arguments[0].to_string()));
    };
    let open_help = Callable::from_linked_fn("godex", &label, open_help);
    label.listen("meta_clicked", &open_help);
    label
}

pub fn plain(text: &str, tone: Option<Tone>) -> Gd<RichTextLabel> {
    prose(&[Run::Plain(text.into())], tone)
}

/// Read-only text in the script editor's font.
pub fn code(text: &str, is_gdscript: bool) -> Gd<CodeEdit> {
    let mut view = CodeEdit::new_alloc();
    view.set_editable(false);
    view.set_tab_input_mode(false);
    view.add_theme_color_override("font_readonly_color", theme::color("font_color"));
    if is_gdscript {
        view.set_syntax_highlighter(&GDScriptSyntaxHighlighter::new_gd());
    }
    view.set_text(text);
    if text.lines().nth(FITTED_LINES).is_none() {
        view.set_fit_content_height_enabled(true);
        return view;
    }
    view.set_custom_minimum_size(Vector2::new(0.0, theme::scaled(120.0)));
    expanded(view)
}

/// The help page of `Class`, `Class.member` or `Class.method()`, if the engine has it.
fn help_topic(code: &str) -> Option<String> {
    let name = code.split('(').next()?;
    let (class, member) = name.split_once('.').unwrap_or((name, ""));
    let classes = ClassDb::singleton();
    let is_built_in =
        || (1..VariantType::MAX.ord()).any(|kind| godot::global::type_string(kind.into()) == class);
    if !classes.class_exists(class) {
        return is_built_in().then(|| format!("class_name:{class}"));
    }
    // The editor looks for an inherited member's page by itself.
    let kind = match () {
        () if member.is_empty() => return Some(format!("class_name:{class}")),
        () if classes.class_has_signal(class, member) => "signal",
        () if classes.class_has_integer_constant(class, member) => "constant",
        () if code.contains('(') || classes.class_has_method(class, member) => "method",
        () => "property",
    };
    Some(format!("class_{kind}:{class}:{member}"))
}
