//! The choices of a concurrent game, as in PRISM-games: each player picks an action, and for each joint action every
//! module fires the enabled command whose list of actions matches it best.

use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use super::guards::CommandId;
use super::plan::{FiringPlan, MAX_CHOICES, Planner, too_many_choices};
use crate::diagnostic::Diagnostic;
use crate::explore::describe::bracketed;
use crate::explore::odometer::advance;
use crate::game::{ActionId, Move, PlayerId};

impl Planner<'_> {
    pub fn concurrent(&mut self, enabled: &[CommandId]) -> Result<FiringPlan, Diagnostic> {
        self.check_lists(enabled)?;
        let mut by_head: FxHashMap<Option<ActionId>, Vec<CommandId>> = FxHashMap::default();
        let mut options: IndexVec<PlayerId, Vec<ActionId>> = index_vec![Vec::new(); self.model.players.len()];
        for &id in enabled {
            let (module, head) = self.command(id).port();
            by_head.entry(head).or_default().push(id);
            if let Some(player) = self.model.modules[module].player {
                options[player].extend(head);
            }
        }
        for actions in &mut options {
            actions.sort_unstable();
            actions.dedup();
        }
        if options.iter().fold(1, |joint, actions| actions.len().max(1).saturating_mul(joint)) > MAX_CHOICES {
            return Err(too_many_choices(self.command(enabled[0])));
        }
        let (mut plan, mut picks, mut dropped) = (FiringPlan::default(), vec![0; options.len()], Vec::new());
        loop {
            let chosen = || options.iter().zip(&picks).map(|(actions, &pick)| actions.get(pick).copied());
            let joint: Vec<ActionId> = chosen().flatten().collect();
            let heads = joint.iter().copied().map(Some).chain([None]);
            let fired = self.best_matches(heads.filter_map(|head| by_head.get(&head)).flatten().copied(), &joint)?;
            let acts = |player| fired.iter().any(|&id| self.player_of(id) == Some(player));
            if let Some((player, head)) =
                options.indices().zip(chosen()).find(|&(player, head)| head.is_some() && !acts(player))
            {
                let own = by_head[&head].iter().find(|&&id| self.player_of(id) == Some(player));
                dropped.push((joint, *own.expect("the command that gave this move")));
            } else if !fired.is_empty() {
                let moves = chosen().map(|action| action.map_or(Move::Idle, Move::Named)).collect();
                plan.push(self.tags.without_commands(moves, vec![joint]), None, fired);
            }
            if !advance(&mut picks, |player| options[player].len()) {
                break;
            }
        }
        // A joint action for which some player has no matching command was dropped. The rest must still be all
        // combinations of the players' remaining moves.
        let taken: FxHashSet<ActionId> = (plan.firings.iter().filter(|_| !dropped.is_empty()))
            .flat_map(|firing| self.tags.event_of(firing.tag).actions())
            .collect();
        for (index, (joint, command)) in dropped.iter().enumerate() {
            let (list, span) = (bracketed(self.model, joint.iter().copied()), self.command(*command).span);
            if joint.iter().all(|action| taken.contains(action)) {
                return Err(Diagnostic::error(format!("no command says what the joint action {list} does"))
                    .at(span)
                    .label("this does not match it")
                    .note("each of these moves is possible in this state, so they must be possible together"));
            } else if index == 0 {
                let warning =
                    Diagnostic::warning(format!("the joint action {list} is dropped where no command matches it"));
                self.warnings.insert(warning.at(span).label("this does not match it"));
            }
        }
        Ok(plan)
    }

    fn player_of(&self, command: CommandId) -> Option<PlayerId> {
        self.model.modules[self.command(command).module].player
    }

    /// Refuses an enabled command that lists two actions of one player, and two with the same list in one module.
    fn check_lists(&self, enabled: &[CommandId]) -> Result<(), Diagnostic> {
        let mut seen = FxHashMap::default();
        for command in enabled.iter().map(|&id| self.command(id)) {
            let mut list = command.actions.clone();
            list.sort_unstable();
            list.dedup();
            for (player, own) in self.model.actions_of.iter_enumerated().filter(|_| list.len() > 1) {
                if list.iter().filter(|action| own.binary_search(action).is_ok()).count() > 1 {
                    let error = format!("this command lists two actions of `{}`", self.model.players[player]);
                    return Err(Diagnostic::error(error).at(command.span).note("a player takes one action at a time"));
                }
            }
            if let Some(first) = seen.insert((command.module, list), command.span) {
                let (module, list) = (&self.model.modules[command.module].name, command.actions.iter().copied());
                let error = format!("module `{module}` has two enabled commands for {}", bracketed(self.model, list));
                let error = Diagnostic::error(error).at(command.span).secondary(first, "this is enabled too");
                return Err(error.help("in a csg only players choose: make the guards exclusive, or use two actions"));
            }
        }
        Ok(())
    }

    /// The commands that fire for the `joint` action: for each module, the candidate all of whose actions are in
    /// `joint` and that no other such candidate overrides.
    fn best_matches(
        &self,
        candidates: impl Iterator<Item = CommandId>,
        joint: &[ActionId],
    ) -> Result<Vec<CommandId>, Diagnostic> {
        let list = |id| &self.command(id).actions;
        let mut matches: Vec<_> = candidates.filter(|&id| list(id).iter().all(|each| joint.contains(each))).collect();
        matches.sort_unstable();
        let overrides = |a, b| list(a).len() > list(b).len() && list(b).first().is_none_or(|head| *head == list(a)[0]);
        let best_of = |module: &[CommandId]| {
            let mut left = module.iter().copied().filter(|&id| !module.iter().any(|&other| overrides(other, id)));
            let best = left.next().expect("a longest list");
            let Some(other_best) = left.next().map(|id| self.command(id)) else { return Ok(best) };
            let (name, joint) =
                (&self.model.modules[other_best.module].name, bracketed(self.model, joint.iter().copied()));
            Err(Diagnostic::error(format!("two commands of module `{name}` match the joint action {joint}"))
                .at(other_best.span)
                .secondary(self.command(best).span, "this matches too")
                .note("a longer list overrides a shorter one only if both begin with the same action"))
        };
        matches.chunk_by(|&a, &b| self.command(a).module == self.command(b).module).map(best_of).collect()
    }
}
