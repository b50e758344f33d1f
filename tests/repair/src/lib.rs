//! The target types of the cases, and a way to parse into one by its name.

pub mod types;

use llm_runtime::{LlmOutput, ParseError, ParseOptions, Parsed};
use serde_json::Value;
use types::*;

macro_rules! by_name {
    ($($ty:ident)*) => {
        pub const TYPES: &[&str] = &[$(stringify!($ty)),*];

        /// Parses into the type of that name, and gives the value as JSON.
        pub fn parse(ty: &str, reply: &str, options: &ParseOptions<'_>) -> Result<Parsed<Value>, ParseError> {
            match ty {
                $(stringify!($ty) => $ty::parse_repair_with(reply, options)
                    .map(|Parsed { value, repairs }| Parsed { value: serde_json::to_value(value).unwrap(), repairs }),)*
                _ => panic!("no type is named {ty}"),
            }
        }
    };
}

type Words = Vec<String>;
type Prices = Vec<f64>;

by_name!(Rows Ints Count Price Flag Text Note Loose Row Order Kit Stock Ticket State Kind Labels Topic Action Address Profile Words Prices Value String bool i64);
