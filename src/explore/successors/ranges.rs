//! What happens when a variable leaves its declared range. That is an error, unless `--widen-ranges` is given. Then
//! exploration starts again with a full 32 bits for that variable, so models that keep their ranges still pack tightly.

use std::cell::RefCell;
use std::collections::BTreeMap;

use crate::diagnostic::{Diagnostic, Span};
use crate::program::{Model, Type, VariableId};

const ALL: (i32, i32) = (i32::MIN, i32::MAX);

/// Each widening costs a new exploration, so after this many, all integer variables are widened at once.
const SINGLE_WIDENINGS: usize = 4;

#[derive(Clone)]
pub struct Ranges<'m> {
    model: &'m Model,
    /// For each variable, the least and the greatest value that a packed state can hold.
    pub stored: Vec<(i32, i32)>,
    /// For each variable that has left its declared range, the first update that took it out, and the value.
    violations: RefCell<BTreeMap<VariableId, (Span, i32)>>,
}

impl<'m> Ranges<'m> {
    /// The declared ranges, except that a variable whose initial value is outside its range gets 32 bits.
    pub fn declared(model: &'m Model) -> Self {
        let stored = model.variables.iter().map(|own| if own.starts_in_range() { (own.low, own.high) } else { ALL });
        Ranges { model, stored: stored.collect(), violations: RefCell::default() }
    }

    /// Ranges that hold every value that the model may take, for a caller that cannot start again.
    pub fn widest(model: &'m Model) -> Self {
        let mut ranges = Ranges::declared(model);
        for (stored, variable) in ranges.stored.iter_mut().zip(&model.variables) {
            if model.widens_ranges && variable.ty == Type::Int {
                *stored = ALL;
            }
        }
        ranges
    }

    /// The ranges with which to explore again, if some value did not fit in these.
    pub fn widened(&self) -> Option<Self> {
        let too_narrow = self.violations.borrow().keys().copied().find(|&variable| self.stored[variable] != ALL)?;
        let widenings = self.violation_count();
        let mut ranges = self.clone();
        ranges.stored[too_narrow] = ALL;
        if widenings > SINGLE_WIDENINGS {
            ranges.stored = Ranges::widest(self.model).stored;
        }
        Some(ranges)
    }

    /// Checks that the update at `span` may give `value` to the variable `id`, and that a packed state can hold it.
    #[inline]
    pub fn admit(&self, id: VariableId, value: i32, span: Span) -> Result<(), Box<Diagnostic>> {
        let variable = &self.model.variables[id];
        if (variable.low..=variable.high).contains(&value) { Ok(()) } else { self.admit_outside(id, value, span) }
    }

    #[cold]
    fn admit_outside(&self, id: VariableId, value: i32, span: Span) -> Result<(), Box<Diagnostic>> {
        if self.model.widens_ranges {
            self.violations.borrow_mut().entry(id).or_insert((span, value));
            if self.stored[id] == ALL {
                return Ok(());
            }
        }
        let help =
            "strengthen the guard or clamp the value with `min` or `max`; `--widen-ranges` lets it take the value";
        Err(self.violation(Diagnostic::error, id, value, span).help(help).into())
    }

    fn violation(&self, severity: fn(String) -> Diagnostic, id: VariableId, value: i32, span: Span) -> Diagnostic {
        let variable = &self.model.variables[id];
        severity(format!("this update takes `{}` out of its range", variable.name))
            .at(span)
            .label(format!("this gives {value}"))
            .secondary(variable.span, format!("its range is {}..{}", variable.low, variable.high))
    }

    pub fn violation_count(&self) -> usize {
        self.violations.borrow().len()
    }

    /// The names of the variables that have left their ranges so far.
    pub fn out_of_range_names(&self) -> Vec<String> {
        self.violations.borrow().keys().map(|&id| format!("`{}`", self.model.variables[id].name)).collect()
    }

    /// A warning for each variable that has been outside its range so far.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let violations = self.violations.borrow();
        let warning = |(id, variable): (VariableId, &crate::program::Variable)| match violations.get(&id) {
            _ if !variable.starts_in_range() => Some(variable.starting_outside(Diagnostic::warning)),
            first => first.map(|&(span, value)| self.violation(Diagnostic::warning, id, value, span)),
        };
        let warnings = self.model.variables.iter().enumerate().filter_map(warning);
        warnings.map(|warning| warning.note("under `--widen-ranges` it takes the value")).collect()
    }
}
