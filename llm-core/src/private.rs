//! What the derive's output and our own crates use. Any of it may change in any release.

pub use crate::answer::{Answer, Valid};
pub use crate::dynamic::{Outline, asking, for_pieces, for_tables, in_halves, in_parts, outline, with_only};
pub use crate::json::{Json, Object, schema_json};
pub use crate::markdown::cell;
pub use crate::notation::{
    Date, Digits, Mention, Quantity, Time, is_currency_code, is_invisible, mentions, month_named, to_iso,
};
pub use crate::output::compile_time::*;
pub use crate::output::partial::*;
pub use crate::repair::stream::{Items, Preview};
pub use crate::repair::{clip, refusal, says_nothing, with_faults};
pub use crate::schema::Asking;
pub use crate::search::{Haystack, Places, Stated, WordKind, Words, on_one_line, stated_offset};
pub use crate::shape::{Operand, Sum, Temporal};
pub use crate::tree::{Data, Nature, Need, Part, Role, assign_roles};
pub use crate::verbatim::{fault as verbatim_fault, other_spelling, respell};
pub use crate::{has_partial, object};

use crate::{DynamicType, ParseError, Path, RepairKind, Repairs};

// These would be methods, if users did not see their types.

pub fn shape_of(ty: &DynamicType) -> &Shape {
    ty.shape()
}

pub fn type_of(shape: Shape) -> DynamicType {
    DynamicType::new(shape)
}

pub fn or_null(shape: Shape) -> Shape {
    Shape::new(crate::shape::Kind::Option(Box::new(shape)))
}

pub fn any_shape() -> &'static Shape {
    Shape::any()
}

pub fn description_of(ty: &DynamicType) -> Option<&str> {
    ty.shape().description.as_deref().or(ty.shape().core().description.as_deref())
}

/// Whether two types have one schema, as a Rust type and the type that its schema gives have.
pub fn have_one_schema(one: &DynamicType, other: &DynamicType) -> bool {
    one.plain_schema() == other.plain_schema()
}

/// With no more faults than a person or a model can take in.
pub fn shortened(error: ParseError) -> ParseError {
    error.shortened()
}

pub fn append_repairs(repairs: &mut Repairs, later: &Repairs) {
    repairs.append(later);
}

pub fn add_repair(repairs: &mut Repairs, kind: RepairKind, path: &Path, before: &str, after: &str) {
    repairs.add_at(kind, path, &crate::repair::quote(before), &crate::repair::quote(after));
}

pub fn trace_repairs(repairs: &Repairs) {
    repairs.trace();
}
