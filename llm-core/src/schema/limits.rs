//! What providers refuse and no lowering can avoid.

use super::SchemaError;
use super::form::{Document, Form, Type};
use crate::shape::Dialect;

const OPENAI_CHARACTERS: usize = 120_000;
/// The characters of one enum with more values than [`OPENAI_LARGE_ENUM`].
const OPENAI_LARGE_ENUM_CHARACTERS: usize = 15_000;
const OPENAI_LARGE_ENUM: usize = 250;

pub fn check(document: &Document) -> Result<(), SchemaError> {
    let mut totals = Totals { document, properties: 0, labels: 0, characters: 0, unions: 0 };
    totals.visit(&document.root, document.title.as_deref().unwrap_or("the root"), 0)?;
    for (name, form) in document.kept() {
        totals.characters += name.len();
        totals.visit(form, name, 0)?;
    }
    Ok(())
}

struct Totals<'a> {
    document: &'a Document,
    properties: usize,
    labels: usize,
    characters: usize,
    unions: usize,
}

impl Totals<'_> {
    fn visit(&mut self, form: &Form, path: &str, mut depth: usize) -> Result<(), SchemaError> {
        self.unions += usize::from(form.nullable || matches!(form.ty, Type::Union(_)));
        match &form.ty {
            Type::Object(_) => depth += 1,
            Type::Labels(labels) => {
                self.labels += labels.len();
                self.characters += labels.iter().map(|label| label.text.chars().count()).sum::<usize>();
            }
            _ => {}
        }
        if let Some(reason) = self.obstacle(form, depth) {
            return Err(SchemaError { dialect: self.document.dialect, path: path.into(), reason });
        }
        match &form.ty {
            Type::Object(object) => {
                for property in &object.properties {
                    self.properties += 1;
                    self.characters += property.name.chars().count();
                    self.visit(&property.form, &format!("{path}.{}", property.name), depth)?;
                }
                object.rest.iter().try_for_each(|rest| self.visit(&rest[1], &format!("{path}[]"), depth))
            }
            Type::List { item, .. } => self.visit(item, &format!("{path}[]"), depth),
            _ => form.children().into_iter().try_for_each(|child| self.visit(child, path, depth)),
        }
    }

    fn obstacle(&self, form: &Form, depth: usize) -> Option<String> {
        let over = |count: usize, max: usize, what: &str| {
            (count > max).then(|| {
                format!(
                    "the schema passes the limit of {max} {what} here; split the type, or use the JSON mode"
                )
            })
        };
        match (self.document.dialect, &form.ty) {
            (Dialect::OpenAi, Type::Labels(labels))
                if labels.len() > OPENAI_LARGE_ENUM
                    && labels.iter().map(|label| label.text.chars().count()).sum::<usize>()
                        > OPENAI_LARGE_ENUM_CHARACTERS =>
            {
                over(usize::MAX, OPENAI_LARGE_ENUM_CHARACTERS, "characters in one large enum")
            }
            (Dialect::OpenAi, _) => over(depth, Dialect::OPENAI_DEPTH, "levels of objects")
                .or_else(|| over(self.properties, Dialect::OPENAI_PROPERTIES, "properties"))
                .or_else(|| over(self.labels, Dialect::OPENAI_LABELS, "enum values"))
                .or_else(|| over(self.characters, OPENAI_CHARACTERS, "characters in names and enum values")),
            (Dialect::Anthropic, Type::Ref(_)) => Some(
                "it is recursive; use a flat list whose items name their parent, or the JSON mode".into(),
            ),
            (Dialect::Anthropic, _) => {
                over(self.unions, Dialect::ANTHROPIC_UNIONS, "unions (optional fields after the 24th count)")
            }
            (Dialect::Gemini, Type::Ref(index)) if self.is_bare_cycle(*index, &mut Vec::new()) => {
                Some("it contains itself with no named field between; put the inner value in one".into())
            }
            _ => None,
        }
    }

    fn is_bare_cycle(&self, index: usize, open: &mut Vec<usize>) -> bool {
        if open.contains(&index) {
            return true;
        }
        open.push(index);
        let mut next = self.document.definitions[index].form.iter().flat_map(Form::bare_references);
        let is_cycle = next.any(|next| self.is_bare_cycle(next, open));
        open.pop();
        is_cycle
    }
}
