//! The text that a browser shows of a page. html5ever builds its tree, `css` gives each element its style, and `walk`
//! lays the elements out.

mod controls;
mod css;
mod flow;
mod style;
mod walk;

use crate::block::Block;
use crate::encoding::decode;
use crate::error::Result;
use crate::limits::{Budget, Limit};
use encoding_rs::{Encoding, UTF_8};
use html5ever::tendril::TendrilSink;
use scraper::{Html, HtmlTreeSink};

/// Browsers stop nesting at this depth too.
const DEPTH: Limit = Limit::new(512, "elements inside each other");
const NODES: Limit = Limit::new(8_000_000, "elements and texts");
const CHUNK_BYTES: usize = 4_096;

pub fn read(bytes: &[u8], encoding: Option<&'static Encoding>, budget: &Budget) -> Result<Vec<Block>> {
    // Editors save a page as UTF-8 and leave its old declaration.
    let declared = || if str::from_utf8(bytes).is_ok() { Some(UTF_8) } else { declared_encoding(bytes) };
    let source = decode(bytes, encoding.or_else(declared))?;
    walk::blocks(&parse(&close_empty_elements(source))?, &budget.cells, DEPTH)
}

/// What a `meta` tag near the start says that the page is written in.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let start = Html::parse_document(&String::from_utf8_lossy(&bytes[..bytes.len().min(CHUNK_BYTES)]));
    let mut elements = start.tree.values().filter_map(|node| node.as_element());
    elements.find_map(|element| {
        let in_content = || element.attr("content")?.rsplit_once('=').map(|(_, label)| label);
        let label = element.attr("charset").or_else(in_content).filter(|_| element.name() == "meta")?;
        Encoding::for_label(label.as_bytes())
    })
}

/// XHTML may write `<script/>`, after which an HTML parser takes the rest of the page for a script.
fn close_empty_elements(source: String) -> String {
    if !source.contains("/>") {
        return source;
    }
    let mut closed = String::with_capacity(source.len());
    for piece in source.split_inclusive('>') {
        closed.push_str(piece);
        let tag = piece.strip_suffix("/>").and_then(|rest| rest.rsplit_once('<'));
        let name = tag.and_then(|(_, tag)| tag.split_whitespace().next());
        if let Some(name @ ("script" | "style" | "title" | "textarea" | "iframe")) = name {
            closed.extend(["</", name, ">"]);
        }
    }
    closed
}

/// The parser's time for each tag grows with its depth, so the limits are checked as it goes.
fn parse(mut source: &str) -> Result<Html> {
    let mut parser = html5ever::parse_document(HtmlTreeSink::new(Html::new_document()), Default::default());
    while !source.is_empty() {
        let (chunk, rest) = source.split_at(source.ceil_char_boundary(CHUNK_BYTES));
        parser.process(chunk.into());
        source = rest;
        let page = parser.tokenizer.sink.sink.0.borrow();
        NODES.check(page.tree.nodes().len())?;
        DEPTH.check(page.tree.nodes().next_back().map_or(0, |node| node.ancestors().count()))?;
    }
    Ok(parser.finish())
}
