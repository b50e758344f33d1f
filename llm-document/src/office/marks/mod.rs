//! anydoc knows neither raised nor hidden text, so it would read `10³` as `103`, and show what a document hides.
//!
//! It does know italics, which are of no use here, and struck text, which is left out. So a file is first rewritten: its
//! italics are taken away, raised text is made italic, and hidden or deleted text is struck. DOCX needs more, and has a
//! module of its own.

pub mod doc;
pub mod epub;
pub mod odf;
pub mod pptx;
pub mod rtf;
pub mod xlsx;

/// Whether a shift from the baseline, such as `33%`, is upwards.
fn is_raised(shift: &str) -> bool {
    shift.trim_end_matches('%').parse().is_ok_and(|shift: f64| shift > 0.0)
}
