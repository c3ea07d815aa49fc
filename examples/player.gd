class_name Player
extends CharacterBody2D
## Twelve things to try with Godex. Type each marker on a new line under its note.
## Ctrl+Z takes a result back, and F5 plays the game.

const SPEED := 260.0
const MAX_HEALTH := 3

var health := MAX_HEALTH

@onready var animation: AnimationPlayer = $AnimationPlayer


func _physics_process(_delta: float) -> void:
	var direction := Input.get_vector("move_left", "move_right", "move_up", "move_down")
	velocity = direction * SPEED
	# 1. Insert code: #I face the direction of travel /#
	# 2. An answer declares the members that it needs: #I go faster while dash is held /#
	# 3. Revise the nearest result: #R only at full health /#
	move_and_slide()


# 4. Rewrite a block: #F play the hurt animation
#    Then type /# on a new line after the function.
func take_damage(amount: int) -> void:
	health -= amount


# 5. With no prompt, Godex fixes bugs, types and style: #F
#    Then type /# on a new line after the function.
func heal(amount):
	health = health + amount
	if health > MAX_HEALTH:
		health = MAX_HEALTH


# 6. One line rewrites the function below it: #F heal by one too /#
func collect(coin: Coin) -> void:
	animation.play("collect")
	coin.collect()


# 7. Think harder, at medium effort: #F never push through a wall /2#
func knock_back(from: Vector2) -> void:
	global_position += from.direction_to(global_position) * 60.0


func blink() -> void:
	%Body.hide()
	# 8. An answer that does not compile is repaired before you see it: #I wait a tenth of a second /#
	%Body.show()


func reward() -> void:
	# 9. Attach a file: #I add the bonus in @res://score.gd at full health /#
	blink()


# 10. Ask, and read the answer in the Godex panel: #A why does Reach not see the walls? /#
func _on_reach_area_entered(area: Area2D) -> void:
	if area is Coin:
		collect(area as Coin)
		reward()
	elif area.is_in_group("hazards"):
		take_damage(1)
		knock_back(area.global_position)


# 11. Without a marker: put the caret in this function and press Alt+Enter.
func coins_left():
	var count = 0
	for coin in get_tree().get_nodes_in_group("coins"):
		count += 1
	return count


# 12. Turn on review_before_apply under GodexCLI in Editor Settings, then: #F make it one line /#
#     Read the diff in the panel, and accept it with Ctrl+Alt+Enter.
func is_alive() -> bool:
	if health > 0:
		return true
	return false
