//! What every format is read into, before it is written as one text.

use crate::error::Result;
use crate::format::Format;
use crate::limits::Quota;

/// A cell that has several paragraphs and is longer than this is a part of the page, and no datum.
const MAX_CELL_BYTES: usize = 1_000;

pub enum Block {
    /// The start of a page.
    Page,
    Heading(u8, String),
    Paragraph(String),
    /// Rows of equal length, whose cells have no line break.
    Table(Vec<Vec<String>>),
}

impl Block {
    /// Stands for a page that cannot be read, among others that can.
    pub fn illegible_page(number: usize) -> Self {
        Self::Paragraph(format!("[Page {number} is a picture, and has no text.]"))
    }
}

/// Reads a file that is inside another.
pub type ReadInner<'a> = &'a dyn Fn(&[u8], Format) -> Result<Vec<Block>>;

/// The blocks of each cell of a row.
pub type Row = Vec<Vec<Block>>;

/// Makes a table of rows. A row that only lays the page out gives its own blocks instead.
pub fn table(rows: Vec<Row>, cells: &Quota) -> Result<Vec<Block>> {
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    cells.spend(width.saturating_mul(rows.len()))?;
    let mut blocks = Vec::new();
    let mut data = Vec::new();
    for row in rows {
        if width == 1 || row.iter().any(|cell| is_layout(cell)) {
            blocks.push(Block::Table(std::mem::take(&mut data)));
            blocks.extend(row.into_iter().flatten());
        } else {
            let mut texts: Vec<String> = row.iter().map(|cell| one_line(&plain_text(cell))).collect();
            texts.resize(width, String::new());
            if texts.iter().any(|text| !text.is_empty()) {
                data.push(texts);
            }
        }
    }
    blocks.push(Block::Table(data));
    blocks.retain(|block| !matches!(block, Block::Table(rows) if rows.is_empty()));
    Ok(blocks)
}

pub fn is_layout(cell: &[Block]) -> bool {
    cell.iter().any(|block| matches!(block, Block::Table(rows) if rows.len() > 1 || cell.len() > 1))
        || (cell.len() > 1 && plain_text(cell).len() > MAX_CELL_BYTES)
}

/// The words of blocks, with a line for each.
pub fn plain_text(blocks: &[Block]) -> String {
    let lines = blocks.iter().filter_map(|block| match block {
        Block::Page => None,
        Block::Heading(_, text) | Block::Paragraph(text) => Some(text.clone()),
        Block::Table(rows) => Some(rows.concat().join("; ")),
    });
    lines.collect::<Vec<_>>().join("\n")
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// How every format writes a check box or a radio button.
pub fn check_box(is_checked: bool) -> &'static str {
    if is_checked { "[x]" } else { "[ ]" }
}
