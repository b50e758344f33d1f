//! Form to a list of keys, for a server that enforces the structure. It is shorter than the listing,
//! since it need not teach the syntax.

use super::form::{Document, Form, Type};
use super::listing::{comment, one_line};
use crate::shape::Dialect;

#[doc(hidden)]
pub struct Outline {
    /// The type's description. Each line here and in `keys` starts with a line break.
    pub about: String,
    pub keys: String,
    /// Some key may be left out or `null`, or is a path. A small model has to be shown what to do then.
    pub needs_demonstration: bool,
    /// No key is inside another, so the keys alone tell the form.
    pub is_flat: bool,
}

pub fn write(document: &Document) -> Outline {
    let about = phrase(&document.root);
    let mut outline = Outline {
        about: if about.is_empty() { about } else { format!("\n{about}") },
        keys: String::new(),
        needs_demonstration: false,
        is_flat: true,
    };
    outline.keys(document, &document.root, 0);
    for (name, form) in document.kept() {
        outline.line(document, name, form, 0);
    }
    outline
}

impl Outline {
    fn keys(&mut self, document: &Document, form: &Form, depth: usize) {
        let Type::Object(object) = &form.ty else {
            return form.children().into_iter().for_each(|child| self.keys(document, child, depth));
        };
        for property in &object.properties {
            self.needs_demonstration |=
                !property.required || property.form.nullable || property.name.contains(Dialect::JOINER);
            self.line(document, &property.name, &property.form, depth);
        }
        if let Some(rest) = &object.rest {
            self.line(document, &format!("<{} key>", one_line(document, &rest[0])), &rest[1], depth);
        }
    }

    fn line(&mut self, document: &Document, key: &str, form: &Form, depth: usize) {
        let (ty, comment) = (name(document, form), phrase(form));
        let ty = if ty == "string" { String::new() } else { format!(" ({ty})") };
        let is_news = !comment.is_empty() && !comment.eq_ignore_ascii_case(key);
        let comment = if is_news { format!(": {comment}") } else { String::new() };
        self.is_flat &= depth == 0 && !key.contains(Dialect::JOINER);
        self.keys += &format!("\n{}{key}{ty}{comment}", "  ".repeat(depth));
        self.keys(document, form, depth + 1);
    }
}

/// Each full stop would cost a token.
fn phrase(form: &Form) -> String {
    let comment = comment(form);
    comment.strip_suffix('.').unwrap_or(&comment).into()
}

fn name(document: &Document, form: &Form) -> String {
    match &form.ty {
        Type::Object(_) => "object".into(),
        Type::List { item, .. } => format!("list of {}", name(document, item)),
        Type::Union(forms) => {
            let mut names: Vec<String> = forms.iter().map(|form| name(document, form)).collect();
            names.dedup();
            names.join(" or ")
        }
        ty => one_line(document, &ty.clone().into()),
    }
}

#[doc(hidden)]
pub type Keys = Outline;
