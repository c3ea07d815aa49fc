//! The JSON Schemas in `schemas/`. Codex is given one, and the answer is held to the same.

use std::sync::LazyLock;

use boon::{Compiler, SchemaIndex, Schemas};
use serde_json::Value;

use crate::request::marker::Mode;

const ADDRESS: &str = "urn:answer";

static INSERT: LazyLock<Schema> =
    LazyLock::new(|| Schema::new(include_str!("../../schemas/insert_schema.json")));
static FIX: LazyLock<Schema> =
    LazyLock::new(|| Schema::new(include_str!("../../schemas/fix_schema.json")));
static ASK: LazyLock<Schema> =
    LazyLock::new(|| Schema::new(include_str!("../../schemas/ask_schema.json")));

pub struct Schema {
    /// Without the file's white space, which would be sent with every request.
    pub text: String,
    fields: Vec<String>,
    compiled: Schemas,
    index: SchemaIndex,
}

impl Schema {
    pub fn of(mode: Mode) -> &'static Self {
        match mode {
            Mode::Insert => &INSERT,
            Mode::Fix | Mode::Refine => &FIX,
            Mode::Ask => &ASK,
        }
    }

    /// A model that is not held to the schema may add another mode's field, set to null. That says
    /// nothing, and is not worth a repair.
    pub(super) fn drop_stray_nulls(&self, value: &mut Value) {
        if let Some(object) = value.as_object_mut() {
            object.retain(|name, field| !field.is_null() || self.fields.contains(name));
        }
    }

    /// Gives the first thing that is wrong with `value`, in the validator's words.
    pub(super) fn validate(&self, value: &Value) -> Result<(), String> {
        self.compiled
            .validate(value, self.index)
            .map_err(|error| error.causes.first().unwrap_or(&error).to_string())
    }

    fn new(file: &str) -> Self {
        let value: Value = serde_json::from_str(file).expect("a built-in schema is JSON");
        let text = value.to_string();
        let properties = value["properties"].as_object().into_iter().flatten();
        let fields = properties.map(|(name, _)| name.clone()).collect();
        let mut compiler = Compiler::new();
        let mut compiled = Schemas::new();
        compiler
            .add_resource(ADDRESS, value)
            .expect("the address is valid");
        let index = compiler
            .compile(ADDRESS, &mut compiled)
            .expect("a built-in schema is valid");
        Self {
            text,
            fields,
            compiled,
            index,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_strict(schema: &Value) {
        for keyword in ["oneOf", "anyOf", "allOf", "not", "if"] {
            assert!(schema.get(keyword).is_none());
        }
        if let Some(properties) = schema["properties"].as_object() {
            assert_eq!(
                schema["required"],
                Value::from_iter(properties.keys().cloned())
            );
            assert_eq!(schema["additionalProperties"], false);
            for property in properties.values() {
                assert_strict(property);
            }
        }
        if let Some(items) = schema.get("items") {
            assert_strict(items);
        }
    }

    #[test]
    fn every_schema_keeps_to_strict_mode() {
        for mode in [Mode::Insert, Mode::Fix, Mode::Ask] {
            let text = &Schema::of(mode).text;
            assert!(text.starts_with(r#"{"type":"object","properties":{"status""#));
            assert_strict(&serde_json::from_str(text).unwrap());
        }
    }
}
