//! Why a file cannot be read.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a file cannot be read. Its message leaves it to the caller to name the file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file cannot be opened or read.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The format needs this feature of the crate, which is off.
    #[error("reading it needs the feature `{0}` of llm-document")]
    FeatureOff(&'static str),
    /// The file is cut short, corrupt, or not what its extension says.
    #[error("it is damaged: {0}")]
    Damaged(String),
    /// The file is of a variety that cannot be read, such as a TIFF with a rare compression.
    #[error("it is of a kind that cannot be read: {0}")]
    Unsupported(String),
    /// The file is encrypted.
    #[error("it is locked with a password: save a copy without one")]
    Locked,
    /// The bytes are not text in this encoding.
    #[error("it is not text in {0}: save it as UTF-8")]
    Encoding(&'static str),
    /// The file passes a limit on size, nesting or work.
    #[error("it passes the limit of {limit} {unit}")]
    TooLarge {
        /// The most that is allowed.
        limit: usize,
        /// What is counted, such as `MiB unpacked`.
        unit: &'static str,
    },
    /// The file shows no text.
    #[error("it has no text")]
    NoText,
    /// The file has no page of this number.
    #[error("it has no page {0}")]
    NoPage(usize),
    /// The file is a scan or a picture, and the program `tesseract` is not on the path.
    #[error(
        "it is a scan or a picture, which needs Tesseract: install it, as with `apt install tesseract-ocr` or \
         `brew install tesseract`"
    )]
    NoTesseract,
    /// Tesseract lacks the data for this language.
    #[error("Tesseract lacks the language `{0}`: install it, or choose from `tesseract --list-langs`")]
    NoLanguage(String),
    /// Tesseract failed, with this message.
    #[error("Tesseract failed: {0}")]
    Tesseract(String),
    /// Tesseract finds no text that it is sure of.
    #[error("it is a scan or a picture with no legible text: name its languages, or scan it again")]
    Illegible,
    /// A file inside this one cannot be read.
    #[error("its attachment {name:?} cannot be read: {cause}")]
    Attachment {
        /// The name of the inner file.
        name: String,
        /// Why that cannot be read.
        cause: Box<Error>,
    },
}

impl Error {
    pub(crate) fn damaged(cause: impl Display) -> Self {
        Self::Damaged(cause.to_string())
    }
}

/// A fault in a library must cost one file, and not the caller's whole run.
pub fn contain_panic<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err(Error::damaged("its reader cannot handle it")))
}
