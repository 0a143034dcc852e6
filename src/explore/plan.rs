//! Which choices a set of enabled commands makes up, and whose they are.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use index_vec::index_vec;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::guards::CommandId;
use crate::diagnostic::Diagnostic;
use crate::game::{ActionId, JointMove, Move, PlayerId};
use crate::number::Rational;
use crate::program::{Command, Model, ModelKind, Port, Synchronisation};

pub const MAX_CHOICES: usize = 250_000;

/// What happens in a choice, whatever its outcome.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Event {
    pub moves: JointMove,
    /// The actions of equally likely alternatives: several only in a dtmc, and none in a deadlock.
    pub alternatives: Vec<Vec<ActionId>>,
}

impl Event {
    pub fn is_deadlock(&self) -> bool {
        self.alternatives.is_empty()
    }

    pub fn actions(&self) -> impl Iterator<Item = ActionId> {
        self.alternatives.iter().flatten().copied()
    }

    /// How much of an action reward with this list it earns.
    pub fn share(&self, kind: ModelKind, list: &[ActionId]) -> Rational {
        let earns = |actions: &&Vec<ActionId>| match kind {
            ModelKind::Csg => list.iter().all(|action| actions.contains(action)),
            _ => list == *actions,
        };
        Rational::from(self.alternatives.iter().filter(earns).count()) / Rational::from(self.alternatives.len().max(1))
    }
}

/// Commands that fire together.
pub struct Firing {
    pub event: u32,
    /// Tells the alternatives of a dtmc apart.
    pub action: Option<ActionId>,
    pub commands: Range<usize>,
}

#[derive(Default)]
pub struct Plan {
    pub firings: Vec<Firing>,
    pub commands: Vec<CommandId>,
}

impl Plan {
    pub fn push(&mut self, event: u32, action: Option<ActionId>, commands: impl IntoIterator<Item = CommandId>) {
        let start = self.commands.len();
        self.commands.extend(commands);
        self.firings.push(Firing { event, action, commands: start..self.commands.len() });
    }
}

pub struct Planner<'m> {
    pub model: &'m Model,
    pub events: IndexSet<Event, FxBuildHasher>,
    pub ever_enabled: FixedBitSet,
    pub warnings: IndexSet<Diagnostic, FxBuildHasher>,
    /// The synchronisations whose first port this is.
    starting: FxHashMap<Port, Vec<usize>>,
}

/// Steps to the next way of picking one of `count(i)` things at each place `i`; false after the last.
#[inline]
pub fn advance(picks: &mut [usize], count: impl Fn(usize) -> usize) -> bool {
    for (place, pick) in picks.iter_mut().enumerate().rev() {
        *pick += 1;
        if *pick < count(place) {
            return true;
        }
        *pick = 0;
    }
    false
}

pub fn too_many_choices(command: &Command) -> Diagnostic {
    Diagnostic::error(format!("a state has more than {MAX_CHOICES} choices"))
        .at(command.span)
        .label("with this command")
}

impl<'m> Planner<'m> {
    pub fn new(model: &'m Model) -> Self {
        let mut starting: FxHashMap<Port, Vec<usize>> = FxHashMap::default();
        for (index, synchronisation) in model.synchronisations.iter().enumerate() {
            starting.entry(synchronisation.ports[0]).or_default().push(index);
        }
        let ever_enabled = FixedBitSet::with_capacity(model.commands.len());
        Planner { model, events: IndexSet::default(), ever_enabled, warnings: IndexSet::default(), starting }
    }

    pub fn command(&self, command: CommandId) -> &'m Command {
        &self.model.commands[command as usize]
    }

    pub fn event(&mut self, moves: JointMove, alternatives: Vec<Vec<ActionId>>) -> u32 {
        self.events.insert_full(Event { moves, alternatives }).0 as u32
    }

    /// A deadlock gets one choice in which nothing fires.
    pub fn plan(&mut self, enabled: &[CommandId]) -> Result<Plan, Diagnostic> {
        self.ever_enabled.extend(enabled.iter().map(|&command| command as usize));
        let mut plan =
            if self.model.kind == ModelKind::Csg { self.concurrent(enabled) } else { self.in_turn(enabled) }?;
        if plan.firings.is_empty() {
            plan.push(self.event(self.model.players.iter().map(|_| Move::Idle).collect(), Vec::new()), None, []);
        }
        Ok(plan)
    }

    fn in_turn(&mut self, enabled: &[CommandId]) -> Result<Plan, Diagnostic> {
        let mut at_port: FxHashMap<Port, Vec<CommandId>> = FxHashMap::default();
        for &command in enabled {
            at_port.entry(self.command(command).port()).or_default().push(command);
        }
        let mut started: Vec<usize> =
            at_port.keys().filter_map(|port| self.starting.get(port)).flatten().copied().collect();
        started.sort_unstable();
        let (mut plan, mut sources) = (Plan::default(), Vec::new());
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
            let event = self.event(JointMove::default(), alternatives);
            plan.firings.iter_mut().for_each(|firing| firing.event = event);
            return Ok(plan);
        }
        let owner = self.owner(&sources, plan.firings.len())?;
        for firing in &mut plan.firings {
            let mut moves = index_vec![Move::Idle; self.model.players.len()];
            moves[owner] = firing.action.map_or(Move::Unnamed, Move::Named);
            firing.event = self.event(moves.into_boxed_slice(), vec![Vec::from_iter(firing.action)]);
        }
        Ok(plan)
    }

    /// The one player that has choices here. It also gets those of nobody.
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
