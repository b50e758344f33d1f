//! The text that a browser shows of a page. It is read tag by tag, so no depth of nesting costs time or stack.

use super::outline::Outline;
use anyhow::Result;
use encoding_rs::Encoding;
use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

/// Elements whose content is not shown as text.
const UNSHOWN: &str = "script style template noscript iframe noembed svg datalist";
/// Elements that may have no end tag, so that it cannot be waited for.
const OPEN_ENDED: &str = "area base br col embed hr img input link meta source track wbr html head body p li dt dd tr td th thead tbody tfoot option";
const PARAGRAPHS: &str = "p title blockquote pre ul ol dl hr section article header footer main nav aside figure form address h1 h2 h3 h4 h5 h6";
const LINES: &str =
    "div br li dt dd caption figcaption option summary details legend fieldset center textarea";

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|one| one == name)
}

fn tokens(html: &[u8]) -> impl Iterator<Item = Token> {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(html, emitter).flatten()
}

fn attribute<'t>(tag: &'t StartTag<()>, name: &str) -> Option<&'t str> {
    str::from_utf8(tag.attributes.get(name.as_bytes())?).ok()
}

/// What a `meta` tag near the start says that the page is written in.
pub fn declared_encoding(html: &[u8]) -> Option<&'static Encoding> {
    tokens(&html[..html.len().min(4096)]).find_map(|token| {
        let Token::StartTag(tag) = token else { return None };
        let in_content = || attribute(&tag, "content")?.rsplit_once('=').map(|(_, label)| label);
        let label = attribute(&tag, "charset").or_else(in_content).filter(|_| tag.name[..] == *b"meta")?;
        Encoding::for_label(label.as_bytes())
    })
}

pub fn read(html: &str) -> Result<String> {
    let mut page = Page::default();
    for token in tokens(html.as_bytes()) {
        match token {
            Token::StartTag(tag) => page.start(&String::from_utf8_lossy(&tag.name), &tag)?,
            Token::EndTag(tag) => page.end(&String::from_utf8_lossy(&tag.name)),
            Token::String(_) if page.hidden.is_some() => {}
            Token::String(text) if page.is_preformatted => {
                page.outline.write(&String::from_utf8_lossy(&text))
            }
            Token::String(text) => page.outline.write_words(&String::from_utf8_lossy(&text)),
            _ => {}
        }
    }
    Ok(page.outline.finish())
}

#[derive(Default)]
struct Page {
    outline: Outline,
    /// The element that hides what is being read, and how many of its name are open.
    hidden: Option<(String, usize)>,
    is_preformatted: bool,
    /// For each open list, the number of its next item, if it numbers them.
    lists: Vec<Option<usize>>,
}

impl Page {
    fn start(&mut self, name: &str, tag: &StartTag<()>) -> Result<()> {
        if let Some((hiding, open)) = &mut self.hidden {
            *open += usize::from(hiding == name && !tag.self_closing);
            return Ok(());
        }
        let style = attribute(tag, "style").unwrap_or_default().replace(' ', "").to_lowercase();
        let is_hidden = attribute(tag, "hidden").is_some() || style.contains("display:none");
        if !tag.self_closing && (is_among(UNSHOWN, name) || (is_hidden && !is_among(OPEN_ENDED, name))) {
            self.hidden = Some((name.into(), 1));
            return Ok(());
        }
        self.part(name);
        let number = |name| attribute(tag, name).and_then(|digits| digits.trim().parse().ok()).unwrap_or(1);
        match name {
            "table" => self.outline.start_table()?,
            "tr" => self.outline.end_row(),
            "td" | "th" => {
                self.outline.start_cell();
                self.outline.span(number("colspan"), number("rowspan"));
            }
            "ul" | "ol" => self.lists.push((name == "ol").then(|| number("start"))),
            "li" => match self.lists.last_mut() {
                Some(Some(next)) => {
                    self.outline.mark(format!("{}. ", std::mem::replace(next, next.saturating_add(1))))
                }
                _ => self.outline.mark("- "),
            },
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => self.outline.start_heading(name[1..].parse()?),
            "pre" => self.is_preformatted = true,
            "sup" => self.outline.is_raised = true,
            "input"
                if !is_hidden
                    && matches!(
                        attribute(tag, "type"),
                        None | Some("text" | "number" | "date" | "email" | "tel")
                    ) =>
            {
                self.outline.write_words(&format!(" {} ", attribute(tag, "value").unwrap_or_default()));
            }
            _ => {}
        }
        Ok(())
    }

    fn end(&mut self, name: &str) {
        if let Some((hiding, open)) = &mut self.hidden {
            *open -= usize::from(hiding == name);
            self.hidden.take_if(|(_, open)| *open == 0);
            return;
        }
        match name {
            "table" => self.outline.end_table(),
            "tr" => self.outline.end_row(),
            "ul" | "ol" => drop(self.lists.pop()),
            "pre" => self.is_preformatted = false,
            "sup" => self.outline.is_raised = false,
            "li" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => self.outline.mark(""),
            _ => {}
        }
        self.part(name);
    }

    /// A block is apart from what is before it, and from what is after it.
    fn part(&mut self, name: &str) {
        if is_among(PARAGRAPHS, name) {
            self.outline.end_paragraph();
        } else if is_among(LINES, name) {
            self.outline.end_line();
        }
    }
}
