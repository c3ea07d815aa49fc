@tool
extends EditorPlugin
## Loads Godex's library and switches it on and off, as a native plugin ignores the Plugins checkbox.
## It sits in a folder that Godot ignores, so that no export holds it, even while the plugin is disabled.
## Any Godot 4 must be able to read it, under any warning settings.

const GROUP: StringName = &"godex_plugin"
const OLDEST_GODOT: int = 0x040600
const FOLDER: String = "res://addons/godex-cli/bin"
const EXTENSION: String = FOLDER + "/godex.gdextension"


func _enter_tree() -> void:
	var problem: String = _load_library()
	if problem.is_empty():
		get_tree().call_group(GROUP, &"switch_on")
	else:
		push_error("Godex cannot start. " + problem)


func _exit_tree() -> void:
	get_tree().call_group(GROUP, &"switch_off")


## Returns what is wrong and how to fix it, or nothing. The library is never unloaded.
func _load_library() -> String:
	if GDExtensionManager.is_extension_loaded(EXTENSION):
		return ""
	var version: Dictionary = Engine.get_version_info()
	if version["hex"] < OLDEST_GODOT:
		return "It needs Godot 4.6 or later, and this is %s. Update Godot." % version["string"]
	var manifest: ConfigFile = ConfigFile.new()
	if manifest.load(EXTENSION) != OK:
		return "%s is missing. Unzip the addon into the project's folder again." % EXTENSION
	if not _has_library(manifest):
		return (
			"This copy has no library for %s on %s. Install the release zip, or run `cargo xtask install` in Godex's source."
			% [OS.get_name(), Engine.get_architecture_name()]
		)
	return "" if GDExtensionManager.load_extension(EXTENSION) == GDExtensionManager.LOAD_STATUS_OK else _refusal()


func _refusal() -> String:
	if OS.has_feature("macos"):
		return (
			'macOS refused its library. Run `xattr -dr com.apple.quarantine "%s"` and restart Godot.'
			% ProjectSettings.globalize_path(FOLDER)
		)
	return "The system refused its library. Unzip the addon again, or run `cargo xtask install` in Godex's source."


func _has_library(manifest: ConfigFile) -> bool:
	var platform: String = OS.get_name().to_lower()
	if platform != "macos":
		platform += "." + Engine.get_architecture_name()
	return FileAccess.file_exists("%s/%s" % [FOLDER, manifest.get_value("libraries", platform, "none")])
