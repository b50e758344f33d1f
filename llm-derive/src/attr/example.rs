//! The value of `example`: a literal, or a list of them.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, ExprLit, Lit, Result, Token, bracketed, token};

pub struct Example(pub TokenStream);

/// Lists are read here, since syn reads them only with a feature that is slow to build.
impl Parse for Example {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        if input.peek(token::Bracket) {
            let inside;
            bracketed!(inside in input);
            let items = inside.parse_terminated(Self::parse, Token![,])?.into_iter().map(|item| item.0);
            return Ok(Self(quote!([#(#items),*])));
        }
        let value: Expr = input.parse()?;
        if !is_literal(&value) {
            let message = "write a literal or a list of literals, as in `example = \"AB-12\"`";
            return Err(Error::new_spanned(value, message));
        }
        Ok(Self(value.into_token_stream()))
    }
}

fn is_literal(value: &Expr) -> bool {
    match value {
        Expr::Lit(ExprLit { lit, .. }) => {
            matches!(lit, Lit::Str(_) | Lit::Int(_) | Lit::Float(_) | Lit::Bool(_))
        }
        Expr::Unary(negated) => is_literal(&negated.expr),
        Expr::Group(group) => is_literal(&group.expr),
        _ => false,
    }
}
