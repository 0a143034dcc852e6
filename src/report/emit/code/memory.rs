//! The memory of a list: its mode or, with recall, the states of each guard's position automaton that the history has
//! led to. That is one Boolean for each letter, so it grows only as the list does.

use super::term::CodeTerm;
use crate::automata::Positions;
use crate::program::Type;
use crate::strategy::Condition;

pub struct MemoryField {
    pub name: String,
    pub about: String,
    pub ty: Type,
    /// Its value once a state is read; `None` for the mode, which the rules set. Each field starts as false or 0.
    pub update: Option<CodeTerm>,
}

pub struct MemoryFields {
    /// What [`CodeTerm::Memory`] and [`CodeTerm::Before`] index.
    pub fields: Vec<MemoryField>,
}

const STARTED: usize = 0;
pub const MODE: usize = 1;

impl MemoryFields {
    pub fn new() -> Self {
        let field =
            |name: &str, about: &str, ty, update| MemoryField { name: name.into(), about: about.into(), ty, update };
        let started = field("started", "Whether any state has been seen.", Type::Bool, Some(CodeTerm::Bool(true)));
        let mode = field("mode", "The mode: `@n` holds if this is n.", Type::Int, None);
        MemoryFields { fields: vec![started, mode] }
    }

    /// Adds the fields for the guard of rule number `rule`, whose letters have the terms `letters`. Returns the term
    /// for whether that guard matches, once the fields are updated.
    pub fn add(&mut self, rule: usize, automaton: &Positions<Condition>, letters: Vec<CodeTerm>) -> CodeTerm {
        let first = self.fields.len();
        // A leading `{true}*` matches every history, so it needs no field.
        let is_universal = |position: usize| {
            let before = &automaton.before[position];
            before.contains(&0) && before.contains(&position) && letters[position - 1] == CodeTerm::Bool(true)
        };
        for (position, letter) in (1..).zip(&letters) {
            let predecessors = automaton.before[position].iter().map(|&other| match other {
                0 => CodeTerm::Before(STARTED).negated(),
                _ if is_universal(other) => CodeTerm::Before(STARTED),
                _ => CodeTerm::Before(first + other - 1),
            });
            self.fields.push(MemoryField {
                name: format!("rule_{rule}_letter_{position}"),
                about: format!("Whether the history matches rule {rule} up to its letter {position}."),
                ty: Type::Bool,
                update: Some(CodeTerm::all([CodeTerm::any(predecessors), letter.clone()])),
            });
        }
        let ends = automaton.accepting.iter().filter(|&&position| position > 0);
        CodeTerm::any(
            ends.map(|&end| if is_universal(end) { CodeTerm::Bool(true) } else { CodeTerm::Memory(first + end - 1) }),
        )
    }
}
