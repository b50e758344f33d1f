use super::Shape;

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
    pub fn verbatim(self) -> Self {
        Self { basis: Some(Basis::Verbatim), ..self }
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
