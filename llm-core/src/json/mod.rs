//! JSON that keeps its keys in order. serde_json's own does so only with a feature that would
//! change it for the user's whole build.

mod schema;

pub use schema::{Schema, schema_json};

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use std::borrow::Cow;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged)]
pub enum Json {
    Object(Object),
    List(Vec<Json>),
    /// Anything whose order does not matter.
    Value(Value),
    #[serde(skip)]
    Schema(Schema),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Object(pub Vec<(Cow<'static, str>, Json)>);

/// `object! { "key": value, ... }`, where each value converts into [`Json`].
#[doc(hidden)]
#[macro_export]
macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        $crate::__private::Object(vec![$(($key.into(), $crate::__private::Json::from($value))),*])
    };
}
pub(crate) use crate::object;

impl Json {
    /// Appends it as compact text. A schema, which is most of a request, is written only once.
    pub fn write(&self, out: &mut Vec<u8>) -> serde_json::Result<()> {
        let Self::Object(Object(members)) = self else {
            let Self::Schema(schema) = self else { return serde_json::to_writer(out, self) };
            out.extend_from_slice(schema.text().as_bytes());
            return Ok(());
        };
        out.push(b'{');
        for (at, (key, value)) in members.iter().enumerate() {
            out.extend((at > 0).then_some(b','));
            serde_json::to_writer(&mut *out, key)?;
            out.push(b':');
            value.write(out)?;
        }
        out.push(b'}');
        Ok(())
    }
}

impl Object {
    /// Adds a key, or replaces its value.
    pub fn set(&mut self, key: impl Into<Cow<'static, str>>, value: impl Into<Json>) {
        let key = key.into();
        match self.get_mut(&key) {
            Some(old) => *old = value.into(),
            None => self.0.push((key, value.into())),
        }
    }

    pub fn set_some(&mut self, key: &'static str, value: Option<impl Into<Json>>) {
        if let Some(value) = value {
            self.set(key, value);
        }
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Json> {
        self.0.iter_mut().find(|(own, _)| own == key).map(|(_, value)| value)
    }
}

impl<T: Into<Value>> From<T> for Json {
    fn from(value: T) -> Self {
        Self::Value(value.into())
    }
}

impl From<Object> for Json {
    fn from(object: Object) -> Self {
        Self::Object(object)
    }
}

impl<T: Into<Json>> FromIterator<T> for Json {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Value(value) => value.serialize(serializer),
            Self::List(items) => items.serialize(serializer),
            Self::Object(object) => serializer.collect_map(object.0.iter().map(|(key, value)| (key, value))),
            Self::Schema(schema) => schema.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Object {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some(member) = members.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
