//! Finds the corrections that the page of release 0.2.0 stored in a browser.
//!
//! That page stored each under a digest of all its records, and the record's position. So each record now carries the
//! digest of those up to it, which finds them while results are only added. A resumed run may also drop and move
//! records. Then the old page itself says which was where, and each page that replaces it hands that on.

use super::entry::Entry;
use super::script::data;
use crate::results::{Record, fingerprint, id_text};
use anyhow::Result;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};
use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

/// The SHA-256 of all the lines of such a page that are not data.
const FRAME: &str = "6bcc965141777ff4bc9747a85d4215e62690fdf5e65e7b6c7a982b7e2577e96d";

#[derive(Default)]
pub struct Released {
    digest: Sha256,
    /// The page that is being replaced, if that release wrote it.
    page: Option<Page>,
    /// For the digest of each such page, the key of the record at each of its positions.
    keys: BTreeMap<String, Vec<Option<String>>>,
}

struct Page {
    digest: String,
    /// The id and the position of each record, by the [`content`] of it.
    records: HashMap<String, Vec<(String, usize)>>,
    keys: Vec<Option<String>>,
}

#[derive(Deserialize)]
struct OldEntry {
    id: String,
    text: Option<String>,
    schema: usize,
}

#[derive(Deserialize)]
struct OldIndex {
    digest: String,
    schemas: Vec<Value>,
}

impl Released {
    /// Reads the file that the new page will replace, whatever it is.
    pub fn replacing(path: &Path) -> Self {
        if path.is_file() { Self::read(path).unwrap_or_default() } else { Self::default() }
    }

    /// Whether that file is a page as release 0.2.0 wrote it, which left no stamp.
    pub fn is_replacing_page(&self) -> bool {
        self.page.is_some()
    }

    /// Takes the next record, and gives the start of the digest of a page that ended with it.
    pub fn add(&mut self, position: usize, entry: &Entry<'_>) -> Result<String> {
        self.digest.update(data(&format!("record-{position}"), entry)?);
        Ok(format!("{:.16x}", self.digest.clone().finalize()))
    }

    /// Looks for a record on the page that is being replaced. An id that is only a place may have changed.
    pub fn find(&mut self, record: &Record, schema: &Value, key: &str) {
        let Some(Page { records, keys, .. }) = &mut self.page else { return };
        let Some(same) = records.get_mut(&content(record.text.as_deref(), schema)) else { return };
        let id = record.id.as_deref().map(id_text);
        let by_id = same.iter().position(|(own, _)| Some(own) == id.as_ref());
        let moved = (record.own_id().is_none() && !same.is_empty()).then_some(0);
        if let Some(found) = by_id.or(moved) {
            keys[same.remove(found).1] = Some(key.into());
        }
    }

    pub fn keys(mut self) -> BTreeMap<String, Vec<Option<String>>> {
        self.keys.extend(self.page.map(|page| (page.digest, page.keys)));
        self.keys
    }

    fn read(path: &Path) -> Option<Self> {
        let mut frame = Sha256::new();
        let mut digest = Sha256::new();
        let mut entries = Vec::<OldEntry>::new();
        let mut index = None::<OldIndex>;
        for line in BufReader::new(File::open(path).ok()?).lines() {
            let line = line.ok()? + "\n";
            if let Some(keys) = data_in(&line, "released") {
                return Some(Self { keys, ..Self::default() });
            } else if let Some(entry) = data_in(&line, &format!("record-{}", entries.len())) {
                digest.update(&line);
                entries.push(entry);
            } else if let Some(read) = data_in(&line, "index") {
                index = Some(read);
            } else {
                frame.update(&line);
            }
        }
        let index = index.filter(|index| index.digest == format!("{:x}", digest.finalize()))?;
        let mut records: HashMap<_, Vec<_>> = HashMap::new();
        for (position, entry) in entries.iter().enumerate() {
            let content = content(entry.text.as_deref(), index.schemas.get(entry.schema)?);
            let id = id_text(serde_json::from_str::<&RawValue>(&entry.id).ok()?);
            records.entry(content).or_default().push((id, position));
        }
        let page = Page { digest: index.digest, records, keys: vec![None; entries.len()] };
        (format!("{:x}", frame.finalize()) == FRAME).then(|| Self { page: Some(page), ..Self::default() })
    }
}

/// Stands for a text and the fields that were asked of it. The rest of a schema is written differently by each release.
fn content(text: Option<&str>, schema: &Value) -> String {
    let fields = schema["properties"].as_object().into_iter().flat_map(|properties| properties.keys());
    fingerprint(&serde_json::json!([text, Vec::from_iter(fields)]).to_string())
}

fn data_in<T: DeserializeOwned>(line: &str, id: &str) -> Option<T> {
    let json = line.strip_prefix("<script type=\"application/json\" id=\"")?.strip_prefix(id)?;
    serde_json::from_str(json.strip_prefix("\">")?.strip_suffix("</script>\n")?).ok()
}
