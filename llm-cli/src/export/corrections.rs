//! Samples that a person confirmed, and the results that they belong to.
//!
//! A sample belongs to the result with its id and its text. An id that is only a place, such as `scans/a.pdf` or
//! `rows.csv:7`, changes when the input moves, so there the text alone will do.

use crate::results::{self, Record, fingerprint, id_text};
use crate::{Exit, samples};
use anyhow::{Context, Result, anyhow, bail, ensure};
use llm_runtime::__private::Digits;
use llm_runtime::{DynamicType, Fault, RepairKind};
use serde_json::Value;
use serde_json::value::RawValue;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// How many of the samples that have no result are named.
const MAX_NAMED: usize = 20;

pub struct Corrections {
    all: Vec<Correction>,
    /// Positions in `all`.
    by_id: HashMap<String, Vec<usize>>,
}

struct Correction {
    /// Such as `samples.jsonl, line 3`.
    place: String,
    id: Option<String>,
    /// The fingerprint of its text.
    text: Option<String>,
    value: Box<RawValue>,
    is_taken: bool,
}

impl Corrections {
    /// `None` if no file is named.
    pub fn read(files: &[PathBuf], results: &Path) -> Result<Option<Self>> {
        if files.is_empty() {
            return Ok(None);
        }
        let mut corrections = Self { all: Vec::new(), by_id: HashMap::new() };
        for file in files {
            for sample in samples::read(file)? {
                let samples::Sample { line, id, text, value, .. } = sample?;
                let place = format!("{}, line {line}", file.display());
                let id = id.as_deref().map(id_text);
                let text = text.as_deref().map(fingerprint);
                corrections.all.push(Correction { place, id, text, value, is_taken: false });
            }
        }
        corrections.index();
        corrections.follow_moves(results)?;
        Ok(Some(corrections))
    }

    /// The value that a person confirmed for a record, which must fit its type.
    pub fn take(&mut self, record: &Record, ty: &DynamicType) -> Result<Option<Value>> {
        let mut taken: Option<(Value, String)> = None;
        for position in self.of(record) {
            let correction = &mut self.all[position];
            let place = &correction.place;
            ensure!(
                correction.text.is_some() || !correction.is_taken,
                "{place}: several results have its id, so it needs its `text`"
            );
            let value = fitted(&correction.value, ty).with_context(|| place.clone())?;
            if let Some((_, earlier)) = taken.filter(|(earlier, _)| *earlier != value) {
                bail!("{earlier} and {place} correct one result differently: delete one of them");
            }
            taken = Some((value, place.clone()));
            correction.is_taken = true;
        }
        Ok(taken.map(|(value, _)| value))
    }

    /// Names the samples that belong to no result.
    pub fn report(self) -> Exit {
        let left: Vec<&Correction> = self.all.iter().filter(|one| !one.is_taken).collect();
        for Correction { place, .. } in left.iter().take(MAX_NAMED) {
            eprintln!("{place}: no result has its id and its text");
        }
        if left.is_empty() {
            return Exit::Done;
        }
        eprintln!("{} of the {} corrections are not in the table", left.len(), self.all.len());
        Exit::SomeFailed
    }

    /// The positions of the samples that have a record's id, and no other text than it has.
    fn of(&self, record: &Record) -> Vec<usize> {
        let positions = record.id.as_deref().and_then(|id| self.by_id.get(&id_text(id)));
        let Some(positions) = positions else { return Vec::new() };
        let text = text_of(record);
        let fits = |position: &usize| self.all[*position].text.as_ref().is_none_or(|own| *own == text);
        positions.iter().copied().filter(fits).collect()
    }

    fn index(&mut self) {
        self.by_id.clear();
        for (position, correction) in self.all.iter().enumerate() {
            if let Some(id) = &correction.id {
                self.by_id.entry(id.clone()).or_default().push(position);
            }
        }
    }

    /// Gives each sample that has no result the id of a result with its text that has no sample.
    fn follow_moves(&mut self, results: &Path) -> Result<()> {
        let mut by_text: HashMap<&str, Vec<usize>> = HashMap::new();
        for (position, correction) in self.all.iter().enumerate() {
            if let Some(text) = &correction.text {
                by_text.entry(text).or_default().push(position);
            }
        }
        let mut has_result = vec![false; self.all.len()];
        // For each text, the ids of such results, and whether each is only a place.
        let mut offers: HashMap<String, Vec<(String, bool)>> = HashMap::new();
        for record in results::read(results)? {
            let record = record?;
            let own = self.of(&record);
            own.iter().for_each(|position| has_result[*position] = true);
            let text = text_of(&record);
            let (Some(samples), Some(id), []) = (by_text.get(&text[..]), &record.id, &own[..]) else {
                continue;
            };
            let offers = offers.entry(text).or_default();
            if offers.len() < samples.len() {
                offers.push((id_text(id), record.own_id().is_none()));
            }
        }
        ensure!(
            results.is_file(),
            "with --corrections, the results are read twice, so they must be in a file"
        );

        // Copies of one sample, as from two colleagues, move together.
        let mut moves = HashMap::new();
        for (correction, _) in self.all.iter_mut().zip(has_result).filter(|(_, has_result)| !has_result) {
            let offer = || {
                let offers = offers.get_mut(correction.text.as_ref()?)?;
                let position =
                    offers.iter().position(|(_, is_place)| *is_place || correction.id.is_none())?;
                Some(offers.remove(position).0)
            };
            let id = moves.entry((correction.id.clone(), correction.text.clone())).or_insert_with(offer);
            correction.id.clone_from(id);
        }
        self.index();
        Ok(())
    }
}

/// Its fingerprint. Format 1 has that, and not the text.
fn text_of(record: &Record) -> String {
    record.text.as_deref().map_or_else(|| record.input.clone(), fingerprint)
}

/// A sample that was written by hand may spell a date or a number in another way, and is then read as `learn` reads it.
fn fitted(json: &RawValue, ty: &DynamicType) -> Result<Value> {
    let parsed = ty.parse_repair(json.get()).map_err(|error| {
        anyhow!(
            "it does not fit the schema: {}",
            error.faults.first().map_or(error.to_string(), Fault::to_string)
        )
    })?;
    let loses = [RepairKind::ExtraKey, RepairKind::Unwrap];
    if let Some(loss) = parsed.repairs.iter().find(|repair| loses.contains(&repair.kind)) {
        bail!("the schema has no place for what is at `{}`", loss.path);
    }
    let is_as_saved = parsed.repairs.iter().all(|repair| repair.kind == RepairKind::Default);
    Ok(if is_as_saved { exact(json)? } else { parsed.value })
}

/// A number that a float would round becomes a text, so that it keeps every digit that the person typed.
fn exact(json: &RawValue) -> serde_json::Result<Value> {
    let mut value = serde_json::from_str(json.get())?;
    match &mut value {
        Value::Number(number) if Digits::of(&number.to_string()) != Digits::of(json.get()) => {
            return Ok(json.get().into());
        }
        Value::Array(items) => {
            let written: Vec<&RawValue> = serde_json::from_str(json.get())?;
            *items = written.into_iter().map(exact).collect::<Result<_, _>>()?;
        }
        Value::Object(members) => {
            let written: HashMap<String, &RawValue> = serde_json::from_str(json.get())?;
            for (key, member) in written {
                members.insert(key, exact(member)?);
            }
        }
        _ => {}
    }
    Ok(value)
}
