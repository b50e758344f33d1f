//! `Debug`, `Clone` and `PartialEq` for a partial type.
//!
//! A derive would fail to compile where a field's type lacks the trait. These impls hold only where all have it.

use super::Target;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::Member;
use syn::ext::IdentExt;

/// A struct, or one variant of an enum.
pub struct Constructor {
    pub path: TokenStream,
    pub name: Ident,
    pub members: Vec<Member>,
}

impl Constructor {
    /// A pattern that binds each member, and the names of those bindings.
    fn pattern(&self, prefix: &str) -> (TokenStream, Vec<Ident>) {
        let Self { path, members, .. } = self;
        let bindings: Vec<Ident> = (0..members.len()).map(|at| format_ident!("{prefix}{at}")).collect();
        (quote!(#path { #(#members: #bindings),* }), bindings)
    }

    fn debug(&self) -> TokenStream {
        let (pattern, bindings) = self.pattern("own");
        let name = self.name.unraw().to_string();
        let keys = self.members.iter().filter_map(|member| match member {
            Member::Named(ident) => Some(ident.unraw().to_string()),
            Member::Unnamed(_) => None,
        });
        match self.members.first() {
            Some(Member::Named(_)) => {
                quote!(#pattern => f.debug_struct(#name) #(.field(#keys, #bindings))* .finish())
            }
            _ => quote!(#pattern => f.debug_tuple(#name) #(.field(#bindings))* .finish()),
        }
    }

    fn cloned(&self) -> TokenStream {
        let Self { path, members, .. } = self;
        let (pattern, bindings) = self.pattern("own");
        quote!(#pattern => #path { #(#members: ::core::clone::Clone::clone(#bindings)),* })
    }

    fn equal(&self) -> TokenStream {
        let (left, own) = self.pattern("own");
        let (right, others) = self.pattern("other");
        quote!((#left, #right) => true #(&& #own == #others)*)
    }
}

pub fn expand(target: &Target<'_>, constructors: &[Constructor]) -> TokenStream {
    let [debug, clone, equal] = [Constructor::debug, Constructor::cloned, Constructor::equal]
        .map(|arm| constructors.iter().map(arm).collect::<Vec<_>>());
    let [debug_header, clone_header, equal_header] =
        [quote!(::core::fmt::Debug), quote!(::core::clone::Clone), quote!(::core::cmp::PartialEq)]
            .map(|name| target.conditional_impl(&name));
    quote! {
        #debug_header {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                match self { #(#debug,)* }
            }
        }

        #clone_header {
            fn clone(&self) -> Self {
                match self { #(#clone,)* }
            }
        }

        #equal_header {
            #[allow(unreachable_patterns)]
            fn eq(&self, other: &Self) -> bool {
                match (self, other) { #(#equal,)* _ => false }
            }
        }
    }
}
