//! What an element's name, attributes and properties mean for its text.

use super::css::Properties;
use crate::script::Script;
use scraper::ElementRef;
use std::rc::Rc;

const UNSHOWN: &str = "script style template noscript iframe noembed svg datalist audio video canvas rt rp";
const PARAGRAPHS: &str = "p title blockquote pre ul ol dl hr section article header footer main nav aside figure form \
    address h1 h2 h3 h4 h5 h6";
const LINES: &str = "div li dt dd caption figcaption summary details legend fieldset center textarea dialog";
const SIDE_SPACING: [&str; 6] =
    ["margin", "margin-left", "margin-right", "padding", "padding-left", "padding-right"];

#[derive(Clone, Copy, PartialEq)]
pub enum Display {
    None,
    Inline,
    /// In a line, and apart from its neighbours.
    Spaced,
    Line,
    Paragraph,
    Table,
    RowGroup,
    Row,
    Cell,
    /// Its children stand side by side, in this many columns or else in one row.
    Columns(Option<usize>),
}

/// What an element passes on to its children.
#[derive(Clone, Default)]
pub struct Style {
    pub script: Script,
    pub is_preformatted: bool,
    is_struck: bool,
    is_invisible: bool,
    is_tiny: bool,
    color: Option<Rc<str>>,
    /// `None` if it is not known.
    background: Option<Rc<str>>,
}

impl Style {
    pub fn on_white() -> Self {
        Self { background: Some("white".into()), ..Self::default() }
    }

    pub fn shows_text(&self) -> bool {
        let blends_in = self.color.is_some() && self.color == self.background;
        !(self.is_struck || self.is_invisible || self.is_tiny || blends_in)
    }

    pub fn of_child(&self, element: ElementRef, properties: &Properties) -> Self {
        let get = |name: &str| properties.get(name).map(|value| &**value).filter(|value| *value != "inherit");
        let name = element.value().name();
        let mut style = self.clone();
        style.script = match (get("vertical-align"), name) {
            (Some("super"), _) | (_, "sup") => Script::Super,
            (Some("sub"), _) | (_, "sub") => Script::Sub,
            (Some("top" | "text-top"), "span" | "small") if get("font-size").is_some() => Script::Super,
            _ => self.script,
        };
        style.is_preformatted = match get("white-space") {
            Some(value) => value.starts_with("pre"),
            None => self.is_preformatted || matches!(name, "pre" | "textarea"),
        };
        style.is_struck |= match get("text-decoration").or(get("text-decoration-line")) {
            Some(value) => value.contains("line-through"),
            None => matches!(name, "s" | "del" | "strike"),
        };
        style.is_invisible = get("visibility").map_or(self.is_invisible, |value| value != "visible");
        style.is_tiny = get("font-size").map_or(self.is_tiny, |size| size == "1px" || is_zero(size));
        if let Some(color) = get("color").or(element.attr("color")) {
            style.color = Some(color_name(color));
        }
        let background = get("background-color").or(get("background")).or(element.attr("bgcolor"));
        if let Some(color) = background.filter(|color| !matches!(*color, "none" | "transparent")) {
            style.background = Some(color_name(color));
        }
        let is_placed = matches!(get("position"), Some("absolute" | "fixed"));
        if is_placed || get("background-image").or(element.attr("background")).is_some() {
            style.background = None;
        }
        style
    }
}

/// White is what text is hidden in, so its spellings must compare equal.
fn color_name(color: &str) -> Rc<str> {
    match color.to_lowercase().replace(' ', "").as_str() {
        "#fff" | "#ffffff" | "rgb(255,255,255)" => "white".into(),
        other => other.into(),
    }
}

pub fn display(element: ElementRef, properties: &Properties) -> Display {
    let get = |name: &str| properties.get(name).map(|value| &**value);
    let name = element.value().name();
    let is_among = |names: &str| names.split(' ').any(|one| one == name);
    let is_closed = element.attr("hidden").is_some() || (name == "dialog" && element.attr("open").is_none());
    if is_among(UNSHOWN)
        || get("display").map_or(is_closed, |value| value == "none")
        || is_out_of_sight(properties)
    {
        return Display::None;
    }
    let is_spaced = SIDE_SPACING.iter().any(|name| get(name).is_some_and(|length| !is_zero(length)));
    match (name, get("display").unwrap_or_default()) {
        ("table", _) | (_, "table" | "inline-table") => Display::Table,
        ("thead" | "tbody" | "tfoot", _) | (_, "table-row-group" | "table-header-group") => Display::RowGroup,
        ("tr", _) | (_, "table-row") => Display::Row,
        ("td" | "th", _) | (_, "table-cell") => Display::Cell,
        ("li", _) => Display::Line,
        ("h1" | "h2" | "h3" | "h4" | "h5" | "h6", _) => Display::Paragraph,
        (_, "flex" | "inline-flex") if get("flex-direction").is_some_and(|way| way.starts_with("column")) => {
            Display::Columns(Some(1))
        }
        (_, "flex" | "inline-flex") => Display::Columns(None),
        (_, "grid" | "inline-grid") => {
            Display::Columns(Some(get("grid-template-columns").map_or(1, track_count)))
        }
        (_, "inline-block") | ("button" | "label", "") => Display::Spaced,
        (_, "inline") if !is_spaced => Display::Inline,
        _ if is_among(PARAGRAPHS) => Display::Paragraph,
        (_, "block" | "list-item") => Display::Line,
        _ if is_among(LINES) => Display::Line,
        _ if is_spaced || get("float").is_some() || get("position") == Some("absolute") => Display::Spaced,
        _ => Display::Inline,
    }
}

/// The ways to hide an element that leave it to screen readers, or to the preview of a mail.
fn is_out_of_sight(properties: &Properties) -> bool {
    let get = |name: &str| properties.get(name).map_or("", |value| &**value);
    let is_flat = ["height", "max-height", "width", "max-width"]
        .iter()
        .any(|name| is_zero(get(name)) || get(name) == "1px");
    let is_far = |name: &str| number(get(name)).is_some_and(|offset| offset <= -999.0);
    is_zero(get("opacity")) && get("animation").is_empty()
        || is_flat && get("overflow") == "hidden" && get("padding-bottom").is_empty()
        || is_far("text-indent")
        || matches!(get("position"), "absolute" | "fixed") && (is_far("left") || is_far("top"))
}

fn number(length: &str) -> Option<f64> {
    length.trim_end_matches(|char: char| char.is_alphabetic() || char == '%').parse().ok()
}

fn is_zero(length: &str) -> bool {
    number(length) == Some(0.0)
}

/// How many columns a value such as `2fr repeat(3, 80px)` declares.
fn track_count(tracks: &str) -> usize {
    let mut depth = 0;
    let tracks = tracks.split(|char: char| {
        depth += i32::from(char == '(') - i32::from(char == ')');
        depth == 0 && char.is_whitespace()
    });
    let repeats = |track: &str| track.strip_prefix("repeat(")?.split(',').next()?.trim().parse::<u8>().ok();
    let counts = tracks.filter(|track| !track.is_empty() && !track.starts_with('['));
    counts.map(|track| usize::from(repeats(track).unwrap_or(1))).sum::<usize>().max(1)
}
