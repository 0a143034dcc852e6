//! How numbers are written in JSON, which has no infinities and no rationals.

use serde::{Serialize, Serializer};

use crate::check::Number;
use crate::number::{Interval, to_float};
use crate::program::{Constants, ExprValue};
use crate::solve::Side;

/// The `format` field that each document starts with.
pub const FORMAT: u32 = 1;

/// A float that may be infinite. Infinities are written as the strings `"inf"` and `"-inf"`, and NaN as null.
#[derive(Clone, Copy, Debug)]
pub struct JsonFloat(f64);

/// The value of a constant, a variable or a query. An integer is written without a decimal point.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(untagged)]
pub enum JsonScalar {
    Bool(bool),
    Int(i64),
    Float(JsonFloat),
    /// A constant that was given an interval.
    Interval([f64; 2]),
}

/// The values of constants or variables, as an object that has them in this order.
pub struct NamedValues<Name>(pub Vec<(Name, JsonScalar)>);

/// The proven bounds on a value. Both are null if there is no value to bound.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct BoundsRecord {
    pub lower: Option<JsonFloat>,
    pub upper: Option<JsonFloat>,
}

impl NamedValues<String> {
    pub fn of_constants(constants: &Constants) -> Self {
        NamedValues(constants.iter().map(|(name, value)| (name.clone(), JsonScalar::new(value))).collect())
    }
}

impl JsonFloat {
    pub fn new(float: f64) -> Self {
        // Adding 0 turns a negative zero into a positive one.
        JsonFloat(float + 0.0)
    }

    /// The number with the fewest digits within `bounds`.
    pub fn within(bounds: Interval) -> Self {
        JsonFloat::new(bounds.shortest_decimal())
    }

    /// What `side` is guaranteed by a strategy of the value `number`. It is rounded outward, as in the text.
    pub fn guaranteed(side: Side, number: &Number) -> Option<Self> {
        number.guaranteed(side).parse().ok().map(JsonFloat::new)
    }

    /// The float, or `None` where JSON has null.
    pub fn get(self) -> Option<f64> {
        Some(self.0).filter(|float| !float.is_nan())
    }
}

impl Serialize for JsonFloat {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            f64::INFINITY => serializer.serialize_str("inf"),
            f64::NEG_INFINITY => serializer.serialize_str("-inf"),
            float => serializer.serialize_f64(float),
        }
    }
}

impl JsonScalar {
    pub fn new(value: &ExprValue) -> Self {
        match value {
            ExprValue::Bool(truth) => JsonScalar::Bool(*truth),
            ExprValue::Int(integer) => JsonScalar::Int(*integer),
            ExprValue::Between(ends) => JsonScalar::Interval(ends.each_ref().map(to_float)),
            _ => JsonScalar::Float(JsonFloat::new(value.float())),
        }
    }

    /// The one number that stands for `number`, which may be known only within bounds.
    pub fn estimate(number: &Number) -> Option<Self> {
        match number {
            Number::Known(value) => Some(JsonScalar::new(value)),
            _ => number.estimate().map(|float| JsonScalar::Float(JsonFloat::new(float))),
        }
    }

    /// The number as a float, or `None` for a truth value and where JSON has null.
    pub fn float(self) -> Option<f64> {
        match self {
            JsonScalar::Bool(_) | JsonScalar::Interval(_) => None,
            JsonScalar::Int(integer) => Some(integer as f64),
            JsonScalar::Float(float) => float.get(),
        }
    }
}

impl<Name: Serialize> Serialize for NamedValues<Name> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl BoundsRecord {
    pub fn new(bounds: Interval) -> Self {
        BoundsRecord { lower: Some(JsonFloat::new(bounds.lower)), upper: Some(JsonFloat::new(bounds.upper)) }
    }

    pub fn of(number: &Number) -> Self {
        if *number == Number::Nothing { BoundsRecord::default() } else { BoundsRecord::new(number.bounds()) }
    }
}
