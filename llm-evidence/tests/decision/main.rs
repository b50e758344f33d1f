//! Tests of `decide`, with no model and no mock. Start with `table.rs`.

mod properties;
mod row;
mod rules;
mod table;
