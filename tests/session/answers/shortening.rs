//! Everyday ways to say the same in fewer lines. They land although no word asks for a removal.

use super::assert_lands;
use crate::fixture::code;

/// Function bodies, in which `|` ends a line, and their shorter forms.
const REWRITES: [(&str, &str); 13] = [
    ("if hp > 0:|\treturn true|return false", "return hp > 0"),
    (
        "if hp > 0:|\treturn true|else:|\treturn false",
        "return hp > 0",
    ),
    ("if a:|\tb = 1|else:|\tb = 2", "b = 1 if a else 2"),
    (
        "if a:|\tvisible = true|else:|\tvisible = false",
        "visible = a",
    ),
    ("if on:|\ton = false|else:|\ton = true", "on = not on"),
    ("if a:|\tif b:|\t\tc()", "if a and b:|\tc()"),
    (
        "if a:|\treturn|if b:|\treturn|c()",
        "if a or b:|\treturn|c()",
    ),
    ("var v = a + b|return v", "return a + b"),
    ("hp -= d|if hp < 0:|\thp = 0", "hp = maxi(hp - d, 0)"),
    (
        "var n = 0|for i in items:|\tn += 1|return n",
        "return items.size()",
    ),
    (
        "for i in items:|\tif i == wanted:|\t\treturn true|return false",
        "return wanted in items",
    ),
    (
        "var found = []|for e in enemies:|\tif e.alive:|\t\tfound.append(e)|return found",
        "return enemies.filter(func(e): return e.alive)",
    ),
    (
        "var d = 0|if Input.is_action_pressed(\"left\"):|\td -= 1|\
         if Input.is_action_pressed(\"right\"):|\td += 1|move(d)",
        "var d = Input.get_axis(\"left\", \"right\")|move(d)",
    ),
];

fn function(body: &str) -> String {
    format!("func f():\n\t{}\n", body.replace('|', "\n\t"))
}

#[test]
fn a_shorter_form_lands() {
    for (long, short) in REWRITES {
        let script = format!("#F /#\n{}", function(long));
        assert_lands(&script, code(&function(short)), &function(short));
    }
}
