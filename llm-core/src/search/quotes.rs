//! Finds many texts in the text in one pass.

use super::Haystack;
use super::words::{WordKind, Words};
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

/// Where one value could have come from, in the order of the text. Equal values share one list.
pub type Places = Rc<[Range<usize>]>;

impl Haystack {
    /// Where each text is in the text, as whole words and whole numbers.
    pub fn find_texts(&self, texts: &[&str]) -> Vec<Places> {
        let mut ids: BTreeMap<String, usize> = BTreeMap::new();
        let mut id_of = |text: &str| {
            let words = Words::of(text);
            let next = ids.len();
            (!words.all.is_empty()).then(|| *ids.entry(words.folded).or_insert(next))
        };
        let wanted: Vec<Option<usize>> =
            texts.iter().map(|text| if text.is_empty() { None } else { id_of(text) }).collect();
        let mut patterns = vec![""; ids.len()];
        ids.iter().for_each(|(folded, id)| patterns[*id] = folded);
        let found: Vec<Places> = search(self, &patterns).into_iter().map(Places::from).collect();
        wanted.into_iter().map(|id| id.map_or_else(Places::default, |id| found[id].clone())).collect()
    }

    /// Whether some words are no part of a longer number, such as `45` in `-45`, or of a code, such as `4` in `A4`.
    pub fn is_whole(&self, within: Range<usize>) -> bool {
        let words = self.words();
        let bytes = words.bytes(within.clone());
        let edges = [(within.start, within.start, bytes.start), (within.end - 1, within.end, bytes.end)];
        self.is_one_text(&bytes)
            && edges.into_iter().all(|(word, next, at)| {
                let mut numbers = self.numbers_at(at);
                // `RM108.50` and `5kg` do part where the number does.
                if numbers.clone().any(|number| number.start == at || number.end == at) {
                    return true;
                }
                let is_digits = words.all[word].kind == WordKind::Digits;
                words.joint_before(next).is_none()
                    && !numbers
                        .any(|number| is_digits || (number.start <= bytes.start && bytes.end <= number.end))
            })
    }
}

fn search(haystack: &Haystack, patterns: &[&str]) -> Vec<Vec<Range<usize>>> {
    let mut found = vec![Vec::new(); patterns.len()];
    if patterns.is_empty() {
        return found;
    }
    let words = haystack.words();
    // Texts that lie inside each other can match many times at each word; the first match of each is enough then.
    let mut room = 8 * words.all.len();
    let mut keep = |id: usize, folded: Range<usize>| {
        if room == 0 && !found[id].is_empty() {
            return;
        }
        let within = words.within(folded);
        if haystack.is_whole(within.clone()) {
            room = room.saturating_sub(1);
            found[id].push(words.bytes(within));
        }
    };
    // An automaton costs more to build than a few plain searches take.
    #[cfg(feature = "fast-search")]
    if patterns.len() > 16
        && let Ok(automaton) = aho_corasick::AhoCorasick::new(patterns)
    {
        let hits = automaton.find_overlapping_iter(&words.folded);
        hits.for_each(|hit| keep(hit.pattern().as_usize(), hit.range()));
        return found;
    }
    for (id, pattern) in patterns.iter().enumerate() {
        // Two matches in a row share the gap between them.
        let finder = memchr::memmem::Finder::new(pattern);
        let mut from = 0;
        while let Some(at) = finder.find(&words.folded.as_bytes()[from..]) {
            keep(id, from + at..from + at + pattern.len());
            from += at + pattern.len() - 1;
        }
    }
    found
}
