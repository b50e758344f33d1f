//! The types of a file's records. Each record has its own schema, and nearly always the same one.

use super::record::Record;
use anyhow::{Context, Result};
use llm_runtime::DynamicType;
use serde_json::Value;

#[derive(Default)]
pub struct Types {
    schemas: Vec<Option<Value>>,
    types: Vec<DynamicType>,
}

impl Types {
    /// Each type so far, in the order of their first records.
    pub fn all(&self) -> &[DynamicType] {
        &self.types
    }

    /// Where a record's type is in [`all`](Self::all). With no schema, as in format 1, it takes any value.
    pub fn position_of(&mut self, record: &Record) -> Result<usize> {
        if let Some(position) = self.schemas.iter().position(|known| *known == record.schema) {
            return Ok(position);
        }
        let schema = record.schema.as_ref().unwrap_or(&Value::Bool(true));
        let id = record.id.as_ref().map_or("null", |id| id.get());
        let ty = schema.to_string().parse().with_context(|| format!("the result with the id {id}"))?;
        self.types.push(ty);
        self.schemas.push(record.schema.clone());
        Ok(self.types.len() - 1)
    }
}
