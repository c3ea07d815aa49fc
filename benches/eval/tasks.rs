//! What is typed, and the model-labelled answer that `--scripted` gives to it.

pub struct EvalTask {
    /// The function in `checks.gd` that judges it.
    pub check: &'static str,
    pub script: &'static str,
    /// Code that is appended to the script first.
    pub appended_code: &'static str,
    pub requests: &'static [EvalRequest],
}

/// What the user does to send one request, and the scripted answer to it.
pub struct EvalRequest {
    pub inputs: &'static [EvalInput],
    pub code: &'static str,
    pub declarations: &'static [&'static str],
}

/// Something that the user does at a line. `line` is how that line's code starts.
pub enum EvalInput {
    /// Types `text` on a new line above it.
    Above {
        line: &'static str,
        text: &'static str,
    },
    /// Types `text` on a new line below it.
    Below {
        line: &'static str,
        text: &'static str,
    },
    /// Presses the run shortcut on it.
    Shortcut { line: &'static str },
}

const PLAYER: &str = "res://player.gd";

pub const TASKS: [EvalTask; 10] = [
    EvalTask {
        check: "faces_travel",
        script: PLAYER,
        appended_code: "",
        requests: &[EvalRequest {
            inputs: &[EvalInput::Below {
                line: "velocity = direction",
                text: "#I turn Body to the direction of travel, and leave it so on stopping /#",
            }],
            code: "if direction != Vector2.ZERO:\n\t%Body.rotation = direction.angle()",
            declarations: &[],
        }],
    },
    EvalTask {
        check: "dashes_at_full_health",
        script: PLAYER,
        appended_code: "",
        requests: &[
            EvalRequest {
                inputs: &[EvalInput::Below {
                    line: "velocity = direction",
                    text: "#I twice as fast while dashing /#",
                }],
                code: "if Input.is_action_pressed(\"dash\"):\n\tvelocity *= DASH_FACTOR",
                declarations: &["const DASH_FACTOR := 2.0"],
            },
            EvalRequest {
                inputs: &[EvalInput::Below {
                    line: "move_and_slide()",
                    text: "#R only at full health /#",
                }],
                code: "if Input.is_action_pressed(\"dash\") and health == MAX_HEALTH:\n\
                       \tvelocity *= DASH_FACTOR",
                declarations: &[],
            },
        ],
    },
    EvalTask {
        check: "is_safe_after_a_hit",
        script: PLAYER,
        appended_code: "",
        requests: &[EvalRequest {
            inputs: &[
                EvalInput::Above {
                    line: "func take_damage",
                    text: "#F play the hurt animation, and ignore further damage for one second",
                },
                EvalInput::Below {
                    line: "health -= amount",
                    text: "/#",
                },
            ],
            code: "func take_damage(amount: int) -> void:\n\
                   \tif _is_safe:\n\
                   \t\treturn\n\
                   \thealth -= amount\n\
                   \tanimation.play(\"hurt\")\n\
                   \t_is_safe = true\n\
                   \tawait get_tree().create_timer(1.0).timeout\n\
                   \t_is_safe = false",
            declarations: &["var _is_safe := false"],
        }],
    },
    EvalTask {
        check: "dies_once",
        script: PLAYER,
        appended_code: "",
        requests: &[EvalRequest {
            inputs: &[EvalInput::Above {
                line: "func take_damage",
                text: "#F stop at zero, and emit a new signal died, only once /#",
            }],
            code: "func take_damage(amount: int) -> void:\n\
                   \tif health <= 0:\n\
                   \t\treturn\n\
                   \thealth = maxi(health - amount, 0)\n\
                   \tif health == 0:\n\
                   \t\tdied.emit()",
            declarations: &["signal died"],
        }],
    },
    EvalTask {
        check: "stops_at_walls",
        script: PLAYER,
        appended_code: "",
        requests: &[EvalRequest {
            inputs: &[EvalInput::Above {
                line: "func knock_back",
                text: "#F never push through a wall /2#",
            }],
            code: "func knock_back(from: Vector2) -> void:\n\
                   \tmove_and_collide(from.direction_to(global_position) * 60.0)",
            declarations: &[],
        }],
    },
    EvalTask {
        check: "adds_the_bonus",
        script: PLAYER,
        appended_code: "",
        requests: &[EvalRequest {
            inputs: &[EvalInput::Below {
                line: "func reward",
                text: "#I add the bonus in @res://score.gd at full health /#",
            }],
            code: "if health == MAX_HEALTH:\n\tScore.add(Score.FULL_HEALTH_BONUS)",
            declarations: &[],
        }],
    },
    EvalTask {
        check: "finds_the_nearest_coin",
        script: PLAYER,
        appended_code: "",
        requests: &[EvalRequest {
            inputs: &[EvalInput::Above {
                line: "func is_alive",
                text: "#I nearest_coin(), null if there is none /#",
            }],
            code: "func nearest_coin() -> Coin:\n\
                   \tvar nearest: Coin = null\n\
                   \tvar least := INF\n\
                   \tfor coin: Coin in get_tree().get_nodes_in_group(\"coins\"):\n\
                   \t\tvar distance := global_position.distance_to(coin.global_position)\n\
                   \t\tif distance < least:\n\
                   \t\t\tnearest = coin\n\
                   \t\t\tleast = distance\n\
                   \treturn nearest",
            declarations: &[],
        }],
    },
    EvalTask {
        check: "vanishes_for_a_while",
        script: PLAYER,
        appended_code: "\n\nfunc vanish(seconds):\n\
                        \thide()\n\
                        \tyield(get_tree().create_timer(seconds), \"timeout\")\n\
                        \tshow()\n",
        requests: &[EvalRequest {
            inputs: &[EvalInput::Shortcut {
                line: "func vanish",
            }],
            code: "func vanish(seconds: float) -> void:\n\
                   \thide()\n\
                   \tawait get_tree().create_timer(seconds).timeout\n\
                   \tshow()",
            declarations: &[],
        }],
    },
    EvalTask {
        check: "freezes_the_saw",
        script: "res://saw.gd",
        appended_code: "",
        requests: &[EvalRequest {
            inputs: &[EvalInput::Above {
                line: "func _physics_process",
                text: "#F stand still while an exported frozen is true /#",
            }],
            code: "func _physics_process(delta: float) -> void:\n\
                   \tif frozen:\n\
                   \t\treturn\n\
                   \t_time += delta\n\
                   \trotation = _time * TAU\n\
                   \tposition.y = _middle + sin(_time * pace) * SWING",
            declarations: &["@export var frozen := false"],
        }],
    },
    EvalTask {
        check: "keeps_the_best_score",
        script: "res://score.gd",
        appended_code: "",
        requests: &[EvalRequest {
            inputs: &[EvalInput::Above {
                line: "func reset",
                text: "#I save_best() and load_best(), with a file in the user folder /#",
            }],
            code: "func save_best() -> void:\n\
                   \tvar file := ConfigFile.new()\n\
                   \tfile.set_value(\"score\", \"best\", best)\n\
                   \tfile.save(SAVE_PATH)\n\
                   \n\
                   \n\
                   func load_best() -> void:\n\
                   \tvar file := ConfigFile.new()\n\
                   \tif file.load(SAVE_PATH) == OK:\n\
                   \t\tbest = file.get_value(\"score\", \"best\", 0)",
            declarations: &["const SAVE_PATH := \"user://best.cfg\""],
        }],
    },
];
