//! The type as serde deserialises it. No other file reads serde's attributes.

use crate::attr::{Attrs, Errors, Operand, Place};
use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use serde_derive_internals::attr::TagType;
use serde_derive_internals::{Ctxt, Derive, ast as serde, name};
use std::collections::BTreeSet;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, DeriveInput, ExprPath, Generics, Member, Type, Visibility};

pub struct Item {
    pub ident: Ident,
    pub generics: Generics,
    pub name: String,
    pub attrs: Attrs,
    pub body: Body,
    /// Set when a value that fits the body can still be refused by `Deserialize`.
    pub fallible: bool,
    /// Set when the body is that of another type, from which this one is made.
    pub is_converted: bool,
    pub origin: Origin,
}

/// What a partial type copies from a type, a field or a variant.
pub struct Origin {
    docs: Vec<Attribute>,
    vis: Visibility,
}

pub enum Body {
    Unit,
    /// Written exactly like another type.
    Like(Box<Slot>),
    Tuple(Vec<Slot>),
    Record {
        fields: Vec<Field>,
        deny_unknown: bool,
    },
    Enum {
        tagging: Tagging,
        variants: Vec<Variant>,
    },
}

pub enum Tagging {
    External,
    Internal(String),
    Adjacent(String, String),
    Untagged,
}

/// A place that holds a value.
pub struct Slot {
    /// The type whose shape the model sees.
    pub described: Type,
    /// The type that validators receive.
    pub real: Type,
    pub with: Option<ExprPath>,
    pub attrs: Attrs,
    pub origin: Origin,
}

pub struct Field {
    pub member: Member,
    pub rust_name: String,
    pub name: Name,
    pub aliases: Vec<Name>,
    pub default: bool,
    pub flatten: bool,
    pub slot: Slot,
}

pub struct Variant {
    pub ident: Ident,
    pub origin: Origin,
    pub name: Name,
    pub aliases: Vec<Name>,
    pub attrs: Attrs,
    pub body: Body,
    pub other: bool,
    pub untagged: bool,
}

/// A name on the wire.
pub struct Name {
    pub text: String,
    pub span: Span,
}

impl Item {
    pub fn read(mut input: DeriveInput, errors: &mut Errors) -> Self {
        serde_derive_internals::replace_receiver(&mut input);
        let context = Ctxt::new();
        let private = Ident::new("__private", Span::call_site());
        let container = serde::Container::from_ast(&context, &input, Derive::Deserialize, &private);
        if let Err(error) = context.check() {
            errors.push(error);
        }
        let attrs = Attrs::read(&input.attrs, Place::Type, errors);
        let mut item = Self {
            ident: input.ident.clone(),
            generics: input.generics.clone(),
            name: input.ident.to_string(),
            body: Body::Unit,
            fallible: attrs.described_as.is_some(),
            is_converted: false,
            origin: Origin::new(&input.attrs, &input.vis),
            attrs,
        };
        if let Some(container) = container {
            let serde = &container.attrs;
            item.name = serde.name().deserialize_name().value.clone();
            item.fallible |= serde.type_try_from().is_some();
            let source = item.attrs.described_as.as_ref().or(serde.type_from()).or(serde.type_try_from());
            item.is_converted = source.is_some();
            item.body = match source {
                Some(source) => like(source),
                None => Reader { container: &container, errors }.body(),
            };
        }
        item
    }
}

impl Origin {
    fn new(attributes: &[Attribute], vis: &Visibility) -> Self {
        let docs = attributes.iter().filter(|attribute| attribute.path().is_ident("doc"));
        Self { docs: docs.cloned().collect(), vis: vis.clone() }
    }
}

impl ToTokens for Origin {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.docs.iter().for_each(|doc| doc.to_tokens(tokens));
        self.vis.to_tokens(tokens);
    }
}

impl Body {
    /// Every slot, those of variants too.
    pub fn slots(&self) -> Vec<&Slot> {
        match self {
            Self::Unit => Vec::new(),
            Self::Like(slot) => vec![slot],
            Self::Tuple(slots) => slots.iter().collect(),
            Self::Record { fields, .. } => fields.iter().map(|field| &field.slot).collect(),
            Self::Enum { variants, .. } => variants.iter().flat_map(|variant| variant.body.slots()).collect(),
        }
    }
}

impl Field {
    /// The field that an operand of a formula starts with.
    pub fn named<'f>(fields: &'f [Self], operand: &Operand) -> Option<&'f Self> {
        fields.iter().find(|field| operand.first == field.rust_name)
    }
}

fn like(ty: &Type) -> Body {
    Body::Like(Box::new(Slot {
        described: ty.clone(),
        real: ty.clone(),
        with: None,
        attrs: Attrs::default(),
        origin: Origin::new(&[], &Visibility::Inherited),
    }))
}

struct Reader<'a> {
    container: &'a serde::Container<'a>,
    errors: &'a mut Errors,
}

impl Reader<'_> {
    fn body(&mut self) -> Body {
        let attrs = &self.container.attrs;
        match &self.container.data {
            serde::Data::Struct(_, fields) if attrs.transparent() => {
                let inner = fields.iter().find(|field| field.attrs.transparent());
                inner.map_or(Body::Unit, |field| Body::Like(Box::new(self.slot(field))))
            }
            serde::Data::Struct(style, fields) => self.fields(*style, fields),
            serde::Data::Enum(variants) => Body::Enum {
                tagging: match attrs.tag() {
                    TagType::External => Tagging::External,
                    TagType::Internal { tag } => Tagging::Internal(tag.clone()),
                    TagType::Adjacent { tag, content } => Tagging::Adjacent(tag.clone(), content.clone()),
                    TagType::None => Tagging::Untagged,
                },
                variants: variants
                    .iter()
                    .filter(|v| !v.attrs.skip_deserializing())
                    .map(|v| self.variant(v))
                    .collect(),
            },
        }
    }

    fn variant(&mut self, variant: &serde::Variant<'_>) -> Variant {
        let serde = &variant.attrs;
        let attrs = Attrs::read(&variant.original.attrs, Place::Variant, self.errors);
        self.require_as(serde.deserialize_with(), &attrs);
        let (name, aliases) = names(serde.name(), serde.aliases());
        Variant {
            ident: variant.ident.clone(),
            origin: Origin::new(&variant.original.attrs, &Visibility::Inherited),
            name,
            aliases,
            body: attrs
                .described_as
                .as_ref()
                .map_or_else(|| self.fields(variant.style, &variant.fields), like),
            attrs,
            other: serde.other(),
            untagged: serde.untagged() || matches!(self.container.attrs.tag(), TagType::None),
        }
    }

    fn fields(&mut self, style: serde::Style, fields: &[serde::Field<'_>]) -> Body {
        let mut read = fields.iter().filter(|field| !field.attrs.skip_deserializing());
        match style {
            serde::Style::Unit => Body::Unit,
            serde::Style::Newtype => {
                read.next().map_or(Body::Unit, |field| Body::Like(Box::new(self.slot(field))))
            }
            serde::Style::Tuple => Body::Tuple(read.map(|field| self.slot(field)).collect()),
            serde::Style::Struct => Body::Record {
                fields: read.map(|field| self.field(field)).collect(),
                deny_unknown: self.container.attrs.deny_unknown_fields(),
            },
        }
    }

    fn field(&mut self, field: &serde::Field<'_>) -> Field {
        let (name, aliases) = names(field.attrs.name(), field.attrs.aliases());
        Field {
            member: field.member.clone(),
            rust_name: field
                .original
                .ident
                .as_ref()
                .map(|ident| ident.unraw().to_string())
                .unwrap_or_default(),
            name,
            aliases,
            default: !field.attrs.default().is_none() || !self.container.attrs.default().is_none(),
            flatten: field.attrs.flatten(),
            slot: self.slot(field),
        }
    }

    fn slot(&mut self, field: &serde::Field<'_>) -> Slot {
        let attrs = Attrs::read(&field.original.attrs, Place::Field, self.errors);
        let with = field.attrs.deserialize_with();
        let described = match &attrs.described_as {
            Some(ty) => ty.clone(),
            // The error below is enough: this stand-in takes any constraint without another.
            None if with.is_some() => syn::parse_quote!(__llm::Undescribed),
            None => field.ty.clone(),
        };
        self.require_as(with, &attrs);
        let origin = Origin::new(&field.original.attrs, &field.original.vis);
        Slot { described, real: field.ty.clone(), with: with.cloned(), attrs, origin }
    }

    fn require_as(&mut self, with: Option<&ExprPath>, attrs: &Attrs) {
        if let (Some(with), None) = (with, &attrs.described_as) {
            let message = "the schema cannot see what this function reads: add `#[llm(as = Type)]` with a type that is written the same way";
            self.errors.at(with.span(), message);
        }
    }
}

fn names(name: &name::MultiName, aliases: &BTreeSet<name::Name>) -> (Name, Vec<Name>) {
    let own = |name: &name::Name| Name { text: name.value.clone(), span: name.span };
    let name = name.deserialize_name();
    (own(name), aliases.iter().filter(|alias| *alias != name).map(own).collect())
}
