extends Area2D

const SWING := 210.0

@export var pace := 1.0

var _time := 0.0

@onready var _middle := position.y


func _physics_process(delta: float) -> void:
	_time += delta
	rotation = _time * TAU
	position.y = _middle + sin(_time * pace) * SWING
