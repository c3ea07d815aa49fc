@tool
extends EditorPlugin
## Runs the GDScript that `godex_testkit::editor` sends over loopback, and has functions for that
## script to call.

@warning_ignore_start("return_value_discarded", "redundant_await")
@warning_ignore_start("unsafe_call_argument", "unsafe_cast")

## Goes before the body that a test sends. Those are terse, and a project may have made any of these
## warnings an error.
const PREAMBLE: String = """@tool
extends RefCounted
@warning_ignore_start("untyped_declaration", "inferred_declaration", "inference_on_variant")
@warning_ignore_start("unsafe_property_access", "unsafe_method_access")
@warning_ignore_start("unsafe_cast", "unsafe_call_argument")
@warning_ignore_start("unused_parameter", "return_value_discarded", "redundant_await")
func driven(d, edit: CodeEdit, args):
"""

## Holds the objects that a test wants to keep between its calls.
var kept: Dictionary = {}

var _peer: StreamPeerTCP = StreamPeerTCP.new()
## The instance id of the buffer of each script that has been the current tab, by its path.
var _edit_ids: Dictionary[String, int] = {}


func _enter_tree() -> void:
	if not OS.has_environment("GODEX_DRIVER_PORT"):
		return
	var script_editor: ScriptEditor = EditorInterface.get_script_editor()
	script_editor.editor_script_changed.connect(_remember_current_edit.unbind(1))
	_serve.call_deferred()


func frames(count: int) -> void:
	for frame: int in count:
		await get_tree().process_frame


func sleep(seconds: float) -> void:
	await get_tree().create_timer(seconds).timeout


func current_edit() -> CodeEdit:
	var editor: ScriptEditorBase = EditorInterface.get_script_editor().get_current_editor()
	if not editor:
		return null
	return editor.get_base_editor() as CodeEdit


## The buffer of a script that has been the current tab and is still open.
func edit_of(path: String) -> CodeEdit:
	return instance_from_id(_edit_ids.get(path, 0)) as CodeEdit


## Shows the script, focused, with the caret at its end.
func open(path: String) -> CodeEdit:
	# A script that is built into a scene has no file of its own.
	if not path.contains("::"):
		EditorInterface.get_resource_filesystem().update_file(path)
	EditorInterface.set_main_screen_editor("Script")
	var resource: Resource = load(path)
	if resource is Script:
		EditorInterface.edit_script(resource as Script)
	else:
		EditorInterface.edit_resource(resource)
	await frames(2)
	_remember_current_edit()
	var edit: CodeEdit = current_edit()
	edit.grab_focus()
	edit.set_caret_line(edit.get_line_count() - 1)
	edit.set_caret_column(edit.get_line(edit.get_caret_line()).length())
	return edit


## Types one key a frame, or all in this frame.
func type_text(text: String, burst: bool = false) -> void:
	for character: String in text:
		match character:
			"\n":
				send_key(KEY_ENTER)
			"\t":
				send_key(KEY_TAB)
			_:
				send_key(character.to_upper().unicode_at(0), character.unicode_at(0))
		if not burst:
			await frames(1)
	await frames(1)


## Presses keys by Godot's names for them, such as "ctrl+shift+z" or "escape". Returns false if
## Godot has no such name.
func press(keys: String) -> bool:
	var key: Key = OS.find_keycode_from_string("escape" if keys == "esc" else keys)
	if key & KEY_CODE_MASK == 0:
		return false
	send_key(key)
	await frames(2)
	return true


## Presses and releases a key, with its modifiers. On macOS, Command stands for Ctrl.
func send_key(key: int, unicode: int = 0) -> void:
	for pressed: bool in [true, false]:
		var event: InputEventKey = InputEventKey.new()
		event.keycode = (key & KEY_CODE_MASK) as Key
		event.shift_pressed = key & KEY_MASK_SHIFT != 0
		event.alt_pressed = key & KEY_MASK_ALT != 0
		if OS.has_feature("macos"):
			event.meta_pressed = key & KEY_MASK_CTRL != 0
		else:
			event.ctrl_pressed = key & KEY_MASK_CTRL != 0
		event.unicode = unicode
		event.pressed = pressed
		_send(event)


func click(point: Vector2, button: MouseButton) -> void:
	var motion: InputEventMouseMotion = InputEventMouseMotion.new()
	motion.position = point
	motion.global_position = point
	_send(motion)
	for pressed: bool in [true, false]:
		var event: InputEventMouseButton = InputEventMouseButton.new()
		event.position = point
		event.global_position = point
		event.button_index = button
		event.pressed = pressed
		_send(event)
		await frames(1)


func screenshot(path: String) -> bool:
	await frames(2)
	RenderingServer.force_draw()
	return get_viewport().get_texture().get_image().save_png(path) == OK


func _send(event: InputEvent) -> void:
	var edit: CodeEdit = current_edit()
	# Input only reaches the main window, and the script editor may float in its own.
	if edit and edit.get_window() != get_window():
		edit.get_viewport().push_input(event)
	else:
		Input.parse_input_event(event)
		Input.flush_buffered_events()


func _remember_current_edit() -> void:
	var script: Script = EditorInterface.get_script_editor().get_current_script()
	if script and current_edit():
		_edit_ids[script.resource_path] = current_edit().get_instance_id()


## Connects to the test and runs what it sends. Quits when the test hangs up, so that an editor also
## ends with a test that was killed.
func _serve() -> void:
	# This signal first comes once the project is imported and the layout is restored.
	await EditorInterface.get_resource_filesystem().sources_changed
	await frames(5)
	_peer.connect_to_host("127.0.0.1", OS.get_environment("GODEX_DRIVER_PORT").to_int())
	while _poll_status() == StreamPeerTCP.STATUS_CONNECTING:
		await frames(1)
	_peer.set_no_delay(true)
	while _poll_status() == StreamPeerTCP.STATUS_CONNECTED:
		if _peer.get_available_bytes() > 0:
			var request: Array = JSON.parse_string(_peer.get_utf8_string())
			var reply: Array = await _run(request[0], request[1])
			_peer.put_utf8_string(JSON.stringify(reply, "", false))
		else:
			await frames(1)
	get_tree().quit()


func _poll_status() -> int:
	if _peer.poll() != OK:
		return StreamPeerTCP.STATUS_ERROR
	return _peer.get_status()


## Runs the body, and returns its value in an array, which is empty if it does not compile.
func _run(body: String, arguments: Variant) -> Array:
	var script: GDScript = GDScript.new()
	script.source_code = PREAMBLE + body
	if script.reload() != OK:
		return []
	var instance: RefCounted = script.new()
	return [await instance.call(&"driven", self, current_edit(), arguments)]
