//! Constants that describe the type to compile-time checks.

use super::output;
use crate::ast::{Body, Field, Item, Slot, Tagging, Variant};
use crate::attr::{Attrs, Constraints};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

/// The value of `CLASS`, and `ITEM_CLASS` whole where it is needed.
pub fn classes(body: &Body) -> (TokenStream, Option<TokenStream>) {
    match body {
        Body::Like(slot) => {
            let inner = output(&slot.described);
            (quote!(#inner::CLASS), Some(quote!(const ITEM_CLASS: __llm::Class = #inner::ITEM_CLASS;)))
        }
        Body::Record { fields, .. } => (record_class(fields), None),
        Body::Enum { tagging: Tagging::Internal(tag), .. } => {
            (quote!(__llm::Class::Record(&[#tag], &[])), None)
        }
        Body::Enum { tagging: Tagging::Adjacent(tag, content), .. } => {
            (quote!(__llm::Class::Record(&[#tag, #content], &[])), None)
        }
        Body::Enum { tagging: Tagging::External, variants }
            if variants.iter().all(|variant| matches!(variant.body, Body::Unit) && !variant.untagged) =>
        {
            (quote!(__llm::Class::Labels), None)
        }
        Body::Enum { .. } => (quote!(__llm::Class::Open), None),
        Body::Unit => (quote!(__llm::Class::Record(&[], &[])), None),
        Body::Tuple(_) => (quote!(__llm::Class::Other), None),
    }
}

pub fn record_class<'a>(fields: impl IntoIterator<Item = &'a Field>) -> TokenStream {
    let (flattened, own): (Vec<&Field>, _) = fields.into_iter().partition(|field| field.flatten);
    let names =
        own.iter().flat_map(|field| [&field.name].into_iter().chain(&field.aliases)).map(|name| &name.text);
    let flattened = flattened.iter().map(|field| output(&field.slot.described));
    quote!(__llm::Class::Record(&[#(#names),*], &[#(#flattened::CLASS),*]))
}

/// The value of `FACTS`.
pub fn expand(item: &Item) -> TokenStream {
    let name = &item.name;
    let body = body(&item.body, &item.name);
    let attrs = attrs(&item.attrs);
    let documented = item.attrs.description.is_some();
    quote!(#body #attrs.named(#name, #documented))
}

fn body(body: &Body, owner: &str) -> TokenStream {
    match body {
        Body::Unit => quote!(__llm::Facts::SCALAR),
        Body::Like(inner) => slot(inner),
        Body::Tuple(slots) => {
            let slots = slots.iter().map(slot);
            quote!(__llm::Facts::OBJECT #(.element(#slots))*)
        }
        Body::Record { fields, .. } => {
            // Flattened fields come last, because they multiply all that is before them.
            let (flattened, own): (Vec<&Field>, _) = fields.iter().partition(|field| field.flatten);
            let members = own.iter().chain(&flattened).map(|field| member(field, owner));
            quote!(__llm::Facts::record(&[#(#members),*]))
        }
        Body::Enum { tagging, variants } => {
            let variants = variants.iter().map(|variant| self::variant(variant, tagging, owner));
            quote!(__llm::Facts::CHOICE #(#variants)*)
        }
    }
}

fn member(field: &Field, owner: &str) -> TokenStream {
    let Field { rust_name, default, flatten, .. } = field;
    let path = format!("{owner}.{}", field.name.text);
    let value = slot(&field.slot);
    let documented = field.slot.attrs.description.is_some();
    quote!(__llm::Member {
        name: #rust_name, path: #path, documented: #documented, default: #default, flatten: #flatten, facts: #value
    })
}

fn variant(variant: &Variant, tagging: &Tagging, owner: &str) -> TokenStream {
    let path = format!("{owner}::{}", variant.name.text);
    let description = variant.attrs.description.clone().unwrap_or(quote!(""));
    let payload = body(&variant.body, &path);
    let value = match (tagging, &variant.body) {
        _ if variant.untagged => payload,
        (Tagging::External, Body::Unit) => return quote!(.label(#path, #description)),
        (Tagging::External, _) => quote!(__llm::Facts::OBJECT.field(#path, true, false, #payload)),
        (Tagging::Adjacent(tag, content), _) => {
            quote!(__llm::Facts::tag(#tag).field(#content, true, false, #payload))
        }
        (Tagging::Internal(tag), _) => quote!(__llm::Facts::tag(#tag).flatten(#payload)),
        (Tagging::Untagged, _) => payload,
    };
    quote!(.variant(#path, #description, #value))
}

fn slot(slot: &Slot) -> TokenStream {
    let described = output(&slot.described);
    let attrs = attrs(&slot.attrs);
    // A call that spans exactly the type makes its error one with the others.
    let mut spans = slot.described.to_token_stream().into_iter().map(|token| token.span());
    let first = spans.next().unwrap_or(Span::call_site());
    let function = quote_spanned!(first=> __llm::facts::<__F, _>);
    let arguments = quote_spanned!(spans.last().unwrap_or(first)=> (#described::carrier::<__F>));
    quote!(#function #arguments #attrs)
}

/// The room that attributes take in a schema.
fn attrs(attrs: &Attrs) -> TokenStream {
    let description = attrs.description.iter();
    let example = attrs.example.iter().map(ToString::to_string);
    let constraints = constraints(&attrs.constraints);
    let formula = attrs.equals.as_ref().map(|formula| {
        let names: usize = formula.all_operands().map(|operand| operand.names().len()).sum();
        let text = &formula.text;
        quote!(.formula(#names, #text))
    });
    quote!(#(.text(#description))* #(.text(#example))* #constraints #formula)
}

fn constraints(constraints: &Constraints) -> TokenStream {
    let pattern = constraints.pattern.iter().map(|(_, pattern)| pattern);
    let bounds = constraints.range.iter().chain(&constraints.length).map(|_| quote!(.bounds()));
    let items = constraints.items.iter().map(|(_, items)| self::constraints(items));
    let basis = constraints.verbatim.or(constraints.inferred).map(|_| quote!(.basis()));
    quote!(#(.text(#pattern))* #basis #(#bounds)* #(#items)*)
}
