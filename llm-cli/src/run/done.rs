//! Which inputs already have a value.
//!
//! An input is known by its own id and its text, not by its place, so rows may move and files may be renamed.

use crate::input::Input;
use crate::results::{self, Record};
use crate::task::Task;
use anyhow::{Result, ensure};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::NonZeroU32;

#[derive(Default)]
pub struct Done {
    /// A key for each value, with the place of the input that has claimed it.
    values: Vec<(u64, Option<Place>)>,
    files: Vec<String>,
    /// The cells that each claimed value's row carries, by the value's position.
    columns: HashMap<usize, Map<String, Value>>,
}

/// Small, since there is one for each finished row.
#[derive(Clone, Copy)]
struct Place {
    /// In `files`, counted from 1.
    file: NonZeroU32,
    /// 0 for a document.
    line: u32,
}

impl Done {
    /// Refuses a value of another task, or of a model that is not among `models`.
    pub fn add(&mut self, record: &Record, task: &Task, models: Option<&[&str]>) -> Result<()> {
        if let (Some(earlier), Some(models)) = (&record.model, models) {
            ensure!(
                models.contains(&earlier.as_str()),
                "it has values from {earlier}, and this run uses {}: name a new file, or give --mix-models",
                models.join(" and ")
            );
        }
        let is_of_task = match (&record.task, &record.value) {
            (Some(earlier), _) => *earlier == task.fingerprint,
            // Format 1 does not name its task, so the value has to fit.
            (None, value) => task
                .ty
                .parse_repair(&serde_json::to_string(value)?)
                .is_ok_and(|read| Some(read.value) == *value),
        };
        ensure!(is_of_task, "it has values for another schema or other settings: name a new file");
        self.values.push((key(record.own_id(), &record.input), None));
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// Comes between adding and claiming.
    pub fn sort(&mut self) {
        self.values.sort_unstable_by_key(|(key, _)| *key);
    }

    /// Whether there is a value for this input that no equal input has claimed.
    pub fn claim(&mut self, input: &Input) -> bool {
        let (Some(text), Ok(line), false) =
            (input.text(), input.line.unwrap_or(0).try_into(), self.values.is_empty())
        else {
            return false;
        };
        let key = key(input.id.as_deref(), &results::fingerprint(text));
        let Some(at) = self.first(key, Option::is_none) else { return false };
        if self.files.last() != Some(&input.file) {
            self.files.push(input.file.clone());
        }
        self.values[at].1 = NonZeroU32::new(self.files.len() as u32).map(|file| Place { file, line });
        if !input.columns.is_empty() {
            self.columns.insert(at, input.columns.clone());
        }
        true
    }

    /// Fails if a value is of none of the inputs. Going on would mix it with the results of other inputs.
    pub fn check(&self) -> Result<()> {
        let strays = self.values.iter().filter(|(_, place)| place.is_none()).count();
        ensure!(
            strays == 0,
            "the output has values for inputs that were changed or removed ({strays} of {}): \
             restore them, delete their results, or name a new output file",
            self.values.len()
        );
        Ok(())
    }

    /// Moves a record to where its input is now, and gives it the cells that its row now carries.
    pub fn update(&mut self, record: &mut Record) {
        let at = self.first(key(record.own_id(), &record.input), Option::is_some);
        let Some(Place { file, line }) = at.and_then(|at| self.values[at].1.take()) else { return };
        record.columns.extend(at.and_then(|at| self.columns.remove(&at)).unwrap_or_default());
        let file = &self.files[file.get() as usize - 1];
        let line = (line > 0).then_some(line.into());
        if record.own_id().is_none() {
            record.id = Record::id_by_place(file, line);
        }
        record.format = Record::FORMAT;
        record.file = Some(file.clone());
        record.line = line;
    }

    /// The first value with this key whose place `fits`. Equal keys are used from the front, so those that fit come last.
    fn first(&self, key: u64, fits: fn(&Option<Place>) -> bool) -> Option<usize> {
        let at = self.values.partition_point(|(other, place)| (*other, fits(place)) < (key, true));
        self.values.get(at).filter(|(other, _)| *other == key).map(|_| at)
    }
}

fn key(id: Option<&RawValue>, fingerprint: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    (id.map(results::id_text), fingerprint).hash(&mut hasher);
    hasher.finish()
}
