//! Reads what the ranking needs from a member's signature, by its tokens.

use crate::gdscript::{Member, MemberKind, Script, Token};

pub fn signature_tokens(member: &Member) -> Vec<Token<'_>> {
    Script::new(&member.signature).tokens(0..1)
}

/// What another script needs of a declaration. For a variable that is neither its annotations nor,
/// if it has a type, its first value.
pub fn interface(member: &Member) -> &str {
    let signature = member.signature.as_str();
    if !member.kind.is_variable() || member.kind == MemberKind::StaticVariable {
        return signature;
    }
    let tokens = signature_tokens(member);
    let Some(position) = tokens.iter().position(|token| token.is("var")) else {
        return signature;
    };
    let declaration = &tokens[position..];
    let start = declaration[0].start;
    if let [_, _, colon, after_colon, ..] = declaration
        && colon.is(":")
        && !after_colon.is("=")
        && let Some(equals) = declaration.iter().find(|token| token.is("="))
    {
        return signature[start..equals.start].trim_end();
    }
    &signature[start..]
}

pub fn has_parameters(function: &Member) -> bool {
    let tokens = signature_tokens(function);
    let mut from_keyword = tokens.iter().skip_while(|token| !token.is("func"));
    // The keyword, the name and the opening bracket come before any parameter.
    from_keyword.nth(3).is_some_and(|token| !token.is(")"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gdscript::outline;

    fn member(source: &str) -> Member {
        outline(&Script::new(source)).members.remove(0)
    }

    #[test]
    fn a_variable_keeps_its_value_only_if_it_has_no_type() {
        for (source, expected) in [
            ("@export var size: int = 3", "var size: int"),
            ("@onready var size := 3", "var size := 3"),
            ("var sizes = {\"a\": 1}", "var sizes = {\"a\": 1}"),
            ("static var count: int = 3", "static var count: int = 3"),
            ("const SIZE: int = 3", "const SIZE: int = 3"),
        ] {
            assert_eq!(interface(&member(source)), expected);
        }
    }

    #[test]
    fn a_declaration_in_an_annotations_string_is_only_text() {
        let source = "@export_placeholder(\"var code: x = 1\") var code: String = \"\"";
        assert_eq!(interface(&member(source)), "var code: String");
    }

    #[test]
    fn parameters_are_found_whatever_their_defaults_hold() {
        assert!(has_parameters(&member("func _init(a = pre_init()): pass")));
        assert!(has_parameters(&member("func _init(a = \"_init()\"): pass")));
        assert!(!has_parameters(&member("@rpc(\"a\") func _init(): pass")));
    }
}
