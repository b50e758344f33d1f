//! What the type says of each part of an answer.

use super::{Data, Part};
use crate::Path;
use crate::shape::{Basis, Enum, Kind, Name, Presence, Shape, Sum, Tagging, Temporal, Variant, sums};

/// Untagged variants can hold each other with no key between, so the search through them is bounded.
const MAX_VARIANT_DEPTH: usize = 8;

#[derive(Clone, Default)]
pub struct Role {
    pub nature: Nature,
    pub need: Need,
    pub is_verbatim: bool,
    /// It is a number even if it is written as text, and whatever its class.
    pub is_decimal: bool,
    /// A number here is read into an `f64`.
    pub is_f64: bool,
    /// The type says nothing of it.
    pub is_untyped: bool,
    /// It is one of the few values that its type has: a variant's name or a boolean.
    pub is_label: bool,
    pub is_key: bool,
    /// It is a key that the type names, and not one that the model chose.
    pub is_field_name: bool,
    /// That of the field that it is, or is in.
    pub description: Option<Name>,
    /// The variants of enums that an object is, with those of its flattened parts.
    pub variants: Vec<Name>,
    /// The sums that an object declares, with those of its flattened parts.
    pub sums: Vec<Sum>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Nature {
    /// Also anything of which the type says nothing.
    #[default]
    Text,
    Number {
        is_whole: bool,
    },
    Temporal(Temporal),
    /// A label, a boolean or an `inferred` value, which is not looked for in the input.
    Judgement,
    List {
        min_items: usize,
        is_set: bool,
    },
}

/// What becomes of the value around a part that is withheld.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Need {
    /// It is incomplete.
    #[default]
    Required,
    /// It has `null` there.
    Nullable,
    /// It does without: the part is a field with a default, or one that may be left out.
    Omittable,
    /// It has one item or entry fewer.
    Item,
}

/// What holds for all inside a part, until something says otherwise.
#[derive(Clone, Copy, Default)]
struct Inherited<'s> {
    basis: Option<Basis>,
    description: Option<&'s Name>,
}

/// Gives each part its role and its path.
pub fn assign_roles<N>(root: &mut Part<N>, shape: &Shape) {
    value(root, shape, Need::Required, Inherited::default());
    root.move_to(Path::default());
}

/// The shape behind any names and `Option`s, and whether there was an `Option`.
fn enter<'s>(mut shape: &'s Shape, inherited: &mut Inherited<'s>) -> (&'s Shape, bool) {
    let core = shape.core();
    let mut is_nullable = false;
    loop {
        inherited.basis = shape.basis().or(inherited.basis);
        inherited.description = inherited.description.or(shape.description.as_ref());
        is_nullable |= matches!(shape.kind, Kind::Option(_));
        shape = match &shape.kind {
            _ if std::ptr::eq(shape, core) => break,
            Kind::Named(named) => named.definition(),
            Kind::Option(inner) => inner,
            _ => break,
        };
    }
    (core, is_nullable)
}

fn value<'s, N>(part: &mut Part<N>, shape: &'s Shape, need: Need, mut inherited: Inherited<'s>) {
    let (mut core, is_nullable) = enter(shape, &mut inherited);
    let mut variants = Vec::new();
    for _ in 0..MAX_VARIANT_DEPTH {
        let Kind::Enum(choice) = &core.kind else { break };
        let Some(Variant { name, untagged: true, payload: Some(payload), .. }) = variant(choice, part, 0)
        else {
            break;
        };
        variants.push(name.clone());
        core = enter(payload, &mut inherited).0;
    }
    let nature = match (&core.kind, &part.data) {
        (Kind::List { unique, .. }, _) => {
            let min_items = core.rules.as_ref().and_then(|rules| rules.limits.min_length).unwrap_or(0);
            Nature::List { min_items, is_set: *unique }
        }
        (Kind::Enum(_) | Kind::Bool, _) | (_, Data::Bool(_)) => Nature::Judgement,
        (Kind::Integer { .. }, _) => Nature::Number { is_whole: true },
        (Kind::Decimal, _) | (_, Data::Number(_)) => Nature::Number { is_whole: false },
        _ => core.temporal().map_or(Nature::Text, Nature::Temporal),
    };
    let is_inferred = inherited.basis == Some(Basis::Inferred) && !matches!(nature, Nature::List { .. });
    part.role = Role {
        nature: if is_inferred { Nature::Judgement } else { nature },
        need: match need {
            Need::Required | Need::Item if is_nullable => Need::Nullable,
            Need::Required if takes_null(core) => Need::Nullable,
            need => need,
        },
        is_label: nature == Nature::Judgement,
        is_decimal: matches!(core.kind, Kind::Decimal),
        is_f64: matches!(core.kind, Kind::Float { max: f64::MAX } | Kind::Any),
        is_untyped: matches!(core.kind, Kind::Any),
        is_verbatim: inherited.basis == Some(Basis::Verbatim),
        description: inherited.description.cloned(),
        ..Role::default()
    };
    let holder = if let Data::Object(_) = part.data { holders(core, part, inherited, 0) } else { Vec::new() };
    for one in &holder {
        match *one {
            Holder::Variant(name) => variants.push(name.clone()),
            Holder::Sum(sum) => part.role.sums.push(sum.clone()),
            _ => {}
        }
    }
    part.role.variants = variants;
    match (&mut part.data, &core.kind) {
        (Data::List(items), Kind::Tuple(shapes)) => items
            .iter_mut()
            .zip(shapes)
            .for_each(|(item, shape)| value(item, shape, Need::Required, inherited)),
        (Data::List(items), kind) => {
            let shape = if let Kind::List { item, .. } = kind { item } else { Shape::any() };
            items.iter_mut().for_each(|item| value(item, shape, Need::Item, inherited));
        }
        (Data::Object(members), _) => members.iter_mut().for_each(|each| member(each, &holder, inherited)),
        _ => {}
    }
}

fn takes_null(core: &Shape) -> bool {
    let is_null = |variant: &Variant| {
        variant
            .payload
            .as_ref()
            .is_none_or(|payload| matches!(payload.resolved().kind, Kind::Option(_) | Kind::Null))
    };
    match &core.kind {
        Kind::Enum(choice) => choice.variants.iter().any(|variant| variant.untagged && is_null(variant)),
        kind => matches!(kind, Kind::Any | Kind::Null),
    }
}

/// One of the ways in which an object's shape takes keys.
enum Holder<'s> {
    Field(&'s str, &'s Shape, Need, Option<Basis>),
    Tag(&'s str),
    /// It takes none, and only says whose the others are.
    Variant(&'s Name),
    /// It takes none, and ties some of the others together.
    Sum(&'s Sum),
    Map([&'s Shape; 2], Option<Basis>),
}

fn member<'s, N>([key, part]: &mut [Part<N>; 2], holders: &[Holder<'s>], inherited: Inherited<'s>) {
    let named = holders
        .iter()
        .find(|holder| matches!(holder, Holder::Field(name, ..) | Holder::Tag(name) if *name == key.text()));
    let open = Holder::Map([Shape::text(), Shape::any()], inherited.basis);
    match *named.or_else(|| holders.iter().find(|holder| matches!(holder, Holder::Map(..)))).unwrap_or(&open)
    {
        Holder::Field(_, shape, need, basis) => {
            value(part, shape, need, Inherited { basis, description: None })
        }
        Holder::Tag(_) | Holder::Variant(_) | Holder::Sum(_) => {
            part.role.nature = Nature::Judgement;
            part.role.is_label = true;
        }
        Holder::Map([keys, values], basis) => {
            value(key, keys, Need::Item, Inherited::default());
            value(part, values, Need::Item, Inherited { basis, ..inherited });
        }
    }
    key.role.is_key = true;
    key.role.is_field_name = named.is_some();
}

/// The fields of an object, with those of its flattened parts and of the variant that it is.
fn holders<'s, N>(
    shape: &'s Shape,
    object: &Part<N>,
    mut inherited: Inherited<'s>,
    depth: usize,
) -> Vec<Holder<'s>> {
    let core = if depth == 0 { shape } else { enter(shape, &mut inherited).0 };
    let inside = |part| holders(part, object, inherited, depth + 1);
    match &core.kind {
        _ if depth > MAX_VARIANT_DEPTH => Vec::new(),
        Kind::Map { key, value } => vec![Holder::Map([key, value], inherited.basis)],
        Kind::Struct(record) => {
            let own = record.fields.iter().map(|field| {
                let need =
                    if field.presence == Presence::Required { Need::Required } else { Need::Omittable };
                Holder::Field(&field.name, &field.shape, need, inherited.basis)
            });
            let own = own.chain(sums(core).iter().map(Holder::Sum));
            own.chain(record.flattened.iter().flat_map(inside)).collect()
        }
        Kind::Enum(choice) => {
            let Some(variant) = variant(choice, object, 0) else { return Vec::new() };
            let payload = variant.payload.iter();
            let under = |key| {
                payload.clone().map(move |shape| Holder::Field(key, shape, Need::Required, inherited.basis))
            };
            let mut all: Vec<_> = match choice.tagging() {
                Tagging::External if !variant.untagged => under(&variant.name).collect(),
                Tagging::Adjacent(tag, content) if !variant.untagged => {
                    under(content).chain([Holder::Tag(tag)]).collect()
                }
                Tagging::Internal(tag) if !variant.untagged => {
                    payload.flat_map(inside).chain([Holder::Tag(tag)]).collect()
                }
                _ => payload.flat_map(inside).collect(),
            };
            all.push(Holder::Variant(&variant.name));
            all
        }
        _ => Vec::new(),
    }
}

/// The variant that serde will read a conformed value as.
fn variant<'s, N>(choice: &'s Enum, part: &Part<N>, depth: usize) -> Option<&'s Variant> {
    let label = choice.own_keys().next().map_or(Some(part), |tag| part.member(tag));
    let label = label.filter(|label| matches!(label.data, Data::Text(_))).map(Part::text);
    choice.variants.iter().find(|variant| match &variant.payload {
        Some(payload) if variant.untagged => depth < MAX_VARIANT_DEPTH && is_like(payload, part, depth + 1),
        _ => {
            label == Some(&variant.name)
                || (choice.tagging() == Tagging::External && part.member(&variant.name).is_some())
        }
    })
}

/// Enough to tell untagged variants apart.
fn is_like<N>(shape: &Shape, part: &Part<N>, depth: usize) -> bool {
    match (&shape.core().kind, &part.data) {
        (Kind::Struct(record), Data::Object(_)) => {
            record.fields.iter().all(|field| match part.member(&field.name) {
                Some(Part { data: Data::Null | Data::List(_) | Data::Object(_), .. }) => true,
                Some(scalar) => is_like(&field.shape, scalar, depth),
                None => field.presence != Presence::Required,
            })
        }
        (Kind::Tuple(shapes), Data::List(items)) => shapes.len() == items.len(),
        (Kind::List { item, .. }, Data::List(items)) => {
            items.iter().take(1).all(|first| is_like(item, first, depth))
        }
        (Kind::Enum(choice), _) => variant(choice, part, depth).is_some(),
        (Kind::Integer { .. }, Data::Number(digits)) => !digits.contains(['.', 'e', 'E']),
        (Kind::Any, _)
        | (Kind::Map { .. }, Data::Object(_))
        | (Kind::Bool, Data::Bool(_))
        | (Kind::String | Kind::Decimal, Data::Text(_))
        | (Kind::Float { .. } | Kind::Decimal, Data::Number(_)) => true,
        _ => false,
    }
}
