//! A certificate as text. After a header it has one layer for what follows the counted steps, and then one for each of
//! those, from the last to the first. A layer has a line for each state.
//!
//! ```text
//! nsg certificate 1: 3 states, 0 steps
//! 3/4 1                      a bound on the payoff, and a rank unless that is 0
//! 6004799503160661p-53       a float: that number times 2^-53
//! -                          no promise
//! ```

use std::io::{BufRead, Read, Write};

use dashu_base::FloatEncoding;
use dashu_int::{IBig, UBig};

use super::claim::{Claim, Layer, Rejection};
use crate::number::Rational;

/// The most bytes of a line.
const MAX_LINE: usize = 20_000;
/// No float needs a greater exponent.
const MAX_EXPONENT: u16 = 1100;

fn header(claim: &Claim) -> String {
    let steps = claim.steps().next().map_or(0, |(last, _)| last + 1);
    format!("nsg certificate 1: {} states, {steps} steps", claim.order.len())
}

/// Reads no more than the claim needs, however long the file is.
pub struct CertificateReader<'a, R> {
    claim: &'a Claim<'a>,
    input: R,
    line: String,
    number: u64,
}

impl<'a, R: BufRead> CertificateReader<'a, R> {
    pub fn new(claim: &'a Claim, input: R) -> Result<Self, Rejection> {
        let (mut reader, expected) =
            (CertificateReader { claim, input, line: String::new(), number: 0 }, header(claim));
        match reader.next_line()? {
            Some(line) if line == expected => Ok(reader),
            _ => {
                Err(Rejection::Damaged(format!("it is not for this game, for which it would start with `{expected}`")))
            }
        }
    }

    fn damaged(&self, what: &str) -> Rejection {
        Rejection::Damaged(format!("line {} {what}", self.number))
    }

    fn next_line(&mut self) -> Result<Option<&str>, Rejection> {
        self.line.clear();
        self.number += 1;
        match (&mut self.input).take(MAX_LINE as u64).read_line(&mut self.line) {
            Ok(0) => Ok(None),
            Ok(MAX_LINE) => Err(self.damaged(&format!("has {MAX_LINE} bytes or more"))),
            Ok(_) => Ok(Some(self.line.trim_end())),
            Err(why) => Err(self.damaged(&format!("cannot be read: {why}"))),
        }
    }

    pub fn layer(&mut self) -> Result<Layer, Rejection> {
        let (claim, count) = (self.claim, self.claim.order.len());
        let mut layer = Layer { scores: vec![None; count], ranks: vec![0; count] };
        for &state in &claim.order {
            let (payoff, rank) = match self.next_line()? {
                None => return Err(self.damaged("is missing")),
                Some("-") => continue,
                Some(line) => entry(line).ok_or_else(|| self.damaged("is no number with a rank"))?,
            };
            (layer.scores[state as usize], layer.ranks[state as usize]) = (Some(claim.score(payoff)), rank);
        }
        Ok(layer)
    }

    pub fn finish(mut self) -> Result<(), Rejection> {
        if self.next_line()?.is_some() { Err(self.damaged("is one too many")) } else { Ok(()) }
    }
}

fn entry(line: &str) -> Option<(Rational, u32)> {
    let (number, rank) = line.split_once(' ').unwrap_or((line, "0"));
    let (numerator, denominator): (IBig, UBig) = match number.split_once('p') {
        Some((mantissa, exponent)) => {
            let exponent = exponent.parse::<i16>().ok().filter(|own| own.unsigned_abs() <= MAX_EXPONENT)?;
            (mantissa.parse::<IBig>().ok()? << exponent.max(0) as usize, UBig::ONE << (-exponent).max(0) as usize)
        }
        None => {
            let (numerator, denominator) = number.split_once('/').unwrap_or((number, "1"));
            (numerator.parse().ok()?, denominator.parse().ok().filter(|own: &UBig| !own.is_zero())?)
        }
    };
    Some((Rational::from_parts(numerator, denominator), rank.parse().ok()?))
}

/// A bound on a payoff, as it is written.
pub enum WrittenValue {
    Float(f64),
    Exact(Rational),
    Nothing,
}

/// Nothing here needs to be trusted.
pub struct CertificateWriter(pub Vec<u8>);

impl CertificateWriter {
    pub fn new(claim: &Claim) -> Self {
        CertificateWriter((header(claim) + "\n").into_bytes())
    }

    pub fn line(&mut self, value: WrittenValue, rank: u32) {
        let written = match value {
            WrittenValue::Float(whole) if whole.fract() == 0.0 && whole.abs() < 1e15 => {
                write!(self.0, "{}", whole as i64)
            }
            WrittenValue::Float(float) if let Ok((mantissa, exponent)) = float.decode() => {
                write!(self.0, "{mantissa}p{exponent}")
            }
            WrittenValue::Exact(exact) => write!(self.0, "{exact}"),
            WrittenValue::Float(_) | WrittenValue::Nothing => return self.0.extend(b"-\n"),
        };
        written
            .and_then(|()| if rank == 0 { writeln!(self.0) } else { writeln!(self.0, " {rank}") })
            .expect("memory takes any text");
    }
}
