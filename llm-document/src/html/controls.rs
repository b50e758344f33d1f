//! What the controls of a form show.

use crate::block::check_box;
use scraper::ElementRef;

/// `None` if the element is no control.
pub fn shown(element: ElementRef) -> Option<String> {
    match element.value().name() {
        "input" => Some(input(element).into()),
        "select" => Some(select(element)),
        _ => None,
    }
}

fn input(element: ElementRef<'_>) -> &str {
    match element.attr("type").unwrap_or_default().to_lowercase().as_str() {
        "checkbox" | "radio" => check_box(element.attr("checked").is_some()),
        "hidden" | "password" | "file" | "image" => "",
        _ => element.attr("value").unwrap_or_default(),
    }
}

fn select(element: ElementRef) -> String {
    let options = || element.descendent_elements().filter(|option| option.value().name() == "option");
    let mut chosen: Vec<_> = options().filter(|option| option.attr("selected").is_some()).collect();
    if element.attr("multiple").is_none() {
        chosen = Vec::from_iter(chosen.pop().or_else(|| options().next()));
    }
    chosen.iter().map(|option| option.text().collect()).collect::<Vec<String>>().join(", ")
}
