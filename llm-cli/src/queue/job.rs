//! An input as it waits in Redis.

use crate::input::{Input, Picture};
use crate::results::{Failure, Record};
use llm_runtime::{Document, Heading, Table};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

/// Format 1 has only `id`, as a string, and `text`.
#[derive(Deserialize, Serialize)]
pub struct Job {
    format: u32,
    pub id: Box<RawValue>,
    pub text: String,
    #[serde(default)]
    file: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    line: Option<u64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    page_starts: Vec<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    headings: Vec<Heading>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    tables: Vec<Table>,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    columns: Map<String, Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pictures: Vec<Picture>,
}

impl Job {
    const FORMAT: u32 = 2;

    /// Or the reason why the input cannot be queued.
    pub fn new(Input { id, file, line, document, columns, pictures }: Input) -> Result<Self, String> {
        let Document { text, page_starts, headings, tables } = document.map_err(|failure| failure.message)?;
        // A row's line would name another row once the file is mended.
        let id = if line.is_some() { id } else { Record::id_by_place(&file, None) };
        let id =
            id.filter(|id| id.get().starts_with(|char: char| char.is_ascii_digit() || "-\"".contains(char)));
        let id = id.ok_or("the row needs an `id` that is a string or a number")?;
        Ok(Self {
            format: Self::FORMAT,
            id,
            text,
            file,
            line,
            page_starts,
            headings,
            tables,
            columns,
            pictures,
        })
    }

    fn into_input(self) -> Input {
        let Self { id, text, file, line, page_starts, headings, tables, columns, pictures, .. } = self;
        let document = Ok(Document { text, page_starts, headings, tables });
        Input { id: Some(id), file, line, document, columns, pictures }
    }
}

/// A job that cannot be read is an input that fails, with its id if that much is left of it.
pub fn decode(bytes: &[u8]) -> Input {
    #[derive(Default, Deserialize)]
    struct Header {
        format: Option<u32>,
        id: Option<Box<RawValue>>,
    }
    let Header { format, id } = serde_json::from_slice(bytes).unwrap_or_default();
    let failure = match (format, serde_json::from_slice(bytes)) {
        (Some(format), _) if format > Job::FORMAT => {
            Failure::new("unknown_format", format!("the job is in format {format}, from a later release"))
        }
        (_, Ok(job)) => return Job::into_input(job),
        (_, Err(_)) => Failure::new("malformed_job", "the job is damaged in Redis: submit it again"),
    };
    Input { id, ..Input::new("", Err(failure)) }
}

#[test]
fn the_job_of_a_document_opens_whole() {
    let stored = include_str!("../../fixtures/job-2-document.json").trim();
    let job = Job::new(decode(stored.as_bytes())).unwrap();
    assert_eq!(&job.text[job.tables[0].rows[0][0].clone()], "Tea");
    assert_eq!(serde_json::to_string(&job).unwrap(), stored);
}
