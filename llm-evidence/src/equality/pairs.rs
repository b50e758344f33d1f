//! Two values of one type, side by side. Rows are paired one to one, so a cell counts only in its own row.

use super::{is_set, key};
use llm_core::__private::{Data, Nature, Part, any_shape, shape_of};
use llm_core::{DynamicType, Path, Segment};
use serde_json::Value;
use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};

/// How many of the rows that share one cell are weighed as partners of a row, which keeps the work linear.
const MAX_PARTNERS: usize = 64;

/// What two values have at one place.
pub struct Pair {
    /// Where the second value has it, or else where the first has.
    pub path: Path,
    /// For each value, whether it has more than `null` or empty text there. `None` if its object leaves the field out.
    pub given: [Option<bool>; 2],
    /// Whether they say the same.
    pub is_same: bool,
    /// Whether it is in a row that the two lists have in different orders.
    pub is_moved: bool,
}

/// Pairs the scalars of two values as serde writes them. Without a type, keys are taken as the names of fields.
pub fn pairs(ty: Option<&DynamicType>, values: [&Value; 2]) -> Vec<Pair> {
    let [left, right] = values.map(|value| Part::of(ty.map_or(any_shape(), shape_of), value));
    let mut walk = Walk { is_typed: ty.is_some(), pairs: Vec::new() };
    walk.pair([Some(&left), Some(&right)], Path::default(), Context::default());
    walk.pairs
}

/// The paths at which two values differ, apart from those under the names in `ignore`.
pub fn differences(ty: &DynamicType, values: [&Value; 2], ignore: &[&str]) -> Vec<String> {
    let mut pairs = pairs(Some(ty), values);
    pairs.retain(|pair| {
        (!pair.is_same || pair.is_moved) && !ignore.iter().any(|name| pair.path.is_under(name))
    });
    pairs.iter().map(|pair| pair.path.to_string()).collect()
}

/// One of each value, where it has one.
type Both<'p> = [Option<&'p Part>; 2];

struct Walk {
    is_typed: bool,
    pairs: Vec<Pair>,
}

/// What holds for all inside a pair.
#[derive(Clone, Copy, Default)]
struct Context {
    is_left_out: [bool; 2],
    is_moved: bool,
}

impl Walk {
    fn pair(&mut self, parts: Both<'_>, path: Path, context: Context) {
        let data = parts.map(|part| part.map_or(&Data::Null, |part| &part.data));
        let is_empty = parts.iter().flatten().all(|part| part.parts().is_empty());
        match data {
            [Data::Object(_) | Data::Null, Data::Object(_) | Data::Null] if !is_empty => {
                self.members(data, &path, context)
            }
            [Data::List(_) | Data::Null, Data::List(_) | Data::Null] if !is_empty => {
                self.items(parts, &path, context)
            }
            _ => {
                let keys = parts.map(|part| part.filter(|part| is_given(part)).map(key));
                let given = [0, 1].map(|side| (!context.is_left_out[side]).then_some(keys[side].is_some()));
                self.pairs.push(Pair {
                    path,
                    given,
                    is_same: keys[0] == keys[1],
                    is_moved: context.is_moved,
                });
            }
        }
    }

    fn members(&mut self, objects: [&Data; 2], path: &Path, context: Context) {
        let members = objects.map(|data| if let Data::Object(members) = data { &members[..] } else { &[] });
        let names =
            members.map(|members| Vec::from_iter(members.iter().map(|[name, _]| name.text().to_owned())));
        for positions in all_of(equal(&names), names[1].len()) {
            let pair = [0, 1].map(|side| positions[side].map(|at| &members[side][at]));
            let Some([name, _]) = pair[0].or(pair[1]) else { continue };
            let is_field = name.role.is_field_name || (!self.is_typed && pair[0].is_some());
            let segment = if is_field { Segment::Field } else { Segment::Key };
            // A map that lacks a key says that there is no such entry.
            let leaves_out = |side: usize| {
                pair[side].is_none()
                    && (is_field || !self.is_typed)
                    && matches!(objects[side], Data::Object(_))
            };
            let is_left_out = [0, 1].map(|side| context.is_left_out[side] || leaves_out(side));
            let values = pair.map(|member| member.map(|[_, value]| value));
            self.pair(values, path.child(segment(name.text().into())), Context { is_left_out, ..context });
        }
    }

    fn items(&mut self, lists: Both<'_>, path: &Path, context: Context) {
        let items = lists.map(|list| list.map_or(&[][..], Part::parts));
        let is_tuple =
            |list: &Part| !list.role.is_untyped && !matches!(list.role.nature, Nature::List { .. });
        let mut partners = if lists.into_iter().flatten().any(is_tuple) {
            vec![None; items[0].len()]
        } else {
            best_pairs(items)
        };
        let is_reordered = !lists.into_iter().flatten().any(is_set) && !partners.iter().flatten().is_sorted();
        // What is left has nothing in common, and is paired in order.
        let mut free = unpaired(&partners, items[1].len()).into_iter();
        partners.iter_mut().filter(|partner| partner.is_none()).for_each(|partner| *partner = free.next());
        // A row that the second list lacks is numbered after that list's own.
        let mut lacking = items[1].len()..;
        for [left, right] in all_of(partners, items[1].len()) {
            let is_moved = context.is_moved || (is_reordered && left != right);
            let pair = [left.map(|at| &items[0][at]), right.map(|at| &items[1][at])];
            let index = right.or_else(|| lacking.next()).unwrap_or_default();
            self.pair(pair, path.child(Segment::Index(index)), Context { is_moved, ..context });
        }
    }
}

fn is_given(part: &Part) -> bool {
    !part.text().is_empty() || !part.parts().is_empty()
}

/// For each row of the first list, its partner in the second: the pairs with the most equal cells come first.
fn best_pairs(rows: [&[Part]; 2]) -> Vec<Option<usize>> {
    let mut partners = equal(&rows.map(|rows| rows.iter().map(key).collect()));
    let mut holders = HashMap::<_, Vec<usize>>::new();
    for right in unpaired(&partners, rows[1].len()) {
        cells(&rows[1][right]).into_iter().for_each(|cell| holders.entry(cell).or_default().push(right));
    }
    let mut options = Vec::new();
    for left in (0..rows[0].len()).filter(|left| partners[*left].is_none()) {
        let own: Vec<&Vec<usize>> =
            cells(&rows[0][left]).iter().filter_map(|cell| holders.get(cell)).collect();
        let mut near: Vec<usize> = own.iter().flat_map(|holders| nearest(holders, left)).copied().collect();
        near.sort_unstable();
        near.dedup();
        for right in near {
            let shared = own.iter().filter(|holders| holders.binary_search(&right).is_ok()).count();
            options.push((Reverse(shared), left.abs_diff(right), left, right));
        }
    }
    options.sort_unstable();
    let mut is_taken = vec![false; rows[1].len()];
    for (_, _, left, right) in options {
        if partners[left].is_none() && !is_taken[right] {
            partners[left] = Some(right);
            is_taken[right] = true;
        }
    }
    partners
}

fn nearest(positions: &[usize], to: usize) -> &[usize] {
    let start = positions.partition_point(|at| *at < to).saturating_sub(MAX_PARTNERS / 2);
    &positions[start..positions.len().min(start + MAX_PARTNERS)]
}

/// The scalars inside a row, each with the names that lead to it.
fn cells(row: &Part) -> Vec<(String, String)> {
    fn add(part: &Part, names: &str, cells: &mut Vec<(String, String)>) {
        match &part.data {
            Data::Object(members) => members
                .iter()
                .for_each(|[name, value]| add(value, &format!("{names}.{}", name.text()), cells)),
            Data::List(items) => items.iter().for_each(|item| add(item, names, cells)),
            _ => cells.extend(is_given(part).then(|| (names.into(), key(part)))),
        }
    }
    let mut cells = Vec::new();
    add(row, "", &mut cells);
    cells
}

/// For each of the first keys, the position of an equal one among the second. Each is taken once.
fn equal([left, right]: &[Vec<String>; 2]) -> Vec<Option<usize>> {
    let mut positions = HashMap::<_, VecDeque<_>>::new();
    // Two that already stand side by side stay so, and repeats elsewhere do not draw them apart.
    let is_in_place = |at: usize| left.get(at) == right.get(at);
    for (at, key) in right.iter().enumerate().filter(|(at, _)| !is_in_place(*at)) {
        positions.entry(key).or_default().push_back(at);
    }
    let partner = |(at, key)| if is_in_place(at) { Some(at) } else { positions.get_mut(key)?.pop_front() };
    left.iter().enumerate().map(partner).collect()
}

fn unpaired(partners: &[Option<usize>], count: usize) -> Vec<usize> {
    let mut is_free = vec![true; count];
    partners.iter().flatten().for_each(|at| is_free[*at] = false);
    (0..count).filter(|at| is_free[*at]).collect()
}

/// Each of the first with its partner, and then the rest of the second.
fn all_of(partners: Vec<Option<usize>>, count: usize) -> impl Iterator<Item = [Option<usize>; 2]> {
    let rest = unpaired(&partners, count).into_iter().map(|right| [None, Some(right)]);
    partners.into_iter().enumerate().map(|(left, right)| [Some(left), right]).chain(rest)
}
