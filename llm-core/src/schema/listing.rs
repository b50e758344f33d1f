//! Form to a listing for a prompt. Small models follow this, where they would echo a JSON Schema.

use super::form::{Document, Form, Object, Type};
use super::words::{meanings, phrases, quoted};

pub fn write(document: &Document) -> String {
    let block = |form: &Form, head: String| {
        let comment = comment(form);
        let comment = if comment.is_empty() { comment } else { format!("// {comment}\n") };
        format!("{comment}{head}{}", ty(document, form, 0))
    };
    let definitions = document.kept().map(|(name, form)| block(form, format!("{name} = ")));
    [block(&document.root, String::new())].into_iter().chain(definitions).collect::<Vec<_>>().join("\n")
}

/// A scalar form with its comment.
pub fn one_line(document: &Document, form: &Form) -> String {
    format!("{} {}", ty(document, form, 0), comment(form)).trim_end().into()
}

fn ty(document: &Document, form: &Form, depth: usize) -> String {
    let all = |forms: &[Form], between| {
        forms.iter().map(|form| ty(document, form, depth)).collect::<Vec<_>>().join(between)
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
        Type::List { item, .. } => format!("[{}]", ty(document, item, depth)),
        Type::Tuple(items) => format!("[{}]", all(items, ", ")),
        Type::Object(object) => self::object(document, object, depth),
        Type::Union(forms) => all(forms, " or "),
        Type::Ref(index) => document.definitions[*index].name.clone(),
    };
    if form.nullable { text + " or null" } else { text }
}

fn object(document: &Document, object: &Object, depth: usize) -> String {
    let named = object.properties.iter().filter(|property| property.form.ty != Type::Never);
    let named = named.map(|property| {
        (quoted(&property.name), &property.form, !property.required && !property.form.nullable)
    });
    let rest =
        object.rest.iter().map(|rest| (format!("<{} key>", one_line(document, &rest[0])), &rest[1], false));
    let members: Vec<_> = named.chain(rest).collect();
    let mut text = String::from("{\n");
    for (position, (key, form, optional)) in members.iter().enumerate() {
        let comma = if position + 1 < members.len() { "," } else { "" };
        let comment = format!("{} {}", if *optional { "Optional." } else { "" }, comment(form));
        let comment =
            if comment.trim().is_empty() { String::new() } else { format!(" // {}", comment.trim()) };
        let value = format!("{}{comma}", ty(document, form, depth + 1));
        // The comment goes on the key's line.
        let (first, others) = value.split_at(value.find('\n').unwrap_or(value.len()));
        text += &format!("{}{key}: {first}{comment}{others}\n", "  ".repeat(depth + 1));
    }
    text + &"  ".repeat(depth) + "}"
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
