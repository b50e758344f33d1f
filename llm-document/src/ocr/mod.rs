//! Pictures and scanned pages. Tesseract gives their words with positions, and `layout` puts those in order.

mod rules;
mod tesseract;
mod words;

use crate::block::Block;
use crate::error::{Error, Result};
use crate::layout::{Layout, Rules, Run};
use crate::limits::Budget;
use crate::picture::Pictures;
use image::GrayImage;
use image::imageops::{rotate90, rotate180, rotate270};
use tesseract::Segmentation;
use words::Words;

/// Tesseract's confidence, of 100. Above the first, a page is surely the right way up. Below the second, it is noise.
const SURE: f64 = 80.0;
const LEGIBLE: f64 = 55.0;
/// A page with no words is blank if no more than this share of it is dark, as from dust and punched holes.
const MAX_BLANK_INK: f64 = 0.005;

pub struct Ocr<'r> {
    pub languages: &'r [String],
    pub budget: &'r Budget,
}

impl Ocr<'_> {
    pub fn read_picture(&self, bytes: &[u8]) -> Result<Vec<Block>> {
        let mut layout = Layout::new(&self.budget.cells);
        let mut blocks = Vec::new();
        let mut illegible = 0;
        let pictures = Pictures::new(bytes.to_vec())?;
        for index in 0..pictures.count() {
            blocks.push(Block::Page);
            match self.recognise(&pictures.page(index)?.into_luma8()) {
                Err(Error::Illegible) => {
                    illegible += 1;
                    blocks.push(Block::illegible_page(index + 1));
                }
                runs => layout.page(runs?, &Rules::default(), &mut blocks)?,
            }
        }
        if illegible * 2 > pictures.count() { Err(Error::Illegible) } else { Ok(blocks) }
    }

    /// Tesseract's own test of orientation needs more text than a receipt has, so each turn is tried instead.
    pub fn recognise(&self, page: &GrayImage) -> Result<Vec<Run>> {
        self.budget.scans.spend(1)?;
        let read = |page: &GrayImage, direction, segmentation| {
            tesseract::run(page, self.languages, segmentation).map(|table| Words::parse(&table, direction))
        };
        let page = &rules::erased(page);
        let mut best = read(page, 0, Segmentation::Column)?;
        let mut upright = None;
        let turns: [fn(&GrayImage) -> GrayImage; 3] = [rotate90, rotate270, rotate180];
        for (turn, direction) in turns.into_iter().zip([6, 2, 4]) {
            if best.confidence() >= SURE {
                break;
            }
            let turned = turn(page);
            let words = read(&turned, direction, Segmentation::Column)?;
            if words.weight() > best.weight() {
                best = words;
                upright = Some(turned);
            }
        }
        let as_block = read(upright.as_ref().unwrap_or(page), best.direction, Segmentation::Block)?;
        if as_block.weight() > best.weight() && as_block.confidence() >= LEGIBLE {
            best = as_block;
        }
        let is_legible = if best.is_empty() { is_blank(page) } else { best.confidence() >= LEGIBLE };
        if is_legible { Ok(best.runs()) } else { Err(Error::Illegible) }
    }
}

fn is_blank(page: &GrayImage) -> bool {
    let dark = page.iter().filter(|brightness| **brightness < 128).count();
    dark as f64 <= page.len() as f64 * MAX_BLANK_INK
}
