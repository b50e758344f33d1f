//! Rows such as `{"id": …, "text": "…"}`, one a line or in one array. Other keys are ignored.

use super::columns::{Columns, find};
use super::row::{MAX_ROW_BYTES, Row};
use crate::lines;
use anyhow::{Result, bail};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use std::io::{BufRead, Read};

pub fn read_lines(source: impl Read, columns: &Columns, visit: &mut dyn FnMut(Row)) -> Result<()> {
    for line in lines::read(source, MAX_ROW_BYTES) {
        let line = line?;
        visit(match line.text {
            Ok(json) => row(line.number, &json, columns),
            Err(reason) => Row::malformed(line.number, reason),
        });
    }
    Ok(())
}

pub fn starts_with_line(source: impl Read, columns: &Columns) -> bool {
    let first = lines::read(source, MAX_ROW_BYTES).next().and_then(|line| line.ok()?.text.ok());
    first.is_some_and(|json| is_row(&json, columns))
}

/// A row's position, counted from 1, stands for its line. Only one is held at a time.
pub fn read_array(mut source: impl BufRead, columns: &Columns, visit: &mut dyn FnMut(Row)) -> Result<()> {
    if next_mark(&mut source)? != Some(b'[') {
        bail!(r#"expected an array such as [{{"id": 1, "text": "…"}}]"#);
    }
    for position in 1.. {
        let item = next_item(&mut source).map_err(|cause| cause.context(format!("its item {position}")))?;
        visit(row(position, item.get(), columns));
        match next_mark(&mut source)? {
            Some(b',') => {}
            Some(b']') if next_mark(&mut source)?.is_none() => break,
            _ => bail!("it is cut short or is not JSON, after its item {position}"),
        }
    }
    Ok(())
}

pub fn starts_with_array(mut source: impl BufRead, columns: &Columns) -> bool {
    next_mark(&mut source).is_ok_and(|mark| mark == Some(b'['))
        && next_item(source).is_ok_and(|item| is_row(item.get(), columns))
}

/// The next byte that is no space.
fn next_mark(source: impl BufRead) -> std::io::Result<Option<u8>> {
    source.bytes().find(|byte| !byte.as_ref().is_ok_and(u8::is_ascii_whitespace)).transpose()
}

/// The parser reads no further than the end of an object.
fn next_item(source: impl BufRead) -> Result<Box<RawValue>> {
    let mut limited = source.take(MAX_ROW_BYTES as u64);
    match <Box<RawValue>>::deserialize(&mut serde_json::Deserializer::from_reader(&mut limited)) {
        Ok(item) if item.get().starts_with('{') => Ok(item),
        Ok(_) => bail!("it is not an object, so the rest is not read"),
        Err(_) if limited.limit() == 0 => bail!("it reaches the limit of {} MiB", MAX_ROW_BYTES >> 20),
        Err(_) => bail!("it is cut short or is not JSON"),
    }
}

fn is_row(json: &str, columns: &Columns) -> bool {
    Object::parse(json).is_ok_and(|object| object.texts(columns).is_ok())
}

fn row(line: u64, json: &str, columns: &Columns) -> Row {
    let read = || {
        let object = Object::parse(json)?;
        let id = columns.find_id(&object.keys)?.map(|at| object.values[at].to_owned());
        let id = id.filter(|id| id.get() != "null");
        let text = object.texts(columns).and_then(|cells| columns.text(cells));
        Ok(Row { line, id, text, kept: object.kept(columns)? })
    };
    read().unwrap_or_else(|reason: String| Row::malformed(line, reason))
}

/// It keeps a key that comes twice, and each value as it is written.
struct Object<'j> {
    keys: Vec<String>,
    values: Vec<&'j RawValue>,
}

impl<'j> Object<'j> {
    fn parse(json: &'j str) -> Result<Self, String> {
        if !json.starts_with('{') {
            return Err(r#"expected an object such as {"id": 1, "text": "…"} on one line"#.into());
        }
        let mut parser = serde_json::Deserializer::from_str(json);
        let object = parser.deserialize_map(Members).and_then(|object| parser.end().map(|()| object));
        object.map_err(|error| error.to_string().replace("line 1 column", "column"))
    }

    fn get(&self, name: &str) -> Result<Option<&str>, String> {
        Ok(find(&self.keys, name)?.map(|at| self.values[at].get()))
    }

    /// Of several text columns, some may be absent or null.
    fn texts(&self, columns: &Columns) -> Result<Vec<String>, String> {
        let names = columns.texts();
        let written = names.iter().map(|name| self.get(name)).collect::<Result<Vec<_>, _>>()?;
        if written.iter().all(Option::is_none) {
            return Err(format!("it has no `{}`: name the key with --text-column", names[0]));
        }
        let text = |(name, json): (&&str, Option<&str>)| match json {
            None => Ok(String::new()),
            Some("null") if names.len() > 1 => Ok(String::new()),
            Some(json) => serde_json::from_str(json).map_err(|_| format!("`{name}` is not a valid string")),
        };
        names.iter().zip(written).map(text).collect()
    }

    fn kept(&self, columns: &Columns) -> Result<Map<String, Value>, String> {
        let member = |name: &String| {
            let value = serde_json::from_str(self.get(name)?.unwrap_or("null"));
            Ok((name.clone(), value.map_err(|error| format!("`{name}` cannot be kept: {error}"))?))
        };
        columns.kept().iter().map(member).collect()
    }
}

struct Members;

impl<'de> Visitor<'de> for Members {
    type Value = Object<'de>;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let members = std::iter::from_fn(|| map.next_entry::<String, &RawValue>().transpose());
        let (keys, values) = members.collect::<Result<_, _>>()?;
        Ok(Object { keys, values })
    }
}
