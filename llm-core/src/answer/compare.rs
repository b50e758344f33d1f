//! Two values of one type, side by side.

use super::{Data, Nature, Part, role};
use crate::notation::Digits;
use crate::{DynamicType, Path};
use serde_json::Value;
use std::collections::HashMap;

/// What two values have at one path. `None` is a key or an item that is not there.
pub struct Pair {
    /// Where.
    pub path: Path,
    /// For each value, whether it has more than `null` there.
    pub given: [Option<bool>; 2],
    /// Whether they say the same. Numbers compare by value, and nothing is the same as `null`.
    pub is_same: bool,
}

/// Pairs the scalars of two values as serde writes them. Items pair by position, and those of a set by value.
pub fn pairs(ty: &DynamicType, values: [&Value; 2]) -> Vec<Pair> {
    let [left, right] = values.map(|value| {
        let mut root = Part::from_json(value);
        role::assign(&mut root, ty.shape());
        root
    });
    let mut pairs = Vec::new();
    pair([Some(&left), Some(&right)], &mut pairs);
    pairs
}

fn pair(parts: [Option<&Part>; 2], pairs: &mut Vec<Pair>) {
    let Some(either) = parts[0].or(parts[1]) else { return };
    let data = parts.map(|part| part.map_or(&Data::Null, |part| &part.data));
    match data {
        [Data::Object(some), Data::Object(_) | Data::Null]
        | [Data::Null | Data::Object(_), Data::Object(some)]
            if !some.is_empty() =>
        {
            let [left, right] =
                data.map(|data| if let Data::Object(members) = data { &members[..] } else { &[] });
            let mut unpaired: HashMap<&str, &Part> =
                right.iter().map(|[key, value]| (key.text(), value)).collect();
            left.iter().for_each(|[key, value]| pair([Some(value), unpaired.remove(key.text())], pairs));
            right
                .iter()
                .filter_map(|[key, _]| unpaired.get(key.text()))
                .for_each(|value| pair([None, Some(value)], pairs));
        }
        [Data::List(some), Data::List(_) | Data::Null] | [Data::Null | Data::List(_), Data::List(some)]
            if !some.is_empty() =>
        {
            let [left, right] = data.map(|data| {
                let mut items: Vec<&Part> =
                    if let Data::List(items) = data { items.iter().collect() } else { Vec::new() };
                if let Nature::List { is_set: true, .. } = either.role.nature {
                    items.sort_by_cached_key(|item| item.to_json().to_string());
                }
                items
            });
            (0..left.len().max(right.len()))
                .for_each(|at| pair([left.get(at).copied(), right.get(at).copied()], pairs));
        }
        _ => pairs.push(Pair {
            path: either.path.clone(),
            given: parts.map(|part| part.map(|part| !matches!(part.data, Data::Null))),
            is_same: match (data, parts) {
                ([Data::Null, Data::Null], _) => true,
                (_, [Some(left), Some(right)]) => is_same(left, right),
                _ => false,
            },
        }),
    }
}

fn is_same(left: &Part, right: &Part) -> bool {
    let number = |part: &Part| {
        Digits::of(part.text()).filter(|_| {
            matches!(part.role.nature, Nature::Number { .. }) || matches!(part.data, Data::Number(_))
        })
    };
    match (number(left), number(right)) {
        (Some(left), Some(right)) => left.compare(&right).is_eq(),
        _ => {
            std::mem::discriminant(&left.data) == std::mem::discriminant(&right.data)
                && left.text() == right.text()
        }
    }
}
