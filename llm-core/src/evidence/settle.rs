//! Takes out of an answer what the input does not support, and lists the evidence for the rest.

use super::input::Input;
use super::{Bar, Evidence, NotStated, Reason, Status, Withheld};
use crate::Path;
use crate::answer::{Answer, Data, Nature, Need, Part};

/// An answer that holds only what is supported.
pub struct Settled {
    /// It.
    pub answer: Answer,
    /// For each of its leaves.
    pub evidence: Vec<Evidence>,
    /// What was taken out.
    pub withheld: Vec<Withheld>,
}

/// A value with less confidence is more likely wrong than right.
const UNSURE: f32 = 0.5;

impl Settled {
    /// Whether the model gave a value that is withheld or unsure. A blank is no value.
    pub fn has_doubt(&mut self) -> bool {
        let is_doubted = |leaf: &&mut Part| match leaf.finding.status {
            Status::Supported(_) => leaf.finding.probability.is_some_and(|confidence| confidence < UNSURE),
            status => status != Status::Withheld(Reason::Blank),
        };
        self.withheld.iter().any(|withheld| withheld.reason != Reason::Blank)
            || self.answer.root.leaves().iter().any(is_doubted)
    }
}

impl Answer {
    /// Withholds what is not supported. It is an error if the type cannot do without that.
    pub fn settle(mut self, input: &Input, bar: Bar<'_>) -> Result<Settled, Box<NotStated>> {
        bar.weigh(&mut self, input);
        self.prune(input)
    }

    /// For one piece of a text: nothing is taken out or missed until the pieces are merged.
    pub fn settle_piece(mut self, input: &Input, bar: Bar<'_>) -> Settled {
        bar.adding_to(None).weigh(&mut self, input);
        Settled { answer: self, evidence: Vec::new(), withheld: Vec::new() }
    }

    pub(crate) fn prune(mut self, input: &Input) -> Result<Settled, Box<NotStated>> {
        let mut pruning = Pruning { input, withheld: Vec::new(), has_changed: false };
        let (_, lacking) = pruning.part(&mut self.root);
        self.left_out.drain(..).for_each(|mut leaf| pruning.list(&mut leaf));
        let Pruning { withheld, has_changed, .. } = pruning;
        if has_changed {
            self.is_edited = true;
            self.root.move_to(Path::default());
        }
        let evidence = |leaf: &mut Part| {
            let Status::Supported(support) = leaf.finding.status else { return None };
            let span = leaf.finding.place.clone().and_then(|place| input.span(place));
            let confidence = leaf.finding.probability;
            let tagged = leaf.finding.is_tagged;
            Some(Evidence { path: leaf.path.clone(), support, span, confidence, tagged })
        };
        let evidence = self.root.leaves().into_iter().filter_map(evidence).collect();
        if lacking == 0 {
            return Ok(Settled { answer: self, evidence, withheld });
        }
        let mut fields = Vec::new();
        list_lacking(&self.root, &mut fields);
        Err(Box::new(NotStated { fields, rest: self.root.to_json(), evidence, withheld }))
    }
}

struct Pruning<'i> {
    input: &'i Input,
    withheld: Vec<Withheld>,
    has_changed: bool,
}

impl Pruning<'_> {
    /// Tells whether a part stays in what holds it, and how many required values are lacking in it.
    fn part(&mut self, part: &mut Part) -> (bool, usize) {
        let withheld_before = self.withheld.len();
        let lacking = self.inside(part);
        let is_gone = match &part.data {
            Data::Null => return (true, usize::from(part.role.need == Need::Required)),
            Data::List(items) if is_too_short(part.role.nature, items.len()) => true,
            Data::List(_) | Data::Object(_) if part.role.need == Need::Required => false,
            // A row that is partly in the input is never dropped: that would leave a shorter list.
            Data::List(_) | Data::Object(_) if lacking > 0 && part.role.need == Need::Item => {
                stated(part, false) == 0
            }
            // An optional object of which most is lacking is not what the input is about.
            Data::Object(_) if lacking > 0 => stated(part, true) <= lacking,
            // Nothing is left of it, or the whole answer is optional and says nothing.
            Data::Object(_) if part.role.nature != Nature::Judgement => {
                (self.withheld.len() > withheld_before || part.path.last().is_none())
                    && part.leaves().is_empty()
            }
            Data::List(_) | Data::Object(_) => false,
            _ => part.is_leaf() && !matches!(part.finding.status, Status::Supported(_)),
        };
        if !is_gone {
            return (true, lacking);
        }
        self.list(part);
        part.data = Data::Null;
        self.has_changed = true;
        (
            matches!(part.role.need, Need::Required | Need::Nullable),
            usize::from(part.role.need == Need::Required),
        )
    }

    /// Lists each leaf of a part as withheld.
    fn list(&mut self, part: &mut Part) {
        for leaf in part.leaves() {
            let (reason, place) = match leaf.finding.status {
                Status::Untraced => (Reason::NotInInput, None),
                Status::Withheld(reason) => (reason, leaf.finding.place.clone()),
                Status::Supported(_) => (Reason::Incomplete, leaf.finding.place.clone()),
            };
            let span = place.clone().and_then(|place| self.input.span(place));
            let confidence = place.and(leaf.finding.probability);
            self.withheld.push(Withheld {
                path: leaf.path.clone(),
                value: leaf.to_json(),
                reason,
                span,
                confidence,
            });
        }
    }

    fn inside(&mut self, part: &mut Part) -> usize {
        let mut lacking = 0;
        let mut stays = |part: &mut Part| {
            let (stays, lacks) = self.part(part);
            lacking += lacks;
            stays
        };
        match &mut part.data {
            Data::List(items) => items.retain_mut(stays),
            Data::Object(members) => members.retain_mut(|[key, value]| stays(key) && stays(value)),
            _ => {}
        }
        lacking
    }
}

fn is_too_short(nature: Nature, items: usize) -> bool {
    matches!(nature, Nature::List { min_items, .. } if items < min_items)
}

/// How many values inside a part are more than the model's judgement.
fn stated(part: &Part, only_required: bool) -> usize {
    let counts = |child: &&Part| !only_required || matches!(child.role.need, Need::Required | Need::Item);
    let own = part.is_leaf() && part.role.nature != Nature::Judgement && !part.text().is_empty();
    usize::from(own)
        + part.parts().iter().filter(counts).map(|child| stated(child, only_required)).sum::<usize>()
}

fn list_lacking(part: &Part, fields: &mut Vec<Path>) {
    if matches!(part.data, Data::Null) && part.role.need == Need::Required {
        fields.push(part.path.clone());
    }
    part.parts().iter().for_each(|child| list_lacking(child, fields));
}
