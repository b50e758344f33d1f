//! Rules that need to know types. Each becomes a constant that fails at the offending token.

use super::facts::record_class;
use super::generics::is_generic;
use super::output;
use super::shape::{bounds, number};
use crate::ast::{Body, Field, Item, Tagging};
use crate::attr::{Attrs, Bounds, Constraints, Operand};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Type;
use syn::spanned::Spanned;

/// The assertions that can run now, and those that wait for generic parameters to be known.
pub fn expand(item: &Item, this: &Type) -> (Vec<TokenStream>, Vec<TokenStream>) {
    let mut asserts = Asserts(Vec::new());
    asserts.typed(&item.attrs.constraints, this);
    for slot in item.body.slots() {
        asserts.typed(&slot.attrs.constraints, &slot.described);
    }
    asserts.body(&item.body);
    asserts.opted_in(&item.attrs, this);
    asserts.0.into_iter().partition(|assert| !is_generic(assert, &item.generics))
}

/// `check` is a call into `checks` that gives a verdict.
pub fn assertion(span: Span, check: TokenStream) -> TokenStream {
    quote_spanned! {span=>
        if let ::core::option::Option::Some(fault) = __llm::checks::#check {
            ::core::panic!("{}", fault.as_str())
        }
    }
}

struct Asserts(Vec<TokenStream>);

impl Asserts {
    fn add(&mut self, span: Span, check: TokenStream) {
        self.0.push(assertion(span, check));
    }

    fn typed(&mut self, constraints: &Constraints, ty: &Type) {
        let ty = output(ty);
        let class = quote!(#ty::CLASS);
        let item_class = quote!(#ty::ITEM_CLASS);
        self.constraints(constraints, &class, &item_class);
        if let Some((span, items)) = &constraints.items {
            self.add(*span, quote!(takes_items(#class)));
            self.constraints(items, &item_class, &quote!(__llm::Class::Other));
        }
    }

    fn constraints(&mut self, constraints: &Constraints, class: &TokenStream, item_class: &TokenStream) {
        if let Some((span, range)) = &constraints.range {
            self.add(*span, quote!(takes_range(#class)));
            self.bounds(range, class);
        }
        if let Some((span, length)) = &constraints.length {
            self.add(*span, quote!(takes_length(#class)));
            self.bounds(length, &quote!(__llm::Class::COUNT));
        }
        if let Some((span, _)) = constraints.pattern {
            self.add(span, quote!(takes_pattern(#class)));
        }
        if let Some(span) = constraints.verbatim {
            self.add(span, quote!(takes_verbatim(#class, #item_class)));
        }
    }

    fn bounds(&mut self, limits: &Bounds, class: &TokenStream) {
        for bound in limits.min.iter().chain(&limits.max) {
            let value = number(&bound.value);
            self.add(bound.value.span(), quote!(holds(#class, #value)));
        }
        if let (Some(min), Some(_)) = (&limits.min, &limits.max) {
            let pair = bounds(limits);
            self.add(min.value.span(), quote!(ordered(#pair)));
        }
    }

    fn body(&mut self, body: &Body) {
        match body {
            Body::Record { fields, .. } => {
                self.flattened(fields);
                self.formulas(fields);
            }
            Body::Enum { tagging, variants } => {
                for variant in variants {
                    self.body(&variant.body);
                    if let (Tagging::Internal(tag), Body::Like(slot), false) =
                        (tagging, &variant.body, variant.untagged)
                    {
                        let payload = output(&slot.described);
                        let tag = quote!(__llm::Class::Record(&[#tag], &[]));
                        self.add(slot.described.span(), quote!(merges(#payload::CLASS, #tag)));
                    }
                }
            }
            _ => {}
        }
    }

    fn flattened(&mut self, fields: &[Field]) {
        for (position, field) in fields.iter().enumerate().filter(|(_, field)| field.flatten) {
            let others = fields.iter().enumerate().filter(|(at, other)| !other.flatten || *at < position);
            let part = output(&field.slot.described);
            let others = record_class(others.map(|(_, other)| other));
            self.add(field.slot.described.span(), quote!(merges(#part::CLASS, #others)));
        }
    }

    fn formulas(&mut self, fields: &[Field]) {
        for field in fields {
            let Some(formula) = &field.slot.attrs.equals else { continue };
            let own = &field.slot.described;
            self.add(formula.span, quote!(takes_equals(__llm::all_facts::<#own>())));
            self.operands(&formula.operands, fields, &quote!(plain_operand));
            for sum in &formula.sums {
                self.operands(&sum.operands, fields, &quote!(row_operand));
                let all: Option<Vec<_>> = sum.operands.iter().map(|one| operand(one, fields)).collect();
                if let Some(all) = all {
                    self.add(sum.span, quote!(one_list(&[#(#all),*])));
                }
            }
        }
    }

    fn operands(&mut self, operands: &[Operand], fields: &[Field], check: &TokenStream) {
        for written in operands {
            if let Some(operand) = operand(written, fields) {
                let last = written.rest.last().unwrap_or(&written.first);
                self.add(last.span(), quote!(#check(#operand)));
            }
        }
    }

    fn opted_in(&mut self, attrs: &Attrs, this: &Type) {
        let facts = quote!(__llm::all_facts::<#this>());
        if let Some(max) = &attrs.max_depth {
            self.add(max.span(), quote!(max_depth(#facts, #max)));
        }
        if let Some(max) = &attrs.max_size {
            self.add(max.span(), quote!(max_size(#facts, #max)));
        }
        if let Some(span) = attrs.require_docs {
            self.add(span, quote!(require_docs(#facts)));
        }
        for target in &attrs.targets {
            self.add(target.span(), quote!(#target(#facts)));
        }
    }
}

/// `None` if it starts with no field, which `valid` has reported.
fn operand(operand: &Operand, fields: &[Field]) -> Option<TokenStream> {
    let ty = &Field::named(fields, operand)?.slot.described;
    let names = operand.names();
    Some(quote!(__llm::Operand(&[#(#names),*], __llm::all_facts::<#ty>())))
}
