//! Two values of one type, side by side.

use super::{Data, Nature, Part};
use crate::notation::Digits;
use crate::shape::Shape;
use crate::{DynamicType, Path, Segment};
use serde_json::Value;
use std::collections::{HashMap, VecDeque};

/// What two values have at one path.
pub struct Pair {
    /// Where.
    pub path: Path,
    /// For each value, whether it has more than `null` there. `None` if it leaves the field out of an object.
    pub given: [Option<bool>; 2],
    /// Whether they say the same. Numbers compare by value, and nothing is the same as `null`.
    pub is_same: bool,
}

/// Pairs the scalars of two values as serde writes them. Items pair by position, and those of a set by value.
///
/// Without a type, the keys of the first value are taken as the names of fields.
pub fn pairs(ty: Option<&DynamicType>, values: [&Value; 2]) -> Vec<Pair> {
    let [left, right] = values.map(|value| Part::of(ty.map_or(Shape::any(), DynamicType::shape), value));
    let mut walk = Walk { is_typed: ty.is_some(), pairs: Vec::new() };
    walk.pair([Some(&left), Some(&right)], Path::default(), [false; 2]);
    walk.pairs
}

/// The paths at which two values differ, apart from those under the names in `ignore`.
pub fn differences(ty: &DynamicType, values: [&Value; 2], ignore: &[&str]) -> Vec<String> {
    let differs = |pair: &Pair| !pair.is_same && !ignore.iter().any(|name| pair.path.is_under(name));
    pairs(Some(ty), values).into_iter().filter(differs).map(|pair| pair.path.to_string()).collect()
}

/// One of each value, where it has one.
type Both<'p, T> = [Option<&'p T>; 2];

struct Walk {
    is_typed: bool,
    pairs: Vec<Pair>,
}

impl Walk {
    fn pair(&mut self, parts: Both<'_, Part>, path: Path, is_left_out: [bool; 2]) {
        let data = parts.map(|part| part.map_or(&Data::Null, |part| &part.data));
        let is_empty = parts.iter().flatten().all(|part| part.parts().is_empty());
        match data {
            [Data::Object(_) | Data::Null, Data::Object(_) | Data::Null] if !is_empty => {
                let members =
                    data.map(|data| if let Data::Object(members) = data { &members[..] } else { &[] });
                for members in matched(members, |[key, _]| key.text().into()) {
                    let Some([key, _]) = members[0].or(members[1]) else { continue };
                    let is_field = key.role.is_field_name || (!self.is_typed && members[0].is_some());
                    let segment = if is_field { Segment::Field } else { Segment::Key };
                    // A map that lacks a key says that there is no such entry.
                    let may_leave_out =
                        |side: usize| (is_field || !self.is_typed) && matches!(data[side], Data::Object(_));
                    let is_left_out = [0, 1]
                        .map(|side| is_left_out[side] || (members[side].is_none() && may_leave_out(side)));
                    let values = members.map(|member| member.map(|[_, value]| value));
                    self.pair(values, path.child(segment(key.text().into())), is_left_out);
                }
            }
            [Data::List(_) | Data::Null, Data::List(_) | Data::Null] if !is_empty => {
                let lists = parts.map(|part| part.map_or(&[][..], Part::parts));
                let mut same = Vec::new();
                let mut rest = lists.map(Vec::from_iter);
                if parts.into_iter().flatten().any(is_set) {
                    let unequal: Vec<_>;
                    (same, unequal) = matched(lists, meaning)
                        .into_iter()
                        .partition(|items| items.iter().all(Option::is_some));
                    rest = [0, 1].map(|side| unequal.iter().filter_map(|items| items[side]).collect());
                }
                for (at, items) in same.into_iter().chain(by_position(rest)).enumerate() {
                    self.pair(items, path.child(Segment::Index(at)), is_left_out);
                }
            }
            _ => {
                let given =
                    [0, 1].map(|side| (!is_left_out[side]).then_some(!matches!(data[side], Data::Null)));
                let [left, right] = parts.map(|part| part.map_or("null".into(), meaning));
                self.pairs.push(Pair { path, given, is_same: left == right });
            }
        }
    }
}

fn is_set(part: &Part) -> bool {
    matches!(part.role.nature, Nature::List { is_set: true, .. })
}

fn by_position<T>([left, right]: [Vec<&T>; 2]) -> Vec<Both<'_, T>> {
    (0..left.len().max(right.len())).map(|at| [left.get(at).copied(), right.get(at).copied()]).collect()
}

/// Each of the left with one of the right that has its key, and then the rest of the right.
fn matched<T>([left, right]: [&[T]; 2], key: impl Fn(&T) -> String) -> Vec<Both<'_, T>> {
    let mut places = HashMap::<_, VecDeque<_>>::new();
    let mut rest = Vec::from_iter(right.iter().map(Some));
    right.iter().enumerate().for_each(|(at, item)| places.entry(key(item)).or_default().push_back(at));
    let mut partner = |item| rest[places.get_mut(&key(item))?.pop_front()?].take();
    let both: Vec<_> = left.iter().map(|item| [Some(item), partner(item)]).collect();
    both.into_iter().chain(rest.into_iter().flatten().map(|item| [None, Some(item)])).collect()
}

/// A text that two parts share only if they say the same.
pub fn meaning(part: &Part) -> String {
    let is_number = part.role.is_decimal || matches!(part.data, Data::Number(_));
    match &part.data {
        _ if is_number && let Some(number) = Digits::of(part.text()) => format!("{:?}", number.value()),
        Data::List(items) => {
            let mut items: Vec<_> = items.iter().map(meaning).collect();
            if is_set(part) {
                items.sort_unstable();
            }
            format!("[{}]", items.join(","))
        }
        Data::Object(members) => {
            let given = members.iter().filter(|[_, value]| !matches!(value.data, Data::Null));
            let mut members: Vec<_> =
                given.map(|[key, value]| format!("{}:{}", meaning(key), meaning(value))).collect();
            members.sort_unstable();
            format!("{{{}}}", members.join(","))
        }
        _ => part.to_json().to_string(),
    }
}
