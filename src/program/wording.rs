//! The words that `say` gives to atoms and plays. Only explanations and checklists read them.

use rustc_hash::FxHashMap;

use super::{Expr, ExprKind, Model, Observable, Op, Type, VariableId};
use crate::strategy::{Atom, Mode, Relation};

/// What words can be given to. A `bool` tells a test from its negation.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    /// An action, `m#3`, `m#*` or `*`.
    Play(String),
    Mode(Mode, bool),
    /// An integer, whose words stand for its name in a comparison.
    Integer(String),
    /// A test, by its text.
    Written(String, bool),
    /// A test of one variable, by its meaning: the relation is `=` or `<=`. A search may come up with `x<=0` for what
    /// the user knows as `x=0`, or as a label.
    Compared(VariableId, Relation, i64, bool),
}

#[derive(Default)]
pub struct Wording {
    pub(super) words: FxHashMap<Subject, String>,
}

/// `text` without the characters that could break its line, steer a terminal, or change the order in which it is read.
pub fn one_line(text: &str) -> String {
    let is_gap =
        |c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    Vec::from_iter(text.split(is_gap).filter(|word| !word.is_empty())).join(" ")
}

/// `text` without spaces outside quotes.
pub(super) fn unspaced(text: &str) -> String {
    let pieces = text.split('"').enumerate();
    let pieces = pieces.map(|(index, piece)| if index % 2 == 0 { piece.replace(' ', "") } else { piece.into() });
    pieces.collect::<Vec<_>>().join("\"")
}

impl Subject {
    pub(super) fn written(text: &str, holds: bool) -> Self {
        Subject::Written(unspaced(text.trim_start_matches('(').trim_end_matches(')')), holds)
    }

    /// The meaning of `test`, if it is about one variable.
    pub(super) fn meant(model: &Model, test: &Expr, holds: bool) -> Option<Self> {
        match &test.kind {
            ExprKind::Variable(_) => Subject::compared(model, (test, Relation::Equal, 1), holds),
            ExprKind::Apply(Op::Not, operands) => Subject::meant(model, &operands[0], !holds),
            _ => Subject::compared(model, test.as_comparison()?, holds),
        }
    }

    fn compared(model: &Model, (left, relation, constant): (&Expr, Relation, i64), holds: bool) -> Option<Self> {
        let ExprKind::Variable(id) = left.kind else { return None };
        let (variable, below) = (&model.variables[id], constant.saturating_sub(1));
        let is_end = |end: i32| constant == i64::from(end) && !model.widens_ranges;
        let (relation, constant, holds) = match relation {
            Relation::Greater | Relation::AtLeast | Relation::NotEqual => {
                return Subject::compared(model, (left, relation.negated(), constant), !holds);
            }
            Relation::Less => (Relation::AtMost, below, holds),
            Relation::Equal if is_end(variable.low) => (Relation::AtMost, constant, holds),
            Relation::Equal if is_end(variable.high) => (Relation::AtMost, below, !holds),
            Relation::Equal | Relation::AtMost => (relation, constant, holds),
        };
        Some(Subject::Compared(id, relation, constant, holds))
    }
}

impl Wording {
    fn of(&self, subject: Subject) -> Option<&str> {
        self.words.get(&subject).map(String::as_str)
    }

    pub fn play(&self, action: &str) -> Option<&str> {
        self.of(Subject::Play(action.into()))
    }

    pub fn mode(&self, mode: Mode, holds: bool) -> Option<&str> {
        self.of(Subject::Mode(mode, holds))
    }

    pub fn integer(&self, name: &str) -> Option<&str> {
        self.of(Subject::Integer(name.into()))
    }

    /// The words for `atom`, which is one of `observable`, or for its negation unless it `holds`.
    pub fn atom(&self, model: &Model, observable: &Observable, atom: Atom, holds: bool) -> Option<&str> {
        let (Observable { text, value, .. }, Atom { relation, constant, .. }) = (observable, atom);
        let (text, meant) = match value.ty {
            Type::Int => (
                &format!("{text}{relation}{constant}"),
                value.expr().and_then(|left| Subject::compared(model, (left, relation, constant), holds)),
            ),
            _ => (text, value.expr().and_then(|test| Subject::meant(model, test, holds))),
        };
        self.of(Subject::written(text, holds)).or_else(|| self.of(meant?))
    }
}
