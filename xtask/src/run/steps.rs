//! The tour of `examples/player.gd`: what is typed under each numbered note, and what the scripted model says to it.

use std::time::Duration;

use godex_testkit::rig;
use godex_testkit::service::{Request, Response};
use serde_json::json;

pub struct Step {
    pub action: Action,
    /// The answer, and after it any repair.
    pub answers: &'static [Answer],
}

pub enum Action {
    Type(&'static str),
    /// Types the opener, then a closer after the function with this name.
    Wrap {
        opener: &'static str,
        function: &'static str,
    },
    /// Presses the run shortcut in the function with this name.
    Shortcut(&'static str),
    /// Types it with review on, then accepts.
    Review(&'static str),
}

pub struct Answer {
    summary: &'static str,
    /// Code, or Markdown in answer to a question.
    pub text: &'static str,
    pub declarations: &'static [&'static str],
}

const fn answer(summary: &'static str, text: &'static str) -> Answer {
    Answer {
        summary,
        text,
        declarations: &[],
    }
}

const DASH: &[&str] = &["const DASH_FACTOR := 1.8"];

pub const STEPS: [Step; 12] = [
    Step {
        action: Action::Type("#I face the direction of travel /#"),
        answers: &[answer(
            "Turns the body to face its direction.",
            "if direction != Vector2.ZERO:\n\t%Body.rotation = direction.angle()",
        )],
    },
    Step {
        action: Action::Type("#I go faster while dash is held /#"),
        answers: &[Answer {
            summary: "Speeds up while dash is held.",
            text: "if Input.is_action_pressed(\"dash\"):\n\tvelocity *= DASH_FACTOR",
            declarations: DASH,
        }],
    },
    Step {
        action: Action::Type("#R only at full health /#"),
        answers: &[Answer {
            summary: "Dashing now needs full health.",
            text: "if Input.is_action_pressed(\"dash\") and health == MAX_HEALTH:\n\tvelocity *= DASH_FACTOR",
            declarations: DASH,
        }],
    },
    Step {
        action: Action::Wrap {
            opener: "#F play the hurt animation",
            function: "take_damage",
        },
        answers: &[answer(
            "Plays hurt on damage.",
            "func take_damage(amount: int) -> void:\n\thealth -= amount\n\tanimation.play(\"hurt\")",
        )],
    },
    Step {
        action: Action::Wrap {
            opener: "#F",
            function: "heal",
        },
        answers: &[answer(
            "Adds types and clamps with mini.",
            "func heal(amount: int) -> void:\n\thealth = mini(health + amount, MAX_HEALTH)",
        )],
    },
    Step {
        action: Action::Type("#F heal by one too /#"),
        answers: &[answer(
            "A coin now heals by one.",
            "func collect(coin: Coin) -> void:\n\tanimation.play(\"collect\")\n\tcoin.collect()\n\theal(1)",
        )],
    },
    Step {
        action: Action::Type("#F never push through a wall /2#"),
        answers: &[answer(
            "Moves with collision, so walls stop the push.",
            "func knock_back(from: Vector2) -> void:\n\tmove_and_collide(from.direction_to(global_position) * 60.0)",
        )],
    },
    Step {
        action: Action::Type("#I wait a tenth of a second /#"),
        answers: &[
            answer(
                "Waits for a timer.",
                "yield(get_tree().create_timer(0.1), \"timeout\")",
            ),
            answer(
                "Waits for a timer, with await in place of Godot 3's yield.",
                "await get_tree().create_timer(0.1).timeout",
            ),
        ],
    },
    Step {
        action: Action::Type("#I add the bonus in @res://score.gd at full health /#"),
        answers: &[answer(
            "Adds the bonus at full health.",
            "if health == MAX_HEALTH:\n\tScore.add(Score.FULL_HEALTH_BONUS)",
        )],
    },
    Step {
        action: Action::Type("#A why does Reach not see the walls? /#"),
        answers: &[answer(
            "Its mask leaves out the walls layer, and walls are bodies rather than areas.",
            "`Reach` masks only the layers **pickups** and **hazards**. The walls are also a `StaticBody2D`, which an \
             `Area2D` reports through `body_entered`. To see them:\n\n```gdscript\n$Reach.set_collision_mask_value(1, true)\n```",
        )],
    },
    Step {
        action: Action::Shortcut("coins_left"),
        answers: &[answer(
            "Adds a type and lets the tree count.",
            "func coins_left() -> int:\n\treturn get_tree().get_node_count_in_group(\"coins\")",
        )],
    },
    Step {
        action: Action::Review("#F make it one line /#"),
        answers: &[answer(
            "Returns the comparison.",
            "func is_alive() -> bool:\n\treturn health > 0",
        )],
    },
];

/// Long enough to see the progress on the marker line.
const THINKING: Duration = Duration::from_millis(900);

/// The scripted model. It declines whatever is not a step.
pub fn model(request: &Request) -> Response {
    let history = request.history();
    let (before, after) = history.rsplit_once("\nRequest: ").unwrap_or_default();
    let prompt = after.lines().next().unwrap_or_default();
    let block = before
        .rsplit_once("<block>")
        .and_then(|(_, rest)| rest.split_once("</block>"))
        .unwrap_or_default()
        .0;
    let step = STEPS.iter().find(|step| step.action.asks(prompt, block));
    let repairs = after.matches("Nothing was applied").count();
    let reply = match step.and_then(|step| step.answers.get(repairs)) {
        Some(Answer { summary, text, .. })
            if request.schema()["properties"].get("answer").is_some() =>
        {
            json!({"answer": text, "summary": format!("(scripted) {summary}")})
        }
        Some(Answer {
            summary,
            text,
            declarations,
        }) => {
            json!({"code": text, "declarations": declarations, "summary": format!("(scripted) {summary}")})
        }
        None => json!({
            "status": "decline",
            "summary": "The scripted stand-in knows only the prompts in player.gd. Run `codex login` for real answers.",
        }),
    };
    Response::new()
        .reasoning("Looking up the scripted answer")
        .delay(THINKING)
        .message(rig::answer(request, &reply))
}

impl Action {
    pub fn marker(&self) -> Option<&'static str> {
        match *self {
            Self::Type(marker) | Self::Review(marker) | Self::Wrap { opener: marker, .. } => {
                Some(marker)
            }
            Self::Shortcut(_) => None,
        }
    }

    /// With no prompt, the function in the block tells the steps apart.
    fn asks(&self, prompt: &str, block: &str) -> bool {
        match self {
            Self::Wrap {
                opener: "#F",
                function,
            }
            | Self::Shortcut(function) => {
                prompt == "(none)" && block.contains(&format!("func {function}("))
            }
            _ => {
                let words = self.marker().unwrap_or_default().split(' ');
                words
                    .filter(|word| !word.contains('#'))
                    .eq(prompt.split_whitespace())
            }
        }
    }
}
