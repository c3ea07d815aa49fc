//! The tour of `examples/player.gd`: what is typed under each numbered note, and what the scripted
//! model says to it.

use godex::gdscript::{Member, MemberKind, Script, outline};

pub struct TourStep {
    pub input: TourInput,
    /// The answer, and after it any repair.
    pub answers: &'static [ScriptedAnswer],
}

/// What the user does in a step.
#[derive(Clone, Copy)]
pub enum TourInput {
    /// Types this marker.
    Type(&'static str),
    /// Types the opener, then a closer after the function with this name.
    Wrap {
        opener: &'static str,
        function: &'static str,
    },
    /// Presses the run shortcut in the function with this name.
    Shortcut(&'static str),
    /// Types this marker with review on, then accepts.
    Review(&'static str),
}

pub struct ScriptedAnswer {
    pub summary: &'static str,
    /// Code, or Markdown in answer to a question.
    pub text: &'static str,
    pub declarations: &'static [&'static str],
}

impl TourInput {
    /// What is typed under the note, if anything.
    pub fn marker(self) -> Option<&'static str> {
        match self {
            Self::Type(marker) | Self::Review(marker) => Some(marker),
            Self::Wrap { opener, .. } => Some(opener),
            Self::Shortcut(_) => None,
        }
    }
}

/// Finds the function that a step names.
pub fn find_function(code: &str, name: &str) -> Option<Member> {
    let members = outline(&Script::new(code)).members;
    members
        .into_iter()
        .find(|member| member.kind == MemberKind::Function && member.name == name)
}

pub const STEPS: [TourStep; 12] = [
    TourStep {
        input: TourInput::Type("#I face the direction of travel /#"),
        answers: &[ScriptedAnswer {
            summary: "Turns the body to face its direction.",
            text: "if direction != Vector2.ZERO:\n\t%Body.rotation = direction.angle()",
            declarations: &[],
        }],
    },
    TourStep {
        input: TourInput::Type("#I go faster while dash is held /#"),
        answers: &[ScriptedAnswer {
            summary: "Speeds up while dash is held.",
            text: "if Input.is_action_pressed(\"dash\"):\n\tvelocity *= DASH_FACTOR",
            declarations: &["const DASH_FACTOR := 1.8"],
        }],
    },
    TourStep {
        input: TourInput::Type("#R only at full health /#"),
        answers: &[ScriptedAnswer {
            summary: "Dashing now needs full health.",
            text: "if Input.is_action_pressed(\"dash\") and health == MAX_HEALTH:\n\
                   \tvelocity *= DASH_FACTOR",
            declarations: &["const DASH_FACTOR := 1.8"],
        }],
    },
    TourStep {
        input: TourInput::Wrap {
            opener: "#F play the hurt animation",
            function: "take_damage",
        },
        answers: &[ScriptedAnswer {
            summary: "Plays hurt on damage.",
            text: "func take_damage(amount: int) -> void:\n\
                   \thealth -= amount\n\
                   \tanimation.play(\"hurt\")",
            declarations: &[],
        }],
    },
    TourStep {
        input: TourInput::Wrap {
            opener: "#F",
            function: "heal",
        },
        answers: &[ScriptedAnswer {
            summary: "Adds types and clamps with mini.",
            text: "func heal(amount: int) -> void:\n\thealth = mini(health + amount, MAX_HEALTH)",
            declarations: &[],
        }],
    },
    TourStep {
        input: TourInput::Type("#F heal by one too /#"),
        answers: &[ScriptedAnswer {
            summary: "A coin now heals by one.",
            text: "func collect(coin: Coin) -> void:\n\
                   \tanimation.play(\"collect\")\n\
                   \tcoin.collect()\n\
                   \theal(1)",
            declarations: &[],
        }],
    },
    TourStep {
        input: TourInput::Type("#F never push through a wall /2#"),
        answers: &[ScriptedAnswer {
            summary: "Moves with collision, so walls stop the push.",
            text: "func knock_back(from: Vector2) -> void:\n\
                   \tmove_and_collide(from.direction_to(global_position) * 60.0)",
            declarations: &[],
        }],
    },
    TourStep {
        input: TourInput::Type("#I wait a tenth of a second /#"),
        answers: &[
            ScriptedAnswer {
                summary: "Waits for a timer.",
                text: "yield(get_tree().create_timer(0.1), \"timeout\")",
                declarations: &[],
            },
            ScriptedAnswer {
                summary: "Waits for a timer, with await in place of Godot 3's yield.",
                text: "await get_tree().create_timer(0.1).timeout",
                declarations: &[],
            },
        ],
    },
    TourStep {
        input: TourInput::Type("#I add the bonus in @res://score.gd at full health /#"),
        answers: &[ScriptedAnswer {
            summary: "Adds the bonus at full health.",
            text: "if health == MAX_HEALTH:\n\tScore.add(Score.FULL_HEALTH_BONUS)",
            declarations: &[],
        }],
    },
    TourStep {
        input: TourInput::Type("#A why does Reach not see the walls? /#"),
        answers: &[ScriptedAnswer {
            summary: "Its mask leaves out the walls layer, and walls are bodies rather than areas.",
            text: "`Reach` masks only the layers **pickups** and **hazards**. The walls are also a \
                   `StaticBody2D`, which an `Area2D` reports through `body_entered`. To see them:\n\
                   \n\
                   ```gdscript\n\
                   $Reach.set_collision_mask_value(1, true)\n\
                   ```",
            declarations: &[],
        }],
    },
    TourStep {
        input: TourInput::Shortcut("coins_left"),
        answers: &[ScriptedAnswer {
            summary: "Adds a type and lets the tree count.",
            text: "func coins_left() -> int:\n\
                   \treturn get_tree().get_node_count_in_group(\"coins\")",
            declarations: &[],
        }],
    },
    TourStep {
        input: TourInput::Review("#F make it one line /#"),
        answers: &[ScriptedAnswer {
            summary: "Returns the comparison.",
            text: "func is_alive() -> bool:\n\treturn health > 0",
            declarations: &[],
        }],
    },
];
