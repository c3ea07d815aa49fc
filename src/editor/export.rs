//! Keeps the addon out of exported games. Godot leaves it out by itself until a preset
//! asks for `*.md` or `*.cfg`.

use godot::classes::{EditorExportPlugin, IEditorExportPlugin};
use godot::prelude::*;

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorExportPlugin)]
pub struct GodexExport {
    base: Base<EditorExportPlugin>,
}

#[godot_api]
impl IEditorExportPlugin for GodexExport {
    fn get_name(&self) -> GString {
        "Godex".into()
    }

    fn export_file(&mut self, path: GString, _type: GString, _features: PackedStringArray) {
        if path.begins_with("res://addons/godex-cli/") {
            self.base_mut().skip();
        }
    }

    // The bindings require the rest. Godot calls them only on a plugin that asks to customize.

    fn customize_resource(
        &mut self,
        _resource: Gd<Resource>,
        _path: GString,
    ) -> Option<Gd<Resource>> {
        None
    }

    fn customize_scene(&mut self, _scene: Gd<Node>, _path: GString) -> Option<Gd<Node>> {
        None
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        0
    }
}
