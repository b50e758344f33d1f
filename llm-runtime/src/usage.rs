use serde::{Deserialize, Serialize};

/// Tokens that were paid for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Usage {
    /// All that were read, cached ones too.
    pub input_tokens: u64,
    /// All that were written, reasoning too.
    pub output_tokens: u64,
    /// The part of the input that came from the provider's prompt cache.
    pub cached_tokens: u64,
    /// The part of the input that was written to that cache, where that costs more than to read it plainly.
    pub cache_write_tokens: u64,
    /// The part of the output that was reasoning, if the provider counts it.
    pub reasoning_tokens: u64,
}

impl Usage {
    /// With nothing cached, and no reasoning.
    pub fn new(input_tokens: u64, output_tokens: u64) -> Self {
        Self { input_tokens, output_tokens, ..Self::default() }
    }
}

impl std::iter::Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, usage| Self {
            input_tokens: sum.input_tokens.saturating_add(usage.input_tokens),
            output_tokens: sum.output_tokens.saturating_add(usage.output_tokens),
            cached_tokens: sum.cached_tokens.saturating_add(usage.cached_tokens),
            cache_write_tokens: sum.cache_write_tokens.saturating_add(usage.cache_write_tokens),
            reasoning_tokens: sum.reasoning_tokens.saturating_add(usage.reasoning_tokens),
        })
    }
}
