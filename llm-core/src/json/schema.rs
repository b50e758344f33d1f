use super::{Json, Object};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;
use std::sync::{Arc, OnceLock};

/// A JSON Schema that serialises with its properties in declaration order.
///
/// `{}` displays it compactly and `{:#}` indented.
#[derive(Clone)]
pub struct Schema(Arc<(Json, OnceLock<String>)>);

impl Schema {
    pub(crate) fn new(root: Object) -> Self {
        Self(Arc::new((root.into(), OnceLock::new())))
    }

    pub(crate) fn json(&self) -> &Json {
        &self.0.0
    }

    pub(crate) fn text(&self) -> &str {
        self.0.1.get_or_init(|| serde_json::to_string(self.json()).unwrap_or_default())
    }
}

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Schema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Deserialize::deserialize(deserializer).map(Self::new)
    }
}

impl PartialEq for Schema {
    fn eq(&self, other: &Self) -> bool {
        self.text() == other.text()
    }
}

impl From<&Schema> for serde_json::Value {
    fn from(schema: &Schema) -> Self {
        serde_json::to_value(schema).unwrap_or_default()
    }
}

impl From<Schema> for serde_json::Value {
    fn from(schema: Schema) -> Self {
        Self::from(&schema)
    }
}

impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if f.alternate() {
            return f.write_str(&serde_json::to_string_pretty(self).map_err(|_| fmt::Error)?);
        }
        f.write_str(self.text())
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// What a schema consists of.
pub fn schema_json(schema: &Schema) -> &Json {
    schema.json()
}
