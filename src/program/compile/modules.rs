//! Compiles modules, written or renamed, into variables and commands.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::compiler::{Compiler, ModuleInstance};
use crate::diagnostic::{Diagnostic, Span};
use crate::program::typing::{Binding, Compiled, OrderedMap, Reported, all, duplicate, insert};
use crate::program::{
    Assignment, Branch, Command, Expr, ExprKind, ExprValue, ModelKind, Module, ModuleId, Type, Variable, VariableId,
};
use crate::syntax::{self, Direction, Domain, Item, ModuleBody, ModuleMember, Name};

const TWO_ASSIGNMENTS: &str = "each assignment has parentheses of its own: `(x'=…) & (y'=…)`";

impl<'a> Compiler<'a> {
    fn globals(&self) -> impl Iterator<Item = &'a syntax::Variable> + use<'a> {
        self.tree.items.iter().filter_map(|item| if let Item::Global(variable) = item { Some(variable) } else { None })
    }

    /// Declares the names of all modules and variables, so that any expression can use them.
    pub fn declare_modules(&mut self) {
        let mut bodies = OrderedMap::default();
        for item in &self.tree.items {
            if let Item::Module(module) = item {
                let duplicate = insert(&mut bodies, module.name.text.as_str(), &module.name, &module.body);
                self.scope.repeat(duplicate);
            }
        }
        if bodies.is_empty() {
            self.error(self.model_type_span(), "the model has no module");
        }
        for global in self.globals() {
            self.declare_variable(global, None);
        }
        for (id, (&name, &(span, body))) in bodies.iter().enumerate() {
            let instance = self.instance(body, &bodies).unwrap_or_default();
            self.scope.rename(instance.renaming.clone());
            for variable in instance.variables() {
                if instance.renaming.as_ref().is_some_and(|renaming| !renaming.contains_key(&*variable.name.text)) {
                    let error =
                        Diagnostic::error(format!("`{name}` must rename the variable `{}`", variable.name.text));
                    self.scope.report(error.at(span).secondary(variable.name.span, "each module needs its own"));
                }
                self.declare_variable(variable, Some(id));
            }
            self.model.modules.push(Module { name: name.to_owned(), player: None, span });
            self.modules.insert(name, (span, instance));
        }
        self.scope.rename(None);
    }

    fn instance(
        &mut self,
        body: &'a ModuleBody,
        bodies: &OrderedMap<&'a str, (Span, &'a ModuleBody)>,
    ) -> Compiled<ModuleInstance<'a>> {
        let (base, pairs) = match body {
            ModuleBody::Written(members) => return Ok(ModuleInstance { members, renaming: None }),
            ModuleBody::Renamed { base, renaming } => (base, renaming),
        };
        let members = match bodies.get(base.text.as_str()) {
            Some((_, ModuleBody::Written(members))) => members,
            Some(_) => return Err(self.error(base.span, "this module is a copy itself: rename the original")),
            None => return Err(self.unknown_module(base, bodies)),
        };
        let mut olds = FxHashMap::default();
        for (old, _) in pairs {
            if let Some(first) = olds.insert(&old.text, old.span) {
                self.scope.report(duplicate(format!("`{}` is renamed twice", old.text), first, old.span));
            }
        }
        self.scope.count_expanded(members.len(), base.span)?;
        let renaming = pairs.iter().map(|(old, new)| (old.text.as_str(), new)).collect();
        Ok(ModuleInstance { members, renaming: Some(Rc::new(renaming)) })
    }

    pub fn unknown_module<V>(&mut self, name: &Name, modules: &OrderedMap<&'a str, V>) -> Reported {
        let error = Diagnostic::error(format!("unknown module `{}`", name.text)).at(name.span);
        self.scope.report(error.suggest(&name.text, self.scope.candidates(modules)))
    }

    pub fn module(&mut self, name: &Name) -> Compiled<ModuleId> {
        self.modules.get_index_of(name.text.as_str()).ok_or_else(|| {
            let modules = std::mem::take(&mut self.modules);
            let reported = self.unknown_module(name, &modules);
            self.modules = modules;
            reported
        })
    }

    fn declare_variable(&mut self, written: &'a syntax::Variable, module: Option<ModuleId>) {
        let name = self.scope.renamed(&written.name);
        let ty = if matches!(written.domain, Domain::Bool) { Type::Bool } else { Type::Int };
        if self.scope.context.renaming.is_none() || name.span != written.name.span {
            self.scope.declare(name, Binding::Variable(self.model.variables.len(), ty));
        }
        let (name, span) = (name.text.clone(), name.span);
        let variable = Variable { name, ty, low: 0, high: 1, initial: 0, is_resolved: false, module, span };
        self.model.variables.push(variable);
    }

    pub fn check_modules(&mut self) {
        let init =
            self.tree.items.iter().find_map(|item| if let Item::Init(all) = item { Some(all.span) } else { None });
        let mut ids = 0..;
        for (global, id) in self.globals().zip(&mut ids) {
            let _ = self.check_variable(global, id, init);
        }
        for module in 0..self.modules.len() {
            let instance = self.modules[module].1.clone();
            self.scope.rename(instance.renaming.clone());
            for (variable, id) in instance.variables().zip(&mut ids) {
                let _ = self.check_variable(variable, id, init);
            }
            for member in instance.members {
                if let ModuleMember::Command(command) = member {
                    let command = self.command(command, module);
                    self.model.commands.push(command);
                }
            }
        }
        self.scope.rename(None);
        self.model.first_with_intervals =
            self.model.commands.iter().find(|own| own.has_intervals()).map(|own| own.span);
    }

    fn check_variable(&mut self, written: &'a syntax::Variable, id: VariableId, init: Option<Span>) -> Compiled<()> {
        let name = &self.scope.renamed(&written.name).text;
        let (low, high, least) = match &written.domain {
            Domain::Bool => (0, 1, 0),
            Domain::Int => (i32::MIN.into(), i32::MAX.into(), 0),
            Domain::Range(from, to) => {
                let (low, high) = (self.scope.integer(from), self.scope.integer(to));
                let (low, high) = (low?, high?);
                if low > high {
                    return Err(
                        self.error(from.span.to(to.span), format!("the range {low}..{high} of `{name}` is empty"))
                    );
                }
                (low, high, low)
            }
        };
        let mut initial = least;
        if let Some(value) = &written.initial {
            if let Some(block) = init {
                let error =
                    Diagnostic::error(format!("`{name}` has an initial value, but the model has an `init` block"));
                return Err(self.scope.report(error.at(value.span).secondary(block, "this gives the initial states")));
            }
            initial = self.scope.constant(value, self.model.variables[id].ty)?.integer().expect("an int or a bool");
        }
        let variable = &mut self.model.variables[id];
        (variable.low, variable.high, variable.initial) = (low as i32, high as i32, initial as i32);
        variable.is_resolved = true;
        Ok(())
    }

    /// Compiles a command. A guard or branch with an error is reported and left out, but the command stays, so that its
    /// actions are known and cause no further errors.
    fn command(&mut self, written: &'a syntax::Command, module: ModuleId) -> Command {
        let _ = self.check_action_count(&written.actions);
        let actions = written.actions.iter().map(|action| self.action(self.scope.renamed(&action.name))).collect();
        let directed = written.actions.iter().find(|action| action.direction.is_some());
        self.direction = self.direction.or(directed.map(|action| action.name.span));
        let guard = self.scope.expr(&written.guard, Type::Bool);
        Command {
            module,
            actions,
            is_output: directed.is_some_and(|action| matches!(action.direction, Some(Direction::Output))),
            guard: guard.unwrap_or(Expr::literal(ExprValue::Bool(false), written.guard.span)),
            branches: written.branches.iter().flat_map(|branch| self.branch(branch, module, written.span)).collect(),
            span: written.span,
        }
    }

    fn branch(&mut self, written: &'a syntax::Branch, module: ModuleId, span: Span) -> Compiled<Branch> {
        let probability = match &written.probability {
            Some(probability) => self.scope.branch_probability(probability),
            None => Ok(Expr::literal(ExprValue::Int(1), span)),
        };
        let upper = written.upper.as_ref().map(|upper| self.scope.branch_probability(upper)).transpose();
        let assignments = all(written.assignments.iter().map(|assignment| self.assignment(assignment, module)))?;
        let mut assigned = FxHashMap::default();
        for Assignment { variable, span, .. } in &assignments {
            if let Some(first) = assigned.insert(variable, *span) {
                let name = &self.model.variables[*variable].name;
                return Err(self.scope.report(duplicate(format!("this update assigns `{name}` twice"), first, *span)));
            }
        }
        let is_unchanged = |leaf: &ExprKind| match leaf {
            ExprKind::Primed(own) => self.model.variables[*own].module == Some(module) && !assigned.contains_key(own),
            _ => false,
        };
        if let Some(primed) = assignments.iter().find_map(|assignment| assignment.value.find_leaf(is_unchanged)) {
            let warning = Diagnostic::warning("this reads the new value of a variable that the update leaves as it is");
            self.scope.report(warning.at(primed.span).help(TWO_ASSIGNMENTS));
        }
        Ok(Branch { probability: probability?, upper: upper?, assignments })
    }

    fn assignment(&mut self, written: &'a syntax::Definition, module: ModuleId) -> Compiled<Assignment> {
        let variable = self.variable(self.scope.renamed(&written.name))?;
        let Variable { ref name, ty, module: owner, span, .. } = self.model.variables[variable];
        if let Some(owner) = owner.filter(|&owner| owner != module) {
            let (writer, owner) = (&self.model.modules[module].name, &self.model.modules[owner].name);
            let error = Diagnostic::error(format!("module `{writer}` cannot assign `{name}`"))
                .at(written.name.span)
                .secondary(span, format!("it belongs to `{owner}`"));
            return Err(self.scope.report(error.help("any module can assign a `global` variable")));
        }
        let value = self.scope.assigned(&written.value, ty)?;
        let primed = value.find_leaf(|leaf| matches!(leaf, ExprKind::Primed(_)));
        if let Some(primed) = primed.filter(|_| self.model.kind != ModelKind::Csg) {
            let error = Diagnostic::error("only the updates of a csg can read a primed variable");
            return Err(self.scope.report(error.at(primed.span).help(TWO_ASSIGNMENTS)));
        }
        Ok(Assignment { variable, value, span: written.name.span.to(written.value.span) })
    }

    pub fn variable(&mut self, name: &Name) -> Compiled<VariableId> {
        let error = match self.scope.names.get(name.text.as_str()) {
            Some(&(_, Binding::Variable(variable, _))) => return Ok(variable),
            Some(&(definition, _)) => {
                Diagnostic::error(format!("`{}` is no variable", name.text)).secondary(definition, "declared here")
            }
            None => Diagnostic::error(format!("unknown variable `{}`", name.text))
                .suggest(&name.text, self.scope.candidates(&self.scope.names)),
        };
        Err(self.scope.report(error.at(name.span)))
    }
}
