//! Reads `key, key = value, key(...)` lists, and carries on after a bad entry.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use std::fmt::Display;
use syn::meta::ParseNestedMeta;
use syn::{Error, Result, Token};

/// Gathers errors, so that all are shown at once.
#[derive(Default)]
pub struct Errors(Vec<Error>);

impl Errors {
    pub fn push(&mut self, error: Error) {
        self.0.push(error);
    }

    pub fn at(&mut self, span: Span, message: impl Display) {
        self.push(Error::new(span, message));
    }

    pub fn into_tokens(self) -> TokenStream {
        self.0.into_iter().map(Error::into_compile_error).collect()
    }
}

pub struct List {
    owner: &'static str,
    keys: Vec<&'static str>,
    seen: Vec<&'static str>,
}

impl List {
    pub fn new(owner: &'static str, keys: impl Into<Vec<&'static str>>) -> Self {
        Self { owner, keys: keys.into(), seen: Vec::new() }
    }

    pub fn entry(
        &mut self,
        meta: &ParseNestedMeta<'_>,
        errors: &mut Errors,
        read: impl FnOnce(&str, &mut Errors) -> Result<()>,
    ) -> Result<()> {
        if let Err(error) = self.key(meta).and_then(|key| read(key, errors)) {
            errors.push(error);
            while !meta.input.is_empty() && !meta.input.peek(Token![,]) {
                meta.input.parse::<TokenTree>()?;
            }
        }
        Ok(())
    }

    /// Reads the list in parentheses after a key.
    pub fn nested(
        mut self,
        outer: &ParseNestedMeta<'_>,
        errors: &mut Errors,
        mut read: impl FnMut(&str, &ParseNestedMeta<'_>, &mut Errors) -> Result<()>,
    ) -> Result<()> {
        let is_list =
            matches!(outer.input.fork().parse(), Ok(TokenTree::Group(list)) if !list.stream().is_empty());
        if !is_list {
            return Err(outer.error(format!(
                "{} takes a list in parentheses, of {}",
                self.owner,
                self.choices()
            )));
        }
        outer.parse_nested_meta(|meta| self.entry(&meta, errors, |key, errors| read(key, &meta, errors)))
    }

    fn key(&mut self, meta: &ParseNestedMeta<'_>) -> Result<&'static str> {
        let written = meta.path.to_token_stream().to_string();
        let message = match self.keys.iter().find(|key| **key == written) {
            None => format!("unknown attribute `{written}`: {} takes {}", self.owner, self.choices()),
            Some(key) if self.seen.contains(key) => format!("`{key}` is given twice: remove one"),
            Some(key) => {
                self.seen.push(key);
                return Ok(key);
            }
        };
        Err(Error::new_spanned(&meta.path, message))
    }

    fn choices(&self) -> String {
        self.keys.iter().map(|key| format!("`{key}`")).collect::<Vec<_>>().join(", ")
    }
}
