//! Gets from what a user has to the root of a schema.

use super::ImportErrorKind::{Invalid, Limit};
use super::{ImportError, MAX_BYTES, Result, vocabulary};
use crate::json::Json;
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};
use std::io::{self, Write};

/// serde_json reads no deeper.
const MAX_NESTING: usize = 127;

pub struct Root<'j> {
    pub schema: &'j Json,
    pub place: String,
    pub name: Option<&'j str>,
    pub version: Option<&'j str>,
    /// That of the wrapper around the schema.
    pub description: Option<&'j str>,
}

fn too_large() -> ImportError {
    let reason = format!("it passes the limit of {} MiB or {MAX_NESTING} levels of JSON", MAX_BYTES >> 20);
    Limit.at("#", reason)
}

/// Serialises a schema, and stops as soon as it is too large or too deep.
pub fn text(schema: &(impl Serialize + ?Sized)) -> Result<String> {
    let mut buffer = io::Cursor::new(vec![0; MAX_BYTES].into_boxed_slice());
    match schema.serialize(&mut Serializer::with_formatter(&mut buffer, Nesting(0))) {
        Ok(()) => Ok(String::from_utf8_lossy(&buffer.get_ref()[..buffer.position() as usize]).into()),
        Err(error) if error.is_io() => Err(too_large()),
        Err(error) => Err(Invalid.at("#", format!("it is not JSON: {error}"))),
    }
}

struct Nesting(usize);

impl Nesting {
    fn bracket(&mut self, out: &mut (impl Write + ?Sized), bracket: u8) -> io::Result<()> {
        self.0 = if matches!(bracket, b'[' | b'{') { self.0 + 1 } else { self.0 - 1 };
        if self.0 > MAX_NESTING { Err(io::ErrorKind::Other.into()) } else { out.write_all(&[bracket]) }
    }
}

impl Formatter for Nesting {
    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.bracket(out, b'[')
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.bracket(out, b']')
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.bracket(out, b'{')
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.bracket(out, b'}')
    }
}

pub fn parse(text: &str) -> Result<Json> {
    let text = text.trim_start_matches('\u{feff}');
    if text.len() > MAX_BYTES {
        return Err(too_large());
    }
    // Skipping over JSON checks its syntax at any depth, so what fails after it is too deep.
    serde_json::from_str::<serde::de::IgnoredAny>(text)
        .map_err(|error| Invalid.at("#", format!("it is not JSON: {error}")))?;
    serde_json::from_str(text).map_err(|error| Limit.at("#", format!("it passes a limit of JSON: {error}")))
}

/// The document, or the one schema inside a wrapper such as `{"name": …, "schema": {…}}`. Read by the
/// letter, a wrapper or a sample value would be a schema that takes anything.
pub fn root(document: &Json) -> Result<Root<'_>> {
    let members = document.members().unwrap_or_default();
    let is_schema = |json: &Json| {
        json.members().unwrap_or_default().iter().any(|(key, _)| vocabulary::is_constraint(key))
    };
    let mut schema = document;
    let mut place = "#".to_owned();
    let mut wrapper = None;
    if !is_schema(document) && members.iter().any(|(key, _)| !vocabulary::is_annotation(key)) {
        let mut inner =
            members.iter().filter(|(key, json)| !vocabulary::is_annotation(key) && is_schema(json));
        let (Some((key, json)), None, Some(_)) = (inner.next(), inner.next(), document.text_at("name"))
        else {
            return Err(Invalid.at("#", "it has no keyword of JSON Schema, such as `type` or `properties`"));
        };
        schema = json;
        place = inside("#", key);
        wrapper = Some(document);
    }
    let outer = |key| wrapper.and_then(|wrapper| wrapper.text_at(key));
    let version = schema.text_at("x-version");
    let name = schema.text_at("title").or(outer("name"));
    if version.is_some_and(|version| name.is_none() || semver::Version::parse(version).is_err()) {
        let reason = "a version needs a `title` beside it, and three numbers, as in \"1.2.0\"";
        return Err(Invalid.at(&inside(&place, "x-version"), reason));
    }
    Ok(Root { schema, place, name, version, description: outer("description") })
}

/// A JSON Pointer, one step further.
pub fn inside(place: &str, key: &str) -> String {
    format!("{place}/{}", crate::repair::clip(key, 200).replace('~', "~0").replace('/', "~1"))
}

impl Json {
    pub(super) fn members(&self) -> Option<&[(crate::shape::Name, Json)]> {
        if let Self::Object(object) = self { Some(&object.0) } else { None }
    }

    pub(super) fn items(&self) -> Option<&[Json]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    pub(super) fn scalar(&self) -> &serde_json::Value {
        if let Self::Value(value) = self { value } else { &serde_json::Value::Null }
    }

    pub(super) fn at(&self, key: &str) -> Option<&Json> {
        self.members()?.iter().rfind(|(own, _)| own == key).map(|(_, json)| json)
    }

    pub(super) fn text_at(&self, key: &str) -> Option<&str> {
        self.at(key)?.scalar().as_str()
    }

    pub(super) fn is_true_at(&self, key: &str) -> bool {
        self.at(key).is_some_and(|json| *json.scalar() == true)
    }

    pub(super) fn plain(&self) -> serde_json::Value {
        serde_json::to_value(self).unwrap_or_default()
    }
}
