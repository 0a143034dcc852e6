//! The product of a model's subsystems, as an ordinary turn-based game (Basset, Kwiatkowska, Wiltsche 2014).
//!
//! A subsystem is *active* while player 1 is to move in it. At most one is active at a time, and it takes part in the
//! next move. A subsystem in *normal form* becomes active only by one of its unlabelled commands. Any other subsystem
//! gets an extra silent move of player 2 that activates it, and a Boolean variable that records this.

use super::{
    Assignment, Branch, Command, Expr, ExprKind, ExprValue, Model, Module, Port, Subsystem, Synchronisation, Type,
    Variable,
};
use crate::diagnostic::Span;
use crate::game::{ActionId, PlayerId};
use crate::syntax::Identifiers;

impl Model {
    /// The condition under which the subsystem at `index` has an output enabled.
    fn has_output(&self, index: usize, span: Span) -> Expr {
        let enabled = |&port: &Port| {
            let commands = self.commands.iter().filter(|command| command.port() == port);
            Expr::or(commands.map(|command| command.guard.clone()).collect(), span)
        };
        let outputs =
            self.subsystems[index].synchronisations.iter().filter(|each| each.owner == Some(PlayerId::new(0)));
        Expr::or(outputs.map(|each| Expr::and(each.ports.iter().map(enabled).collect(), span)).collect(), span)
    }

    /// Adds a module with one command, and returns its port. A synchronisation that includes this port happens only
    /// where `guard` holds, and makes the `assignments`.
    fn add_scheduler_command(&mut self, action: Option<ActionId>, guard: Expr, assignments: Vec<Assignment>) -> Port {
        let (module, span) = (self.modules.len(), guard.span);
        let branches = vec![Branch { probability: Expr::literal(ExprValue::Int(1), span), upper: None, assignments }];
        self.modules.push(Module { name: "scheduler".into(), player: None, span });
        self.commands.push(Command {
            module,
            actions: Vec::from_iter(action),
            is_output: false,
            guard,
            branches,
            span,
        });
        (module, action)
    }

    /// The product of the subsystems. `in_normal_form` says for each whether only its unlabelled commands lead to
    /// states of player 1.
    pub fn product(&self, in_normal_form: &[bool]) -> Model {
        // The added commands share the span of a written one, which keeps them out of the warning about commands that
        // are never enabled.
        let span = self.commands.first().map_or(self.modules[0].span, |command| command.span);
        let mut product = Model { subsystems: Vec::new(), synchronisations: Vec::new(), ..self.clone() };
        let outputs: Vec<Expr> = (0..in_normal_form.len()).map(|index| self.has_output(index, span)).collect();
        let mut names: Identifiers = self.variables.iter().map(|variable| variable.name.clone()).collect();
        let mut flag = |(subsystem, &in_normal_form): (&Subsystem, &bool)| {
            let name = names.add(&format!("{}_active", subsystem.name));
            let variable =
                Variable { name, ty: Type::Bool, low: 0, high: 1, initial: 0, is_resolved: true, module: None, span };
            product.variables.extend((!in_normal_form).then_some(variable));
            (!in_normal_form).then(|| product.variables.len() - 1)
        };
        let flags: Vec<Option<usize>> = self.subsystems.iter().zip(in_normal_form).map(&mut flag).collect();
        let read = |flag: usize| Expr::new(ExprKind::Variable(flag), Type::Bool, span);
        let write = |variable, value| Assignment { variable, value: Expr::literal(ExprValue::Bool(value), span), span };
        let active: Vec<Expr> =
            flags.iter().zip(&outputs).map(|(flag, output)| flag.map_or(output.clone(), read)).collect();
        if let Some(initial) = product.initial.take() {
            let idle = flags.iter().flatten().map(|&flag| read(flag).negated());
            product.initial = Some(Expr::and([initial].into_iter().chain(idle).collect(), span));
        }

        for whole in &self.synchronisations {
            let (mut conditions, mut resets) = (Vec::new(), Vec::new());
            for (index, subsystem) in self.subsystems.iter().enumerate() {
                let takes_part = subsystem.synchronisations.iter().any(|own| whole.ports.contains(&own.ports[0]));
                match flags[index] {
                    _ if !takes_part => conditions.push(active[index].negated()),
                    Some(flag) => {
                        conditions.push(Expr::or(vec![read(flag), outputs[index].negated()], span));
                        resets.push(write(flag, false));
                    }
                    None => {}
                }
            }
            let mut whole = whole.clone();
            whole.ports.push(product.add_scheduler_command(whole.action, Expr::and(conditions, span), resets));
            product.synchronisations.push(whole);
        }
        // The silent move gets a name, so that it does not earn the rewards of unlabelled commands.
        let action = Some(product.actions.next_idx());
        product.actions.push("τ".into());
        for (flag, output) in flags.iter().zip(&outputs).filter_map(|(flag, output)| Some(((*flag)?, output))) {
            let guard = Expr::and(active.iter().map(Expr::negated).chain([output.clone()]).collect(), span);
            let ports = vec![product.add_scheduler_command(action, guard, vec![write(flag, true)])];
            product.synchronisations.push(Synchronisation { action, ports, owner: Some(PlayerId::new(1)) });
        }
        product
    }
}
