//! One `{"id": …, "text": "…"}` a line. Other keys are ignored.

use super::table::{Columns, find};
use super::{MAX_ROW_BYTES, Row};
use crate::lines;
use anyhow::Result;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use std::fs::File;
use std::path::Path;

pub fn read(path: &Path, columns: &Columns, visit: &mut dyn FnMut(Row)) -> Result<()> {
    for line in lines::read(File::open(path)?, MAX_ROW_BYTES) {
        let line = line?;
        let mut id = None;
        let text = line.text.and_then(|text| parse(&text, columns, &mut id));
        visit(Row { line: line.number, id, text });
    }
    Ok(())
}

pub fn starts_with_row(path: &Path, columns: &Columns) -> Result<bool> {
    let first = lines::read(File::open(path)?, MAX_ROW_BYTES).next().transpose()?;
    Ok(first.is_some_and(|line| line.text.is_ok_and(|text| parse(&text, columns, &mut None).is_ok())))
}

/// Gives the text. A row that has none may still have an `id`.
fn parse(line: &str, columns: &Columns, id: &mut Option<Box<RawValue>>) -> Result<String, String> {
    if !line.starts_with('{') {
        return Err(r#"expected an object such as {"id": 1, "text": "…"} on one line"#.into());
    }
    let mut json = serde_json::Deserializer::from_str(line);
    let members = json.deserialize_map(Members).and_then(|members| json.end().map(|()| members));
    let (keys, values) = members.map_err(|error| error.to_string().replace("line 1 column", "column"))?;
    *id = columns.find_id(&keys)?.map(|at| values[at].to_owned()).filter(|id| id.get() != "null");
    let name = &columns.text_column;
    let at =
        find(&keys, name)?.ok_or_else(|| format!("it has no `{name}`: name the key with --text-column"))?;
    serde_json::from_str(values[at].get()).map_err(|_| format!("`{name}` is not a valid string"))
}

/// Keeps a key that comes twice, and each value as it is written.
struct Members;

impl<'de> Visitor<'de> for Members {
    type Value = (Vec<String>, Vec<&'de RawValue>);

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry::<String, &RawValue>().transpose()).collect()
    }
}
