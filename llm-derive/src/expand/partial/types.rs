//! The type that a field has in a partial type.

use crate::expand::generics::is_generic;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{GenericArgument, Generics, PathArguments, Type};

/// Turns types into partial ones, and keeps what it met inside their containers.
pub struct Types<'a> {
    /// The path of `llm_runtime::__private`.
    pub private: &'a TokenStream,
    pub generics: &'a Generics,
    pub leaves: Vec<Leaf>,
}

pub struct Leaf {
    pub original: Type,
    /// What must have a trait, such as `Clone`, for the partial type around it to have that.
    pub bounded: TokenStream,
    /// A constant that says whether it has a partial type, where it would be a mistake for a record to have none.
    pub has_partial: Option<TokenStream>,
}

/// A container is known by its name, since a trait could not pass over the types without the attribute inside it.
enum Container<'t> {
    Option(&'t Type),
    Pointer(&'t Type),
    List(&'t Type),
    Map { name: TokenStream, key: &'t Type, value: &'t Type },
}

const PRIMITIVES: &str =
    "String bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize PhantomData";

impl Types<'_> {
    pub fn partial(&mut self, ty: &Type) -> TokenStream {
        let (wrapper, inner) = match container(ty) {
            None => return self.leaf(ty),
            Some(Container::Option(inner)) => (quote!(::core::option::Option), inner),
            Some(Container::Pointer(inner)) => (quote!(::std::boxed::Box), inner),
            // A set could not hold items that are still growing.
            Some(Container::List(inner)) => (quote!(::std::vec::Vec), inner),
            Some(Container::Map { name, key, value }) => {
                let key = self.whole(key);
                let value = self.partial(value);
                return quote!(::std::collections::#name<#key, #value>);
            }
        };
        let inner = self.partial(inner);
        quote!(#wrapper<#inner>)
    }

    /// The type as it is.
    pub fn whole(&mut self, ty: &Type) -> TokenStream {
        self.keep(ty, ty.to_token_stream())
    }

    fn leaf(&mut self, ty: &Type) -> TokenStream {
        let private = self.private;
        let name = last_segment(ty).map(|(name, _)| name);
        if name.is_none_or(|name| PRIMITIVES.split(' ').any(|known| known == name)) {
            return self.whole(ty);
        }
        if is_generic(&ty.to_token_stream(), self.generics) {
            return self.keep(ty, quote!(<#ty as #private::LlmPartial>::Partial));
        }
        let has_partial = quote!(#private::has_partial!(#ty));
        let partial = quote!(<#ty as #private::PartialOrWhole<{ #has_partial }>>::Type);
        // Bounds that go round in a circle are never resolved, so a recursive partial type must simply have the traits.
        let is_circular = quote!({ #private::is_circular::<#ty>(#has_partial) });
        let bounded = quote!(<#partial as #private::UnitIf<#is_circular>>::Type);
        self.leaves.push(Leaf { original: ty.clone(), bounded, has_partial: Some(has_partial) });
        partial
    }

    fn keep(&mut self, ty: &Type, partial: TokenStream) -> TokenStream {
        self.leaves.push(Leaf { original: ty.clone(), bounded: partial.clone(), has_partial: None });
        partial
    }
}

/// What is inside, if the type is written as an `Option`.
pub fn inside_option(ty: &Type) -> Option<&Type> {
    if let Some(Container::Option(inner)) = container(ty) { Some(inner) } else { None }
}

/// A path's last name, with the types in its angle brackets.
pub fn last_segment(ty: &Type) -> Option<(String, Vec<&Type>)> {
    let Type::Path(path) = bare(ty) else { return None };
    let segment = path.path.segments.last()?;
    let arguments = match &segment.arguments {
        PathArguments::AngleBracketed(arguments) => arguments.args.iter().collect(),
        _ => Vec::new(),
    };
    let types = arguments.into_iter().filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    });
    Some((segment.ident.to_string(), types.collect()))
}

fn container(ty: &Type) -> Option<Container<'_>> {
    if let Type::Array(array) = bare(ty) {
        return Some(Container::List(&array.elem));
    }
    let (name, arguments) = last_segment(ty)?;
    Some(match (name.as_str(), &arguments[..]) {
        ("Option", [inner]) => Container::Option(inner),
        ("Box" | "Rc" | "Arc", [Type::Slice(slice)]) => Container::List(&slice.elem),
        ("Box" | "Rc" | "Arc", [inner]) if last_segment(inner).is_none_or(|(name, _)| name != "str") => {
            Container::Pointer(inner)
        }
        ("Vec" | "VecDeque" | "LinkedList" | "BinaryHeap" | "BTreeSet" | "HashSet", [inner, ..]) => {
            Container::List(inner)
        }
        ("BTreeMap", [key, value]) => Container::Map { name: quote!(BTreeMap), key, value },
        ("HashMap", [key, value, ..]) => Container::Map { name: quote!(HashMap), key, value },
        _ => return None,
    })
}

/// A `macro_rules` macro wraps the types that it passes on.
fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(paren) => bare(&paren.elem),
        ty => ty,
    }
}
