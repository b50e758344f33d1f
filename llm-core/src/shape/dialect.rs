//! What both sides of a lowering must agree on: `schema` writes these forms and `repair` reads them.

use super::{Kind, Shape, Struct};

/// The form in which a schema is sent, and so in which the reply is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Dialect {
    /// JSON Schema 2020-12, for the JSON that serde reads.
    #[default]
    Standard,
    /// A shallow schema with few keywords, for small models.
    Lite,
    /// OpenAI's strict subset.
    OpenAi,
    /// Anthropic's subset.
    Anthropic,
    /// Gemini's subset.
    Gemini,
    /// What llama.cpp, Ollama and vLLM turn into a grammar.
    Local,
    /// The lite form for those grammars. An optional key before a required one takes `null` instead,
    /// since llama.cpp would move it to the end.
    LocalLite,
}

impl Dialect {
    /// The keys of one entry of a map that is sent as a list.
    pub(crate) const ENTRY: [&str; 2] = ["key", "value"];
    /// The key for the entries of a flattened map, where objects must be closed.
    pub(crate) const REST: &str = "additional_fields";
    /// Joins the keys of nested objects that the lite form puts side by side.
    pub(crate) const JOINER: char = '.';

    /// How many recursive types the lite form writes out inside each other.
    pub(crate) const LITE_RECURSION: usize = 4;

    pub(crate) const OPENAI_DEPTH: usize = 10;
    pub(crate) const OPENAI_PROPERTIES: usize = 5_000;
    pub(crate) const OPENAI_LABELS: usize = 1_000;
    pub(crate) const ANTHROPIC_OPTIONAL: usize = 24;
    pub(crate) const ANTHROPIC_UNIONS: usize = 16;

    pub(crate) fn is_lite(self) -> bool {
        matches!(self, Self::Lite | Self::LocalLite)
    }

    pub(crate) fn is_local(self) -> bool {
        matches!(self, Self::Local | Self::LocalLite)
    }

    /// Whether every object must name its keys. Maps are then sent as lists of entries, and
    /// free-form values as strings of JSON.
    pub(crate) fn closes_objects(self) -> bool {
        matches!(self, Self::OpenAi | Self::Anthropic)
    }

    /// The key under which a root is sent when it would not be one plain object.
    pub(crate) fn root_key(self, root: &Shape) -> Option<&'static str> {
        let lite = self.is_lite();
        match &root.resolved().kind {
            _ if self == Self::Standard => None,
            Kind::Any if lite => None,
            Kind::Tuple(_) => None,
            Kind::Struct(record) if lite || has_one_form(record) => None,
            Kind::Map { .. } if !self.closes_objects() => None,
            Kind::Enum(choice) if lite && !choice.is_labels() => None,
            Kind::List { .. } => Some("items"),
            _ => Some("value"),
        }
    }
}

fn has_one_form(record: &Struct) -> bool {
    record.flattened.iter().all(|part| match &part.resolved().kind {
        Kind::Struct(inner) => has_one_form(inner),
        Kind::Enum(_) | Kind::Option(_) => false,
        _ => true,
    })
}
