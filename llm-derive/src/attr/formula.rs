//! The formula of `equals`.

use proc_macro2::{Ident, Span};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{BinOp, Error, Expr, ExprCall, ExprField, ExprLit, Lit, Member, Result, UnOp};

const SYNTAX: &str = "a formula has fields, numbers, `+`, `-`, `*`, brackets and `sum(..)`: use `validate = function` on the type for anything else";

pub struct Formula {
    /// Of the attribute's name.
    pub span: Span,
    /// As `Shape::equals` reads it, with the names that the fields have in Rust.
    pub text: String,
    /// Those outside any `sum`.
    pub operands: Vec<Operand>,
    pub sums: Vec<RowSum>,
}

/// A path of fields, such as `lines.amount`.
pub struct Operand {
    pub first: Ident,
    pub rest: Vec<Ident>,
}

/// One `sum(..)`.
pub struct RowSum {
    pub span: Span,
    pub operands: Vec<Operand>,
}

impl Formula {
    pub fn read(span: Span, value: &Expr) -> Result<Self> {
        let mut reader = Reader { operands: Vec::new(), sums: Vec::new(), is_in_sum: false };
        let text = reader.text(value)?;
        if reader.operands.is_empty() && reader.sums.is_empty() {
            return Err(Error::new_spanned(value, "this formula names no field: use `range` for a constant"));
        }
        Ok(Self { span, text, operands: reader.operands, sums: reader.sums })
    }

    /// Those inside a `sum` too.
    pub fn all_operands(&self) -> impl Iterator<Item = &Operand> {
        self.operands.iter().chain(self.sums.iter().flat_map(|sum| &sum.operands))
    }
}

impl Operand {
    fn read(value: &Expr) -> Result<Self> {
        match value {
            Expr::Group(group) => Self::read(&group.expr),
            Expr::Path(path) if let Some(name) = path.path.get_ident() => {
                Ok(Self { first: name.unraw(), rest: Vec::new() })
            }
            Expr::Field(ExprField { base, member: Member::Named(name), .. }) => {
                let mut operand = Self::read(base)?;
                operand.rest.push(name.unraw());
                Ok(operand)
            }
            _ => Err(Error::new_spanned(value, SYNTAX)),
        }
    }

    pub fn names(&self) -> Vec<String> {
        [&self.first].into_iter().chain(&self.rest).map(Ident::to_string).collect()
    }
}

struct Reader {
    operands: Vec<Operand>,
    sums: Vec<RowSum>,
    is_in_sum: bool,
}

impl Reader {
    fn text(&mut self, value: &Expr) -> Result<String> {
        match value {
            Expr::Binary(binary) => {
                let operator = match binary.op {
                    BinOp::Add(_) => '+',
                    BinOp::Sub(_) => '-',
                    BinOp::Mul(_) => '*',
                    _ => return Err(Error::new_spanned(binary.op, SYNTAX)),
                };
                Ok(format!("{} {operator} {}", self.text(&binary.left)?, self.text(&binary.right)?))
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
                Ok(format!("-{}", self.text(&unary.expr)?))
            }
            Expr::Paren(inner) => Ok(format!("({})", self.text(&inner.expr)?)),
            Expr::Group(inner) => Ok(format!("({})", self.text(&inner.expr)?)),
            Expr::Lit(ExprLit { lit, .. }) => number(lit),
            Expr::Call(call) => self.sum(call),
            _ => {
                let operand = Operand::read(value)?;
                // In backticks, every name that Rust allows is one word.
                let text = format!("`{}`", operand.names().join("`.`"));
                self.operands.push(operand);
                Ok(text)
            }
        }
    }

    fn sum(&mut self, call: &ExprCall) -> Result<String> {
        if !matches!(&*call.func, Expr::Path(function) if function.path.is_ident("sum")) {
            return Err(Error::new_spanned(&call.func, SYNTAX));
        }
        if self.is_in_sum {
            let message = "one `sum` cannot be inside another: give each row a field for its own sum";
            return Err(Error::new_spanned(call, message));
        }
        let Some(argument) = call.args.first().filter(|_| call.args.len() == 1) else {
            return Err(Error::new_spanned(call, "`sum` takes one formula, as in `sum(lines.amount)`"));
        };
        let mut inner = Self { operands: Vec::new(), sums: Vec::new(), is_in_sum: true };
        let text = inner.text(argument)?;
        self.sums.push(RowSum { span: call.func.span(), operands: inner.operands });
        Ok(format!("sum({text})"))
    }
}

fn number(literal: &Lit) -> Result<String> {
    match literal {
        Lit::Int(whole) => Ok(whole.base10_digits().into()),
        Lit::Float(float) if !float.base10_digits().contains(['e', 'E']) => Ok(float.base10_digits().into()),
        Lit::Str(_) => Err(Error::new_spanned(literal, "leave out the quotes, as in `equals = net + tax`")),
        _ => Err(Error::new_spanned(literal, "write a plain number, such as `0.19`")),
    }
}
