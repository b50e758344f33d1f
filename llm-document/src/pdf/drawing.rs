//! What a page draws: its glyphs, its filled areas, its straight lines and its pictures.

use super::glyph::{Glyph, Ink};
use super::strings;
use super::visibility::Fill;
use crate::error::Result;
use crate::layout::{Rule, Rules};
use crate::limits::Limit;
use crate::symbols;
use hayro_interpret::font::{Glyph as Outline, GlyphRun};
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::hayro_syntax::object::Dict;
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{BezPath, PathSeg, Point, Rect, Shape};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, Paint, RenderContent, SoftMask, TransformExt, interpret_page,
};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// Drawings that hold each other many times over could go on for ever. A glyph or a path is one step.
const STEPS: Limit = Limit::new(2_000_000, "steps to draw one page");
/// Each drawing inside another starts with a clip, and costs far more than a glyph.
const CLIP_STEPS: usize = 50;
/// A glyph's own units in its font's size.
const UNITS_PER_EM: f64 = 1_000.0;
/// In points. Smaller text cannot be read, and a thinner box is a line.
const MIN_TEXT_SIZE: f64 = 1.0;
const MAX_RULE_WIDTH: f64 = 2.0;

#[derive(Default)]
pub struct Drawing {
    pub glyphs: Vec<Glyph>,
    pub fills: Vec<Fill>,
    pub curves: usize,
    vertical_rules: Vec<Rule>,
    horizontal_rules: Vec<Rule>,
    page: Rect,
    picture_area: f64,
    /// The pixels of the largest picture.
    pub most_pixels: u64,
    /// For each open clip, a box around what is left of the page, and whether all of that box is left.
    clips: Vec<(Rect, bool)>,
    /// For each open group, its opacity, and whether it hides what is behind it.
    groups: Vec<(f32, bool)>,
    /// For each open piece of marked content, the text that stands for it, and its first glyph.
    marks: Vec<(Option<String>, usize)>,
    is_annotation: bool,
    steps: usize,
}

pub fn of<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>) -> Result<Drawing> {
    let (width, height) = page.render_dimensions();
    let bounds = Rect::new(0.0, 0.0, width.into(), height.into());
    let mut drawing = Drawing { page: bounds, ..Drawing::default() };
    for render_content in [RenderContent::PAGE, RenderContent::ANNOTATIONS] {
        let settings = InterpreterSettings { render_content, ..InterpreterSettings::default() };
        let mut context =
            Context::new(page.initial_transform(true).to_kurbo(), bounds, cache, page.xref(), settings);
        drawing.is_annotation = render_content == RenderContent::ANNOTATIONS;
        drawing.clips.clear();
        if let Err(panic) =
            catch_unwind(AssertUnwindSafe(|| interpret_page(page, &mut context, &mut drawing)))
        {
            STEPS.check(drawing.steps)?;
            resume_unwind(panic);
        }
    }
    Ok(drawing)
}

impl Drawing {
    /// The share of the page that pictures cover.
    pub fn picture_cover(&self) -> f64 {
        self.picture_area / self.page.area()
    }

    pub fn take_rules(&mut self) -> Rules {
        Rules::new(std::mem::take(&mut self.vertical_rules), std::mem::take(&mut self.horizontal_rules))
    }

    /// Unwinding is the only way in which a device can stop the interpreter.
    fn step(&mut self, count: usize) {
        self.steps += count;
        if self.steps > STEPS.most {
            resume_unwind(Box::new(()));
        }
    }

    fn clip(&self) -> (Rect, bool) {
        self.clips.last().copied().unwrap_or((self.page, true))
    }

    fn group(&self) -> (f32, bool) {
        self.groups.last().copied().unwrap_or((1.0, true))
    }

    fn add_rule(&mut self, line: Rect) {
        if line.width() <= MAX_RULE_WIDTH && line.height() > MAX_RULE_WIDTH {
            self.vertical_rules.push(Rule { at: line.center().x, from: line.y0, to: line.y1 });
        } else if line.height() <= MAX_RULE_WIDTH && line.width() > MAX_RULE_WIDTH {
            self.horizontal_rules.push(Rule { at: line.center().y, from: line.x0, to: line.x1 });
        }
    }
}

fn rgba(paint: &Paint) -> Option<[u8; 4]> {
    match paint {
        Paint::Color(color) => Some(color.to_rgba().to_rgba8()),
        Paint::Pattern(_) => None,
    }
}

fn is_rectangle(path: &BezPath) -> bool {
    path.elements().len() <= 6 && path.area().abs() >= path.bounding_box().area() * 0.99
}

fn letters(outline: &Outline) -> String {
    match outline.as_unicode() {
        None => char::REPLACEMENT_CHARACTER.into(),
        // A soft hyphen that is drawn is a hyphen.
        Some(BfString::Char('\u{ad}')) => "-".into(),
        Some(BfString::Char(ligature @ 'ﬀ'..='ﬄ')) => {
            ["ff", "fi", "fl", "ffi", "ffl"][ligature as usize - 'ﬀ' as usize].into()
        }
        Some(BfString::Char(char)) => symbols::of_unknown_font(char).into(),
        Some(BfString::String(text)) => text,
    }
}

impl Device<'_> for Drawing {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, '_>, props: DrawProps<'_>, mode: &DrawMode) {
        let ink = match (mode, rgba(&props.paint)) {
            (DrawMode::Invisible, _) | (_, Some([.., 0])) => Ink::None,
            _ if self.group().0 == 0.0 => Ink::None,
            (_, Some([red, green, blue, _])) if props.blend_mode == BlendMode::Normal => {
                Ink::Color([red, green, blue])
            }
            _ => Ink::Other,
        };
        for glyph in run.glyphs() {
            let text = letters(glyph);
            self.step(text.len().div_ceil(4).max(1));
            let (advance, is_outline) = match &**glyph {
                Outline::Outline(outline) => (outline.advance_width(), true),
                Outline::Type3(drawn) => (drawn.advance_width(), false),
            };
            let place = props.transform * glyph.transform();
            let origin = place * Point::ZERO;
            let em = place * Point::new(UNITS_PER_EM, 0.0) - origin;
            let width = em.length() * advance.map_or(0.5, |units| f64::from(units) / UNITS_PER_EM);
            let size = (place * Point::new(0.0, UNITS_PER_EM) - origin).length();
            let placed = Glyph::new(text, origin, em.normalize(), width, size);
            // The size of a Type 3 font says little, since its glyphs may have any scale.
            let is_legible = size >= MIN_TEXT_SIZE || (!is_outline && size > 0.0);
            // A box that cuts text at its edge may still show most of a letter.
            if is_legible && self.clip().0.inflate(size / 4.0, size / 4.0).contains(placed.center) {
                self.glyphs.push(Glyph {
                    ink,
                    layer: self.fills.len(),
                    is_annotation: self.is_annotation,
                    ..placed
                });
            }
        }
    }

    fn draw_image(&mut self, image: Image<'_, '_>, props: ImageDrawProps<'_>) {
        self.step(1);
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        let bounds = props.transform.transform_rect_bbox(pixels).intersect(self.clip().0);
        self.picture_area += bounds.area();
        self.most_pixels = self.most_pixels.max(pixels.area() as u64);
        self.fills.push(Fill { bounds, color: None });
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'_>, mode: &DrawMode) {
        self.step(1 + path.elements().len() / 16);
        let path = props.transform * path;
        let bounds = path.bounding_box();
        self.curves += path.segments().filter(|segment| !matches!(segment, PathSeg::Line(_))).count();
        if let DrawMode::Stroke(stroke) | DrawMode::FillAndStroke(_, stroke) = mode {
            let half_width = f64::from(stroke.line_width) * props.transform.determinant().abs().sqrt() / 2.0;
            if half_width > MAX_RULE_WIDTH {
                self.fills.push(Fill { bounds: bounds.inflate(half_width, half_width), color: None });
            }
            for line in path.segments().filter_map(|segment| segment.as_line()) {
                self.add_rule(line.bounding_box());
            }
        }
        if matches!(mode, DrawMode::Fill(_) | DrawMode::FillAndStroke(..)) {
            if bounds.size().min_side() <= MAX_RULE_WIDTH {
                return self.add_rule(bounds);
            }
            let (clip, is_whole) = self.clip();
            let is_plain =
                props.soft_mask.is_none() && props.blend_mode == BlendMode::Normal && self.group().1;
            let color = match rgba(&props.paint) {
                Some([red, green, blue, 255]) if is_plain && is_whole && is_rectangle(&path) => {
                    Some([red, green, blue])
                }
                _ => None,
            };
            self.fills.push(Fill { bounds: bounds.intersect(clip), color });
        }
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        self.step(CLIP_STEPS);
        let (bounds, is_whole) = self.clip();
        self.clips.push((bounds.intersect(clip.path.bounding_box()), is_whole && is_rectangle(&clip.path)));
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
    }

    fn push_transparency_group(
        &mut self,
        opacity: f32,
        mask: Option<SoftMask<'_>>,
        blend: BlendMode,
        _: bool,
        _: bool,
    ) {
        self.step(1);
        let (outer, is_opaque) = self.group();
        self.groups.push((
            outer * opacity,
            is_opaque && opacity >= 1.0 && mask.is_none() && blend == BlendMode::Normal,
        ));
    }

    fn pop_transparency_group(&mut self) {
        self.groups.pop();
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let text = properties.and_then(|properties| strings::text(&properties.get("ActualText")?));
        self.step(1 + text.as_ref().map_or(0, String::len) / 4);
        self.marks.push((text, self.glyphs.len()));
    }

    /// Text that stands for several lines would lose their places, so those keep their own letters.
    fn end_marked_content(&mut self) {
        let Some((Some(text), first)) = self.marks.pop() else { return };
        let Some([head, rest @ ..]) = self.glyphs.get_mut(first..) else { return };
        if rest.iter().all(|glyph| glyph.run.is_level_with(&head.run)) {
            rest.iter().for_each(|glyph| head.run.append("", &glyph.run));
            head.run.text = text.replace('\u{ad}', "-");
            self.glyphs.truncate(first + 1);
        }
    }
}
