//! Decides which of a model's values the input supports. It sends nothing.
//!
//! ```text
//! readers -> candidates, each with its trace -> decide -> value, evidence, withheld, questions
//! ```
//!
//! Depend on `llm-runtime`, which exports the public names and documents them. All else here serves its client.
//!
//! ```
//! use llm_core::{DynamicType, ParseOptions};
//! use llm_evidence::{Candidates, Input, Policy, Read, decide, readers};
//!
//! let ty = DynamicType::of::<Vec<String>>();
//! let input = Input::new("Tea and rice");
//! let mut candidates = Candidates::default();
//! candidates.add_answer(readers::reply(ty, r#"["tea", "milk"]"#, &[], &ParseOptions::default(), &input)?, None);
//! let decision = decide(ty, &input, Read::Whole(&candidates), &Policy::default());
//! assert_eq!(decision.answer.root.to_json(), serde_json::json!(["tea"]));
//! assert_eq!(decision.withheld[0].value, "milk");
//! # Ok::<(), llm_core::ParseError>(())
//! ```

#![forbid(unsafe_code)]

mod candidate;
mod decide;
mod document;
pub mod equality;
pub mod guide;
mod input;
mod item;
mod key;
pub mod lesson;
pub mod pieces;
mod policy;
mod read;
pub mod readers;
mod report;
mod score;
pub mod split;
mod trace;
mod vocabulary;

pub use candidate::{Proposal, Token};
pub use decide::{Answered, Candidates, Decision, Failure, Pieces, Read, Reading, Step, Steps, decide};
pub use document::{Document, Heading, Table};
pub use input::Input;
pub use policy::{Job, Policy};
pub use read::{EvidenceError, Supported, read, read_as};
pub use report::{Evidence, NotStated, Reason, Rest, Source, Span, Support, Withheld};
pub use score::{FieldScore, Score, percent};
