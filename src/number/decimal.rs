//! A number rounded to some significant digits. Every number that is rounded for a reader becomes a [`Decimal`] first,
//! and is spelled from there; `display` decides how many digits each kind of number gets.

use dashu_base::{Abs, BitTest};

use super::rational::Rational;

/// This many significant digits tell any two floats apart. A [`Decimal`] is never rounded to more.
pub const MAX_DIGITS: usize = 17;

#[derive(Clone, Copy)]
pub enum Rounding {
    /// Towards −∞.
    Down,
    /// Towards +∞.
    Up,
    /// To the nearest decimal, and away from zero in a tie.
    Nearest,
}

/// The number `mantissa * 10^exponent`. Zeros at the end of the mantissa count as digits, and are written.
#[derive(Clone, Copy, Debug)]
pub struct Decimal {
    mantissa: i64,
    exponent: isize,
}

pub fn power_of_ten(exponent: isize) -> Rational {
    Rational::from(10).pow(exponent)
}

impl Decimal {
    /// Rounds `number` to so many significant `digits`.
    pub fn round(number: &Rational, digits: usize, rounding: Rounding) -> Self {
        if number.is_zero() {
            return Decimal { mantissa: 0, exponent: 0 };
        }
        // The lengths in bits give an upper bound on the place of the first digit, which is off by two at most.
        let bits = number.numerator().bit_len() as f64 - number.denominator().bit_len() as f64;
        let (size, mut first) = (number.clone().abs(), ((bits + 1.0) * std::f64::consts::LOG10_2).ceil() as isize);
        while power_of_ten(first) > size {
            first -= 1;
        }
        let exponent = first + 1 - digits as isize;
        let scaled = number / power_of_ten(exponent);
        let mantissa = match rounding {
            Rounding::Down => scaled.floor(),
            Rounding::Up => scaled.ceil(),
            Rounding::Nearest => scaled.round(),
        };
        Decimal { mantissa: mantissa.try_into().expect("at most `MAX_DIGITS` digits"), exponent }
    }

    /// Rounds `float` to so many significant `digits`, and to an even digit in a tie. Gives `None` if it is not finite.
    ///
    /// A float that fewer digits identify is filled up with zeros, so the binary error of 9.3 never shows as
    /// 9.300000000000001. The standard library supplies the digits, since a picture or a play has millions of these.
    pub fn nearest(float: f64, digits: usize) -> Option<Self> {
        // Within the precision of a float, rounding hides the binary error by itself.
        let may_show_error = digits > f64::DIGITS as usize || float.is_subnormal();
        if may_show_error
            && let shortest = Decimal::shortest(float)?
            && let Some(zeros) = digits.checked_sub(shortest.digit_count())
        {
            let mantissa = shortest.mantissa * 10i64.pow(zeros as u32);
            return Some(Decimal { mantissa, exponent: shortest.exponent - zeros as isize });
        }
        Decimal::read(&format!("{float:.*e}", digits - 1))
    }

    /// The decimal with the fewest digits that is read back as `float`. Gives `None` if that is not finite.
    pub fn shortest(float: f64) -> Option<Self> {
        Decimal::read(&format!("{float:e}"))
    }

    /// Reads the standard library's scientific notation, such as `-1.25e-3`.
    fn read(text: &str) -> Option<Self> {
        let (digits, first) = text.split_once('e')?;
        let (size, count) = (digits.bytes().filter(u8::is_ascii_digit))
            .fold((0, 0), |(size, count), digit| (size * 10 + i64::from(digit - b'0'), count + 1));
        let mantissa = if digits.starts_with('-') { -size } else { size };
        Some(Decimal { mantissa, exponent: first.parse::<isize>().ok()? + 1 - count })
    }

    pub fn to_rational(self) -> Rational {
        power_of_ten(self.exponent) * Rational::from(self.mantissa)
    }

    /// The nearest float.
    pub fn to_float(self) -> f64 {
        format!("{}e{}", self.mantissa, self.exponent).parse().expect("a number in scientific notation")
    }

    pub fn is_one(self) -> bool {
        matches!(self.trimmed(), Decimal { mantissa: 1, exponent: 0 })
    }

    fn digit_count(self) -> usize {
        self.mantissa.unsigned_abs().checked_ilog10().map_or(1, |log| log as usize + 1)
    }

    /// The power of ten that the first digit stands for. It is 0 for the number 0.
    pub fn first_place(self) -> isize {
        if self.mantissa == 0 { 0 } else { self.exponent + self.digit_count() as isize - 1 }
    }

    /// The power of ten that the last digit stands for.
    pub fn last_place(self) -> isize {
        self.exponent
    }

    /// The same number without zeros at the end of its digits.
    pub fn trimmed(self) -> Self {
        match self.mantissa {
            0 => Decimal { mantissa: 0, exponent: 0 },
            mantissa if mantissa % 10 == 0 => {
                Decimal { mantissa: mantissa / 10, exponent: self.exponent + 1 }.trimmed()
            }
            _ => self,
        }
    }

    /// Spells it as `0.00125` or `1200`.
    pub fn plain(self) -> String {
        let mut text = self.mantissa.unsigned_abs().to_string();
        match usize::try_from(self.exponent) {
            Ok(zeros) => text.extend(std::iter::repeat_n('0', zeros)),
            Err(_) => {
                let places = self.exponent.unsigned_abs();
                text = format!("{text:0>width$}", width = places + 1);
                text.insert(text.len() - places, '.');
            }
        }
        if self.mantissa < 0 { format!("-{text}") } else { text }
    }

    /// Spells it as `1.25e-3` or `1.2e3`.
    pub fn scientific(self) -> String {
        let scaled = Decimal { mantissa: self.mantissa, exponent: 1 - self.digit_count() as isize };
        format!("{}e{}", scaled.plain(), self.first_place())
    }
}
