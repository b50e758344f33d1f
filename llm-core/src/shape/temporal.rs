use super::Shape;
use crate::notation::Temporal;

impl Shape {
    /// The kind of date or time that this text holds. Ask the [`core`](Self::core) of a shape.
    pub(crate) fn temporal(&self) -> Option<Temporal> {
        self.rules.as_ref()?.limits.temporal
    }

    #[cfg(any(feature = "chrono", feature = "jiff"))]
    pub(crate) fn dated(self, temporal: Temporal) -> Self {
        self.constrain(|rules| rules.limits.temporal = Some(temporal))
    }

    /// Narrows a date or time whose own parser takes too much. Only schemas show the pattern:
    /// prompts and faults give the layout.
    #[cfg(any(feature = "chrono", feature = "jiff"))]
    pub(crate) fn laid_out(self, temporal: Temporal, pattern: &'static str) -> Self {
        let regex = regex::Regex::new(pattern);
        let shape = self.dated(temporal).constrain(|rules| rules.limits.layout_pattern = Some(pattern));
        shape.checked(move |text: &String| {
            let fits = regex.as_ref().is_ok_and(|regex| regex.is_match(text));
            (!fits).then(|| Temporal::FAULT.into())
        })
    }
}
