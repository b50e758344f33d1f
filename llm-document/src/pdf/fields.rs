//! The fields of a form. A viewer shows a field's value even if the file has no drawing of it.

use super::glyph::Glyph;
use super::strings;
use crate::block::{check_box, one_line};
use hayro_interpret::hayro_syntax::object::{self, Array, Dict, Name, Object};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Point, Rect, Vec2};
use hayro_interpret::{RectExt, TransformExt};

/// The flags of an annotation that is hidden, or is only printed.
const UNSHOWN: u32 = 1 << 1 | 1 << 5;
/// The flags of a field.
const PASSWORD: u32 = 1 << 13;
const PUSH_BUTTON: u32 = 1 << 16;
/// Fields may be each other's parents in a circle.
const MAX_ANCESTORS: usize = 32;
const MAX_FIELDS: usize = 5_000;
const MAX_VALUE_CHARS: usize = 100_000;
/// In points.
const FONT_SIZE: f64 = 10.0;

/// Adds the state of each box, and each value that is not drawn.
pub fn add(page: &Page, glyphs: &mut Vec<Glyph>) {
    let Some(annotations) = page.raw().get::<Array>("Annots") else { return };
    let transform = page.initial_transform(true).to_kurbo();
    let (width, height) = page.render_dimensions();
    let mut drawn: Vec<Glyph> = glyphs.extract_if(.., |glyph| glyph.is_annotation).collect();
    for annotation in annotations.filter_iter::<Dict>().take(MAX_FIELDS) {
        let Some(bounds) = annotation.get::<object::Rect>("Rect") else { continue };
        let bounds = transform.transform_rect_bbox(bounds.to_kurbo());
        let is_on_page = bounds.overlaps(Rect::new(0.0, 0.0, width.into(), height.into()));
        if !is_on_page || annotation.get::<u32>("F").unwrap_or(0) & UNSHOWN != 0 {
            continue;
        }
        let is_inside = |glyph: &Glyph| bounds.contains(glyph.center);
        if let Some(is_checked) = state(&annotation) {
            // A tick is drawn as a letter of a symbol font.
            drawn.retain(|glyph| !is_inside(glyph));
            glyphs.push(in_box(check_box(is_checked).into(), bounds));
        } else if let Some(value) = value(&annotation)
            && !drawn.iter().any(|glyph| is_inside(glyph) && !glyph.is_blank())
        {
            glyphs.push(in_box(one_line(&value).chars().take(MAX_VALUE_CHARS).collect(), bounds));
        }
    }
    glyphs.extend(drawn);
}

fn inherited<'a>(field: &Dict<'a>, key: &str) -> Option<Object<'a>> {
    let ancestors = std::iter::successors(Some(field.clone()), |field| field.get("Parent"));
    ancestors.take(MAX_ANCESTORS).find_map(|field| field.get(key))
}

fn has_flag(field: &Dict, flag: u32) -> bool {
    inherited(field, "Ff").and_then(Object::into_i32).is_some_and(|flags| flags.cast_unsigned() & flag != 0)
}

/// Whether a check box or a radio button is on. It is `None` for any other annotation.
fn state(field: &Dict) -> Option<bool> {
    if inherited(field, "FT")?.into_name()?.as_str() != "Btn" || has_flag(field, PUSH_BUTTON) {
        return None;
    }
    let value = || inherited(field, "V")?.into_name();
    let Some(state) = field.get::<Name>("AS").or_else(value) else { return Some(false) };
    // The buttons of a group share one value, and each has a drawing only for its own.
    let drawings = field.get::<Dict>("AP").and_then(|appearance| appearance.get::<Dict>("N"));
    Some(state.as_str() != "Off" && drawings.is_none_or(|drawings| drawings.contains_key(&state)))
}

fn value(annotation: &Dict) -> Option<String> {
    if annotation.get::<Name>("Subtype")?.as_str() == "FreeText" {
        return strings::text(&annotation.get("Contents")?);
    }
    let values = match inherited(annotation, "V").filter(|_| !has_flag(annotation, PASSWORD))? {
        Object::Array(values) => texts(&values),
        value => vec![strings::text(&value)?],
    };
    // An option of a list may be a pair: the value that is stored, and the text that is shown.
    let options = inherited(annotation, "Opt").and_then(Object::into_array);
    let pairs: Vec<_> =
        options.iter().flat_map(Array::filter_iter::<Array>).map(|pair| texts(&pair)).collect();
    let shown = values.iter().map(|value| {
        let pair = pairs.iter().find(|pair| pair.first() == Some(value));
        pair.and_then(|pair| pair.last()).unwrap_or(value).as_str()
    });
    Some(shown.collect::<Vec<_>>().join(", "))
}

fn texts(array: &Array) -> Vec<String> {
    array.filter_iter::<Object>().filter_map(|object| strings::text(&object)).collect()
}

/// Puts a text at the start of a box, on the line of a label that stands beside it.
fn in_box(text: String, bounds: Rect) -> Glyph {
    let height = bounds.height().min(FONT_SIZE * 2.4);
    let origin = Point::new(bounds.x0 + 2.0, bounds.y0 + height / 2.0 + FONT_SIZE / 3.0);
    let width = (text.chars().count() as f64 * FONT_SIZE / 2.0).min(bounds.width() - 4.0).max(1.0);
    Glyph::new(text, origin, Vec2::new(1.0, 0.0), width, FONT_SIZE)
}
