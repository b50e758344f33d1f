//! Smaller types that together ask for all that a large one does. Each has its fields where the whole has them.

use super::DynamicType;
use crate::shape::{Field, Kind, Presence, Shape, Struct};

/// A recursive type could be entered for ever.
const MAX_DEPTH: usize = 16;

/// Parts that each fit, or `None` if some field is too large by itself.
pub fn in_parts(ty: &DynamicType, fits: &dyn Fn(&DynamicType) -> bool) -> Option<Vec<DynamicType>> {
    if fits(ty) {
        return Some(vec![ty.clone()]);
    }
    let [first, second] = in_halves(ty)?;
    Some([in_parts(&first, fits)?, in_parts(&second, fits)?].concat())
}

/// Two parts with about as many fields each, or `None` if the type cannot be taken apart.
pub fn in_halves(ty: &DynamicType) -> Option<[DynamicType; 2]> {
    Some(halves(ty.shape(), 0, Keys::Apart)?.map(DynamicType::new))
}

/// The type with only these of its own fields. One that is no plain record stays as it is.
pub fn with_only(ty: &DynamicType, is_kept: impl Fn(&str) -> bool) -> DynamicType {
    let shape = ty.shape().resolved();
    match &shape.kind {
        Kind::Struct(record) if record.flattened.is_empty() => {
            let fields = record.fields.iter().filter(|field| is_kept(&field.name)).cloned().collect();
            DynamicType::new(inside(ty.shape(), with_members(shape, fields, Vec::new())))
        }
        _ => ty.clone(),
    }
}

/// Whether both halves of a record have its first field.
#[derive(Clone, Copy, PartialEq)]
enum Keys {
    Apart,
    /// The record is an item, and that field tells its halves from those of other items.
    ShareFirst,
}

fn halves(shape: &Shape, depth: usize, keys: Keys) -> Option<[Shape; 2]> {
    let core = shape.core();
    let halves = match &core.kind {
        _ if depth > MAX_DEPTH || core.is_open() => return None,
        Kind::Struct(record) => halves_of_record(core, record, depth, keys)?,
        Kind::List { item, .. } if keys == Keys::Apart => {
            halves(item, depth + 1, Keys::ShareFirst)?.map(|item| {
                let mut list = core.clone();
                list.kind = Kind::List { item: Box::new(item), unique: false };
                list.rules = None;
                list
            })
        }
        _ => return None,
    };
    Some(halves.map(|half| inside(shape, half)))
}

fn halves_of_record(shape: &Shape, record: &Struct, depth: usize, keys: Keys) -> Option<[Shape; 2]> {
    let (shared, fields) = record.fields.split_at_checked(usize::from(keys == Keys::ShareFirst))?;
    let half = |fields: &[Field], flattened: &[Shape]| {
        with_members(shape, [shared, fields].concat(), flattened.to_vec())
    };
    Some(match (fields, &record.flattened[..]) {
        ([], []) => return None,
        ([only], []) => halves(&only.shape, depth + 1, Keys::Apart)?.map(|shape| {
            half(&[Field { shape, presence: Presence::Required, default: None, ..only.clone() }], &[])
        }),
        ([], [only]) => halves(only, depth + 1, Keys::Apart)?.map(|part| half(&[], &[part])),
        ([], [first, others @ ..]) => [half(&[], std::slice::from_ref(first)), half(&[], others)],
        (fields, []) => {
            <[_; 2]>::from(fields.split_at(middle(shape, fields))).map(|fields| half(fields, &[]))
        }
        (fields, flattened) => [half(fields, &[]), half(&[], flattened)],
    })
}

/// The cut nearest to the middle that parts the fewest sums, since a re-ask can mend only a sum that its part has whole.
fn middle(record: &Shape, fields: &[Field]) -> usize {
    let position = |name: &str| fields.iter().position(|field| field.name == name);
    let extents = crate::shape::sums(record).iter().filter_map(|sum| {
        let positions: Vec<usize> = sum.fields().filter_map(position).collect();
        Some(positions.iter().min()? + 1..=*positions.iter().max()?)
    });
    let extents: Vec<_> = extents.collect();
    let cost = |cut: &usize| {
        (extents.iter().filter(|extent| extent.contains(cut)).count(), cut.abs_diff(fields.len() / 2))
    };
    (1..fields.len()).min_by_key(cost).unwrap_or(1)
}

/// The record with other members, and with only those of its checks that they can meet alone.
fn with_members(record: &Shape, fields: Vec<Field>, flattened: Vec<Shape>) -> Shape {
    let mut part = record.clone();
    let has = |name: &str| fields.iter().any(|field| field.name == name && !field.shape.is_container());
    part.keep_only_sums(|sum| sum.fields().all(has));
    part.kind = Kind::Struct(Struct { fields, flattened, flattened_names: &[], deny_unknown: false });
    part
}

/// `core` in place of the core of `outer`, under the same names and descriptions. A part of an optional value is always
/// asked for, so that the other parts never lack it.
fn inside(outer: &Shape, core: Shape) -> Shape {
    let mut shape = outer.clone();
    shape.rules = None;
    shape.examples.clear();
    match &mut shape.kind {
        Kind::Named(named) => named.redefine(inside(named.definition(), core)),
        Kind::Option(inner) => {
            let inner = inside(inner, core);
            shape.description = shape.description.or(inner.description);
            shape.kind = inner.kind;
            shape.rules = inner.rules;
        }
        kind => {
            *kind = core.kind;
            shape.rules = core.rules;
        }
    }
    shape
}
