//! Reads and works the Godex panel, and the editor's menus.

use crate::steps::*;

const FIND_DOCK: &str = "
    var dock = EditorInterface.get_base_control().find_child('Godex', true, false)
    await d.frames(3)";

/// Runs the body of a GDScript function, indented by four spaces, in which `dock` is the panel.
pub fn run_in_panel(rig: &Rig, body: &str, args: &str) -> Value {
    rig.run_with(&format!("{FIND_DOCK}{body}"), args)
}

/// Every text that the panel shows, or nothing while it is closed.
pub fn panel_text(rig: &Rig) -> String {
    let body = "
    var texts = []
    for node in dock.find_children('*', 'Control', true, false):
        if not node.is_visible_in_tree():
            continue
        if node is RichTextLabel:
            texts.append(node.get_parsed_text())
        elif node is Tree:
            for item in node.get_root().get_children():
                texts.append(' | '.join([0, 1, 3].map(item.get_text)))
        elif 'text' in node:
            texts.append(node.text)
    return '\\n'.join(texts)";
    run_in_panel(rig, body, "").as_str().unwrap().into()
}

#[track_caller]
pub fn wait_for_panel(rig: &Rig, text: &str) {
    rig.wait_until(|_| panel_text(rig).contains(text));
}

/// Clicks the panel's button that has this text, or whose tooltip starts with it.
#[track_caller]
pub fn click(rig: &Rig, name: &str) {
    let body = "
    for button in dock.find_children('*', 'BaseButton', true, false):
        var has_name = button.text == args or button.tooltip_text.begins_with(args)
        if has_name and button.is_visible_in_tree():
            await d.click(button.get_global_rect().get_center(), MOUSE_BUTTON_LEFT)
            await d.frames(3)
            return true";
    assert_eq!(run_in_panel(rig, body, name), true, "no button {name}");
}

/// Picks from the menu that is open, with the arrow keys and Enter.
#[track_caller]
pub fn pick(rig: &Rig, title: &str) {
    let body = "
    await d.frames(3)
    for menu in d.get_tree().root.find_children('*', 'PopupMenu', true, false):
        for index in menu.item_count if menu.visible else 0:
            if menu.get_item_text(index) == args:
                for step in menu.item_count:
                    if menu.get_focused_item() != index:
                        await d.press('down')
                return await d.press('enter')";
    assert_eq!(rig.run_with(body, title), true, "no menu item {title}");
}

/// Opens the context menu on a line of the script, and returns its titles.
pub fn open_menu_at(rig: &Rig, line: usize) -> String {
    let (x, y) = rig.point_at(line, 3);
    rig.right_click(x, y);
    let body = "
    await d.frames(3)
    for menu in d.get_tree().root.find_children('*', 'PopupMenu', true, false):
        if menu.visible:
            return ' | '.join(range(menu.item_count).map(menu.get_item_text))";
    rig.evaluate(body, ())
}

/// The texts of the editor's toasts.
pub fn toasts(rig: &Rig) -> String {
    let body = "
    await d.frames(3)
    var labels = EditorInterface.get_editor_toaster().find_children('*', 'Label', true, false)
    return '\\n'.join(labels.map(func(label): return label.text))";
    rig.evaluate(body, ())
}
