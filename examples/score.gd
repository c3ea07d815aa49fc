extends Node
## The points of this round and the best so far. It is the autoload Score.

signal changed

const FULL_HEALTH_BONUS := 5

var points := 0
var best := 0


func add(amount: int) -> void:
	points += amount
	best = maxi(best, points)
	changed.emit()


func reset() -> void:
	points = 0
	changed.emit()
