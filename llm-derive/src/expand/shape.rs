//! The body of `LlmOutput::shape`.

use super::{located, output};
use crate::ast::{Body, Field, Item, Name, Slot, Tagging, Variant};
use crate::attr::{Attrs, Bound, Bounds, Constraints, Formula};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, ExprPath, Lit};

pub fn expand(item: &Item) -> TokenStream {
    let name = &item.name;
    let body = body(&item.body);
    let attrs = attrs(&item.attrs);
    let check = check(&quote!(Self), item.attrs.validate.as_ref(), item.fallible).into_iter();
    let version = item.attrs.version.iter();
    quote!(__llm::Shape::named::<Self>(#name, || #body #attrs #(.validate(#check))*) #(.version(#version))*)
}

fn body(body: &Body) -> TokenStream {
    match body {
        Body::Unit => quote!(<() as __llm::LlmOutput>::shape()),
        Body::Like(inner) => slot(inner),
        Body::Tuple(slots) => {
            let slots = slots.iter().map(slot);
            quote!(__llm::Shape::tuple([#(#slots),*]))
        }
        Body::Record { fields, deny_unknown } => {
            let record = record(fields);
            let deny = deny_unknown.then(|| quote!(.deny_unknown_fields()));
            quote!(#record #deny)
        }
        Body::Enum { tagging, variants } => {
            let tagging = match tagging {
                Tagging::External => quote!(External),
                Tagging::Internal(tag) => quote!(Internal(#tag)),
                Tagging::Adjacent(tag, content) => quote!(Adjacent(#tag, #content)),
                Tagging::Untagged => quote!(Untagged),
            };
            let variants = variants.iter().map(variant);
            quote!(__llm::Shape::choice(__llm::Tagging::#tagging, [#(#variants),*]))
        }
    }
}

fn record(fields: &[Field]) -> TokenStream {
    let (flattened, own): (Vec<&Field>, Vec<&Field>) = fields.iter().partition(|field| field.flatten);
    let own = own.into_iter().map(field);
    let mut record = quote!(__llm::Shape::record([#(#own),*]));
    if !flattened.is_empty() {
        let parts = flattened.iter().map(|field| slot(&field.slot));
        let names = flattened.iter().map(|field| &field.rust_name);
        record = quote!(__llm::name_flattened(#record #(.flatten(#parts))*, &[#(#names),*]));
    }
    for field in fields {
        if let Some(Formula { text, .. }) = &field.slot.attrs.equals {
            let name = &field.rust_name;
            record = quote!(__llm::equals(#record, #name, #text));
        }
    }
    record
}

fn field(field: &Field) -> TokenStream {
    let name = &field.name.text;
    let shape = slot(&field.slot);
    let aliases = aliases(&field.aliases);
    let presence = match (field.default, &field.slot.with) {
        (true, _) => quote!(.with_default()),
        // serde gives a missing `Option` no default once a function reads it.
        (false, Some(_)) => quote!(.required()),
        (false, None) => quote!(),
    };
    let rust_name = &field.rust_name;
    let field = quote!(__llm::Field::new(#name, #shape) #aliases #presence);
    if name == rust_name { field } else { quote!(__llm::renamed(#field, #rust_name)) }
}

fn variant(variant: &Variant) -> TokenStream {
    let name = &variant.name.text;
    let aliases = aliases(&variant.aliases);
    let description = variant.attrs.description.iter();
    let payload = (!matches!(variant.body, Body::Unit)).then(|| body(&variant.body)).into_iter();
    let other = variant.other.then(|| quote!(.other()));
    let untagged = variant.untagged.then(|| quote!(.untagged()));
    quote!(__llm::Variant::new(#name) #aliases #(.description(#description))* #(.payload(#payload))* #other #untagged)
}

fn aliases(aliases: &[Name]) -> Option<TokenStream> {
    let texts = aliases.iter().map(|alias| &alias.text);
    (!aliases.is_empty()).then(|| quote!(.aliases(&[#(#texts),*])))
}

fn slot(slot: &Slot) -> TokenStream {
    let described = output(&slot.described);
    let real = &slot.real;
    let attrs = attrs(&slot.attrs);
    let fallible = slot.attrs.described_as.is_some();
    let shape = quote!(#described::shape() #attrs);
    match (check(&quote!(#real), slot.attrs.validate.as_ref(), fallible), &slot.with) {
        (Some(check), Some(with)) => quote!(__llm::validate_with(#shape, |reader| #with(reader), #check)),
        (Some(check), None) => quote!(#shape.validate(#check)),
        (None, _) => shape,
    }
}

fn attrs(attrs: &Attrs) -> TokenStream {
    let description = attrs.description.iter();
    let example = attrs.example.iter();
    let constraints = constraints(&attrs.constraints);
    quote!(#constraints #(.description(#description))* #(.example(__llm::json!(#example)))*)
}

/// A value that `Deserialize` may refuse is read once beforehand, so that its fault is listed with the rest.
fn check(ty: &TokenStream, validate: Option<&ExprPath>, fallible: bool) -> Option<TokenStream> {
    match validate {
        Some(validate) => Some(quote_spanned!(located(validate.span())=> |value: &#ty| #validate(value))),
        None => fallible.then(|| quote!(__llm::accept::<#ty>)),
    }
}

fn constraints(constraints: &Constraints) -> TokenStream {
    let range = constraints.range.iter().map(|(_, range)| bounds(range));
    let length = constraints.length.iter().map(|(_, length)| bounds(length));
    let pattern = constraints.pattern.iter().map(|(_, pattern)| pattern);
    let verbatim = constraints.verbatim.map(|_| quote!(.verbatim()));
    let inferred = constraints.inferred.map(|_| quote!(.inferred()));
    let items = constraints.items.iter().map(|(_, items)| self::constraints(items));
    quote! {
        #(.range::<__llm::Number>(#range))* #(.length(__llm::counts(#length)))* #(.pattern(#pattern))*
        #(.items(|item| item #items))* #verbatim #inferred
    }
}

/// A constant pair of `Bound<Number>`.
pub fn bounds(bounds: &Bounds) -> TokenStream {
    let [min, max] = [&bounds.min, &bounds.max].map(|bound| match bound {
        None => quote!(Unbounded),
        Some(Bound { value, exclusive }) => {
            let value = number(value);
            if *exclusive { quote!(Excluded(#value)) } else { quote!(Included(#value)) }
        }
    });
    quote!((__llm::End::#min, __llm::End::#max))
}

/// A constant `Number`.
pub fn number(value: &Expr) -> TokenStream {
    let magnitude = if let Expr::Unary(negated) = value { &negated.expr } else { value };
    match magnitude {
        // Without a suffix, a cast would read a large literal as an `i32`.
        Expr::Lit(ExprLit { lit: Lit::Int(whole), .. }) if whole.suffix().is_empty() => {
            quote!(__llm::Number::Integer(#value))
        }
        _ => quote!(__llm::number((#value) as i128, (#value) as f64)),
    }
}
