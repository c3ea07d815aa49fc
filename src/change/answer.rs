//! Holds the model's last message to the mode's schema, which Codex does not do, and gives it a type.

use std::sync::LazyLock;

use boon::{Compiler, SchemaIndex, Schemas};
use serde::Deserialize;
use serde_json::Value;

use crate::change::fit;
use crate::pattern;
use crate::request::marker::Mode;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Answer {
    Change {
        body: Body,
        declarations: Vec<String>,
        summary: String,
    },
    Explanation {
        markdown: String,
        summary: String,
    },
    Escalate {
        to: String,
    },
    Decline {
        reason: String,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Body {
    Code(String),
    Edits(Vec<Replacement>),
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct Replacement {
    pub find: String,
    pub replace: String,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Invalid {
    #[error("The model finished without an answer. Run the request again.")]
    Missing,
    #[error("The model answered in prose, not JSON. Run it again, or choose another model.")]
    NotJson,
    #[error("The model's answer has the wrong shape ({0}). Run it again, or choose another model.")]
    Shape(String),
    #[error(
        "The model's answer was empty, so nothing was changed. Reword the prompt and run it again."
    )]
    Empty,
}

pub struct Schema {
    /// Without the file's white space, which would be sent with every request.
    pub text: String,
    compiled: (Schemas, SchemaIndex),
}

#[derive(Deserialize)]
struct Fields {
    status: String,
    code: Option<String>,
    edits: Option<Vec<Replacement>>,
    declarations: Option<Vec<String>>,
    answer: Option<String>,
    summary: String,
    effort: Option<String>,
}

pub fn parse(mode: Mode, message: Option<&str>) -> Result<Answer, Invalid> {
    let json = fit::unfenced(message.ok_or(Invalid::Missing)?).join("\n");
    let value: Value = serde_json::from_str(&json).map_err(|_| Invalid::NotJson)?;
    let (schemas, index) = &schema(mode).compiled;
    if let Err(error) = schemas.validate(&value, *index) {
        return Err(Invalid::Shape(
            error.causes.first().unwrap_or(&error).to_string(),
        ));
    }
    let fields = Fields::deserialize(value).map_err(|error| Invalid::Shape(error.to_string()))?;
    let written = |text: Option<String>| {
        text.filter(|text| !text.trim().is_empty())
            .ok_or(Invalid::Empty)
    };
    let (summary, declarations) = (fields.summary, fields.declarations.unwrap_or_default());
    let body = match fields.status.as_str() {
        "code" => Body::Code(written(fields.code)?),
        "edits" => Body::Edits(fields.edits.unwrap_or_default()),
        "answer" => {
            return Ok(Answer::Explanation {
                markdown: written(fields.answer)?,
                summary,
            });
        }
        "escalate" => {
            return Ok(Answer::Escalate {
                to: fields.effort.unwrap_or_default(),
            });
        }
        _ => return Ok(Answer::Decline { reason: summary }),
    };
    Ok(Answer::Change {
        body,
        declarations,
        summary,
    })
}

pub fn schema(mode: Mode) -> &'static Schema {
    static INSERT: LazyLock<Schema> =
        LazyLock::new(|| Schema::new(include_str!("../../schemas/insert_schema.json")));
    static FIX: LazyLock<Schema> =
        LazyLock::new(|| Schema::new(include_str!("../../schemas/fix_schema.json")));
    static ASK: LazyLock<Schema> =
        LazyLock::new(|| Schema::new(include_str!("../../schemas/ask_schema.json")));
    match mode {
        Mode::Insert => &INSERT,
        Mode::Fix | Mode::Refine => &FIX,
        Mode::Ask => &ASK,
    }
}

impl Schema {
    fn new(file: &str) -> Self {
        let value: Value = serde_json::from_str(file).expect("a built-in schema is JSON");
        let (text, mut compiler, mut schemas) =
            (value.to_string(), Compiler::new(), Schemas::new());
        compiler
            .add_resource("urn:answer", value)
            .expect("the address is valid");
        let index = compiler.compile("urn:answer", &mut schemas);
        Self {
            text,
            compiled: (schemas, index.expect("a built-in schema is valid")),
        }
    }
}

/// The code so far in an answer that is still arriving: its `code`, or its last `replace` or `answer`.
pub fn preview(partial: &str) -> Option<String> {
    static OPEN: LazyLock<regex::Regex> = LazyLock::new(|| {
        pattern(r#""(?:code|replace|answer)"\s*:\s*("(?:[^"\\]|\\[^u]|\\u[0-9a-fA-F]{4})*)"#)
    });
    serde_json::from_str(&format!("{}\"", &OPEN.captures_iter(partial).last()?[1])).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn insert(fields: &str) -> Result<Answer, Invalid> {
        parse(
            Mode::Insert,
            Some(&format!(
                r#"{{{fields},"declarations":null,"summary":"s"}}"#
            )),
        )
    }

    #[test]
    fn only_a_whole_answer_of_the_right_shape_passes() {
        assert!(matches!(
            insert(r#""status":"code","code":"a","effort":null"#),
            Ok(Answer::Change { .. })
        ));
        assert_eq!(
            insert(r#""status":"code","code":" \n","effort":null"#),
            Err(Invalid::Empty)
        );
        assert_eq!(
            insert(r#""status":"code","code":null,"effort":null"#),
            Err(Invalid::Empty)
        );
        for wrong in [
            r#""status":"code","code":"a""#,
            r#""status":"edits","code":"a","effort":null"#,
            r#""status":"escalate","code":null,"effort":"ultra""#,
            r#""status":"code","code":"a","effort":null,"more":1"#,
        ] {
            assert!(matches!(insert(wrong), Err(Invalid::Shape(_))), "{wrong}");
        }
        assert!(matches!(
            parse(Mode::Ask, Some(r#"["answer","a","s",null]"#)),
            Err(Invalid::Shape(_))
        ));
        assert!(
            insert(r#""status":"code","code":"a""#)
                .unwrap_err()
                .to_string()
                .contains("missing properties 'effort'")
        );
        assert_eq!(parse(Mode::Fix, Some("Sure!")), Err(Invalid::NotJson));
        assert_eq!(parse(Mode::Fix, None), Err(Invalid::Missing));
    }

    #[test]
    fn json_in_a_fence_is_read() {
        let message = "```json\n{\"status\":\"decline\",\"answer\":null,\"summary\":\"no\",\"effort\":null}\n```";
        assert_eq!(
            parse(Mode::Ask, Some(message)),
            Ok(Answer::Decline {
                reason: "no".into()
            })
        );
    }

    #[test]
    fn every_schema_keeps_to_strict_mode() {
        fn check(schema: &Value) {
            for keyword in ["oneOf", "anyOf", "allOf", "not", "if"] {
                assert!(schema.get(keyword).is_none());
            }
            if let Some(properties) = schema["properties"].as_object() {
                assert_eq!(
                    schema["required"],
                    Value::from_iter(properties.keys().cloned())
                );
                assert_eq!(schema["additionalProperties"], false);
                properties.values().for_each(check);
            }
            schema.get("items").into_iter().for_each(check);
        }
        for mode in [Mode::Insert, Mode::Fix, Mode::Ask] {
            assert!(
                schema(mode)
                    .text
                    .starts_with(r#"{"type":"object","properties":{"status""#)
            );
            check(&serde_json::from_str(&schema(mode).text).unwrap());
        }
    }

    #[test]
    fn a_preview_is_a_prefix_of_the_code_wherever_the_stream_is_cut() {
        let whole = r#"{"status":"code","code":"a = \"\u00e9\"\n\t\"code\": \"b\\","summary":"s"}"#;
        let code = "a = \"é\"\n\t\"code\": \"b\\";
        for cut in 0..=whole.len() {
            assert!(
                code.starts_with(&preview(&whole[..cut]).unwrap_or_default()),
                "{}",
                &whole[..cut]
            );
        }
        assert_eq!(preview(whole).unwrap(), code);
    }
}
