//! The choices of every model type but a csg, by PRISM's parallel composition: a choice is one enabled command from
//! each module that takes part in a synchronisation. All choices of a state belong to one player; in a dtmc they are
//! mixed uniformly.

use index_vec::index_vec;
use rustc_hash::FxHashMap;

use super::guards::CommandId;
use super::plan::{FiringPlan, MAX_CHOICES, Planner, too_many_choices};
use crate::diagnostic::Diagnostic;
use crate::explore::Event;
use crate::explore::odometer::advance;
use crate::game::{ActionId, Commands, JointMove, Move, PlayerId};
use crate::program::{Command, ModelKind, Port, Synchronisation};

impl Planner<'_> {
    pub fn interleaved(&mut self, enabled: &[CommandId]) -> Result<FiringPlan, Diagnostic> {
        let mut at_port: FxHashMap<Port, Vec<CommandId>> = FxHashMap::default();
        for &command in enabled {
            at_port.entry(self.command(command).port()).or_default().push(command);
        }
        let mut started: Vec<usize> =
            at_port.keys().filter_map(|port| self.starting.get(port)).flatten().copied().collect();
        started.sort_unstable();
        let (mut plan, mut sources) = (FiringPlan::default(), Vec::new());
        for synchronisation in started.into_iter().map(|index| &self.model.synchronisations[index]) {
            let ports: Option<Vec<_>> = synchronisation.ports.iter().map(|port| at_port.get(port)).collect();
            let Some(ports) = ports else { continue };
            let (mut picks, first) = (vec![0; ports.len()], self.command(ports[0][0]));
            if ports.iter().fold(1, |ways, port| port.len().saturating_mul(ways)) > MAX_CHOICES - plan.firings.len() {
                return Err(too_many_choices(first));
            }
            sources.push((synchronisation, first));
            loop {
                plan.push(0, synchronisation.action, ports.iter().zip(&picks).map(|(port, &pick)| port[pick]));
                if !advance(&mut picks, |place| ports[place].len()) {
                    break;
                }
            }
        }
        if self.model.kind == ModelKind::Dtmc {
            let alternatives = plan.firings.iter().map(|firing| Vec::from_iter(firing.action)).collect();
            let tag = self.tags.without_commands(JointMove::default(), alternatives);
            plan.firings.iter_mut().for_each(|firing| firing.tag = tag);
            return Ok(plan);
        }
        let owner = self.owner(&sources, plan.firings.len())?;
        for alike in plan.firings.chunk_by_mut(|a, b| a.action == b.action) {
            let (action, mut moves) = (alike[0].action, index_vec![Move::Idle; self.model.players.len()]);
            moves[owner] = action.map_or(Move::Unnamed, Move::Named);
            let event =
                self.tags.event(Event { moves: moves.into_boxed_slice(), alternatives: vec![Vec::from_iter(action)] });
            for firing in alike {
                let commands = self.actions_taken(&plan.commands[firing.commands.clone()], action);
                firing.tag = self.tags.tag(event, commands);
            }
        }
        Ok(plan)
    }

    /// The command actions of a choice with this `label`, in which `commands` fire.
    fn actions_taken(&self, commands: &[CommandId], label: Option<ActionId>) -> Commands {
        let of_command = |&command: &CommandId| {
            let module = self.command(command).module;
            let any = self.model.command_actions.any_unlabelled(module).filter(|_| label.is_none());
            self.model.command_actions.of_command(module, command as usize).into_iter().chain(any)
        };
        commands.iter().flat_map(of_command).collect()
    }

    /// The one player that has choices in this state. It also gets the choices that belong to nobody. `sources` has
    /// each enabled synchronisation with one of its commands, for error messages.
    fn owner(&self, sources: &[(&Synchronisation, &Command)], choices: usize) -> Result<PlayerId, Diagnostic> {
        let mut owned = sources.iter().filter_map(|(source, command)| Some((source.owner?, command.span)));
        let Some((owner, first)) = owned.next() else {
            if choices <= 1 {
                return Ok(PlayerId::new(0));
            }
            let mut error = Diagnostic::error("a state has several choices, but none belongs to a player");
            error.secondary.extend(sources.get(1).map(|(_, other)| (other.span, "nor does this".to_owned())));
            let error = error.at(sources[0].1.span).label("this belongs to nobody");
            return Err(error.help("a `player` block lists actions, as `[a]`, and modules for their `[]` commands"));
        };
        let Some((other, second)) = owned.find(|&(other, _)| other != owner) else { return Ok(owner) };
        let choice_of = |player: PlayerId| format!("a choice of `{}`", self.model.players[player]);
        Err(Diagnostic::error("two players have choices in one state of a turn-based game")
            .at(second)
            .label(choice_of(other))
            .secondary(first, choice_of(owner))
            .help("make the guards exclusive, or write a `csg`, in which players move at once"))
    }
}
