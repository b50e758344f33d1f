//! Doc comments and `#[llm(...)]` attributes.

mod constraints;
mod example;
mod formula;
mod list;

pub use constraints::{Bound, Bounds, Constraints};
pub use formula::{Formula, Operand};
pub use list::Errors;

use example::Example;
use list::List;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::meta::ParseNestedMeta;
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, ExprPath, LitInt, LitStr, Meta, Result, Type};

#[derive(Clone, Copy)]
pub enum Place {
    Type,
    Field,
    Variant,
}

#[derive(Default)]
pub struct Attrs {
    /// An expression of type `&'static str`.
    pub description: Option<TokenStream>,
    pub described_as: Option<Type>,
    pub constraints: Constraints,
    /// A literal, or a list of them.
    pub example: Option<TokenStream>,
    pub validate: Option<ExprPath>,
    pub equals: Option<Formula>,
    pub version: Option<LitStr>,
    pub max_depth: Option<LitInt>,
    pub max_size: Option<LitInt>,
    pub require_docs: Option<Span>,
    pub targets: Vec<Ident>,
    pub partial: Option<Span>,
}

const ON_FIELDS: &[&str] = &[
    "description",
    "example",
    "range",
    "length",
    "pattern",
    "items",
    "verbatim",
    "inferred",
    "validate",
    "as",
];
const ON_TYPES_ONLY: &[&str] = &["version", "max_depth", "max_size", "require_docs", "target", "partial"];
const TARGETS: &[&str] = &["openai", "anthropic", "gemini", "local"];

impl Attrs {
    pub fn read(attributes: &[Attribute], place: Place, errors: &mut Errors) -> Self {
        let mut list = match place {
            Place::Type => List::new("a type", [ON_FIELDS, ON_TYPES_ONLY].concat()),
            Place::Field => List::new("a field", [ON_FIELDS, &["equals"]].concat()),
            Place::Variant => List::new("a variant", ["description", "as"]),
        };
        let mut attrs = Self { description: doc_comment(attributes), ..Self::default() };
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("llm")) {
            let result = attribute.parse_nested_meta(|meta| {
                list.entry(&meta, errors, |key, errors| attrs.set(key, &meta, errors))
            });
            if let Err(error) = result {
                errors.push(error);
            }
        }
        attrs
    }

    fn set(&mut self, key: &str, meta: &ParseNestedMeta<'_>, errors: &mut Errors) -> Result<()> {
        match key {
            "description" => self.description = Some(meta.value()?.parse::<LitStr>()?.into_token_stream()),
            "as" => self.described_as = Some(unquoted(meta, "as = String")?),
            "validate" => self.validate = Some(unquoted(meta, "validate = my_function")?),
            "equals" => self.equals = Some(Formula::read(meta.path.span(), &meta.value()?.parse()?)?),
            "example" => self.example = Some(meta.value()?.parse::<Example>()?.0),
            "version" => self.version = Some(version(meta.value()?.parse()?)?),
            "max_depth" => self.max_depth = Some(meta.value()?.parse()?),
            "max_size" => self.max_size = Some(meta.value()?.parse()?),
            "require_docs" => self.require_docs = Some(meta.path.span()),
            "partial" if meta.input.is_empty() || meta.input.peek(syn::Token![,]) => {
                self.partial = Some(meta.path.span())
            }
            "partial" => return Err(meta.error("`partial` takes no value: write `#[llm(partial)]`")),
            "target" => List::new("`target`", TARGETS).nested(meta, errors, |_, target, _| {
                self.targets.extend(target.path.get_ident().cloned());
                Ok(())
            })?,
            _ => self.constraints.set(key, meta, errors)?,
        }
        Ok(())
    }
}

/// serde's attributes quote their types and paths, so users will try that here.
fn unquoted<T: syn::parse::Parse>(meta: &ParseNestedMeta<'_>, sample: &str) -> Result<T> {
    let value = meta.value()?;
    if value.peek(LitStr) {
        return Err(value.error(format!("leave out the quotes, as in `{sample}`")));
    }
    value.parse()
}

fn version(text: LitStr) -> Result<LitStr> {
    match semver::Version::parse(&text.value()) {
        Ok(_) => Ok(text),
        Err(_) => Err(Error::new(
            text.span(),
            "write a SemVer version with three numbers, as in `version = \"1.2.0\"`",
        )),
    }
}

fn doc_comment(attributes: &[Attribute]) -> Option<TokenStream> {
    let parts: Vec<&Expr> = attributes
        .iter()
        .filter_map(|attribute| match &attribute.meta {
            Meta::NameValue(doc) if doc.path.is_ident("doc") => Some(&doc.value),
            _ => None,
        })
        .collect();
    let literal = |part: &&Expr| syn::parse2::<LitStr>(part.to_token_stream()).ok().map(|text| text.value());
    let Some(texts) = parts.iter().map(literal).collect::<Option<Vec<_>>>() else {
        // Only the compiler can expand the likes of `include_str!`.
        return Some(quote!(::core::concat!(#(#parts, "\n"),*).trim_ascii()));
    };
    let text = texts.join("\n");
    let text = text.lines().map(str::trim).collect::<Vec<_>>().join("\n");
    let text = text.trim();
    (!text.is_empty()).then(|| quote!(#text))
}
