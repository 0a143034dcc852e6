//! Works out the players, and who owns each module, action and choice.

use index_vec::index_vec;
use rustc_hash::{FxHashMap, FxHashSet};

use super::compiler::Compiler;
use crate::diagnostic::{Diagnostic, Span};
use crate::game::{ActionId, PlayerId};
use crate::program::typing::{OrderedMap, duplicate, insert};
use crate::program::{Command, ModelKind, PlayerBlock, Port, Synchronisation};
use crate::syntax::{self, Item, Owned};

const CSG_OWNERSHIP: &str = "in a csg a player lists modules, and owns the first action of each command in them";

/// For some actions, the owner and the place that makes it so.
type ActionOwners = FxHashMap<ActionId, (PlayerId, Span)>;

impl<'a> Compiler<'a> {
    pub fn check_players(&mut self) {
        let items = self.tree.items.iter();
        let blocks: Vec<_> =
            items.filter_map(|item| if let Item::Player(it) = item { Some(it) } else { None }).collect();
        let kind = self.model.kind;
        let is_game = matches!(kind, ModelKind::Csg | ModelKind::Smg);
        if let Some(span) = self.direction.filter(|_| kind != ModelKind::Smg || !blocks.is_empty()) {
            self.error(span, "only an smg without `player` blocks has inputs and outputs");
        }
        match blocks.first() {
            Some(_) if is_game => {
                let owners = self.declare_players(&blocks);
                if kind == ModelKind::Csg {
                    return self.assign_first_actions(&owners);
                }
                let modules = self.model.modules.clone();
                self.assign_choices(|each| match each.action {
                    Some(action) => owners.get(&action).map(|&(player, _)| player),
                    None => modules[each.ports[0].0].player,
                });
            }
            None if is_game && self.direction.is_some() => {
                self.model.players = index_vec!["1".into(), "2".into()];
                let outputs = self.model.commands.iter().filter(|command| command.is_output);
                let outputs: FxHashSet<Port> = outputs.map(Command::port).collect();
                self.assign_choices(|each| {
                    Some(PlayerId::new(usize::from(!each.ports.iter().any(|port| outputs.contains(port)))))
                });
            }
            None if is_game => {
                let error = Diagnostic::error(format!("this {kind} has no players")).at(self.model_type_span());
                self.scope.report(error.help("declare each as `player NAME module, … endplayer`"));
            }
            block => {
                if let Some(block) = block {
                    let error =
                        Diagnostic::error(format!("this {kind} cannot have `player` blocks")).at(block.name.span);
                    self.scope.report(error.help("begin the file with `csg` or `smg` to make it a game"));
                }
                let only = (kind != ModelKind::Dtmc).then_some(PlayerId::new(0));
                self.model.players.extend(only.map(|_| "1".to_owned()));
                self.assign_choices(|_| only);
            }
        }
    }

    /// Declares the players and gives them their modules. Returns the owners of the actions that the blocks list.
    fn declare_players(&mut self, blocks: &[&'a syntax::Player]) -> ActionOwners {
        let (mut names, mut owners, mut listed) =
            (OrderedMap::default(), ActionOwners::default(), FxHashMap::default());
        for block in blocks {
            self.scope.repeat(insert(&mut names, &block.name.text, &block.name, ()));
            let player = self.model.players.push(block.name.text.clone());
            let mut own = PlayerBlock { modules: Vec::new(), actions: Vec::new(), span: block.name.span };
            for owned in &block.owns {
                let (name, first) = match owned {
                    Owned::Module(name) => {
                        let Ok(module) = self.module(name) else { continue };
                        self.model.modules[module].player = Some(player);
                        own.modules.push(module);
                        (name, listed.insert(module, name.span))
                    }
                    Owned::Action(name) => {
                        if !self.actions.contains_key(name.text.as_str()) {
                            let warning = Diagnostic::warning(format!("no command has the action `{}`", name.text));
                            let known = self.scope.candidates(&self.actions);
                            self.scope.report(warning.at(name.span).suggest(&name.text, known));
                        }
                        let action = self.action(name);
                        own.actions.push(action);
                        (name, owners.insert(action, (player, name.span)).map(|(_, span)| span))
                    }
                };
                let twice = first.map(|first| duplicate(format!("`{}` is listed twice", name.text), first, name.span));
                self.scope.repeat(twice);
            }
            self.model.player_blocks.push(own);
        }
        owners
    }

    /// Gives each synchronisation its `owner`, and each player its actions. A choice without an owner goes to whoever
    /// owns the state, so its action counts for every player.
    fn assign_choices(&mut self, owner: impl Fn(&Synchronisation) -> Option<PlayerId>) {
        let model = &mut self.model;
        model.actions_of = index_vec![Vec::new(); model.players.len()];
        let parts = model.subsystems.iter_mut().flat_map(|subsystem| &mut subsystem.synchronisations);
        for each in model.synchronisations.iter_mut().chain(parts) {
            each.owner = owner(each);
            let choosers = match each.owner {
                Some(owner) => &mut model.actions_of[owner..=owner],
                None => &mut model.actions_of[..],
            };
            for actions in choosers {
                actions.extend(each.action);
            }
        }
        for actions in &mut model.actions_of {
            actions.sort_unstable();
            actions.dedup();
        }
    }

    /// In a csg, a player owns the first action of each command in its modules. As in PRISM-games, the actions that are
    /// `listed` in its block change nothing; they are only checked against this.
    fn assign_first_actions(&mut self, listed: &ActionOwners) {
        let (model, mut action_owners) = (&mut self.model, ActionOwners::default());
        let name = |action: ActionId| self.actions.get_index(action.index()).expect("an action").0;
        for command in &model.commands {
            let Some(player) = model.modules[command.module].player else { continue };
            let Some(&head) = command.actions.first() else {
                let error = Diagnostic::error("a command in a player's module needs an action").at(command.span);
                self.scope.report(error.note("in a csg, `[]` is for modules that belong to no player"));
                continue;
            };
            let (owner, first) = *action_owners.entry(head).or_insert((player, command.span));
            if owner != player {
                let error = Diagnostic::error(format!("two players have the action `{}`", name(head)))
                    .at(command.span)
                    .label(format!("`{}` has it here", model.players[player]))
                    .secondary(first, format!("`{}` has it here", model.players[owner]));
                self.scope.report(error.help("to react to another's action, list it after your own: `[mine,theirs]`"));
            }
        }
        for (action, &(player, span)) in listed {
            if let Some(&(owner, first)) = action_owners.get(action).filter(|head| head.0 != player) {
                let (action, owner, player) = (name(*action), &model.players[owner], &model.players[player]);
                let warning = Diagnostic::warning(format!("`{action}` is an action of `{owner}`, not of `{player}`"));
                self.scope.report(warning.at(span).secondary(first, "it is played here").note(CSG_OWNERSHIP));
            }
        }
        for command in &model.commands {
            for &action in command.actions.iter().filter(|action| !action_owners.contains_key(action)) {
                let message = format!("`{}` is no player's action", name(action));
                let is_independent = model.modules[command.module].player.is_none();
                let problem = if is_independent { Diagnostic::error(message) } else { Diagnostic::warning(message) };
                let problem = problem.at(command.span).suggest(name(action), self.scope.candidates(&self.actions));
                self.scope.report(problem.note(CSG_OWNERSHIP));
            }
        }
        model.actions_of = index_vec![Vec::new(); model.players.len()];
        for action in (0..self.actions.len()).map(ActionId::new) {
            if let Some(&(player, _)) = action_owners.get(&action) {
                model.actions_of[player].push(action);
            }
        }
    }
}
