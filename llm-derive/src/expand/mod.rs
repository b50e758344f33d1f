mod asserts;
mod facts;
mod generics;
mod partial;
mod shape;

use crate::ast::Item;
use crate::attr::Errors;
use crate::{manifest, valid};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{DeriveInput, Type};

/// The impl is built from whatever was valid and stands beside any errors, so none follow from them.
pub fn derive(input: DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let item = Item::read(input, &mut errors);
    valid::check(&item, &mut errors);
    let has_partial = valid::has_partial(&item, &mut errors);
    let errors = errors.into_tokens();

    let ident = &item.ident;
    let generics = generics::bounded(&item);
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let mut fuelled = generics.clone();
    fuelled.params.push(syn::parse_quote!(__F: __llm::Fuel));
    let (fuelled, _, _) = fuelled.split_for_impl();

    let this = syn::parse_quote!(#ident #arguments);
    let (now, once_instantiated) = asserts::expand(&item, &this);
    let shape = shape::expand(&item);
    let (class, item_class) = facts::classes(&item.body);
    let facts = facts::expand(&item);
    let runtime = format_ident!("{}", manifest::runtime_name());
    let partial = has_partial.then(|| partial::expand(&item, &quote!(::#runtime::__private)));
    quote! {
        #errors
        #partial
        const _: () = {
            use ::#runtime::__private as __llm;
            #(const _: () = #now;)*

            #[automatically_derived]
            impl #parameters __llm::LlmOutput for #this #bounds {
                const CLASS: __llm::Class = #class;
                #item_class

                fn shape() -> __llm::Shape {
                    #(const { #once_instantiated };)*
                    #shape
                }

                fn carrier<__F: __llm::Fuel>() -> ::core::option::Option<impl __llm::HasFacts<__F>> {
                    ::core::option::Option::None::<__llm::Derived<Self>>
                }
            }

            #[automatically_derived]
            impl #fuelled __llm::HasFacts<__F> for #this #bounds {
                const FACTS: __llm::Facts = #facts;
            }
        };
    }
}

/// `<Type as LlmOutput>`. Spelled alike everywhere, so that rustc reports a missing impl once.
fn output(ty: &Type) -> TokenStream {
    quote_spanned!(ty.span()=> <#ty as __llm::LlmOutput>)
}

/// Generated code that reports its errors at `span`.
fn located(span: Span) -> Span {
    Span::call_site().located_at(span)
}
