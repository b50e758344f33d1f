//! When two values say the same. Merging, cross-checks, regression runs, scores and lessons all ask here.

mod pairs;
pub(crate) mod text;

pub use pairs::{Pair, differences, pairs};

use llm_core::__private::{Data, Digits, Nature, Part};

/// A text that two parts share only if they say the same.
pub(crate) fn key<Note>(part: &Part<Note>) -> String {
    match &part.data {
        _ if let Some(number) = number(part) => number,
        Data::Text(own) if !part.role.is_label => text::key(own),
        Data::List(items) => {
            let mut items: Vec<_> = items.iter().map(key).collect();
            if is_set(part) {
                items.sort_unstable();
            }
            format!("{items:?}")
        }
        Data::Object(members) => {
            let given = members.iter().filter(|[_, value]| !matches!(value.data, Data::Null));
            let mut members: Vec<_> = given.map(|[name, value]| (name.text(), key(value))).collect();
            members.sort_unstable();
            format!("{members:?}")
        }
        // Two labels of one enum differ, however alike they are spelled.
        _ => part.text().into(),
    }
}

/// A key that two leaves share if they say the same of one field, in whichever row.
pub(crate) fn field_key<Note>(leaf: &Part<Note>) -> (String, String) {
    (leaf.path.pattern(), key(leaf))
}

/// The plainest spelling of a number. Where the type says that a value is text, as a version is, `1.10` is not `1.1`.
fn number<Note>(part: &Part<Note>) -> Option<String> {
    let is_number = matches!(part.data, Data::Number(_))
        || part.role.is_decimal
        || (part.role.is_untyped && part.text().parse::<serde_json::Number>().is_ok());
    let plain = is_number.then(|| Digits::of(part.text())?.plain())??;
    Some(if plain.contains('.') { plain.trim_end_matches('0').trim_end_matches('.').into() } else { plain })
}

fn is_set<Note>(part: &Part<Note>) -> bool {
    matches!(part.role.nature, Nature::List { is_set: true, .. })
}
