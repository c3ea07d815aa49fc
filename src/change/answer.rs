//! Holds the model's last message to its schema, which Codex does not do, and gives it a type.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::schema::Schema;
use crate::pattern;
use crate::request::marker::Mode;
use crate::settings::Effort;

/// How many places in a message are tried as the start of its JSON.
const MAX_OBJECT_STARTS: usize = 50;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Answer {
    Code(CodeAnswer),
    Explanation { markdown: String, summary: String },
    Escalate { to: Option<Effort> },
    Decline { reason: String },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CodeAnswer {
    pub body: AnswerBody,
    pub declarations: Vec<String>,
    pub summary: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum AnswerBody {
    /// The whole new block, or the lines to insert.
    Whole(String),
    Edits(Vec<Replacement>),
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct Replacement {
    pub find: String,
    pub replace: String,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum AnswerError {
    #[error("The model finished without an answer.")]
    Missing,
    #[error("The model answered in prose, not JSON.")]
    NotJson,
    #[error("The model's answer has the wrong shape ({0}).")]
    Shape(String),
    #[error("The model's answer was empty.")]
    Empty,
}

/// The fields of all three schemas.
#[derive(Deserialize)]
struct AnswerFields {
    status: AnswerStatus,
    code: Option<String>,
    edits: Option<Vec<Replacement>>,
    declarations: Option<Vec<String>>,
    answer: Option<String>,
    summary: String,
    effort: Option<Effort>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum AnswerStatus {
    Code,
    Edits,
    Answer,
    Escalate,
    Decline,
}

pub fn parse(mode: Mode, message: Option<&str>) -> Result<Answer, AnswerError> {
    let message = message.ok_or(AnswerError::Missing)?;
    let mut value = find_json(message).ok_or(AnswerError::NotJson)?;
    let schema = Schema::of(mode);
    schema.drop_stray_nulls(&mut value);
    schema.validate(&value).map_err(AnswerError::Shape)?;
    let fields =
        AnswerFields::deserialize(value).map_err(|error| AnswerError::Shape(error.to_string()))?;
    match fields.status {
        AnswerStatus::Code | AnswerStatus::Edits => Ok(Answer::Code(code_answer(fields))),
        AnswerStatus::Answer => match fields.answer {
            Some(markdown) if !markdown.trim().is_empty() => Ok(Answer::Explanation {
                markdown,
                summary: fields.summary,
            }),
            _ => Err(AnswerError::Empty),
        },
        AnswerStatus::Escalate => Ok(Answer::Escalate { to: fields.effort }),
        AnswerStatus::Decline => Ok(Answer::Decline {
            reason: fields.summary,
        }),
    }
}

/// The code so far in an answer that is still arriving: its `code`, or its last `replace` or
/// `answer`.
pub fn preview(partial: &str) -> Option<String> {
    static OPEN_STRING: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#""(?:code|replace|answer)"\s*:\s*("(?:[^"\\]|\\[^u]|\\u[0-9a-fA-F]{4})*)"#)
    });
    let found = OPEN_STRING.captures_iter(partial).last()?;
    serde_json::from_str(&format!("{}\"", &found[1])).ok()
}

/// If the field that the status names is empty and the other is not, the other is what was meant.
fn code_answer(fields: AnswerFields) -> CodeAnswer {
    let code = fields.code.unwrap_or_default();
    let edits = fields.edits.unwrap_or_default();
    let has_code = !code.trim().is_empty();
    let uses_edits = if has_code == edits.is_empty() {
        !has_code
    } else {
        fields.status == AnswerStatus::Edits
    };
    CodeAnswer {
        body: if uses_edits {
            AnswerBody::Edits(edits)
        } else {
            AnswerBody::Whole(code)
        },
        declarations: fields.declarations.unwrap_or_default(),
        summary: fields.summary,
    }
}

/// The message as JSON, or else the last object in it that has a `status`.
///
/// Local models put their thoughts, a sentence or a fence around the object. A draft inside the
/// thoughts is not the answer.
fn find_json(message: &str) -> Option<Value> {
    static OBJECT_START: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\{\s*""#));
    if let Ok(whole) = serde_json::from_str(message) {
        return Some(whole);
    }
    let mut rest = match message.split_once("</think>") {
        Some((_, after)) => after,
        None if message.trim_start().starts_with("<think>") => return None,
        None => message,
    };
    let mut found = None;
    for _ in 0..MAX_OBJECT_STARTS {
        let Some(start) = OBJECT_START.find(rest) else {
            break;
        };
        rest = &rest[start.start()..];
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
        let Some(Ok(value)) = values.next() else {
            rest = &rest[1..];
            continue;
        };
        rest = &rest[values.byte_offset()..];
        if value.get("status").is_some() {
            found = Some(value);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn insert(fields: &str) -> Result<Answer, AnswerError> {
        let message = format!(r#"{{{fields},"declarations":null,"summary":"s"}}"#);
        parse(Mode::Insert, Some(&message))
    }

    fn decline(reason: &str) -> String {
        format!(r#"{{"status":"decline","answer":null,"summary":"{reason}","effort":null}}"#)
    }

    #[test]
    fn only_a_whole_answer_of_the_right_shape_passes() {
        let right = insert(r#""status":"code","code":"a","effort":null"#);
        assert!(matches!(right, Ok(Answer::Code(_))));
        for wrong in [
            r#""status":"code","code":"a""#,
            r#""status":"edits","code":"a","effort":null"#,
            r#""status":"escalate","code":null,"effort":"ultra""#,
            r#""status":"code","code":"a","effort":null,"more":1"#,
        ] {
            assert!(
                matches!(insert(wrong), Err(AnswerError::Shape(_))),
                "{wrong}"
            );
        }
        let array = parse(Mode::Ask, Some(r#"["answer","a","s",null]"#));
        assert!(matches!(array, Err(AnswerError::Shape(_))));
    }

    #[test]
    fn a_stray_field_that_is_null_is_ignored() {
        let answer = insert(r#""status":"code","code":"a","edits":null,"effort":null"#);
        assert!(matches!(answer, Ok(Answer::Code(_))));
    }

    #[test]
    fn an_error_says_what_is_wrong() {
        let error = insert(r#""status":"code","code":"a""#).unwrap_err();
        assert!(error.to_string().contains("missing properties 'effort'"));
        assert_eq!(parse(Mode::Fix, Some("Sure!")), Err(AnswerError::NotJson));
        assert_eq!(parse(Mode::Fix, None), Err(AnswerError::Missing));
    }

    #[test]
    fn json_is_found_in_what_a_model_puts_around_it() {
        let json = decline("no");
        let draft = decline("draft");
        for message in [
            format!("```json\n{json}\n```"),
            format!("\u{feff}{json}"),
            format!("<think>Perhaps {draft}, it's {{\"hard</think>\n{json}"),
            format!("Hm {draft}</think>{json}"),
            format!("Use {{\"a\": 1}}. Here it is:\n```\n{json}\n```\nDone."),
        ] {
            let expected = Answer::Decline {
                reason: "no".into(),
            };
            assert_eq!(parse(Mode::Ask, Some(&message)), Ok(expected), "{message}");
        }
    }

    #[test]
    fn a_draft_in_the_thoughts_is_no_answer() {
        for ending in ["", "</think>Sorry."] {
            let message = format!("<think>{}{ending}", decline("draft"));
            assert_eq!(parse(Mode::Ask, Some(&message)), Err(AnswerError::NotJson));
        }
    }

    #[test]
    fn a_preview_is_a_prefix_of_the_code_wherever_the_stream_is_cut() {
        let whole = r#"{"status":"code","code":"a = \"\u00e9\"\n\t\"code\": \"b\\","summary":"s"}"#;
        let code = "a = \"é\"\n\t\"code\": \"b\\";
        for cut in 0..=whole.len() {
            let preview = preview(&whole[..cut]).unwrap_or_default();
            assert!(code.starts_with(&preview), "{}", &whole[..cut]);
        }
        assert_eq!(preview(whole).unwrap(), code);
    }
}
