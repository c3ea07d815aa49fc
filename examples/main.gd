extends Node2D

@onready var player: Player = %Player
@onready var status: Label = %Status


func _ready() -> void:
	Score.reset()


func _process(_delta: float) -> void:
	status.text = "Health %d    Score %d    Best %d" % [player.health, Score.points, Score.best]
	if not player.is_alive() or player.coins_left() == 0:
		get_tree().reload_current_scene()
