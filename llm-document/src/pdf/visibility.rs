//! Text that a page has and does not show: painted over, or in the colour of what is behind it.

use super::glyph::{Glyph, Ink};
use hayro_interpret::kurbo::Rect;

/// Each glyph is tried against each fill. A page with more pairs is a map or a plan, and keeps all of its text.
const MAX_PAIRS: usize = 20_000_000;
/// Colours whose parts differ by no more than this, of 255, look the same.
const SAME_COLOR: u8 = 6;
const WHITE: [u8; 3] = [255; 3];

/// An area that is painted.
pub struct Fill {
    pub bounds: Rect,
    /// It is `None` unless all of `bounds` is surely covered with this one colour.
    pub color: Option<[u8; 3]>,
}

/// Gives the glyphs that show, and then those that have no ink. The others are dropped.
pub fn split(mut glyphs: Vec<Glyph>, fills: &[Fill]) -> (Vec<Glyph>, Vec<Glyph>) {
    if glyphs.len().saturating_mul(fills.len()) <= MAX_PAIRS {
        glyphs.retain(|glyph| glyph.ink == Ink::None || shows(glyph, fills));
    }
    glyphs.into_iter().partition(|glyph| glyph.ink != Ink::None)
}

fn shows(glyph: &Glyph, fills: &[Fill]) -> bool {
    let (under, over) = fills.split_at(glyph.layer);
    let bounds = glyph.bounds();
    let core = Rect::from_center_size(glyph.center, bounds.size() * 0.45);
    let is_covered = over.iter().any(|fill| fill.color.is_some() && fill.bounds.contains_rect(core));
    let behind = under.iter().rev().find(|fill| fill.bounds.contains(glyph.center));
    let blends_in = match (glyph.ink, behind.map_or(Some(WHITE), |fill| fill.color)) {
        (Ink::Color(ink), Some(ground)) => {
            ink.iter().zip(ground).all(|(one, other)| one.abs_diff(other) <= SAME_COLOR)
        }
        _ => false,
    };
    !is_covered && !blends_in
}
