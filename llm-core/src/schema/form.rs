//! The JSON that a model is asked to write, with nothing of serde left in it.

use crate::shape::{Basis, Dialect, Limits, Name};

pub struct Document {
    pub dialect: Dialect,
    pub title: Option<Name>,
    pub version: Option<Name>,
    pub root: Form,
    /// Named types. [`Type::Ref`] holds a position in this list.
    pub definitions: Vec<Definition>,
}

pub struct Definition {
    pub name: String,
    /// `None` once every use of it has been inlined.
    pub form: Option<Form>,
}

#[derive(Clone, PartialEq)]
pub struct Form {
    pub ty: Type,
    pub nullable: bool,
    /// Doc comments, the most specific first: the field's, then its type's.
    pub docs: Vec<Name>,
    /// What lowering has to say about the value.
    pub notes: Vec<String>,
    pub examples: Vec<serde_json::Value>,
    pub limits: Limits,
    pub basis: Option<Basis>,
    pub default: Option<Box<serde_json::Value>>,
}

#[derive(Clone, PartialEq)]
pub enum Type {
    Any,
    /// No value: the key must be absent.
    Never,
    Null,
    Bool,
    Integer {
        min: i128,
        max: u128,
        nonzero: bool,
    },
    Float,
    Decimal,
    String,
    Labels(Vec<Label>),
    List {
        item: Box<Form>,
        unique: bool,
    },
    Tuple(Vec<Form>),
    Object(Object),
    Union(Vec<Form>),
    Ref(usize),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Label {
    pub text: Name,
    pub doc: Option<Name>,
}

#[derive(Clone, Default, PartialEq)]
pub struct Object {
    pub properties: Vec<Property>,
    /// The keys and values of a map.
    pub rest: Option<Box<[Form; 2]>>,
    pub closed: bool,
}

#[derive(Clone, PartialEq)]
pub struct Property {
    pub name: String,
    pub form: Form,
    pub required: bool,
    /// Leaving it out and writing `null` mean the same.
    pub null_is_absent: bool,
    /// It is a field of the type, and not a tag or a key that a lowering adds.
    pub is_field: bool,
}

impl Document {
    /// The definitions that are still referred to.
    pub fn kept(&self) -> impl Iterator<Item = (&str, &Form)> {
        self.definitions
            .iter()
            .filter_map(|definition| Some((definition.name.as_str(), definition.form.as_ref()?)))
    }
}

impl From<Type> for Form {
    fn from(ty: Type) -> Self {
        Self {
            ty,
            nullable: false,
            docs: Vec::new(),
            notes: Vec::new(),
            examples: Vec::new(),
            limits: Limits::default(),
            basis: None,
            default: None,
        }
    }
}

impl From<Vec<Property>> for Object {
    fn from(properties: Vec<Property>) -> Self {
        Self { properties, ..Self::default() }
    }
}

impl From<Object> for Form {
    fn from(object: Object) -> Self {
        Type::Object(object).into()
    }
}

impl Property {
    pub fn required(name: impl Into<String>, form: Form) -> Self {
        Self { name: name.into(), form, required: true, null_is_absent: false, is_field: false }
    }
}

impl Form {
    pub fn union(mut forms: Vec<Form>) -> Self {
        if forms.len() == 1 { forms.remove(0) } else { Type::Union(forms).into() }
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Becomes `inner`, keeping in front what was said of this use of it.
    pub fn replace_with(&mut self, mut inner: Form) {
        inner.nullable |= self.nullable;
        inner.basis = inner.basis.or(self.basis);
        inner.default = self.default.take();
        inner.limits.conditions.append(&mut self.limits.conditions);
        inner.limits.formulas.append(&mut self.limits.formulas);
        inner.docs.splice(..0, self.docs.drain(..));
        inner.notes.splice(..0, self.notes.drain(..));
        inner.examples.splice(..0, self.examples.drain(..));
        *self = inner;
    }

    pub fn children(&self) -> Vec<&Form> {
        match &self.ty {
            Type::List { item, .. } => vec![item],
            Type::Tuple(forms) | Type::Union(forms) => forms.iter().collect(),
            Type::Object(object) => object
                .properties
                .iter()
                .map(|p| &p.form)
                .chain(object.rest.iter().flat_map(|rest| rest.iter()))
                .collect(),
            _ => Vec::new(),
        }
    }

    pub fn children_mut(&mut self) -> Vec<&mut Form> {
        match &mut self.ty {
            Type::List { item, .. } => vec![item],
            Type::Tuple(forms) | Type::Union(forms) => forms.iter_mut().collect(),
            Type::Object(Object { properties, rest, .. }) => properties
                .iter_mut()
                .map(|p| &mut p.form)
                .chain(rest.iter_mut().flat_map(|rest| rest.iter_mut()))
                .collect(),
            _ => Vec::new(),
        }
    }

    /// The definitions that this form refers to, once for each use.
    pub fn references(&self) -> Vec<usize> {
        match self.ty {
            Type::Ref(index) => vec![index],
            _ => self.children().into_iter().flat_map(Form::references).collect(),
        }
    }

    /// Those that it refers to with no property on the way.
    pub fn bare_references(&self) -> Vec<usize> {
        match &self.ty {
            Type::Ref(index) => vec![*index],
            Type::Object(object) => object.rest.iter().flat_map(|rest| rest[1].bare_references()).collect(),
            _ => self.children().into_iter().flat_map(Form::bare_references).collect(),
        }
    }
}
