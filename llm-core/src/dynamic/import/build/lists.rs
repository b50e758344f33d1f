use super::conditions::Mention;
use super::{Builder, Built, Parts};
use crate::dynamic::import::graph::{NodeId, Rule, Types};
use crate::shape::{Kind, Shape};

impl<'g> Builder<'g> {
    pub(super) fn list(&mut self, parts: &Parts<'g>) -> Built {
        let items = || {
            parts.rules.iter().filter_map(|rule| match rule {
                Rule::Items { first, rest } => Some((first, *rest)),
                _ => None,
            })
        };
        let at = |index: usize| -> Vec<NodeId> {
            items().filter_map(|(first, rest)| first.get(index).copied().or(rest)).collect()
        };
        let width = items().map(|(first, _)| first.len()).max().unwrap_or(0);
        let (min, max) = parts.counts(Types::ARRAY);
        let rest = self.shape(&at(width))?;
        // An author who lists the items one by one, and says nothing of more, means a tuple.
        let has_rest =
            rest.as_ref().is_some_and(|rest| !matches!(rest.kind, Kind::Any)) && max != Some(width);
        if width > 0 && !has_rest && (min.unwrap_or(0)..=max.unwrap_or(usize::MAX)).contains(&width) {
            let shapes: Result<Option<Vec<_>>, _> = (0..width).map(|index| self.shape(&at(index))).collect();
            if let Some(shapes) = shapes? {
                let expressed = |rule: &Rule| matches!(rule, Rule::Items { .. } | Rule::Count(..));
                return self.with_conditions(Shape::tuple(shapes), parts, Types::ARRAY, expressed).map(Some);
            }
        }
        let (item, max) = match rest {
            _ if width > 0 => (Shape::any().clone(), max),
            Some(item) => (item, max),
            None => (Shape::any().clone(), Some(0)),
        };
        let unique = parts.rules.iter().any(|rule| matches!(rule, Rule::Unique));
        let mut shape = Shape::new(Kind::List { item: Box::new(item), unique }).counted((min, max));
        if unique {
            // A Rust set swallows repeats, and so repair leaves them in.
            shape = self.condition(shape, &Rule::Unique, parts.place, Mention::Implied)?;
        }
        let expressed = |rule: &Rule| match rule {
            Rule::Items { .. } => width == 0,
            rule => matches!(rule, Rule::Count(..) | Rule::Unique),
        };
        self.with_conditions(shape, parts, Types::ARRAY, expressed).map(Some)
    }
}
