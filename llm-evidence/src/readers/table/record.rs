//! Learns from a model's items how the rows of a grid become records, and makes the record of any row.

use super::field::{Cell, Example, Field};
use super::source::{Cells, is_number};
use crate::candidate::Candidate;
use crate::policy::Policy;
use llm_core::__private::{Data, Need};

/// A row, and the item that the model gave for it.
pub type Item<'a> = (usize, &'a Candidate);

/// What the model made of some rows.
#[derive(Default)]
pub struct Examples<'a> {
    /// Its first item for each row.
    pub items: Vec<Item<'a>>,
    /// All its items for the rows that it was shown as cards.
    pub cards: Vec<Item<'a>>,
}

pub struct Record<'a> {
    members: Vec<Member<'a>>,
}

/// A value of the record, perhaps inside objects of its own.
struct Member<'a> {
    keys: Vec<&'a Candidate>,
    /// `None` if the model never gave it.
    field: Option<Field<'a>>,
    /// How the model said that a row does not have it: `null`, an empty list or a default.
    blank: Option<&'a Candidate>,
    /// Whether the model gave something here that is no single value, such as a list.
    is_compound: bool,
    is_required: bool,
    /// Whether the model gave it for most rows.
    is_usual: bool,
}

impl<'a> Record<'a> {
    pub fn learn(cells: Cells<'a>, examples: &Examples<'a>) -> Self {
        // What a model makes of a note says nothing of the columns.
        let mut items = examples.items.clone();
        items.retain(|(row, _)| !cells.grid.may_be_wrapped(*row));
        let mut all_keys: Vec<Vec<&Candidate>> = Vec::new();
        for (keys, _) in items.iter().chain(&examples.cards).flat_map(|(_, item)| values(item)) {
            // An object that is `null` in one row has members in another.
            if !all_keys.iter().any(|known| starts_with(known, &keys)) {
                all_keys.retain(|known| !starts_with(&keys, known));
                all_keys.push(keys);
            }
        }
        Self {
            members: all_keys
                .into_iter()
                .map(|keys| Member::learn(cells, keys, &items, &examples.cards))
                .collect(),
        }
    }

    /// Whether enough of the items' values are cells of their rows. They are not if each item is a column, say.
    pub fn is_sound(&self) -> bool {
        self.columns().count()
            >= self.members.iter().filter(|member| member.field.is_some()).count().clamp(1, 2)
    }

    /// Whether the model slipped in many rows of a column of numbers, or was unsure of it in one.
    pub fn is_in_doubt(&self, examples: &Examples<'a>, policy: &Policy) -> bool {
        self.members.iter().any(|member| {
            let Some(field) = member.field.as_ref().filter(|field| is_number(field.like())) else {
                return false;
            };
            let given =
                || examples.items.iter().filter_map(|(row, item)| Some((*row, member.value_in(item)?)));
            let is_slip = |(row, value): &(usize, &Candidate)| match field.sources.is_empty() {
                true => value.note.trace.place().is_none() && !value.role.is_label,
                false => {
                    !matches!(field.read(*row), Cell::Empty)
                        && !field.agrees(*row, value)
                        && !field.dissents((*row, Some(value)))
                }
            };
            let is_unsure = |(row, value): (usize, &Candidate)| {
                field.agrees(row, value)
                    && value.note.probability.is_some_and(|own| own < policy.thresholds.sure)
            };
            given().filter(is_slip).count() * 2 >= given().count() || given().any(is_unsure)
        })
    }

    /// Whether an item has each field that most of these have.
    pub fn has_usual_fields(&self, item: &'a Candidate) -> bool {
        self.members.iter().all(|member| !member.is_usual || member.value_in(item).is_some())
    }

    /// The fields that stand in a column.
    pub fn columns(&self) -> impl Iterator<Item = &Field<'a>> {
        self.members.iter().filter_map(Member::column)
    }

    /// Whether a field that most of another's rows have stands in no column here.
    pub fn lacks_a_column_of(&self, other: &Self) -> bool {
        let is_here =
            |keys| self.members.iter().any(|own| starts_with(&own.keys, keys) && own.column().is_some());
        other
            .members
            .iter()
            .any(|member| member.is_usual && member.column().is_some() && !is_here(&member.keys))
    }

    /// Whether a row has each value that most items have.
    pub fn is_full(&self, row: usize) -> bool {
        let usual = self.members.iter().filter(|member| member.is_usual);
        usual.filter_map(Member::column).all(|field| matches!(field.read(row), Cell::Value(_)))
    }

    /// Whether the model read a row in another way than its columns say.
    pub fn dissents(&self, (row, item): Item<'a>) -> bool {
        self.members
            .iter()
            .any(|member| member.column().is_some_and(|field| field.dissents((row, member.value_in(item)))))
    }

    /// The whole record of a row, if code can read all of it.
    pub fn read(&self, row: usize) -> Option<Candidate> {
        let mut record = Candidate { data: Data::Object(Vec::new()), ..Candidate::default() };
        for member in &self.members {
            let value = match (member.column().map(|field| field.read(row)), member.blank) {
                (Some(Cell::Value(value)), _) => value,
                (Some(Cell::Unreadable), _) => return None,
                (None, _) if member.field.is_some() || member.is_compound => return None,
                _ if member.is_required => return None,
                (_, Some(blank)) => blank.clone(),
                (_, None)
                    if member
                        .field
                        .as_ref()
                        .is_some_and(|field| field.like().role.need == Need::Nullable) =>
                {
                    Candidate::default()
                }
                (_, None) => continue,
            };
            put(&mut record, &member.keys, value);
        }
        Some(record)
    }

    /// What code reads in a row that the model read too, with `null` for an empty cell.
    pub fn cells_beside(&self, (row, item): Item<'a>) -> Candidate {
        let mut record = Candidate { data: Data::Object(Vec::new()), ..Candidate::default() };
        for member in &self.members {
            let Some(field) = member.column() else { continue };
            match field.read(row) {
                _ if field.dissents((row, member.value_in(item))) => {}
                Cell::Value(value) => put(&mut record, &member.keys, value),
                Cell::Empty => put(&mut record, &member.keys, Candidate::default()),
                Cell::Unreadable => {}
            }
        }
        record
    }
}

impl<'a> Member<'a> {
    fn learn(cells: Cells<'a>, keys: Vec<&'a Candidate>, items: &[Item<'a>], cards: &[Item<'a>]) -> Self {
        let parts = || items.iter().filter_map(|(_, item)| follow(item, &keys));
        let value = |item| follow(item, &keys).filter(|value| is_given(value));
        let [examples, cards]: [Vec<Example<'a>>; 2] =
            [items, cards].map(|items| items.iter().map(|(row, item)| (*row, value(*item))).collect());
        Self {
            field: Field::learn(cells, &examples, &cards),
            blank: parts().find(|part| !is_given(part) && part.parts().is_empty()),
            is_compound: parts().any(|part| !part.parts().is_empty()),
            is_required: parts()
                .any(|part| part.role.need == Need::Required && !matches!(part.data, Data::List(_))),
            is_usual: examples.iter().filter(|(_, value)| value.is_some()).count() * 2 > examples.len(),
            keys,
        }
    }

    fn column(&self) -> Option<&Field<'a>> {
        self.field.as_ref().filter(|field| !field.sources.is_empty() && !self.is_compound)
    }

    fn value_in(&self, item: &'a Candidate) -> Option<&'a Candidate> {
        follow(item, &self.keys).filter(|value| is_given(value))
    }
}

fn is_given(value: &Candidate) -> bool {
    value.is_leaf() && !value.text().trim().is_empty()
}

/// Whether a part is an object whose keys the type names, whichever value it has.
pub fn is_record(part: &Candidate) -> bool {
    let Data::Object(members) = &part.data else { return false };
    part.role.variants.is_empty()
        && !members.is_empty()
        && members.iter().all(|[key, _]| key.role.is_field_name)
}

/// All in a record that is no record itself, each with the keys that lead to it.
fn values(record: &Candidate) -> Vec<(Vec<&Candidate>, &Candidate)> {
    if !is_record(record) {
        return vec![(Vec::new(), record)];
    }
    let mut all = Vec::new();
    for member in record.parts().chunks_exact(2) {
        all.extend(
            values(&member[1]).into_iter().map(|(keys, value)| ([vec![&member[0]], keys].concat(), value)),
        );
    }
    all
}

fn starts_with(keys: &[&Candidate], start: &[&Candidate]) -> bool {
    keys.len() >= start.len() && keys.iter().zip(start).all(|(one, other)| one.text() == other.text())
}

fn follow<'a>(record: &'a Candidate, keys: &[&Candidate]) -> Option<&'a Candidate> {
    keys.iter().try_fold(record, |part, key| part.member(key.text()))
}

fn put(record: &mut Candidate, keys: &[&Candidate], value: Candidate) {
    let ([key, inner @ ..], Data::Object(members)) = (keys, &mut record.data) else {
        *record = value;
        return;
    };
    let at = members.iter().position(|[known, _]| known.text() == key.text()).unwrap_or(members.len());
    if at == members.len() {
        members.push([(*key).clone(), Candidate { data: Data::Object(Vec::new()), ..Candidate::default() }]);
    }
    put(&mut members[at][1], inner, value);
}
