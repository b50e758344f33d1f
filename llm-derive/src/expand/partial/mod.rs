//! The twin of a type with `#[llm(partial)]`, in which every field may be absent.

mod traits;
mod types;

use super::asserts::assertion;
use super::{generics, output};
use crate::ast::{Body, Item, Name, Slot, Tagging, Variant};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::spanned::Spanned;
use syn::{Generics, Member, parse_quote};
use traits::Constructor;
use types::{Leaf, Types, inside_option, last_segment};

/// The partial type, as its impls name it.
struct Target<'a> {
    ident: &'a Ident,
    generics: &'a Generics,
    /// What its traits depend on.
    leaves: Vec<&'a TokenStream>,
}

/// Writes the fields of the partial type.
struct Writer<'a> {
    types: Types<'a>,
    /// The partial type, as a path in an expression.
    this: TokenStream,
    /// Functions for the fields that serde reads with one of the user's.
    readers: Vec<TokenStream>,
}

pub fn expand(item: &Item, private: &TokenStream) -> TokenStream {
    let original = &item.ident;
    let ident = &format_ident!("{original}Partial");
    let mut generics = item.generics.clone();
    for parameter in item.generics.type_params().map(|parameter| &parameter.ident) {
        generics.make_where_clause().predicates.push(parse_quote!(#parameter: #private::LlmPartial));
    }
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let own_bounds = bounds.iter().flat_map(|bounds| &bounds.predicates);
    let output_bounds = generics::bounded(item).where_clause.into_iter().flat_map(|bounds| bounds.predicates);
    let definition = if has_parts(&item.body) {
        twin(item, ident, &generics, private)
    } else {
        let origin = &item.origin;
        quote!(#[allow(dead_code)] #origin type #ident #arguments = #original #arguments;)
    };
    quote! {
        #definition

        const _: () = {
            use #private as __llm;

            #[automatically_derived]
            impl #parameters __llm::LlmPartial for #original #arguments where #(#own_bounds,)* #(#output_bounds,)* {
                type Partial = #ident #arguments;
            }
        };
    }
}

/// A label is whole or absent, and so is its own partial type.
fn has_parts(body: &Body) -> bool {
    !body.slots().is_empty()
}

fn twin(item: &Item, ident: &Ident, generics: &Generics, private: &TokenStream) -> TokenStream {
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let turbofish = arguments.as_turbofish();
    let types = Types { private, generics, leaves: Vec::new() };
    let mut writer = Writer { types, this: quote!(#ident #turbofish), readers: Vec::new() };
    let origin = &item.origin;
    let (definition, constructors) = match &item.body {
        Body::Enum { tagging, variants } => {
            let tagging = match tagging {
                Tagging::Internal(tag) => quote!(#[serde(tag = #tag)]),
                Tagging::Adjacent(tag, content) => quote!(#[serde(tag = #tag, content = #content)]),
                Tagging::External | Tagging::Untagged => quote!(),
            };
            let (variants, constructors): (Vec<_>, _) =
                variants.iter().map(|one| writer.variant(one)).unzip();
            (quote!(#tagging #origin enum #ident #generics #bounds { #(#variants),* }), constructors)
        }
        body => {
            let (fields, members) = writer.fields(body);
            let definition = match body {
                Body::Record { .. } => quote!(#origin struct #ident #generics #bounds #fields),
                _ => quote!(#origin struct #ident #generics #fields #bounds;),
            };
            (definition, vec![Constructor { path: quote!(Self), name: ident.clone(), members }])
        }
    };
    let Writer { types: Types { leaves, .. }, readers, .. } = writer;
    // A bound on the type itself would never be resolved.
    let is_other = |leaf: &&Leaf| last_segment(&leaf.original).is_none_or(|(name, _)| item.ident != name);
    let target = Target {
        ident,
        generics,
        leaves: leaves.iter().filter(is_other).map(|leaf| &leaf.bounded).collect(),
    };
    let serde = quote!(#private::serde).to_string();
    let serializable = target.leaves_have(&quote!(#private::serde::Serialize)).to_string();
    let traits = traits::expand(&target, &constructors);
    let default = matches!(item.body, Body::Record { .. }).then(|| {
        let members = &constructors[0].members;
        quote! {
            #[automatically_derived]
            impl #parameters ::core::default::Default for #ident #arguments #bounds {
                fn default() -> Self {
                    Self { #(#members: ::core::option::Option::None),* }
                }
            }
        }
    });
    let asserts = leaves.iter().filter_map(check_leaf);
    quote! {
        #[derive(#private::serde::Serialize, #private::serde::Deserialize)]
        #[serde(crate = #serde, bound(serialize = #serializable, deserialize = ""))]
        #[allow(dead_code)]
        #definition

        #traits
        #default

        const _: () = {
            use #private as __llm;
            #(const _: () = #asserts;)*

            impl #parameters #ident #arguments #bounds {
                #(#readers)*
            }
        };
    }
}

/// A record without a partial type would be lost whole for one absent field.
fn check_leaf(leaf: &Leaf) -> Option<TokenStream> {
    let has_partial = leaf.has_partial.as_ref()?;
    let ty = output(&leaf.original);
    Some(assertion(leaf.original.span(), quote!(in_partial(#has_partial, #ty::CLASS, #ty::ITEM_CLASS))))
}

impl Target<'_> {
    /// The `for` keeps rustc from refusing a bound that names no parameter and does not hold.
    fn leaves_have(&self, name: &TokenStream) -> TokenStream {
        let leaves = &self.leaves;
        quote!(#(for<'__any> #leaves: #name,)*)
    }

    /// The header of an impl that holds if all leaves have the trait.
    fn conditional_impl(&self, name: &TokenStream) -> TokenStream {
        let ident = self.ident;
        let (parameters, arguments, bounds) = self.generics.split_for_impl();
        let bounds = bounds.iter().flat_map(|bounds| &bounds.predicates);
        let leaves = self.leaves_have(name);
        quote!(#[automatically_derived] impl #parameters #name for #ident #arguments where #(#bounds,)* #leaves)
    }
}

impl Writer<'_> {
    fn variant(&mut self, variant: &Variant) -> (TokenStream, Constructor) {
        let ident = &variant.ident;
        let origin = &variant.origin;
        let names = names(&variant.name, &variant.aliases);
        let other = variant.other.then(|| quote!(#[serde(other)]));
        let (fields, members) = self.fields(&variant.body);
        let constructor = Constructor { path: quote!(Self::#ident), name: ident.clone(), members };
        (quote!(#names #other #origin #ident #fields), constructor)
    }

    /// The fields with their brackets, and the name or number of each.
    fn fields(&mut self, body: &Body) -> (TokenStream, Vec<Member>) {
        match body {
            Body::Unit | Body::Enum { .. } => (quote!(), Vec::new()),
            Body::Like(slot) => {
                let ty = self.type_of(slot, &slot.real);
                let with = slot.with.iter().map(|with| quote!(#with).to_string());
                let origin = &slot.origin;
                (quote!((#(#[serde(deserialize_with = #with)])* #origin #ty)), vec![0.into()])
            }
            Body::Tuple(slots) => {
                let fields = slots.iter().map(|slot| {
                    let (ty, reader) = self.optional(slot);
                    let origin = &slot.origin;
                    quote!(#[serde(default, deserialize_with = #reader)] #origin #ty)
                });
                (quote!((#(#fields),*)), (0..slots.len()).map(Member::from).collect())
            }
            Body::Record { fields, .. } => {
                let written = fields.iter().map(|field| {
                    let (ty, reader) = self.optional(&field.slot);
                    let names = match field.flatten {
                        true => quote!(#[serde(flatten)]),
                        false => names(&field.name, &field.aliases),
                    };
                    let origin = &field.slot.origin;
                    let member = &field.member;
                    quote!(#names #[serde(default, deserialize_with = #reader)] #origin #member: #ty)
                });
                (quote!({ #(#written),* }), fields.iter().map(|field| field.member.clone()).collect())
            }
        }
    }

    /// The type of a field that may be absent, and the path of the function that reads it.
    fn optional(&mut self, slot: &Slot) -> (TokenStream, String) {
        let private = self.types.private;
        let inside = inside_option(&slot.real);
        let ty = self.type_of(slot, inside.unwrap_or(&slot.real));
        let ty = quote!(::core::option::Option<#ty>);
        let Some(with) = &slot.with else { return (ty, quote!(#private::lenient).to_string()) };
        let reader = format_ident!("__read_{}", self.readers.len());
        let flatten = inside.map(|_| quote!(.flatten()));
        self.readers.push(quote! {
            fn #reader<'de, __D: __llm::serde::Deserializer<'de>>(__field: __D) -> ::core::result::Result<#ty, __D::Error> {
                __llm::lenient_with(__field, |__json| #with(__json).ok() #flatten)
            }
        });
        let this = &self.this;
        (ty, quote!(#this::#reader).to_string())
    }

    /// What is written like another type can be read only when it is whole.
    fn type_of(&mut self, slot: &Slot, ty: &syn::Type) -> TokenStream {
        if slot.attrs.described_as.is_some() { self.types.whole(ty) } else { self.types.partial(ty) }
    }
}

fn names(name: &Name, aliases: &[Name]) -> TokenStream {
    let name = &name.text;
    let aliases = aliases.iter().map(|alias| &alias.text);
    quote!(#[serde(rename = #name #(, alias = #aliases)*)])
}
