//! A long document with rows planted through it, and a model that reads them.

use llm_runtime::model::{Message, Request, Scripted};
use llm_runtime::{Extraction, LlmOutput};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::ops::Range;

const PAGE_BYTES: usize = 3_000;

#[derive(Debug, PartialEq, Deserialize, LlmOutput)]
pub struct Ledger {
    pub owner: String,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, LlmOutput)]
pub struct Row {
    pub part: String,
    pub qty: u32,
}

pub struct Planted {
    pub text: String,
    /// Each row, with the bytes of its `part` and of its `qty`.
    pub rows: Vec<(Row, [Range<usize>; 2])>,
}

impl Planted {
    /// Pages of prose, with the rows spread over them. One row in five is the same as an earlier one.
    pub fn new(pages: usize, count: usize, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut planted = Self { text: "Owner: Nordwind Ltd\n\n".into(), rows: Vec::new() };
        for page in 1..=pages {
            while planted.rows.len() < count * page / pages {
                planted.prose(random.usize(..600), &mut random);
                let earlier =
                    planted.rows.len().checked_sub(random.usize(1..4)).filter(|_| random.u8(..5) == 0);
                planted.plant(match earlier {
                    Some(at) => planted.rows[at].0.clone(),
                    None => Row { part: format!("P{}", planted.rows.len()), qty: random.u32(1..30) },
                });
            }
            planted.prose((page * PAGE_BYTES).saturating_sub(planted.text.len()), &mut random);
            planted.text += "\u{c}";
        }
        planted
    }

    fn prose(&mut self, bytes: usize, random: &mut fastrand::Rng) {
        const SENTENCES: [&str; 4] = [
            "The goods were inspected on arrival, and found to be in order. ",
            "Payment is due as the framework agreement says.\n",
            "货物已经验收，没有发现问题。",
            "Nothing further is to be reported.\n\n",
        ];
        let end = self.text.len() + bytes;
        while self.text.len() < end {
            self.text += SENTENCES[random.usize(..SENTENCES.len())];
        }
    }

    fn plant(&mut self, row: Row) {
        let places =
            [("\nShipped ", row.part.clone()), (" x ", row.qty.to_string())].map(|(before, value)| {
                self.text.extend([before, &value]);
                self.text.len() - value.len()..self.text.len()
            });
        self.text += "\n";
        self.rows.push((row, places));
    }

    /// Panics unless each row came back once, in order, with its own spans.
    pub fn check(&self, done: &Extraction<Ledger>) {
        assert_eq!(done.value.owner, "Nordwind Ltd");
        assert_eq!((done.value.rows.len(), done.withheld.len()), (self.rows.len(), 0));
        assert_eq!(done.evidence.len(), 1 + 2 * self.rows.len());
        for (at, (row, places)) in self.rows.iter().enumerate() {
            assert_eq!(&done.value.rows[at], row, "row {at}");
            for ((evidence, place), field) in
                done.evidence[1 + 2 * at..].iter().zip(places).zip(["part", "qty"])
            {
                assert_eq!(evidence.path.to_string(), format!("rows[{at}].{field}"));
                assert_eq!(evidence.span.as_ref().map(|span| &span.bytes), Some(place), "{}", evidence.path);
            }
        }
    }
}

/// The text that a request asks about.
pub fn shown(request: &Request) -> &str {
    let Some(Message::User { text, .. }) = request.messages.last() else {
        panic!("the last turn is not the user's")
    };
    text
}

/// What is left of each line that starts with a label.
pub fn after<'t>(label: &'t str, text: &'t str) -> impl Iterator<Item = &'t str> {
    text.lines().filter_map(move |line| line.strip_prefix(label))
}

/// What a faultless model makes of a part of a planted text.
pub fn read(text: &str) -> Value {
    let row = |line: &str| {
        let (part, qty) = line.split_once(" x ").unwrap_or((line, ""));
        json!({"part": part, "qty": qty.parse::<u32>().ok()})
    };
    json!({"owner": after("Owner: ", text).next(), "rows": Vec::from_iter(after("Shipped ", text).map(row))})
}

pub fn reader() -> Scripted {
    Scripted::from_fn(|request| Ok(read(shown(request)).to_string().into()))
}
