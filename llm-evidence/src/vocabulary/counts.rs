//! Words that count things without a numeral.

use super::lexicon::Lexicon;
use std::sync::LazyLock;

#[derive(Clone, Copy, PartialEq)]
pub enum CountWord {
    /// It stands between the things of a list.
    Separator,
    /// `a`, which is one of the thing after it.
    Article,
    Means(u8),
}

pub static COUNT_WORDS: LazyLock<Lexicon<CountWord>> = LazyLock::new(|| {
    Lexicon::new(&[
        (",|;|、|&|+|/|and|plus|with|und|et|y|en|和|与|與|及|以及|跟|还有|と", CountWord::Separator),
        (
            "a|an|another|ein|eine|einen|einem|einer|un|une|una|uno|um|uma|een|来个|要个|加个|来份|来杯",
            CountWord::Article,
        ),
        (
            "no|none|not|never|nobody|without|free|kein|keine|keinen|ohne|sans|sin|无|無|没|沒|免费|免費",
            CountWord::Means(0),
        ),
        ("me|my|myself|I|alone|single|solo|once|我|自己|单人|独自", CountWord::Means(1)),
        ("a couple|couple|a pair|pair|both|twins|twice|beide|双|雙|夫妻|夫妇", CountWord::Means(2)),
        ("trio|triplets|thrice", CountWord::Means(3)),
    ])
});
