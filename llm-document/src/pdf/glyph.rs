//! One letter that a page draws, or one text that stands for several.

use crate::layout::Run;
use hayro_interpret::kurbo::{Point, Rect, Vec2};

#[derive(Clone, Copy, PartialEq)]
pub enum Ink {
    /// It is not painted, as in the layer of text over a scan.
    None,
    Color([u8; 3]),
    /// A pattern, or a glyph that has colours of its own.
    Other,
}

pub struct Glyph {
    pub run: Run,
    /// In the page as it is shown, with `y` growing down.
    pub center: Point,
    pub ink: Ink,
    /// How many fills were painted before it.
    pub layer: usize,
    /// It belongs to a form's field or to a note, and not to the page itself.
    pub is_annotation: bool,
}

impl Glyph {
    /// `along` is the direction of writing, with a length of 1.
    pub fn new(text: String, origin: Point, along: Vec2, width: f64, size: f64) -> Self {
        let start = along.dot(origin.to_vec2());
        let baseline = along.cross(origin.to_vec2());
        let direction = ((along.atan2() / std::f64::consts::FRAC_PI_4).round() as i8).rem_euclid(8);
        Self {
            run: Run { text, direction, start, end: start + width, baseline, size, ..Run::default() },
            center: origin + along * width / 2.0 - along.turn_90() * size / 3.0,
            ink: Ink::Other,
            layer: 0,
            is_annotation: false,
        }
    }

    pub fn is_blank(&self) -> bool {
        self.run.text.trim().is_empty()
    }

    pub fn is_unknown(&self) -> bool {
        self.run.text.contains(char::REPLACEMENT_CHARACTER)
    }

    /// A box that holds all of its ink.
    pub fn bounds(&self) -> Rect {
        let length = self.run.end - self.run.start + self.run.size / 5.0;
        let height = self.run.size * 1.25;
        let size = match self.run.direction % 4 {
            0 => (length, height),
            2 => (height, length),
            _ => (length.max(height), length.max(height)),
        };
        Rect::from_center_size(self.center, size)
    }
}
