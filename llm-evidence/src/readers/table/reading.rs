//! What the model's answers so far say of all the tables of a text.

use super::cards;
use super::items::{self, Given, TableAnswer};
use super::product::Product;
use super::record::{Examples, Record};
use super::rows::{Judge, Outcome};
use super::sample::is_at_an_end;
use super::sheet::Sheet;
use super::source::is_number;
use super::totals;
use crate::candidate::{Candidate, Row, Rows};
use crate::policy::Policy;
use crate::trace::Trace;
use llm_core::Path;
use std::collections::{HashMap, HashSet};

/// A row that the model has passed over this often is no item. An answer that broke off does not count.
const MAX_SHOWINGS: u8 = 2;

#[derive(Default)]
pub struct TableReading {
    pub lists: Vec<Rows>,
    /// The rows that the model must read, each after the number of its sheet.
    pub(super) unread: Vec<(usize, usize)>,
    /// Likewise the rows that would show the columns, where those are in doubt.
    pub(super) telling: Vec<(usize, usize)>,
    /// The shortened sheets that are no plain list.
    pub(super) misjudged: Vec<usize>,
    /// The patterns of the lists that stand in a table, or may.
    patterns: Vec<String>,
}

impl TableReading {
    /// Whether a field of the type has such a list.
    pub fn is_about(&self, field: &str) -> bool {
        let mut rests = self.patterns.iter().filter_map(|pattern| pattern.strip_prefix(field));
        rests.any(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    }
}

/// The rows of one sheet that go into the lists at one place of the type.
struct List<'a> {
    sheet: usize,
    pattern: String,
    examples: Examples<'a>,
    record: Record<'a>,
}

/// `wants_amounts` says whether the type's rows have any.
pub fn read(
    sheets: &[Sheet<'_>],
    answers: &[TableAnswer],
    wants_amounts: bool,
    policy: &Policy,
) -> TableReading {
    let Some(first) = answers.first() else { return TableReading::default() };
    let given = items::by_grid(sheets, answers, policy);
    let mut lists = Vec::new();
    for (at, sheet) in sheets.iter().enumerate().filter(|(_, sheet)| sheet.may_be_a_list()) {
        for (pattern, examples) in given[at].by_pattern(&sheet.grid) {
            lists.push(List {
                sheet: at,
                pattern,
                record: Record::learn(sheet.cells(), &examples),
                examples,
            });
        }
    }

    // A model starts with the right table, whatever it goes on to.
    let all_items = items::items(&first.root);
    let mut patterns = HashSet::new();
    let starts: HashSet<&Path> = all_items
        .iter()
        .filter(|(list, _)| patterns.insert(list.pattern()))
        .map(|(_, item)| &item.path)
        .collect();
    let has_start = |list: &&List<'_>| {
        list.examples.items.iter().any(|(row, _)| given[list.sheet].has_any(*row, &starts))
    };
    let mut mains: HashMap<&str, &List<'_>> =
        lists.iter().filter(has_start).map(|list| (&list.pattern[..], list)).collect();
    // Unless it starts with the lines of a letterhead, and never comes to the items. Then it is shown those as cards.
    let missed = if wants_amounts { missed_sheet(sheets, &all_items) } else { None };
    let has_numbers = |list: &&List<'_>| list.record.columns().any(|field| is_number(field.like()));
    let found = lists.iter().filter(|list| Some(list.sheet) == missed).filter(has_numbers);
    mains.extend(found.map(|list| (&list.pattern[..], list)));

    let mut reader = Reader {
        sheets,
        given: &given,
        broke_off: first.broke_off,
        is_settled: sheets.iter().map(|sheet| sheet.is_sampled.clone()).collect(),
        rows: HashMap::new(),
        complete: HashSet::new(),
        reading: TableReading {
            patterns: lists.iter().map(|list| list.pattern.clone()).collect(),
            ..TableReading::default()
        },
    };
    for list in &lists {
        let main = mains.get(&list.pattern[..]).copied();
        let is_main = main.is_some_and(|main| std::ptr::eq(main, list));
        let sheet = &sheets[list.sheet];
        if is_main && (first.broke_off || list.record.is_in_doubt(&list.examples, policy)) {
            // A card does not show why a row was passed over.
            let shown = match first.broke_off {
                true => sheet.sampled_rows(),
                false => list.examples.items.iter().map(|(row, _)| *row).collect(),
            };
            reader
                .reading
                .telling
                .extend(cards::telling(sheet, shown).into_iter().map(|row| (list.sheet, row)));
        }
        // A table of taxes or of discounts has amounts too, but not all that the items have.
        let is_other_table = main.is_some_and(|main| list.record.lacks_a_column_of(&main.record));
        if list.record.is_sound() && (is_main || !first.broke_off) && (sheet.is_shortened || !is_other_table)
        {
            reader.judge(list, is_main);
        }
    }
    if let Some(at) = missed {
        let rows = sheets[at].sampled_rows();
        reader.reading.telling = cards::telling(&sheets[at], rows).into_iter().map(|row| (at, row)).collect();
        reader.reading.patterns.extend(all_items.first().map(|(list, _)| list.pattern()));
    }
    reader.drop_strays(&all_items, &mains, policy);
    reader.finish()
}

/// The first sheet with prices and their amounts, if the model gave items and none has a number.
fn missed_sheet(sheets: &[Sheet<'_>], items: &[(&Path, &Candidate)]) -> Option<usize> {
    let is_missed =
        !items.is_empty() && !items.iter().any(|(_, item)| item.leaves().into_iter().any(is_number));
    sheets.iter().position(|sheet| is_missed && sheet.has_header() && Product::find(sheet.cells()).is_some())
}

struct Reader<'a> {
    sheets: &'a [Sheet<'a>],
    given: &'a [Given<'a>],
    /// Whether the first answer began to repeat itself.
    broke_off: bool,
    /// For each row of each sheet, whether it is known what becomes of it.
    is_settled: Vec<Vec<bool>>,
    rows: HashMap<&'a Path, Vec<Row>>,
    /// The patterns of the lists whose rows add up to a total that the text states.
    complete: HashSet<&'a str>,
    reading: TableReading,
}

impl<'a> Reader<'a> {
    fn judge(&mut self, list: &'a List<'a>, is_main: bool) {
        let sheet = &self.sheets[list.sheet];
        let given = &self.given[list.sheet];
        let judge =
            Judge::new(sheet, &list.record, &list.examples.items, MAX_SHOWINGS + u8::from(self.broke_off));
        let mut item_rows = Vec::new();
        for (row, path) in given.rows_of(&sheet.grid, &list.pattern) {
            let outcome = judge.outcome(row);
            self.is_settled[list.sheet][row] =
                !matches!(outcome, Outcome::Refused) || is_at_an_end(row, sheet.grid.rows.len());
            if matches!(outcome, Outcome::ForTheModel) && (sheet.is_shortened || is_main) {
                self.reading.unread.push((list.sheet, row));
            }
            let cells = if let Outcome::Item(cells) = outcome { Some(cells) } else { None };
            item_rows.extend(cells.is_some().then_some(row));
            let start = sheet.grid.rows[row].line.start;
            self.rows.entry(path).or_default().push(Row { start, items: given.paths_in(row), cells });
        }
        if is_main && totals::is_sum_stated(sheet.cells(), &item_rows) {
            self.complete.insert(&list.pattern);
        }
    }

    /// Where a list stands in a table, an item from elsewhere must be all there, and the table's own total must leave
    /// room for it. Else it is a total, or a heading.
    fn drop_strays(
        &mut self,
        items: &[(&'a Path, &'a Candidate)],
        mains: &HashMap<&str, &List<'a>>,
        policy: &Policy,
    ) {
        let of_first =
            self.rows.values().flatten().flat_map(|row| &row.items).filter(|(answer, _)| *answer == 0);
        let judged: HashSet<Path> = of_first.map(|(_, path)| path.clone()).collect();
        for (list, item) in items.iter().filter(|(_, item)| !judged.contains(&item.path)) {
            let Some(main) = mains.get(&list.pattern()[..]).filter(|main| main.record.is_sound()) else {
                continue;
            };
            let is_in = |sheet: &Sheet<'_>, leaf: &Candidate| {
                leaf.note.trace.place().and_then(|place| sheet.grid.row_at(place.start))
            };
            let leaves = item.leaves();
            let is_traced = |leaf: &&Candidate| {
                leaf.note.trace.place().is_some()
                    || matches!(leaf.note.trace, Trace::NotSought | Trace::Blank | Trace::Unsearchable)
            };
            let borrows = leaves.iter().any(|leaf| is_in(&self.sheets[main.sheet], leaf).is_some());
            let is_sure = !leaves.iter().any(|leaf| items::is_doubted(leaf, policy));
            let is_whole =
                leaves.iter().all(is_traced) && is_sure && !borrows && main.record.has_usual_fields(item);
            // Of a reply that looped, only what a table bears out can be trusted.
            if !is_whole || self.broke_off || self.complete.contains(&main.pattern[..]) {
                self.rows.entry(list).or_default().push(Row {
                    start: 0,
                    items: vec![(0, item.path.clone())],
                    cells: None,
                });
            }
        }
    }

    fn finish(mut self) -> TableReading {
        let is_misjudged =
            |at: &usize| self.sheets[*at].is_shortened && self.is_settled[*at].contains(&false);
        self.reading.misjudged = (0..self.sheets.len()).filter(is_misjudged).collect();
        self.reading.lists =
            self.rows.into_iter().map(|(list, rows)| Rows { list: list.clone(), rows }).collect();
        self.reading
    }
}
