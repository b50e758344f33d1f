//! Pictures of pages, for a person who checks a value or a model that can see.

use crate::error::{Error, Result, contain_panic};
use crate::format::Format;
use crate::limits;
use crate::picture::Pictures;
use image::DynamicImage;
use image::codecs::jpeg::JpegEncoder;
use std::path::Path;

/// Of 100. Small print is still sharp at this.
const JPEG_QUALITY: u8 = 80;

/// The pages of a PDF, a scan or a picture, to be looked at. This needs no Tesseract.
///
/// ```no_run
/// let pages = llm_document::Pages::open("scans/acme.pdf")?;
/// for page in 1..=pages.count() {
///     std::fs::write(format!("page-{page}.jpg"), pages.jpeg(page, 1600)?)?;
/// }
/// # Ok::<(), llm_document::Error>(())
/// ```
pub struct Pages(Source);

enum Source {
    None,
    #[cfg(feature = "pdf")]
    Pdf(Box<hayro_interpret::hayro_syntax::Pdf>),
    Pictures(Pictures),
}

impl Pages {
    /// Opens a file. One that is neither a PDF nor a picture has no pages.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let bytes = limits::load(path.as_ref())?;
        contain_panic(|| {
            Ok(Self(match Format::from_signature(&bytes).or(Format::from_path(path)) {
                Some(Format::Picture) => Source::Pictures(Pictures::new(bytes)?),
                #[cfg(feature = "pdf")]
                Some(Format::Pdf) => Source::Pdf(crate::pdf::load(&bytes, &Default::default())?.into()),
                #[cfg(not(feature = "pdf"))]
                Some(Format::Pdf) => return Err(Error::FeatureOff("pdf")),
                _ => Source::None,
            }))
        })
    }

    /// How many pages there are.
    pub fn count(&self) -> usize {
        match &self.0 {
            Source::None => 0,
            #[cfg(feature = "pdf")]
            Source::Pdf(pdf) => pdf.pages().len(),
            Source::Pictures(pictures) => pictures.count(),
        }
    }

    /// A page as a JPEG file, with at most `max_side` pixels on its longer side.
    ///
    /// Pages are counted from 1, as [`Document::page_of`](crate::Document::page_of) counts them.
    pub fn jpeg(&self, page: usize, max_side: u32) -> Result<Vec<u8>, Error> {
        contain_panic(|| {
            let mut picture = self.picture(page, max_side)?;
            if picture.width().max(picture.height()) > max_side {
                picture = picture.thumbnail(max_side, max_side);
            }
            let mut jpeg = Vec::new();
            let mut encoder = JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY);
            encoder.encode_image(&picture.into_rgb8()).map_err(Error::damaged)?;
            Ok(jpeg)
        })
    }

    fn picture(&self, page: usize, max_side: u32) -> Result<DynamicImage> {
        let index = page.checked_sub(1).filter(|index| *index < self.count());
        match (&self.0, index) {
            #[cfg(feature = "pdf")]
            (Source::Pdf(pdf), Some(index)) => Ok(crate::pdf::picture(&pdf.pages()[index], max_side)?.into()),
            (Source::Pictures(pictures), Some(index)) => pictures.page(index),
            _ => Err(Error::NoPage(page)),
        }
    }
}
