//! A row whose cells go on at the top of the next page.

use crate::block::Block;

/// Moves the rest of such cells from the first table of a page to the last table of the page before it.
pub fn join_split_row(earlier: &mut [Block], page: &mut [Block]) {
    let is_page = |block: &&mut Block| matches!(block, Block::Page);
    // The last block is the start of this page.
    let page_before = earlier.iter_mut().rev().skip(1).take_while(|block| !is_page(block));
    let (Some(above), Some(below)) = (first_table(page_before), first_table(page.iter_mut())) else { return };
    let start = usize::from(above.first() == below.first());
    let Some(last) = above.last_mut() else { return };
    while below.len() > start + 1 && is_rest_of(last, &below[start]) {
        for (cell, rest) in last.iter_mut().zip(below.remove(start)).filter(|(_, rest)| !rest.is_empty()) {
            cell.extend([" ", &rest]);
        }
    }
}

fn first_table<'b>(mut blocks: impl Iterator<Item = &'b mut Block>) -> Option<&'b mut Vec<Vec<String>>> {
    blocks.find_map(|block| match block {
        Block::Table(rows) if rows.first().is_some_and(|row| row.len() > 2) => Some(rows),
        _ => None,
    })
}

/// Whether a row has only words that go on with a sentence of the row above.
fn is_rest_of(above: &[String], row: &[String]) -> bool {
    let goes_on = |(above, cell): (&String, &String)| {
        cell.is_empty() || (!above.is_empty() && cell.starts_with(char::is_lowercase))
    };
    above.len() == row.len() && above.iter().zip(row).all(goes_on)
}
