//! Shape to form. `repair::conform` reads back each thing that is lowered here.

use super::form::{Definition, Document, Form, Label, Object, Property, Type};
use crate::shape::{Dialect, Enum, Id, Kind, Named, Presence, Shape, Struct, Tagging, Variant, sums};
use std::collections::HashMap;

pub fn document(shape: &Shape, dialect: Dialect) -> Document {
    let mut lowering =
        Lowering { dialect, ids: HashMap::new(), names: HashMap::new(), definitions: Vec::new() };
    let mut root = lowering.form(shape);
    if let Some(key) = dialect.root_key(shape) {
        root = Object::from(vec![Property::required(key, root)]).into();
    }
    Document {
        dialect,
        title: shape.as_named().map(|named| named.name.clone()),
        version: shape.as_named().and_then(|named| named.version.clone()),
        root,
        definitions: lowering.definitions,
    }
}

struct Lowering {
    dialect: Dialect,
    ids: HashMap<Id, usize>,
    /// The names that are taken, each with the last suffix that was tried on it.
    names: HashMap<String, usize>,
    definitions: Vec<Definition>,
}

impl Lowering {
    fn form(&mut self, shape: &Shape) -> Form {
        let mut form: Form = match &shape.kind {
            _ if shape.is_never() => Type::Never.into(),
            Kind::Any if self.dialect.closes_objects() => {
                Form::from(Type::String).note("any JSON value, encoded as a string")
            }
            Kind::Any => Type::Any.into(),
            Kind::Null => Type::Null.into(),
            Kind::Bool => Type::Bool.into(),
            &Kind::Integer { min, max, nonzero } => Form {
                notes: nonzero.then(|| "not 0".into()).into_iter().collect(),
                ..Type::Integer { min, max, nonzero }.into()
            },
            Kind::Float { .. } => Type::Float.into(),
            Kind::Decimal => Form::from(Type::Decimal).note("a decimal number"),
            Kind::String => Type::String.into(),
            Kind::Option(inner) => Form { nullable: true, ..self.form(inner) },
            Kind::List { item, unique } => {
                Type::List { item: Box::new(self.form(item)), unique: *unique }.into()
            }
            Kind::Tuple(items) => self.tuple(items),
            Kind::Map { key, value } if self.dialect.closes_objects() => self.entries(key, value),
            Kind::Map { key, value } => self.rest(key, value).into(),
            Kind::Struct(record) => {
                Form::union(self.record(shape, record).into_iter().map(Form::from).collect())
            }
            Kind::Enum(choice) => self.choice(choice),
            Kind::Named(named) => Type::Ref(self.define(named)).into(),
        };
        form.basis = form.basis.or(shape.basis());
        form.docs.splice(..0, shape.description.clone());
        form.examples.splice(..0, shape.examples.iter().cloned());
        if let Some(rules) = shape.rules.as_ref().filter(|_| !matches!(shape.kind, Kind::Option(_))) {
            form.limits = rules.limits.clone();
            form.notes.extend(rules.limits.conditions.iter().filter_map(|condition| condition.words.clone()));
        }
        // A schema that we wrote, and that was imported again, has the notes in its description.
        if let Some(description) = &shape.description {
            form.notes.retain(|note| !description.ends_with(&format!("({note})")));
        }
        form
    }

    fn define(&mut self, named: &Named) -> usize {
        if let Some(index) = self.ids.get(&named.id) {
            return *index;
        }
        let index = self.ids.len();
        let plain = named.name.replace(|char: char| !char.is_ascii_alphanumeric(), "_");
        let mut name = plain.clone();
        while self.names.contains_key(&name) {
            name = format!(
                "{plain}{}",
                self.names.entry(plain.clone()).and_modify(|last| *last += 1).or_default()
            );
        }
        self.names.insert(name.clone(), 1);
        self.ids.insert(named.id, index);
        self.definitions.push(Definition { name, form: None });
        self.definitions[index].form = Some(self.form(named.definition()));
        index
    }

    fn tuple(&mut self, items: &[Shape]) -> Form {
        let items: Vec<Form> = items.iter().map(|item| self.form(item)).collect();
        if self.dialect == Dialect::Standard {
            return Type::Tuple(items).into();
        }
        let numbered =
            items.into_iter().enumerate().map(|(at, item)| Property::required(at.to_string(), item));
        Object::from(numbered.collect::<Vec<_>>()).into()
    }

    fn entries(&mut self, key: &Shape, value: &Shape) -> Form {
        let [key_name, value_name] = Dialect::ENTRY;
        let entry = vec![
            Property::required(key_name, self.form(key)),
            Property::required(value_name, self.form(value)),
        ];
        Type::List { item: Box::new(Object::from(entry).into()), unique: false }.into()
    }

    /// Each set of keys that a value of this shape can put into an object.
    fn objects(&mut self, shape: &Shape) -> Vec<Object> {
        let mut objects = match &shape.kind {
            Kind::Named(named) => self.objects(named.definition()),
            Kind::Struct(record) => self.record(shape, record),
            Kind::Enum(choice) => {
                choice.variants.iter().flat_map(|variant| self.variant(variant, choice.tagging())).collect()
            }
            Kind::Option(inner) => {
                let mut objects = self.objects(inner);
                objects.push(self.absent(&objects));
                objects
            }
            Kind::Map { key, value } => vec![self.rest(key, value)],
            Kind::Any => vec![self.rest(Shape::text(), Shape::any())],
            _ => vec![Object::default()],
        };
        for object in &mut objects {
            let fields = object.properties.iter_mut().map(|property| &mut property.form);
            for form in fields.chain(object.rest.iter_mut().map(|rest| &mut rest[1])) {
                form.basis = form.basis.or(shape.basis());
            }
        }
        objects
    }

    fn record(&mut self, shape: &Shape, record: &Struct) -> Vec<Object> {
        // The other dialects close their objects, which keeps a key out.
        let is_standard = self.dialect == Dialect::Standard;
        let fields = record.fields.iter().filter(|field| is_standard || !field.shape.is_never());
        let properties = fields.map(|field| Property {
            name: field.name.to_string(),
            form: Form { default: field.default.clone(), ..self.form(&field.shape) },
            required: field.presence == Presence::Required,
            null_is_absent: field.presence == Presence::Optional
                || field.default.as_ref().is_some_and(|default| default.is_null()),
            is_field: true,
        });
        let own = Object { properties: properties.collect(), rest: None, closed: record.deny_unknown };
        let mut objects =
            record.flattened.iter().fold(vec![own], |objects, part| product(&objects, &self.objects(part)));
        // A flattened part is shown only its own keys, so it cannot refuse others.
        objects.iter_mut().for_each(|object| object.closed = record.deny_unknown);
        for sum in sums(shape) {
            let properties = objects.iter_mut().flat_map(|object| &mut object.properties);
            for property in properties.filter(|property| property.name == sum.field()) {
                property.form.limits.formulas.push(sum.to_string());
            }
        }
        objects
    }

    fn rest(&mut self, key: &Shape, value: &Shape) -> Object {
        if self.dialect.closes_objects() {
            return vec![Property::required(
                Dialect::REST,
                self.entries(key, value).note("any other fields"),
            )]
            .into();
        }
        Object { rest: Some(Box::new([self.form(key), self.form(value)])), ..Object::default() }
    }

    /// An object with none of the keys of `objects`. Only the standard dialect leaves objects open.
    fn absent(&self, objects: &[Object]) -> Object {
        let keys = objects
            .iter()
            .flat_map(|object| &object.properties)
            .filter(|_| self.dialect == Dialect::Standard);
        keys.map(|key| Property { form: Type::Never.into(), required: false, ..key.clone() })
            .collect::<Vec<_>>()
            .into()
    }

    fn choice(&mut self, choice: &Enum) -> Form {
        let one_object = self.dialect.is_lite() && !choice.is_labels();
        let mut labels = Vec::new();
        let mut forms = Vec::new();
        for variant in &choice.variants {
            if variant.untagged {
                let mut form =
                    variant.payload.as_ref().map_or(Type::Null.into(), |payload| self.form(payload));
                form.docs.splice(..0, variant.description.clone());
                forms.push(form);
            } else if one_object {
                forms.extend(self.one_object(variant, choice).into_iter().map(Form::from));
            } else if choice.tagging() == Tagging::External && variant.payload.is_none() {
                labels.push(label(variant));
            } else {
                forms.extend(self.variant(variant, choice.tagging()).into_iter().map(Form::from));
            }
        }
        forms.splice(..0, (!labels.is_empty()).then(|| Type::Labels(labels).into()));
        Form::union(forms)
    }

    fn variant(&mut self, variant: &Variant, tagging: Tagging<&str>) -> Vec<Object> {
        let payload = variant.payload.as_ref();
        match if variant.untagged { Tagging::Untagged } else { tagging } {
            Tagging::External => {
                let mut form = payload.map_or(Type::Null.into(), |payload| self.form(payload));
                form.docs.splice(..0, variant.description.clone());
                vec![Object { closed: true, ..vec![Property::required(&*variant.name, form)].into() }]
            }
            Tagging::Internal(tag) => self.beside_tag(variant, tag),
            Tagging::Adjacent(tag, content) => vec![self.under_key(variant, tag, content)],
            Tagging::Untagged => payload.map_or_else(Vec::new, |payload| self.objects(payload)),
        }
    }

    fn one_object(&mut self, variant: &Variant, choice: &Enum) -> Vec<Object> {
        let (tag, content) = choice.one_object_keys();
        let mut objects = match variant.is_inline(choice.tagging()) {
            true => self.beside_tag(variant, tag),
            false => vec![self.under_key(variant, tag, content)],
        };
        for property in objects.iter_mut().flat_map(|object| &mut object.properties).filter(|p| p.name != tag)
        {
            property.form.notes.push(format!("for {tag} {:?}", variant.name));
        }
        objects
    }

    fn beside_tag(&mut self, variant: &Variant, tag: &str) -> Vec<Object> {
        let tag = vec![Object::from(vec![tag_property(variant, tag)])];
        variant.payload.iter().fold(tag, |tag, payload| product(&tag, &self.objects(payload)))
    }

    fn under_key(&mut self, variant: &Variant, tag: &str, content: &str) -> Object {
        let content = variant.payload.as_ref().map(|payload| Property::required(content, self.form(payload)));
        [tag_property(variant, tag)].into_iter().chain(content).collect::<Vec<_>>().into()
    }
}

fn label(variant: &Variant) -> Label {
    Label { text: variant.name.clone(), doc: variant.description.clone() }
}

fn tag_property(variant: &Variant, tag: &str) -> Property {
    Property::required(tag, Type::Labels(vec![label(variant)]).into())
}

/// Each of `lefts` with the keys of each of `rights`.
fn product(lefts: &[Object], rights: &[Object]) -> Vec<Object> {
    let join = |left: &Object, right: &Object| Object {
        properties: [left.properties.as_slice(), &right.properties].concat(),
        rest: left.rest.clone().or_else(|| right.rest.clone()),
        closed: left.closed || right.closed,
    };
    lefts.iter().flat_map(|left| rights.iter().map(move |right| join(left, right))).collect()
}
