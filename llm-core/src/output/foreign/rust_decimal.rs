use crate::output::std_types::scalar;
use crate::shape::{Kind, Shape};
use rust_decimal::Decimal;

// `Deserialize` rounds digits that do not fit; `from_str_exact` refuses them.
scalar!(Decimal, Float(7.9e28), 96, {
    Shape::new(Kind::Decimal).validate(|digits: &String| Decimal::from_str_exact(digits).map(drop))
});
