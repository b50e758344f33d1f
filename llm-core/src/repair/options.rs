use crate::shape::Dialect;

/// How far repair may go. A reply that needs more is an error, so that it can be asked for again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RepairLevel {
    /// Only JSON that already matches the schema.
    None,
    /// Also find the answer in other text and mend its syntax, but convert nothing.
    Syntax,
    /// Also match keys and labels, convert types and remove wrappers.
    #[default]
    Everything,
}

/// Settings for [`parse_repair_with`](crate::LlmOutput::parse_repair_with).
///
/// ```
/// use llm_runtime::{LlmOutput, ParseOptions, RepairLevel};
///
/// let strict = ParseOptions { level: RepairLevel::Syntax, ..ParseOptions::default() };
/// assert!(Vec::<u8>::parse_repair_with("[1, 2,]", &strict).is_ok());
/// assert!(Vec::<u8>::parse_repair_with("[1, \"2\"]", &strict).is_err());
/// ```
#[derive(Clone, Copy, Debug)]
pub struct ParseOptions<'a> {
    /// How far repair may go.
    pub level: RepairLevel,
    /// The longest reply, in bytes: 16 MiB by default, and 256 MiB at most.
    pub max_bytes: usize,
    /// The deepest nesting: 128 levels by default. More may need more than a 2 MiB stack.
    pub max_depth: usize,
    /// The form that the model was asked for. Reading that form back counts as no repair.
    pub dialect: Dialect,
    /// The input that `#[llm(verbatim)]` text must occur in. Without it, such text is not checked.
    pub source: Option<&'a str>,
}

impl Default for ParseOptions<'_> {
    fn default() -> Self {
        Self {
            level: RepairLevel::default(),
            max_bytes: 16 << 20,
            max_depth: 128,
            dialect: Dialect::Standard,
            source: None,
        }
    }
}
