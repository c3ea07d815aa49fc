//! What is typed, and the model-labelled answer that `--scripted` gives to it.

use Action::{Above, Below, Shortcut};

pub struct Task {
    /// The function in `checks.gd` that judges it.
    pub check: &'static str,
    pub script: &'static str,
    /// Code that is appended to the script first.
    pub added: &'static str,
    pub steps: &'static [Step],
}

/// One request.
pub struct Step {
    pub actions: &'static [Action],
    pub code: &'static str,
    pub declarations: &'static [&'static str],
}

/// Each finds a line by how it starts, then types on a new line beside it or presses the run shortcut on it.
pub enum Action {
    Above(&'static str, &'static str),
    Below(&'static str, &'static str),
    Shortcut(&'static str),
}

const PLAYER: Task = Task {
    check: "",
    script: "res://player.gd",
    added: "",
    steps: &[],
};
const MOVEMENT: &str = "velocity = direction";

pub const TASKS: [Task; 10] = [
    Task {
        check: "faces_travel",
        steps: &[Step {
            actions: &[Below(
                MOVEMENT,
                "#I turn Body to the direction of travel, and leave it so on stopping /#",
            )],
            code: "if direction != Vector2.ZERO:\n\t%Body.rotation = direction.angle()",
            declarations: &[],
        }],
        ..PLAYER
    },
    Task {
        check: "dashes_at_full_health",
        steps: &[
            Step {
                actions: &[Below(MOVEMENT, "#I twice as fast while dashing /#")],
                code: "if Input.is_action_pressed(\"dash\"):\n\tvelocity *= DASH_FACTOR",
                declarations: &["const DASH_FACTOR := 2.0"],
            },
            Step {
                actions: &[Below("move_and_slide()", "#R only at full health /#")],
                code: "if Input.is_action_pressed(\"dash\") and health == MAX_HEALTH:\n\tvelocity *= DASH_FACTOR",
                declarations: &[],
            },
        ],
        ..PLAYER
    },
    Task {
        check: "is_safe_after_a_hit",
        steps: &[Step {
            actions: &[
                Above(
                    "func take_damage",
                    "#F play the hurt animation, and ignore further damage for one second",
                ),
                Below("health -= amount", "/#"),
            ],
            code: "func take_damage(amount: int) -> void:\n\tif _is_safe:\n\t\treturn\n\thealth -= amount\n\t\
                   animation.play(\"hurt\")\n\t_is_safe = true\n\tawait get_tree().create_timer(1.0).timeout\n\t\
                   _is_safe = false",
            declarations: &["var _is_safe := false"],
        }],
        ..PLAYER
    },
    Task {
        check: "dies_once",
        steps: &[Step {
            actions: &[Above(
                "func take_damage",
                "#F stop at zero, and emit a new signal died, only once /#",
            )],
            code: "func take_damage(amount: int) -> void:\n\tif health <= 0:\n\t\treturn\n\t\
                   health = maxi(health - amount, 0)\n\tif health == 0:\n\t\tdied.emit()",
            declarations: &["signal died"],
        }],
        ..PLAYER
    },
    Task {
        check: "stops_at_walls",
        steps: &[Step {
            actions: &[Above("func knock_back", "#F never push through a wall /2#")],
            code: "func knock_back(from: Vector2) -> void:\n\tmove_and_collide(from.direction_to(global_position) * 60.0)",
            declarations: &[],
        }],
        ..PLAYER
    },
    Task {
        check: "adds_the_bonus",
        steps: &[Step {
            actions: &[Below(
                "func reward",
                "#I add the bonus in @res://score.gd at full health /#",
            )],
            code: "if health == MAX_HEALTH:\n\tScore.add(Score.FULL_HEALTH_BONUS)",
            declarations: &[],
        }],
        ..PLAYER
    },
    Task {
        check: "finds_the_nearest_coin",
        steps: &[Step {
            actions: &[Above(
                "func is_alive",
                "#I nearest_coin(), null if there is none /#",
            )],
            code: "func nearest_coin() -> Coin:\n\tvar nearest: Coin = null\n\tvar least := INF\n\t\
                   for coin: Coin in get_tree().get_nodes_in_group(\"coins\"):\n\t\t\
                   var distance := global_position.distance_to(coin.global_position)\n\t\tif distance < least:\n\t\t\t\
                   nearest = coin\n\t\t\tleast = distance\n\treturn nearest",
            declarations: &[],
        }],
        ..PLAYER
    },
    Task {
        check: "vanishes_for_a_while",
        added: "\n\nfunc vanish(seconds):\n\thide()\n\tyield(get_tree().create_timer(seconds), \"timeout\")\n\tshow()",
        steps: &[Step {
            actions: &[Shortcut("func vanish")],
            code: "func vanish(seconds: float) -> void:\n\thide()\n\tawait get_tree().create_timer(seconds).timeout\n\tshow()",
            declarations: &[],
        }],
        ..PLAYER
    },
    Task {
        check: "freezes_the_saw",
        script: "res://saw.gd",
        added: "",
        steps: &[Step {
            actions: &[Above(
                "func _physics_process",
                "#F stand still while an exported frozen is true /#",
            )],
            code: "func _physics_process(delta: float) -> void:\n\tif frozen:\n\t\treturn\n\t_time += delta\n\t\
                   rotation = _time * TAU\n\tposition.y = _middle + sin(_time * pace) * SWING",
            declarations: &["@export var frozen := false"],
        }],
    },
    Task {
        check: "keeps_the_best_score",
        script: "res://score.gd",
        added: "",
        steps: &[Step {
            actions: &[Above(
                "func reset",
                "#I save_best() and load_best(), with a file in the user folder /#",
            )],
            code: "func save_best() -> void:\n\tvar file := ConfigFile.new()\n\tfile.set_value(\"score\", \"best\", best)\n\t\
                   file.save(SAVE_PATH)\n\n\nfunc load_best() -> void:\n\tvar file := ConfigFile.new()\n\t\
                   if file.load(SAVE_PATH) == OK:\n\t\tbest = file.get_value(\"score\", \"best\", 0)",
            declarations: &["const SAVE_PATH := \"user://best.cfg\""],
        }],
    },
];
