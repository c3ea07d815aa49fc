extends Node
## An autoload for the example game. Runs the check that the command line names, and prints whether
## it passed.

var _player: Player


func _ready() -> void:
	await _frames(2)
	var game: Node = get_tree().current_scene
	# The game would start over when the player dies.
	game.set_process(false)
	_player = game.get_node("%Player")
	print("Check passed: ", await call(OS.get_cmdline_user_args()[0]))
	get_tree().quit()


func faces_travel() -> bool:
	var body: Node2D = _player.get_node("%Body")
	Input.action_press("move_down")
	await _frames(40)
	Input.action_release("move_down")
	await _frames(20)
	return absf(angle_difference(body.global_rotation, PI / 2)) < 0.1


func dashes_at_full_health() -> bool:
	Input.action_press("move_down")
	var walking: int = await _speed()
	Input.action_press("dash")
	var dashing: int = await _speed()
	_player.health -= 1
	var dashing_when_hurt: int = await _speed()
	return walking == 260 and dashing == 520 and dashing_when_hurt == 260


func is_safe_after_a_hit() -> bool:
	_player.take_damage(1)
	var plays: bool = _player.animation.current_animation == "hurt"
	await _seconds(0.3)
	_player.take_damage(1)
	var is_spared: bool = _player.health == 2
	await _seconds(1.0)
	_player.take_damage(1)
	return plays and is_spared and _player.health == 1


func dies_once() -> bool:
	if not _player.has_signal("died"):
		return false
	var deaths: Array[int] = []
	_player.connect("died", func() -> void: deaths.append(_player.health))
	for hit: int in 3:
		_player.take_damage(2)
	return deaths == [0] and _player.health == 0


func stops_at_walls() -> bool:
	for push: int in 2:
		_player.knock_back(_player.position + Vector2.RIGHT)
		await _frames(2)
	return _player.position.x > 0 and _player.position.x < 30


func adds_the_bonus() -> bool:
	_player.reward()
	_player.health -= 1
	_player.reward()
	return Score.points == Score.FULL_HEALTH_BONUS and Score.best == Score.points


func finds_the_nearest_coin() -> bool:
	if not _player.has_method("nearest_coin"):
		return false
	_player.position = Vector2(640, 200)
	var is_right: bool = _player.call("nearest_coin") == _player.get_node("../Coins/Coin4")
	get_tree().call_group("coins", "collect")
	await _frames(2)
	return is_right and _player.call("nearest_coin") == null


func vanishes_for_a_while() -> bool:
	_player.call("vanish", 0.5)
	await _seconds(0.3)
	var is_hidden: bool = not _player.visible
	await _seconds(0.4)
	return is_hidden and _player.visible


func freezes_the_saw() -> bool:
	var saw: Node2D = _player.get_node("../Saws/Saw1")
	var start: Transform2D = saw.transform
	await _frames(5)
	var moves: bool = saw.transform != start
	saw.set("frozen", true)
	start = saw.transform
	await _frames(5)
	return moves and saw.transform == start


func keeps_the_best_score() -> bool:
	if not (Score.has_method("save_best") and Score.has_method("load_best")):
		return false
	Score.add(70)
	Score.call("save_best")
	var next_run: Node = Score.get_script().new()
	add_child(next_run)
	next_run.call("load_best")
	return next_run.get("best") == 70


func _speed() -> int:
	await _frames(3)
	return roundi(_player.get_real_velocity().length())


func _frames(count: int) -> void:
	for frame: int in count:
		await get_tree().physics_frame


## Lets this much time pass, both in the game and on the clock. Game time would run faster here, and
## an answer may go by either.
func _seconds(seconds: float) -> void:
	for frame: int in roundi(seconds * Engine.physics_ticks_per_second):
		OS.delay_msec(roundi(1000.0 / Engine.physics_ticks_per_second))
		await get_tree().physics_frame
