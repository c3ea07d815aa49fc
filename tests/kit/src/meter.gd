@tool
extends Node
## Times Godex from outside: its work in each frame, and each of its signal handlers on a script.
## Times are in microseconds.

## Godex's nodes are given this priority, so that the meter runs just before and after them.
const GODEX_PRIORITY: int = 1000

var spent: int = 0
var longest_step: int = 0
var longest_frame: int = 0
var busy_frames: int = 0
## Times a trivial engine call in each handler's place, which shows what the timing itself costs.
var is_dry: bool = false

var _frame_start: int = 0
var _is_busy: bool = false


class FrameHook:
	extends Node

	var on_frame: Callable

	func _process(_delta: float) -> void:
		on_frame.call()


func _ready() -> void:
	_add_hook(GODEX_PRIORITY - 1, _before_godex)
	_add_hook(GODEX_PRIORITY + 1, _after_godex)


## Returns the figures, and sets them back to zero.
func take() -> Dictionary:
	var figures: Dictionary = {}
	for figure: String in ["spent", "longest_step", "longest_frame", "busy_frames"]:
		figures[figure] = get(figure)
		set(figure, 0)
	return figures


## Replaces each handler that Godex's overlay has on this buffer with one that times it.
func time_handlers(edit: CodeEdit) -> void:
	var overlay: Node = edit.get_node("GodexOverlay")
	var sources: Array[Signal] = [
		edit.gui_input, edit.lines_edited_from, edit.text_changed, edit.draw, overlay.draw
	]
	for source: Signal in sources:
		for connection: Dictionary in source.get_connections():
			var handler: Callable = connection["callable"]
			if handler.get_object() == overlay:
				source.disconnect(handler)
				source.connect(func(...arguments: Array) -> void: _handle(handler, arguments))


func _handle(handler: Callable, arguments: Array) -> void:
	if is_dry:
		_time(Callable(self, &"get_instance_id"), [])
		handler.callv(arguments)
	else:
		_time(handler, arguments)


func _time(callable: Callable, arguments: Array) -> void:
	var start: int = Time.get_ticks_usec()
	callable.callv(arguments)
	spent += Time.get_ticks_usec() - start


func _add_hook(priority: int, on_frame: Callable) -> void:
	var hook: FrameHook = FrameHook.new()
	hook.process_priority = priority
	hook.on_frame = on_frame
	add_child(hook)


func _before_godex() -> void:
	_is_busy = false
	for pump: Node in get_tree().get_first_node_in_group(&"godex_plugin").get_children():
		pump.process_priority = GODEX_PRIORITY
		_is_busy = pump.is_processing()
	var now: int = Time.get_ticks_usec()
	if _frame_start != 0:
		longest_frame = maxi(longest_frame, now - _frame_start)
	_frame_start = now


func _after_godex() -> void:
	var step: int = Time.get_ticks_usec() - _frame_start
	if _is_busy:
		spent += step
		longest_step = maxi(longest_step, step)
		busy_frames += 1
