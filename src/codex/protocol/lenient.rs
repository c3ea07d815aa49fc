//! Reads JSON so that a part of an unexpected type costs only that part.
//!
//! [`field`], [`list`] and [`map`] are for `#[serde(deserialize_with)]`, in a struct that has
//! `#[serde(default)]`.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

/// Parses a JSON object. A key that comes twice is no error: the last one counts.
pub fn parse_object<T: DeserializeOwned>(json: &[u8]) -> Option<T> {
    let object: Map<String, Value> = serde_json::from_slice(json).ok()?;
    T::deserialize(object).ok()
}

/// `value` as a `T` that is no list, or else the default.
pub fn from_value<T: DeserializeOwned + Default>(value: Value) -> T {
    convert(value).unwrap_or_default()
}

/// Reads anything but a list, and gives the default for a value of another type.
pub fn field<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: DeserializeOwned + Default,
{
    Ok(from_value(Value::deserialize(deserializer)?))
}

/// Reads a list, and leaves out the items of another type.
pub fn list<'de, D, T>(deserializer: D) -> Result<Vec<T>, D::Error>
where
    D: Deserializer<'de>,
    T: DeserializeOwned,
{
    let Value::Array(items) = Value::deserialize(deserializer)? else {
        return Ok(Vec::new());
    };
    Ok(items.into_iter().filter_map(convert).collect())
}

/// Reads an object with any keys. Every key is kept, with the default for a value of another type.
pub fn map<'de, D, T>(deserializer: D) -> Result<BTreeMap<String, T>, D::Error>
where
    D: Deserializer<'de>,
    T: DeserializeOwned + Default,
{
    let object: Map<String, Value> = field(deserializer)?;
    let entries = object.into_iter();
    Ok(entries
        .map(|(key, value)| (key, from_value(value)))
        .collect())
}

fn convert<T: DeserializeOwned>(value: Value) -> Option<T> {
    // Serde would take an array's items for the fields of a struct.
    if value.is_array() {
        return None;
    }
    T::deserialize(value).ok()
}
