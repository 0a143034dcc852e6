//! Resolves the computed names that the expansion of a file has left: those whose numbers depend on a quantifier's
//! variable, and those whose numbers depend on the state.
//!
//! The latter become a choice among all the names that fit, so `busy{turn}` is `turn=1 ? busy1 : turn=2 ? busy2 : …`.
//! The last case fails when it is evaluated.

use std::borrow::Cow;

use super::scope::{Compiled, Reported, Scope, all};
use crate::diagnostic::{Diagnostic, Span};
use crate::program::{Expr, ExprKind, ExprValue, Formula, Op, Type};
use crate::syntax::{self, Index, Name, Template, family_stem};

impl<'a> Scope<'a> {
    /// The template that `name` is, if it is one.
    fn template(&self, name: &str, span: Span) -> Option<&'a Template> {
        name.contains('{').then(|| self.tree(span).template(span)).flatten()
    }

    /// Checks a constant that is to be part of a name.
    pub fn name_number(&mut self, written: &'a syntax::Expr) -> Compiled<i64> {
        let number = self.integer(written)?;
        self.not_negative(number, written.span)
    }

    pub fn not_negative(&mut self, number: i64, span: Span) -> Compiled<i64> {
        if number >= 0 {
            return Ok(number);
        }
        let error = Diagnostic::error(format!("the number in a name must be at least 0, but this is {number}"));
        Err(self.report(error.at(span).help("to go round a ring of N, use `mod(…, N)`")))
    }

    /// Every way to give each of `indices` one of its numbers, with the last changing fastest.
    pub fn numberings(&mut self, indices: impl Iterator<Item = &'a Index>) -> Compiled<Vec<Vec<i64>>> {
        let mut numberings = vec![Vec::new()];
        for index in indices {
            let (from, to) = (self.integer(&index.from)?, self.integer(index.to.as_ref().unwrap_or(&index.from))?);
            if from <= to {
                self.not_negative(from, index.from.span)?;
            }
            self.count_expanded(numberings.len().saturating_mul((to - from + 1).max(0) as usize), index.span())?;
            let longer = |start: &Vec<i64>| Vec::from_iter((from..=to).map(|last| [&start[..], &[last]].concat()));
            numberings = numberings.iter().flat_map(longer).collect();
        }
        Ok(numberings)
    }

    /// The names that `name` stands for: one, unless it has a range.
    pub fn names_of(&mut self, name: &Name) -> Compiled<Vec<Name>> {
        let Some(template) = self.template(&name.text, name.span) else { return Ok(vec![name.clone()]) };
        let numberings = self.numberings(template.indices.iter())?;
        Ok(numberings.into_iter().map(|numbers| Name { text: template.name(numbers), span: name.span }).collect())
    }

    /// `name` with digits in place of its braces, which must hold constants.
    pub fn computed<'n>(&mut self, name: &'n str, span: Span) -> Compiled<Cow<'n, str>> {
        let Some(template) = self.template(name, span) else { return Ok(name.into()) };
        self.without_range(template)?;
        Ok(template.name(all(template.indices.iter().map(|index| self.name_number(&index.from)))?).into())
    }

    fn without_range(&mut self, template: &'a Template) -> Compiled<()> {
        let Some(range) = template.ranges().next() else { return Ok(()) };
        // The expansion has left the range, and a fault in its ends is the likelier reason.
        self.numberings([range].into_iter())?;
        Err(self.report(misplaced_range(range)))
    }

    /// What `name` stands for in an expression. `lookup` resolves a name without braces.
    pub fn operand(
        &mut self,
        name: &str,
        span: Span,
        lookup: fn(&mut Self, &str, Span) -> Compiled<Formula>,
    ) -> Compiled<Formula> {
        // Quotes may hold any text, so a label can have braces in its name.
        let is_declared = || self.quoted.contains_key(name) || self.observables.contains_key(name);
        let Some(template) = self.template(name, span).filter(|own| !own.is_quoted || !is_declared()) else {
            return lookup(self, name, span);
        };
        self.without_range(template)?;
        let (symbols, mut texts, mut indices) = (self.expansions.symbols, vec![template.texts[0].clone()], Vec::new());
        for (index, text) in template.indices.iter().zip(&template.texts[1..]) {
            let index = self.assigned(&index.from, Type::Int)?;
            if index.find_leaf(|leaf| matches!(leaf, ExprKind::Variable(_) | ExprKind::Primed(_))).is_some() {
                indices.push(Formula::from(index));
                texts.push(text.clone());
            } else {
                let number = self.constant_value(&index)?.and_then(|value| value.integer()).ok_or(Reported)?;
                *texts.last_mut().expect("a text") += &format!("{}{text}", self.not_negative(number, index.span)?);
            }
        }
        if indices.is_empty() {
            return lookup(self, &texts[0], span);
        }
        let symbols = self.expansions.symbols - symbols;
        let mut cases = Vec::new();
        for (member, numbers) in self.fitting_names(&texts, template.is_quoted, span)? {
            self.count_expanded(symbols, span)?;
            self.expansions.symbols += symbols;
            cases.extend([self.are_equal(&indices, &numbers, span)?, lookup(self, member, span)?]);
        }
        self.choice(cases, indices, (name, span))
    }

    /// The declared names that consist of `texts` with numbers between them, each with those numbers.
    fn fitting_names(&mut self, texts: &[String], is_quoted: bool, span: Span) -> Compiled<Vec<(&'a str, Vec<i64>)>> {
        let (stem, tables) = (family_stem(&texts.concat()), [&self.quoted, &self.observables, &self.names]);
        let family = self.families.entry((stem.clone(), is_quoted)).or_insert_with(|| {
            let names = if is_quoted { &tables[..2] } else { &tables[2..] }.iter().flat_map(|table| table.keys());
            let mut names = Vec::from_iter(names.copied().filter(|name| family_stem(name) == stem));
            names.sort_unstable();
            names.dedup();
            names
        });
        let from_first = family[family.partition_point(|name| **name < *texts[0])..].iter();
        let starts = from_first.map_while(|name| Some((*name, name.strip_prefix(&texts[0])?, Vec::new())));
        let mut readings: Vec<(&str, &str, Vec<i64>)> = starts.collect();
        for text in &texts[1..] {
            self.count_expanded(readings.len(), span)?;
            let longer = |(name, rest, numbers): (&'a str, &'a str, Vec<i64>)| {
                leading_numbers(rest).filter_map(move |(number, rest)| {
                    Some((name, rest.strip_prefix(text)?, [&numbers[..], &[number]].concat()))
                })
            };
            readings = readings.into_iter().flat_map(longer).collect();
        }
        let whole = readings.into_iter().filter(|(_, rest, _)| rest.is_empty());
        Ok(whole.map(|(name, _, numbers)| (name, numbers)).collect())
    }

    fn are_equal(&mut self, indices: &[Formula], numbers: &[i64], span: Span) -> Compiled<Formula> {
        let mut tests = all(indices.iter().zip(numbers).map(|(index, &number)| {
            self.apply(Op::Eq, vec![index.clone(), Expr::literal(ExprValue::Int(number), span).into()], span)
        }))?;
        if tests.len() == 1 { Ok(tests.remove(0)) } else { self.apply(Op::And, tests, span) }
    }

    /// The first of `cases`, which are conditions and values in turn, whose condition holds.
    fn choice(
        &mut self,
        mut cases: Vec<Formula>,
        indices: Vec<Formula>,
        (name, span): (&str, Span),
    ) -> Compiled<Formula> {
        let Some(is_bool) = cases.get(1).map(|value| value.ty == Type::Bool) else {
            let error = Diagnostic::error(format!("no name has the form `{name}`")).at(span);
            return Err(self.report(error.note("it must name a variable, a constant, a formula or a label")));
        };
        if cases.chunks(2).any(|case| (case[1].ty == Type::Bool) != is_bool) {
            return self.fail(span, format!("`{name}` can name a bool or a number, but must have one type"));
        }
        let absent = self.apply(Op::Absent, indices, span)?;
        cases.push(if is_bool { self.are_equal(&[absent], &[0], span)? } else { absent });
        self.apply(Op::Ite, cases, span)
    }
}

/// The numbers with which `text` can start, each with the text after it.
fn leading_numbers(text: &str) -> impl Iterator<Item = (i64, &str)> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).take(if text.starts_with('0') { 1 } else { 10 }).count();
    (1..=digits).filter_map(|length| Some((text[..length].parse::<i32>().ok()?.into(), &text[length..])))
}

pub fn misplaced_range(range: &Index) -> Diagnostic {
    Diagnostic::error("a range of names cannot stand here")
        .at(range.span())
        .note("it repeats an item of a comma-separated list; only in a list of players may it depend on a quantifier")
        .help("use `forall`, `exists`, `sum` or `count` in an expression, and `for … endfor` around declarations")
}

/// The error for two names in one item of a list, whose ranges have these lengths.
pub fn unequal_ranges(first: (Span, usize), second: (Span, usize)) -> Diagnostic {
    Diagnostic::error("the ranges in one item of a list are taken in step, so they must be equally long")
        .at(second.0)
        .label(format!("its length is {}", second.1))
        .secondary(first.0, format!("its length is {}", first.1))
}
