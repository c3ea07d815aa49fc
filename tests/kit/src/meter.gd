@tool
extends Node
## Times Godex from outside: its work in each frame, and each signal handler that it has on a script.

## All in microseconds.
var spent: int = 0
var longest_step: int = 0
var longest_frame: int = 0
var busy_frames: int = 0
## Times a trivial engine call in each handler's place, which shows what the timing itself costs.
var is_dry: bool = false

var _frame_start: int = 0
var _is_busy: bool = false


class Stamp:
	extends Node

	var on_frame: Callable

	func _process(_delta: float) -> void:
		on_frame.call()


func _ready() -> void:
	for side: Array in [[999, _before], [1001, _after]]:
		var stamp: Stamp = Stamp.new()
		stamp.process_priority = side[0]
		stamp.on_frame = side[1]
		add_child(stamp)


## Returns the figures since the last call.
func take() -> Dictionary:
	var figures: Dictionary = {}
	for figure: String in ["spent", "longest_step", "longest_frame", "busy_frames"]:
		figures[figure] = get(figure)
		set(figure, 0)
	return figures


func time_handlers(edit: CodeEdit) -> void:
	var overlay: Node = edit.get_node("GodexOverlay")
	for source: Signal in [edit.gui_input, edit.lines_edited_from, edit.text_changed, edit.draw, overlay.draw]:
		for connection: Dictionary in source.get_connections():
			var handler: Callable = connection["callable"]
			if handler.get_object() == overlay:
				source.disconnect(handler)
				source.connect(func(...arguments: Array) -> void: _timed(handler, arguments))


func _timed(handler: Callable, arguments: Array) -> void:
	var timed: Callable = Callable(self, &"get_instance_id") if is_dry else handler
	var given: Array = [] if is_dry else arguments
	var start: int = Time.get_ticks_usec()
	timed.callv(given)
	spent += Time.get_ticks_usec() - start
	if is_dry:
		handler.callv(arguments)


func _before() -> void:
	_is_busy = false
	for pump: Node in get_tree().get_first_node_in_group(&"godex_plugin").get_children():
		pump.process_priority = 1000
		_is_busy = pump.is_processing()
	var now: int = Time.get_ticks_usec()
	longest_frame = maxi(longest_frame, now - _frame_start if _frame_start else 0)
	_frame_start = now


func _after() -> void:
	var step: int = Time.get_ticks_usec() - _frame_start
	if _is_busy:
		spent += step
		longest_step = maxi(longest_step, step)
		busy_frames += 1
