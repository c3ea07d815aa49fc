//! What the soak does in the editor. An answer may land between any two frames, so each edit finds
//! its place and is made in one frame.

use crate::editor::Editor;

/// A part of the line that Godot logs for [`provoke_panic`].
pub const PROVOKED_PANIC: &str = "[panic";

/// Types at the end of the line that holds `line` and one indent.
pub fn type_after(editor: &Editor, line: &str, keys: &str) {
    let body = "
        var line = edit.text.split('\\n').find('\\t' + args[0])
        if line < 0:
            return false
        edit.set_caret_line(line)
        edit.set_caret_column(edit.get_line(line).length())
        await d.type_text(args[1], true)
        return true";
    let is_found: bool = editor.evaluate(body, [line, keys]);
    if !is_found {
        editor.fail(&format!("`{line}` is gone from:\n{}", editor.text()));
    }
}

pub fn put_caret_on(editor: &Editor, line: &str) {
    type_after(editor, line, "");
}

/// Replaces a name in every line, as one undo step.
pub fn rename(editor: &Editor, old: &str, new: &str) {
    let body = "
        edit.begin_complex_operation()
        for line in edit.get_line_count():
            if edit.get_line(line).contains(args[0]):
                edit.set_line(line, edit.get_line(line).replace(args[0], args[1]))
        edit.end_complex_operation()
        await d.frames(1)";
    editor.run_with(body, [old, new]);
}

pub fn set_text(editor: &Editor, text: &str) {
    editor.run_with("edit.text = args\nawait d.frames(2)", text);
}

/// Compiles the text with Godot, and gives the first values of its variables, by their names.
/// `None` if it does not compile.
pub fn compile(editor: &Editor, text: &str) -> Option<serde_json::Value> {
    let body = "
        var script = GDScript.new()
        script.source_code = '@tool\\n' + args
        if script.reload() != OK:
            return null
        var node = script.new()
        var values = {}
        for property in script.get_script_property_list():
            if property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE:
                values[property.name] = node.get(property.name)
        node.free()
        return values";
    editor.evaluate(body, text)
}

/// Frees the panel's list, which Godex updates while a request runs, and waits for the panic.
pub fn provoke_panic(editor: &Editor) {
    let panics = editor.log().matches(PROVOKED_PANIC).count();
    let body = "
        var dock = EditorInterface.get_base_control().find_child('Godex', true, false)
        dock.make_visible()
        while dock.find_children('*', 'Tree', true, false).is_empty():
            await d.frames(1)
        dock.find_children('*', 'Tree', true, false)[0].free()";
    editor.run(body);
    editor.wait_until(|editor| editor.log().matches(PROVOKED_PANIC).count() > panics);
}
