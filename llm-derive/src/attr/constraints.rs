use super::list::{Errors, List};
use proc_macro2::Span;
use syn::meta::ParseNestedMeta;
use syn::spanned::Spanned;
use syn::{Error, Expr, LitStr, Result};

/// Each span is that of the attribute's name.
#[derive(Default)]
pub struct Constraints {
    pub range: Option<(Span, Bounds)>,
    pub length: Option<(Span, Bounds)>,
    pub pattern: Option<(Span, LitStr)>,
    pub verbatim: Option<Span>,
    pub inferred: Option<Span>,
    pub items: Option<(Span, Box<Constraints>)>,
}

#[derive(Default)]
pub struct Bounds {
    pub min: Option<Bound>,
    pub max: Option<Bound>,
}

pub struct Bound {
    pub value: Expr,
    pub exclusive: bool,
}

impl Constraints {
    pub fn set(&mut self, key: &str, meta: &ParseNestedMeta<'_>, errors: &mut Errors) -> Result<()> {
        let span = meta.path.span();
        match key {
            "range" => {
                let list = List::new("`range`", ["min", "max", "exclusive_min", "exclusive_max"]);
                self.range = Some((span, Bounds::read(list, meta, errors)?));
            }
            "length" => {
                self.length = Some((span, Bounds::read(List::new("`length`", ["min", "max"]), meta, errors)?))
            }
            "pattern" => self.pattern = Some((span, pattern(meta.value()?.parse()?)?)),
            "verbatim" | "inferred" if self.verbatim.or(self.inferred).is_some() => {
                return Err(meta.error("give either `verbatim` or `inferred`, not both"));
            }
            "verbatim" => self.verbatim = Some(span),
            "inferred" => self.inferred = Some(span),
            _ => {
                let mut items = Self::default();
                List::new("`items`", ["range", "length", "pattern", "verbatim", "inferred"]).nested(
                    meta,
                    errors,
                    |key, meta, errors| items.set(key, meta, errors),
                )?;
                self.items = Some((span, Box::new(items)));
            }
        }
        Ok(())
    }
}

impl Bounds {
    fn read(list: List, meta: &ParseNestedMeta<'_>, errors: &mut Errors) -> Result<Self> {
        let mut bounds = Self::default();
        list.nested(meta, errors, |key, meta, _| {
            let end = key.trim_start_matches("exclusive_");
            let bound = if end == "min" { &mut bounds.min } else { &mut bounds.max };
            if bound.is_some() {
                return Err(meta.error(format!("give either `{end}` or `exclusive_{end}`, not both")));
            }
            let value: Expr = meta.value()?.parse()?;
            if let Expr::Lit(literal) = &value
                && !matches!(literal.lit, syn::Lit::Int(_) | syn::Lit::Float(_))
            {
                return Err(Error::new_spanned(
                    value,
                    format!("write a number or a constant, as in `{key} = 5`"),
                ));
            }
            *bound = Some(Bound { value, exclusive: key != end });
            Ok(())
        })?;
        Ok(bounds)
    }
}

fn pattern(text: LitStr) -> Result<LitStr> {
    let cause = match regex_syntax::parse(&text.value()) {
        Ok(_) => return Ok(text),
        Err(regex_syntax::Error::Parse(error)) => error.kind().to_string(),
        Err(regex_syntax::Error::Translate(error)) => error.kind().to_string(),
        Err(error) => error.to_string(),
    };
    Err(Error::new(
        text.span(),
        format!("bad pattern: {cause}; fix it, or use `validate = function` for what a regex cannot say"),
    ))
}
