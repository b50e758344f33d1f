//! Form to JSON Schema.

use super::form::{self, Document, Form, Type};
use super::{Schema, keywords, words};
use crate::json::{Json, Object, object};
use crate::shape::{Dialect, Kind};
use serde_json::Value;

pub fn schema(document: &Document) -> Schema {
    let writer = Writer { document, dialect: document.dialect };
    let mut root = Object::default();
    if writer.is_standard() {
        root.set("$schema", "https://json-schema.org/draft/2020-12/schema");
        root.set_some("title", document.title.clone());
        root.set_some("x-version", document.version.clone());
    }
    root.0.extend(writer.form(&document.root).0);
    let definitions: Vec<_> =
        document.kept().map(|(name, form)| (name.to_owned().into(), writer.form(form).into())).collect();
    root.set_some("$defs", (!definitions.is_empty()).then_some(Object(definitions)));
    Schema::new(root)
}

struct Writer<'a> {
    document: &'a Document,
    dialect: Dialect,
}

impl Writer<'_> {
    fn is_standard(&self) -> bool {
        self.dialect == Dialect::Standard
    }

    fn form(&self, form: &Form) -> Object {
        let mut schema = self.ty(&form.ty);
        let mut unwritten = keywords::write(form, self.dialect, &mut schema);
        let formulas = if self.is_standard() { std::mem::take(&mut unwritten.formulas) } else { Vec::new() };
        let mut phrases =
            words::phrases(form, &unwritten, if self.is_standard() { &[] } else { &form.examples });
        if let Type::Labels(labels) = &form.ty
            && self.dialect.is_lite()
        {
            phrases.push(format!(
                "one of {}",
                labels.iter().map(|label| words::quoted(&label.text)).collect::<Vec<_>>().join(", ")
            ));
        }
        let mut lines: Vec<String> = form.docs.iter().map(|doc| doc.to_string()).collect();
        lines.extend((!phrases.is_empty()).then(|| format!("({})", phrases.join("; "))));
        lines.extend(words::meanings(form));

        if form.nullable && self.is_standard() && !form.limits.conditions.is_empty() {
            // A condition may refuse `null`.
            schema = object! {"anyOf": Json::from_iter([schema, object! {"type": "null"}])};
        } else if form.nullable && !matches!(form.ty, Type::Any | Type::Null) {
            schema = self.or_null(schema);
        } else if matches!(form.ty, Type::Ref(_)) && !self.is_standard() && !lines.is_empty() {
            // Providers refuse keywords beside a `$ref`.
            schema = object! {"anyOf": Json::from_iter([schema])};
        }
        if let Some(Json::Value(Value::String(of_alternatives))) = schema.get_mut("description") {
            lines.push(std::mem::take(of_alternatives));
        }
        schema.set_some("description", (!lines.is_empty()).then(|| lines.join("\n")));
        schema.set_some("default", form.default.as_deref().filter(|_| self.is_standard()).cloned());
        keywords::formulas(formulas, &mut schema);
        if let Some(basis) = form.basis.filter(|_| self.is_standard()) {
            schema.set(basis.keyword(), true);
        }
        schema.set_some(
            "examples",
            (self.is_standard() && !form.examples.is_empty()).then(|| form.examples.clone()),
        );
        schema
    }

    fn ty(&self, ty: &Type) -> Object {
        match ty {
            // llama.cpp reads an empty schema as "any object", and refuses one with only a description.
            Type::Any if self.dialect.is_local() => {
                object! {"type": Value::from(["string", "number", "boolean", "null", "array", "object"])}
            }
            Type::Any => object! {},
            Type::Never => object! {"not": object! {}},
            Type::Null => object! {"type": "null"},
            Type::Bool => object! {"type": "boolean"},
            Type::Integer { .. } => object! {"type": "integer"},
            Type::Float => object! {"type": "number"},
            Type::Decimal if self.is_standard() => {
                object! {"type": ["number", "string"], "pattern": Kind::DECIMAL_PATTERN}
            }
            // As a string, no provider can round it on the way.
            Type::Decimal | Type::String => object! {"type": "string"},
            Type::Labels(labels) => {
                object! {"type": "string", "enum": Value::from_iter(labels.iter().map(|label| &*label.text))}
            }
            Type::List { item, unique } => {
                let mut schema = object! {"type": "array", "items": self.form(item)};
                schema.set_some("uniqueItems", (*unique && self.is_standard()).then_some(true));
                schema
            }
            Type::Tuple(items) => {
                let mut schema = object! {"type": "array", "minItems": items.len(), "maxItems": items.len()};
                schema.set_some("prefixItems", (!items.is_empty()).then(|| self.all(items)));
                schema
            }
            Type::Object(object) => self.object(object),
            Type::Union(forms) if self.dialect.is_lite() => self.several_types(forms),
            Type::Union(forms) => object! {"anyOf": self.all(forms)},
            Type::Ref(index) => {
                object! {"$ref": format!("#/$defs/{}", self.document.definitions[*index].name)}
            }
        }
    }

    fn all(&self, forms: &[Form]) -> Json {
        forms.iter().map(|form| self.form(form)).collect()
    }

    fn object(&self, object: &form::Object) -> Object {
        let mut schema = object! {"type": "object"};
        if !object.properties.is_empty() || object.rest.is_none() {
            let mut properties = Object::default();
            object
                .properties
                .iter()
                .for_each(|property| properties.set(property.name.clone(), self.form(&property.form)));
            schema.set("properties", properties);
            schema.set(
                "required",
                Value::from_iter(object.properties.iter().filter(|p| p.required).map(|p| p.name.as_str())),
            );
        }
        match object.rest.as_deref() {
            Some([key, value]) => {
                // llama.cpp reads an empty schema as "any object", and `true` as "any value".
                let value = self.form(value);
                schema.set(
                    "additionalProperties",
                    if value.0.is_empty() { Json::from(true) } else { value.into() },
                );
                self.keys(key, object.properties.is_empty(), &mut schema);
            }
            None if object.closed || !self.is_standard() => schema.set("additionalProperties", false),
            None => {}
        }
        schema
    }

    fn keys(&self, key: &Form, is_alone: bool, schema: &mut Object) {
        if *key == Form::from(Type::String) {
            return;
        }
        if !(self.is_standard() && is_alone) {
            return schema
                .set("description", format!("(each key: {})", super::listing::one_line(self.document, key)));
        }
        let names = match key.ty {
            Type::Integer { min: 0.., .. } => object! {"pattern": "^(0|[1-9][0-9]*)$"},
            Type::Integer { .. } => object! {"pattern": "^(0|-?[1-9][0-9]*)$"},
            Type::Bool => object! {"enum": ["true", "false"]},
            _ => self.form(key),
        };
        schema.set("propertyNames", names);
    }

    /// A union of different JSON types without `anyOf`: each keyword applies only to its own type.
    fn several_types(&self, forms: &[Form]) -> Object {
        let mut schema = object! {"type": ()};
        let mut types = Vec::new();
        let mut lines = Vec::new();
        for (key, value) in forms.iter().flat_map(|form| self.form(form).0) {
            match (&*key, value) {
                ("type", Json::Value(ty)) if !types.contains(&ty) => types.push(ty),
                ("description", Json::Value(Value::String(line))) => lines.push(line),
                ("type" | "enum", _) => {}
                (_, value) => schema.set(key, value),
            }
        }
        schema.set("type", types);
        schema.set_some("description", (!lines.is_empty()).then(|| lines.join("\n")));
        if forms.iter().any(|form| form.ty == Type::Any) {
            schema.0.retain(|(key, _)| key == "description");
            schema.0.extend(self.ty(&Type::Any).0);
        }
        schema
    }

    fn or_null(&self, mut schema: Object) -> Object {
        let null = object! {"type": "null"};
        if let Some(Json::List(choices)) = schema.get_mut("anyOf") {
            choices.push(null.into());
            return schema;
        }
        match schema.get_mut("type") {
            Some(Json::Value(types)) if self.is_standard() || self.dialect.is_lite() => match types {
                Value::Array(types) if types.contains(&"null".into()) => {}
                Value::Array(types) => types.push("null".into()),
                ty => *ty = Value::from([ty.take(), "null".into()]),
            },
            None if self.dialect.is_lite() => {}
            _ => return object! {"anyOf": Json::from_iter([schema, null])},
        }
        if let Some(Json::Value(Value::Array(labels))) = schema.get_mut("enum") {
            labels.push(Value::Null);
        }
        schema
    }
}
