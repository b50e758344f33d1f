use crate::ast::Item;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{GenericParam, Generics, parse_quote};

/// The type's generics, with the bounds that its impls need.
pub fn bounded(item: &Item) -> Generics {
    let mut generics = item.generics.clone();
    if generics.params.is_empty() {
        return generics;
    }
    let bounds = &mut generics.make_where_clause().predicates;
    bounds.push(parse_quote!(Self: __llm::DeserializeOwned + 'static));
    for slot in item.body.slots() {
        let ty = slot.described.to_token_stream();
        let tokens = flatten(ty.clone());
        for parameter in item.generics.type_params().map(|parameter| &parameter.ident) {
            let Some(at) = tokens.iter().position(|token| token == &parameter.to_string()) else { continue };
            // Bounds on whole field types never resolve for recursive types, so they are kept
            // for `T::Item` and `PhantomData<T>`, where `T` itself is not data.
            let is_data = tokens.get(at + 1).is_none_or(|next| next != ":" && next != "as")
                && !tokens.iter().any(|token| token == "PhantomData");
            let bounded = if is_data { quote!(#parameter) } else { ty.clone() };
            bounds.push(parse_quote!(#bounded: __llm::LlmOutput));
        }
    }
    generics
}

/// Whether code names one of the type's generic parameters.
pub fn is_generic(code: &TokenStream, generics: &Generics) -> bool {
    let name = |parameter: &GenericParam| -> Ident {
        match parameter {
            GenericParam::Type(parameter) => parameter.ident.clone(),
            GenericParam::Const(parameter) => parameter.ident.clone(),
            GenericParam::Lifetime(parameter) => parameter.lifetime.ident.clone(),
        }
    };
    generics.params.iter().any(|parameter| flatten(code.clone()).contains(&name(parameter).to_string()))
}

fn flatten(code: TokenStream) -> Vec<String> {
    code.into_iter()
        .flat_map(|token| match token {
            TokenTree::Group(group) => flatten(group.stream()),
            token => vec![token.to_string()],
        })
        .collect()
}
