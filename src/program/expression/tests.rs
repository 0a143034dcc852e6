//! Interval arithmetic, `pow` and `log` against exact rationals, at every magnitude.

use proptest::prelude::*;

use crate::number::{Interval, Rational, from_float};
use crate::program::{ExprValue, Op};
use crate::testing::seeded;

/// Rationals near 1, near the least and the greatest floats, and beyond both.
fn rational() -> impl Strategy<Value = Rational> {
    let scale =
        prop_oneof![-3isize..3, -1090isize..-1010, 1010isize..1035, -540isize..-500, 500isize..540, -3000isize..3000];
    (-99..99, 1..99, scale, 0..8).prop_map(|(above, below, scale, kind)| {
        let number = Rational::from(above) / Rational::from(below) * Rational::from(2).pow(scale);
        if kind == 0 { Rational::ONE + number } else { number }
    })
}

fn positive() -> impl Strategy<Value = Rational> {
    rational().prop_filter_map("zero", |number| (!number.is_zero()).then(|| dashu_base::Abs::abs(number)))
}

fn holds(bounds: Interval, number: &Rational) -> bool {
    (bounds.lower == f64::NEG_INFINITY || bounds.lower.is_finite() && from_float(bounds.lower) <= *number)
        && (bounds.upper == f64::INFINITY || bounds.upper.is_finite() && *number <= from_float(bounds.upper))
}

/// Whether positive `bounds` contain the root of `number` of this `degree`.
fn holds_root(bounds: Interval, number: &Rational, degree: isize) -> bool {
    from_float(bounds.lower).pow(degree) <= *number
        && (bounds.upper == f64::INFINITY || *number <= from_float(bounds.upper).pow(degree))
}

fn apply(op: Op, left: &Rational, right: &Rational) -> ExprValue {
    op.apply(&[ExprValue::Real(left.clone()), ExprValue::Real(right.clone())]).unwrap()
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn operators_on_bounds_hold_the_exact_result([a, b, c, d] in [(); 4].map(|()| rational()), wide: [bool; 2]) {
        let around = |own, other, wide| Interval::around(own).hull(Interval::around(if wide { other } else { own }));
        let (left, right) = (around(&a, &c, wide[0]), around(&b, &d, wide[1]));
        for op in [Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Min, Op::Max] {
            let bounds = op.on_bounds([left, right]);
            let exact = apply(op, &a, &b).rational();
            prop_assert!(exact.map_or(bounds == Interval::ANY, |exact| holds(bounds, &exact)), "{op:?}: {bounds:?}");
        }
        for op in [Op::Eq, Op::Ne, Op::Lt, Op::Le, Op::Gt, Op::Ge] {
            prop_assert_ne!(op.compare_bounds(left, right), Some(!apply(op, &a, &b).is_true()));
        }
        let half = Rational::ONE / Rational::from(2);
        for (op, whole) in [(Op::Floor, a.floor()), (Op::Ceil, a.ceil()), (Op::Round, (&a + half).floor())] {
            prop_assert!(holds(op.on_bounds([left]), &whole.into()), "{op:?}");
        }
        for exponent in (-3..=3).filter(|&exponent| exponent >= 0 || !a.is_zero()) {
            let bounds = Op::Pow.on_bounds([left, Interval::point(exponent as f64)]);
            prop_assert!(holds(bounds, &a.pow(exponent)), "{exponent}: {bounds:?}");
        }
    }

    #[test]
    fn a_power_is_exact_or_within_its_bounds(base in positive(), above in -5isize..6, below in 2isize..6) {
        let exponent = Rational::from(above) / Rational::from(below);
        let bounds = [apply(Op::Pow, &base, &exponent).bounds(), Op::Pow.on_bounds([&base, &exponent].map(Interval::around))];
        for bounds in bounds.into_iter().filter(|bounds| *bounds != Interval::ANY) {
            prop_assert!(holds_root(bounds, &base.pow(above), below), "{bounds:?}");
        }
        prop_assert_eq!(apply(Op::Pow, &base.pow(below), &exponent), ExprValue::Real(base.pow(above)));
    }

    #[test]
    fn a_logarithm_is_exact_or_within_its_bounds(root in positive(), above in -5isize..6, below in 1isize..6) {
        prop_assume!(!root.is_one());
        let (number, base, exact) = (root.pow(above), root.pow(below), Rational::from(above) / Rational::from(below));
        let value = apply(Op::Log, &number, &base);
        prop_assert!(holds(value.bounds(), &exact), "{value:?}");
        prop_assert!(!value.is_rounded() || !value.bounds().is_within(1e-3), "{value:?}");
        prop_assert!(holds(Op::Log.on_bounds([&number, &base].map(Interval::around)), &exact));
    }

    #[test]
    fn arithmetic_on_a_rounded_number_keeps_the_truth(number in positive(), other in rational()) {
        let root = apply(Op::Pow, &number, &(Rational::ONE / Rational::from(2)));
        let square = Op::Mul.apply(&[root.clone(), root]).unwrap();
        for op in [Op::Add, Op::Sub, Op::Mul, Op::Min, Op::Max] {
            let bounds = op.apply(&[square.clone(), ExprValue::Real(other.clone())]).unwrap().bounds();
            prop_assert!(holds(bounds, &apply(op, &number, &other).rational().unwrap()), "{op:?}: {bounds:?}");
        }
        prop_assert_ne!(Op::Eq.apply(&[square, ExprValue::Real(number)]), Ok(ExprValue::Bool(false)));
    }
}
