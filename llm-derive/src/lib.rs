//! The `LlmOutput` derive. Use it through `llm-runtime`, whose `docs/attributes.md` lists its attributes.

#![forbid(unsafe_code)]

mod ast;
mod attr;
mod expand;
mod manifest;
mod valid;

use proc_macro::TokenStream;

/// Describes a type to a language model, from its doc comments and its `serde` and `llm` attributes.
#[proc_macro_derive(LlmOutput, attributes(llm, serde))]
pub fn derive(input: TokenStream) -> TokenStream {
    expand::derive(syn::parse_macro_input!(input)).into()
}
