//! How each dialect says that a property may be left out.

use super::form::{Document, Form, Property, Type};
use crate::shape::Dialect;

pub fn apply(document: &mut Document) {
    let mut optional = 0;
    let mut rule = |property: &mut Property, in_definition: bool| match document.dialect {
        Dialect::Standard => {}
        Dialect::OpenAi => require(property),
        // Anthropic caps optional properties and unions apart, so one allowance is spent after the other.
        Dialect::Anthropic if !property.required => {
            optional += 1;
            if optional > Dialect::ANTHROPIC_OPTIONAL { require(property) } else { drop_null(property) }
        }
        // Gemini follows a cycle only through a property that is not required.
        Dialect::Gemini if in_definition && !property.form.bare_references().is_empty() => {
            property.required = false
        }
        Dialect::Lite => drop_null(property),
        Dialect::Anthropic | Dialect::Gemini | Dialect::Local => {}
    };
    visit(&mut document.root, &mut |property| rule(property, false));
    for form in document.definitions.iter_mut().filter_map(|definition| definition.form.as_mut()) {
        visit(form, &mut |property| rule(property, true));
    }
}

fn require(property: &mut Property) {
    property.form.nullable |= !property.required;
    property.required = true;
}

fn drop_null(property: &mut Property) {
    property.form.nullable &= !property.null_is_absent;
}

fn visit(form: &mut Form, rule: &mut impl FnMut(&mut Property)) {
    if let Type::Object(object) = &mut form.ty {
        object.properties.iter_mut().for_each(&mut *rule);
    }
    form.children_mut().into_iter().for_each(|child| visit(child, rule));
}
