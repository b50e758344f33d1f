//! What a page draws.

use hayro_interpret::font::{Glyph as Drawing, GlyphRun};
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, BezPath, Point, Rect};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, SoftMask, interpret_page,
};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// Drawings that hold each other many times over could go on for ever. A glyph or a path is one step.
const MAX_STEPS: usize = 2_000_000;
/// Each drawing inside another starts with a clip, and costs far more than a glyph.
const CLIP_STEPS: usize = 50;
/// A glyph's own units in its font's size.
const UNITS_PER_EM: f64 = 1_000.0;

/// Its lengths are along its own direction of writing, so a page that is turned reads like any other.
pub struct Glyph {
    pub text: String,
    /// In eighths of a turn.
    pub direction: i8,
    pub start: f64,
    pub end: f64,
    /// It grows down the page.
    pub baseline: f64,
    pub size: f64,
}

#[derive(Default)]
pub struct Drawn {
    pub glyphs: Vec<Glyph>,
    pub has_picture: bool,
    steps: usize,
}

/// `None` if the page takes too many steps.
pub fn of<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>) -> Option<Drawn> {
    let mut drawn = Drawn::default();
    let bounds = Rect::new(-1e6, -1e6, 1e6, 1e6);
    let mut context =
        Context::new(Affine::IDENTITY, bounds, cache, page.xref(), InterpreterSettings::default());
    match catch_unwind(AssertUnwindSafe(|| interpret_page(page, &mut context, &mut drawn))) {
        Ok(()) => Some(drawn),
        Err(_) if drawn.steps > MAX_STEPS => None,
        Err(panic) => resume_unwind(panic),
    }
}

impl Drawn {
    /// Unwinding is the only way in which a device can stop the interpreter.
    fn step(&mut self, count: usize) {
        self.steps += count;
        if self.steps > MAX_STEPS {
            resume_unwind(Box::new(()));
        }
    }
}

impl Device<'_> for Drawn {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, '_>, props: DrawProps<'_>, _: &DrawMode) {
        for glyph in run.glyphs() {
            self.step(1);
            let text = match glyph.as_unicode() {
                // Word's bullets are private characters of symbol fonts.
                Some(BfString::Char('\u{f0b7}' | '\u{f0a7}')) => "•".into(),
                Some(BfString::Char('\u{e000}'..='\u{f8ff}')) | None => char::REPLACEMENT_CHARACTER.into(),
                Some(BfString::Char(char)) => char.into(),
                Some(BfString::String(text)) => text,
            };
            let advance = match &**glyph {
                Drawing::Outline(outline) => outline.advance_width(),
                Drawing::Type3(drawn) => drawn.advance_width(),
            };
            let place = props.transform * glyph.transform();
            let origin = place * Point::ZERO;
            let em = place * Point::new(UNITS_PER_EM, 0.0) - place * Point::ZERO;
            let along = em.normalize();
            let width = em.length() * advance.map_or(0.5, |units| f64::from(units) / UNITS_PER_EM);
            let start = along.dot(origin.to_vec2());
            let baseline = -along.cross(origin.to_vec2());
            let size = (place * Point::new(0.0, UNITS_PER_EM) - origin).length();
            let direction = ((em.atan2() / std::f64::consts::FRAC_PI_4).round() as i8).rem_euclid(8);
            if (start + baseline + width + size).is_finite() {
                self.glyphs.push(Glyph { text, direction, start, end: start + width, baseline, size });
            }
        }
    }

    fn draw_image(&mut self, _: Image<'_, '_>, _: ImageDrawProps<'_>) {
        self.has_picture = true;
        self.step(1);
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'_>, _: &DrawMode) {
        self.step(1);
    }

    fn push_clip_path(&mut self, _: &ClipPath) {
        self.step(CLIP_STEPS);
    }

    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'_>>, _: BlendMode, _: bool, _: bool) {
        self.step(1);
    }

    fn pop_clip(&mut self) {}

    fn pop_transparency_group(&mut self) {}
}
