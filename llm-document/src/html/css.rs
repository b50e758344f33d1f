//! The cascade: which declarations of a page's own style sheets hold for an element, on a wide screen.

use crate::error::Result;
use crate::limits::{Limit, Quota};
use cssparser::{Delimiter, Delimiters, ParseError, Parser, Token};
use scraper::selector::Simple;
use scraper::{ElementRef, Html};
use selectors::matching::{
    MatchingContext, MatchingForInvalidation, MatchingMode, NeedsSelectorFlags, QuirksMode, SelectorCaches,
    matches_selector,
};
use selectors::parser::{ParseRelative, Selector, SelectorList};
use std::collections::HashMap;
use std::rc::Rc;

/// Each rule is tried on each element.
const MATCHES: Limit = Limit::new(500_000_000, "pairs of an element and a style rule");
/// Nested rules and selectors are parsed by recursion.
const MAX_NESTING: usize = 32;
const MAX_SELECTOR_PARTS: usize = 64;

/// The value of each property, in lower case.
pub type Properties = HashMap<Rc<str>, Rc<str>>;

struct Declaration {
    name: Rc<str>,
    value: Rc<str>,
    is_important: bool,
}

struct Rule {
    selector: Selector<Simple>,
    declarations: Rc<[Declaration]>,
}

pub struct Cascade {
    /// The weakest first.
    rules: Vec<Rule>,
    caches: SelectorCaches,
    work: Quota,
}

impl Cascade {
    pub fn new(page: &Html) -> Self {
        let mut rules = Vec::new();
        for element in page.root_element().descendent_elements() {
            if element.value().name() == "style" && element.attr("media").is_none_or(is_for_wide_screen) {
                parse_rules(&mut Parser::new(&element.text().collect::<String>()), 0, &mut rules);
            }
        }
        rules.sort_by_key(|rule| rule.selector.specificity());
        Self { rules, caches: SelectorCaches::default(), work: Quota::new(MATCHES) }
    }

    pub fn properties(&mut self, element: ElementRef) -> Result<Properties> {
        let mut context = MatchingContext::new(
            MatchingMode::Normal,
            None,
            &mut self.caches,
            QuirksMode::NoQuirks,
            NeedsSelectorFlags::No,
            MatchingForInvalidation::No,
        );
        let inline = parse_declarations(&mut Parser::new(element.attr("style").unwrap_or_default()));
        let rules = self
            .rules
            .iter()
            .filter(|rule| matches_selector(&rule.selector, 0, None, &element, &mut context));
        let mut declarations: Vec<_> =
            rules.flat_map(|rule| rule.declarations.iter()).chain(&inline).collect();
        self.work.spend(self.rules.len() + declarations.len())?;
        declarations.sort_by_key(|declaration| declaration.is_important);
        Ok(declarations.into_iter().map(|one| (one.name.clone(), one.value.clone())).collect())
    }
}

fn is_for_wide_screen(media: &str) -> bool {
    let others = ["print", "speech", "max-", "dark", "portrait"];
    media.to_lowercase().split(',').any(|query| !others.iter().any(|word| query.contains(word)))
}

fn parse_rules(parser: &mut Parser, depth: usize, rules: &mut Vec<Rule>) {
    while !parser.is_exhausted() {
        // Old pages and mail wrap their sheets in `<!--` and `-->`.
        let prelude = source_before(parser, Delimiter::CurlyBracketBlock | Delimiter::Semicolon);
        let prelude = prelude.trim_start_matches("<!--").trim_start();
        if !matches!(parser.next(), Ok(Token::CurlyBracketBlock)) {
            continue;
        }
        let is_group =
            prelude.starts_with("@layer") || prelude.strip_prefix("@media").is_some_and(is_for_wide_screen);
        within_block(parser, |block| {
            if is_group && depth < MAX_NESTING {
                parse_rules(block, depth + 1, rules);
            } else {
                let declarations: Rc<[Declaration]> = parse_declarations(block).into();
                let rule = |selector| Rule { selector, declarations: declarations.clone() };
                rules.extend(parse_selectors(prelude).into_iter().map(rule));
            }
        });
    }
}

/// Each is parsed alone, so that one which the library lacks, such as `a:hover`, does not cost the others.
fn parse_selectors(list: &str) -> Vec<Selector<Simple>> {
    let mut parser = Parser::new(list);
    let mut selectors = Vec::new();
    while !parser.is_exhausted() {
        let source = source_before(&mut parser, Delimiter::Comma);
        parser.next().ok();
        if source.matches(['(', ' ', '>', '+', '~']).count() <= MAX_SELECTOR_PARTS
            && let Ok(one) =
                SelectorList::parse(&scraper::selector::Parser, &mut Parser::new(source), ParseRelative::No)
        {
            selectors.extend_from_slice(one.slice());
        }
    }
    selectors
}

fn parse_declarations(parser: &mut Parser) -> Vec<Declaration> {
    let mut declarations = Vec::new();
    while !parser.is_exhausted() {
        let source = source_before(parser, Delimiter::Semicolon).to_lowercase();
        parser.next().ok();
        if let Some((name, value)) = source.split_once(':') {
            let is_important = value.ends_with("important");
            let value = value.split(['!']).next().unwrap_or_default().split("/*").next().unwrap_or_default();
            declarations.push(Declaration {
                name: name.trim().into(),
                value: value.trim().into(),
                is_important,
            });
        }
    }
    declarations
}

/// The source up to a delimiter that is in no string or bracket, without the comments before it.
fn source_before<'i>(parser: &mut Parser<'i>, delimiters: Delimiters) -> &'i str {
    parser.skip_whitespace();
    let start = parser.position();
    // The parser skips to the delimiter whatever the closure gives.
    parser.parse_until_before(delimiters, |_| Ok::<_, ParseError<()>>(())).ok();
    parser.slice_from(start).trim()
}

fn within_block<'i>(parser: &mut Parser<'i>, read: impl FnOnce(&mut Parser<'i>)) {
    let result = parser.parse_nested_block(|block| {
        read(block);
        Ok::<_, ParseError<()>>(())
    });
    // A browser passes over what it cannot parse.
    result.ok();
}
