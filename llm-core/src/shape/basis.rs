use super::{Kind, Shape};

/// What a value must rest on. It holds for all that is inside the value, and the innermost wins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Basis {
    /// The input states it.
    Verbatim,
    /// It is the model's judgement.
    Inferred,
}

impl Basis {
    /// The keyword that is `true` in a JSON Schema.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Verbatim => "x-verbatim",
            Self::Inferred => "x-inferred",
        }
    }
}

impl Shape {
    /// Requires each text, number and date in the value to be found in the input.
    pub fn verbatim(mut self) -> Self {
        self.basis = Some(Basis::Verbatim);
        self.mark_text();
        self
    }

    fn mark_text(&mut self) {
        match &mut self.kind {
            _ if self.basis == Some(Basis::Inferred) => {}
            Kind::Option(inner) | Kind::List { item: inner, .. } => inner.mark_text(),
            Kind::String => self.rules.get_or_insert_default().limits.verbatim = true,
            _ => {}
        }
    }

    /// Leaves the value to the model's judgement, so that it is not looked for in the input.
    pub fn inferred(self) -> Self {
        Self { basis: Some(Basis::Inferred), ..self }
    }

    /// What this very node declares; a name or an `Option` does not answer for what is inside it.
    pub(crate) fn basis(&self) -> Option<Basis> {
        self.basis
    }
}
