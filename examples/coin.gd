class_name Coin
extends Area2D

@export var value := 10


func collect() -> void:
	remove_from_group("coins")
	Score.add(value)
	queue_free()
