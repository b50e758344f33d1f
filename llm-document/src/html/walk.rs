//! Lays out the elements of a page as blocks.

use super::controls;
use super::css::Cascade;
use super::flow::Flow;
use super::style::{self, Display, Style};
use crate::block::{self, Block, Row, one_line, plain_text};
use crate::error::Result;
use crate::limits::{Limit, Quota};
use scraper::{ElementRef, Html, Node};

/// HTML's own limit.
const MAX_COLUMN_SPAN: usize = 1_000;

pub fn blocks(page: &Html, cells: &Quota, max_depth: Limit) -> Result<Vec<Block>> {
    let mut walk = Walk { cascade: Cascade::new(page), cells, max_depth, next_numbers: Vec::new() };
    let root = page.root_element();
    // A sheet that is not read may colour the page.
    let has_linked_sheet =
        root.descendent_elements().any(|element| element.attr("rel") == Some("stylesheet"));
    let style = if has_linked_sheet { Style::default() } else { Style::on_white() };
    let root = walk.styled(root, &style, 0)?;
    walk.content(&root)
}

struct Walk<'q> {
    cascade: Cascade,
    cells: &'q Quota,
    max_depth: Limit,
    /// For each open list, the number of its next item, if it numbers them.
    next_numbers: Vec<Option<usize>>,
}

struct Styled<'p> {
    element: ElementRef<'p>,
    display: Display,
    style: Style,
    depth: usize,
}

impl Styled<'_> {
    fn number(&self, attribute: &str) -> Option<usize> {
        self.element.attr(attribute)?.trim().parse().ok()
    }
}

/// The rows of a table, as they are gathered.
#[derive(Default)]
struct Grid {
    rows: Vec<Row>,
    /// For each column, the first row that no cell from above covers.
    free_from: Vec<usize>,
    /// What is in the table and in no cell, such as its caption.
    outside: Flow,
}

impl Walk<'_> {
    fn styled<'p>(&mut self, element: ElementRef<'p>, parent: &Style, depth: usize) -> Result<Styled<'p>> {
        self.max_depth.check(depth)?;
        let properties = self.cascade.properties(element)?;
        let display = style::display(element, &properties);
        Ok(Styled { element, display, style: parent.of_child(element, &properties), depth })
    }

    /// Calls `visit` with each child element that is shown, and gives `flow` the text between them.
    fn each_child<'p>(
        &mut self,
        parent: &Styled<'p>,
        flow: &mut Flow,
        visit: &mut dyn FnMut(&mut Self, Styled<'p>, &mut Flow) -> Result<()>,
    ) -> Result<()> {
        let style = &parent.style;
        for node in parent.element.children() {
            if let Some(element) = ElementRef::wrap(node) {
                let child = self.styled(element, style, parent.depth + 1)?;
                if child.display != Display::None {
                    visit(self, child, flow)?;
                }
            } else if let Node::Text(text) = node.value() {
                match (style.shows_text(), style.is_preformatted) {
                    (true, true) => flow.write(text, style.script),
                    (true, false) => flow.write_words(text, style.script),
                    (false, _) if text.contains(char::is_whitespace) => flow.space(),
                    (false, _) => {}
                }
            }
        }
        Ok(())
    }

    fn children(&mut self, parent: &Styled, flow: &mut Flow) -> Result<()> {
        self.each_child(parent, flow, &mut |walk, child, flow| walk.element(&child, flow))
    }

    fn content(&mut self, parent: &Styled) -> Result<Vec<Block>> {
        let mut flow = Flow::default();
        self.children(parent, &mut flow)?;
        Ok(flow.finish())
    }

    fn element(&mut self, styled: &Styled, flow: &mut Flow) -> Result<()> {
        if let Some(shown) = controls::shown(styled.element) {
            if styled.style.shows_text() {
                flow.write_words(&format!(" {shown} "), styled.style.script);
            }
            return Ok(());
        }
        part(styled.display, flow);
        match (styled.display, styled.element.value().name()) {
            (Display::Table | Display::RowGroup, _) => self.table(styled, flow)?,
            (Display::Row, _) => self.columns(styled, None, flow)?,
            (Display::Columns(count), _) => self.columns(styled, count, flow)?,
            (_, "br") => flow.end_line(),
            (_, name @ ("h1" | "h2" | "h3" | "h4" | "h5" | "h6")) => {
                let words = plain_text(&self.content(styled)?);
                flow.extend(vec![Block::Heading(name.as_bytes()[1] - b'0', words)]);
            }
            (_, name @ ("ul" | "ol")) => {
                self.next_numbers.push((name == "ol").then(|| styled.number("start").unwrap_or(1)));
                self.children(styled, flow)?;
                self.next_numbers.pop();
            }
            (_, "li") => {
                flow.marker = self.marker(styled);
                self.children(styled, flow)?;
                flow.marker.clear();
            }
            _ => self.children(styled, flow)?,
        }
        part(styled.display, flow);
        Ok(())
    }

    fn marker(&mut self, item: &Styled) -> String {
        let Some(Some(next)) = self.next_numbers.last_mut() else { return "- ".into() };
        let number = item.number("value").unwrap_or(*next);
        *next = number.saturating_add(1);
        format!("{number}. ")
    }

    /// Lays out the children of a flex box or a grid, each of which is a box of its own.
    fn columns(&mut self, parent: &Styled, count: Option<usize>, flow: &mut Flow) -> Result<()> {
        let mut boxes = Vec::new();
        let mut between = Flow::default();
        self.each_child(parent, &mut between, &mut |walk, child, between| {
            boxes.extend(Some(std::mem::take(between).finish()).filter(|text| !text.is_empty()));
            let mut own = Flow::default();
            walk.element(&child, &mut own)?;
            boxes.push(own.finish());
            Ok(())
        })?;
        boxes.extend(Some(between.finish()).filter(|text| !text.is_empty()));
        let width = count.unwrap_or(boxes.len());
        if width < 2 || boxes.iter().any(|blocks| blocks.len() > 1 || block::is_layout(blocks)) {
            flow.extend(boxes.into_iter().flatten().collect());
            return Ok(());
        }
        for row in boxes.chunks(width) {
            self.cells.spend(width)?;
            let mut cells: Vec<String> = row.iter().map(|blocks| one_line(&plain_text(blocks))).collect();
            cells.resize(width, String::new());
            flow.push_row(cells);
        }
        Ok(())
    }

    fn table(&mut self, table: &Styled, flow: &mut Flow) -> Result<()> {
        let mut grid = Grid::default();
        self.rows(table, &mut grid)?;
        flow.extend(grid.outside.finish());
        flow.extend(block::table(grid.rows, self.cells)?);
        Ok(())
    }

    fn rows(&mut self, group: &Styled, grid: &mut Grid) -> Result<()> {
        let mut outside = Flow::default();
        let mut footers = Vec::new();
        self.each_child(group, &mut outside, &mut |walk, child, outside| match child.display {
            // A footer is shown last, wherever it is written.
            Display::RowGroup if child.element.value().name() == "tfoot" => {
                footers.push(child);
                Ok(())
            }
            Display::RowGroup => walk.rows(&child, grid),
            Display::Row => walk.row(&child, grid),
            _ => walk.element(&child, outside),
        })?;
        grid.outside.extend(outside.finish());
        // No cell reaches past its group of rows.
        grid.free_from.clear();
        footers.iter().try_for_each(|footer| self.rows(footer, grid))
    }

    fn row(&mut self, row: &Styled, grid: &mut Grid) -> Result<()> {
        let number = grid.rows.len();
        let mut cells = Row::new();
        self.each_child(row, &mut grid.outside, &mut |walk, cell, _| {
            let covered = grid.free_from.iter().skip(cells.len()).take_while(|free| **free > number).count();
            let start = cells.len() + covered;
            let end = start + cell.number("colspan").unwrap_or(1).clamp(1, MAX_COLUMN_SPAN);
            walk.cells.spend(end - cells.len() - 1)?;
            cells.resize_with(end, Vec::new);
            cells[start] = walk.content(&cell)?;
            // A span of 0 reaches to the end of the group.
            let height = cell.number("rowspan").map_or(1, |rows| if rows == 0 { usize::MAX } else { rows });
            grid.free_from.resize(grid.free_from.len().max(end), 0);
            grid.free_from[start..end].fill(number.saturating_add(height));
            Ok(())
        })?;
        grid.rows.push(cells);
        Ok(())
    }
}

/// Parts an element from what is before it, or from what is after it.
fn part(display: Display, flow: &mut Flow) {
    match display {
        Display::None | Display::Inline => {}
        Display::Spaced | Display::Cell => flow.space(),
        Display::Line | Display::Row | Display::Columns(_) => flow.end_line(),
        Display::Paragraph | Display::Table | Display::RowGroup => flow.end_paragraph(),
    }
}
