//! Decides which named types stay in `$defs`, and writes the others out in place.

mod verbatim;

use super::form::{Document, Form, Object, Type};
use crate::shape::Dialect;

pub fn apply(document: &mut Document) {
    let forms: Vec<Form> =
        document.definitions.iter_mut().filter_map(|definition| definition.form.take()).collect();
    let mut recursive = vec![false; forms.len()];
    find_cycles(&document.root, &forms, &mut Vec::new(), &mut vec![false; forms.len()], &mut recursive);
    let mut uses = vec![0; forms.len()];
    forms.iter().chain([&document.root]).flat_map(Form::references).for_each(|index| uses[index] += 1);
    // Providers differ in what they allow around a `$ref`, so they get one only for recursion.
    let keep = |index: usize| match document.dialect {
        Dialect::Standard => recursive[index] || uses[index] > 1,
        dialect if dialect.is_lite() => false,
        _ => recursive[index],
    };
    let names = document.definitions.iter().map(|definition| definition.name.clone()).collect();
    let inliner =
        Inliner { kept: (0..forms.len()).map(keep).collect(), forms, recursive: recursive.clone(), names };

    // A root is never a bare `$ref`.
    let mut open = Vec::new();
    while let Type::Ref(index) = document.root.ty
        && !open.contains(&index)
    {
        open.push(index);
        document.root.replace_with(inliner.forms[index].clone());
    }
    inliner.visit(&mut document.root, &mut open);
    for (index, definition) in
        document.definitions.iter_mut().enumerate().filter(|(index, _)| inliner.kept[*index])
    {
        inliner.visit(definition.form.insert(inliner.forms[index].clone()), &mut Vec::new());
    }
    verbatim::apply(document);
}

/// Marks at least one definition on every cycle.
fn find_cycles(
    form: &Form,
    forms: &[Form],
    open: &mut Vec<usize>,
    seen: &mut [bool],
    recursive: &mut [bool],
) {
    for index in form.references() {
        recursive[index] |= open.contains(&index);
        if !std::mem::replace(&mut seen[index], true) {
            open.push(index);
            find_cycles(&forms[index], forms, open, seen, recursive);
            open.pop();
        }
    }
}

struct Inliner {
    forms: Vec<Form>,
    names: Vec<String>,
    kept: Vec<bool>,
    recursive: Vec<bool>,
}

impl Inliner {
    fn visit(&self, form: &mut Form, open: &mut Vec<usize>) {
        match form.ty {
            Type::Ref(index) if self.kept[index] => {}
            Type::Ref(index) if self.is_too_deep(index, open) => form.replace_with(self.placeholder(index)),
            Type::Ref(index) => {
                form.replace_with(self.forms[index].clone());
                open.push(index);
                self.visit(form, open);
                open.pop();
            }
            _ => form.children_mut().into_iter().for_each(|child| self.visit(child, open)),
        }
    }

    fn is_too_deep(&self, index: usize, open: &[usize]) -> bool {
        self.recursive[index]
            && (open.contains(&index)
                || open.iter().filter(|at| self.recursive[**at]).count() >= Dialect::LITE_RECURSION)
    }

    /// Stands for a recursive type where no `$ref` may.
    fn placeholder(&self, index: usize) -> Form {
        let is_object = |form: &Form| matches!(form.ty, Type::Object(_));
        let ty = match &self.forms[index].ty {
            Type::Union(forms) if !forms.iter().all(is_object) => Type::Any,
            Type::Union(_) | Type::Object(_) => Type::Object(Object {
                rest: Some(Box::new([Type::String.into(), Type::Any.into()])),
                ..Object::default()
            }),
            _ => Type::Any,
        };
        Form::from(ty).note(format!("another {}, written the same way", self.names[index]))
    }
}
