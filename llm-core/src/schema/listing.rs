//! Form to a listing for a prompt. Small models follow this, where they would echo a JSON Schema.

use super::form::{Document, Form, Object, Type};
use super::words::{meanings, phrases, quoted};

/// An object that stands in several places is named if that saves this many bytes. A small model follows it best in place.
const MIN_SAVED_BYTES: usize = 2_000;

pub fn write(document: &Document) -> String {
    let mut listing = Listing { document, repeated: Vec::new() };
    let roots = || [&document.root].into_iter().chain(document.kept().map(|(_, form)| form));
    let mut objects = Vec::new();
    roots().for_each(|form| add_objects(form, &mut objects));
    // Inner objects come first, so that an outer one is measured with their names in it.
    for (object, count) in objects {
        if count > 1 && listing.object(object, 0).len() * (count - 1) >= MIN_SAVED_BYTES {
            listing.repeated.push(object);
        }
    }
    let block = |form: &Form, head: String| {
        let comment = comment(form);
        let comment = if comment.is_empty() { comment } else { format!("// {comment}\n") };
        format!("{comment}{head}{}", listing.ty(form, 0))
    };
    let mut blocks = vec![block(&document.root, String::new())];
    blocks.extend(document.kept().map(|(name, form)| block(form, format!("{name} = "))));
    let repeated = listing.repeated.iter().enumerate();
    blocks.extend(repeated.map(|(at, object)| format!("{} = {}", name(at), listing.object(object, 0))));
    blocks.join("\n")
}

/// A scalar form with its comment.
pub fn one_line(document: &Document, form: &Form) -> String {
    let listing = Listing { document, repeated: Vec::new() };
    format!("{} {}", listing.ty(form, 0), comment(form)).trim_end().into()
}

/// Each different object, with how often it is there.
fn add_objects<'d>(form: &'d Form, objects: &mut Vec<(&'d Object, usize)>) {
    let object = if let Type::Object(object) = &form.ty { Some(object) } else { None };
    if let Some((_, count)) = objects.iter_mut().find(|(known, _)| Some(*known) == object) {
        *count += 1;
        return;
    }
    form.children().into_iter().for_each(|child| add_objects(child, objects));
    objects.extend(object.map(|object| (object, 1)));
}

fn name(repeated: usize) -> String {
    format!("Object{}", repeated + 1)
}

struct Listing<'d> {
    document: &'d Document,
    /// The objects that are written once, under a name.
    repeated: Vec<&'d Object>,
}

impl Listing<'_> {
    fn ty(&self, form: &Form, depth: usize) -> String {
        let all = |forms: &[Form], between| {
            forms.iter().map(|form| self.ty(form, depth)).collect::<Vec<_>>().join(between)
        };
        let text = match &form.ty {
            Type::Any => "any JSON".into(),
            Type::Never | Type::Null => "null".into(),
            Type::Bool => "boolean".into(),
            Type::Integer { .. } => "integer".into(),
            Type::Float => "number".into(),
            Type::Decimal | Type::String => "string".into(),
            Type::Labels(labels) => {
                labels.iter().map(|label| quoted(&label.text)).collect::<Vec<_>>().join(" or ")
            }
            Type::List { item, .. } => format!("[{}]", self.ty(item, depth)),
            Type::Tuple(items) => format!("[{}]", all(items, ", ")),
            Type::Object(object) => {
                let repeated = self.repeated.iter().position(|known| *known == object);
                repeated.map_or_else(|| self.object(object, depth), name)
            }
            Type::Union(forms) => all(forms, " or "),
            Type::Ref(index) => self.document.definitions[*index].name.clone(),
        };
        if form.nullable { text + " or null" } else { text }
    }

    fn object(&self, object: &Object, depth: usize) -> String {
        let named = object.properties.iter().filter(|property| property.form.ty != Type::Never);
        let named = named.map(|property| {
            (quoted(&property.name), &property.form, !property.required && !property.form.nullable)
        });
        let rest = object
            .rest
            .iter()
            .map(|rest| (format!("<{} key>", one_line(self.document, &rest[0])), &rest[1], false));
        let members: Vec<_> = named.chain(rest).collect();
        let mut text = String::from("{\n");
        for (position, (key, form, optional)) in members.iter().enumerate() {
            let comma = if position + 1 < members.len() { "," } else { "" };
            let comment = format!("{} {}", if *optional { "Optional." } else { "" }, comment(form));
            let comment =
                if comment.trim().is_empty() { String::new() } else { format!(" // {}", comment.trim()) };
            let value = format!("{}{comma}", self.ty(form, depth + 1));
            // The comment goes on the key's line.
            let (first, others) = value.split_at(value.find('\n').unwrap_or(value.len()));
            text += &format!("{}{key}: {first}{comment}{others}\n", "  ".repeat(depth + 1));
        }
        text + &"  ".repeat(depth) + "}"
    }
}

/// What there is to say of a form, and of those inside it that have no line of their own.
pub fn comment(form: &Form) -> String {
    let phrases = [phrases(form, &form.limits, &form.examples), meanings(form)].concat();
    let mut parts: Vec<String> = form.docs.first().map(|doc| doc.to_string()).into_iter().collect();
    parts.extend((!phrases.is_empty()).then(|| format!("({})", phrases.join("; "))));
    if !matches!(form.ty, Type::Object(_)) {
        let prefix = if matches!(form.ty, Type::List { .. }) { "Each: " } else { "" };
        parts.extend(
            form.children()
                .into_iter()
                .map(comment)
                .filter(|inner| !inner.is_empty())
                .map(|inner| format!("{prefix}{inner}")),
        );
    }
    parts.join(" ").split_whitespace().collect::<Vec<_>>().join(" ")
}
