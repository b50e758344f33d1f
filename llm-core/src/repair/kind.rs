use super::RepairLevel;

macro_rules! kinds {
    ($($level:ident { $($(#[$doc:meta])* $kind:ident $name:literal,)* })*) => {
        /// The kind of a [`Repair`](crate::Repair).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum RepairKind {
            $($($(#[$doc])* $kind,)*)*
        }

        impl RepairKind {
            pub(super) const ALL: &[Self] = &[$($(Self::$kind,)*)*];

            /// The kind in snake case, for logs and metrics.
            pub fn as_str(self) -> &'static str {
                match self {
                    $($(Self::$kind => $name,)*)*
                }
            }

            /// The lowest level that allows it.
            #[inline]
            pub fn level(self) -> RepairLevel {
                match self {
                    $($(Self::$kind)|* => RepairLevel::$level,)*
                }
            }
        }
    };
}

kinds! {
    None {
        /// A field took its `#[serde(default)]`, as the schema allows.
        Default "default",
    }
    Syntax {
        /// Reasoning was skipped.
        Reasoning "reasoning",
        /// A code fence was removed.
        Fence "fence",
        /// Other text around the answer was skipped.
        Prose "prose",
        /// A comment was removed.
        Comment "comment",
        /// An invisible character between tokens was removed.
        Invisible "invisible",
        /// Quotes of another style were replaced.
        Quotes "quotes",
        /// A key or a value had no quotes.
        Unquoted "unquoted",
        /// A quote inside a string was kept as text.
        InnerQuote "inner_quote",
        /// A raw control character or a stray backslash in a string was kept as text.
        Escape "escape",
        /// A comma was added or removed.
        Comma "comma",
        /// Another sign stood for a colon, a comma or a bracket.
        Punctuation "punctuation",
        /// A bracket was added or removed.
        Bracket "bracket",
        /// `True`, `None` or the like became its JSON literal.
        Literal "literal",
        /// `key: value` lines, bullets or a run of records became an object or a list.
        Lines "lines",
        /// The arguments of a call, in Python or in XML, became an object.
        Call "call",
        /// A key or a set's item was repeated with the same value.
        Duplicate "duplicate",
    }
    Everything {
        /// A key matched a field apart from case and separators.
        Key "key",
        /// A key that names no field was dropped.
        ExtraKey "extra_key",
        /// A label matched a variant apart from case and separators.
        Label "label",
        /// An unknown label became the `#[serde(other)]` variant.
        Fallback "fallback",
        /// A number was quoted, grouped or otherwise spelled differently.
        Number "number",
        /// A word or a digit became a boolean.
        Boolean "boolean",
        /// A number or a boolean became text, digit for digit.
        Text "text",
        /// `verbatim` text differed from the input only in case, and took the input's spelling.
        Verbatim "verbatim",
        /// A word for "nothing" became `null`, or a `null` became a field's default.
        Null "null",
        /// An object or a list around the value was removed.
        Unwrap "unwrap",
        /// A lone item became a list.
        Wrap "wrap",
        /// JSON inside a string was read.
        Stringified "stringified",
        /// The value was written in the form of another dialect than the one asked for.
        Form "form",
        /// A date or a time was rewritten in ISO 8601.
        Date "date",
    }
}
