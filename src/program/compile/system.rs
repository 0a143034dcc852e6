//! Parallel composition, with the CSP operators of PRISM's `system` block. The block, or the default composition if
//! there is none, is reduced to a flat list of [`Synchronisation`]s, so that exploration need not know the operators.

use rustc_hash::FxHashSet;

use super::compiler::Compiler;
use crate::diagnostic::{Diagnostic, Span};
use crate::game::ActionId;
use crate::program::typing::{Compiled, OrderedMap, Reported, all, duplicate, insert};
use crate::program::{Command, ModelKind, Port, Subsystem, Synchronisation};
use crate::syntax::{Item, MAX_DEPTH, Name, Shared, System, SystemKind, too_deep};

/// A limit on the number of synchronisations times the modules that take part in each.
const MAX_PORTS: usize = 10_000_000;

/// The meaning of a `system` expression: for each action of its alphabet, and for `None`, the sets of ports that can
/// perform it together.
type Process = OrderedMap<Option<ActionId>, Vec<Vec<Port>>>;

struct Composer<'c, 'a> {
    compiler: &'c mut Compiler<'a>,
    /// The named `system` blocks that have not been used yet.
    named: OrderedMap<&'a str, (Span, &'a System)>,
    /// For each module, its own process and the place where the block has used it.
    modules: Vec<(Process, Option<Span>)>,
    subsystems: Vec<Subsystem>,
    depth: u32,
    /// How many ports composition has added so far, which [`MAX_PORTS`] limits.
    ports: usize,
}

fn synchronisations(process: Process) -> Vec<Synchronisation> {
    let each =
        |(action, ways): (_, Vec<_>)| ways.into_iter().map(move |ports| Synchronisation { action, ports, owner: None });
    process.into_iter().flat_map(each).collect()
}

impl Compiler<'_> {
    pub fn check_system(&mut self) {
        let (mut named, mut top) = (OrderedMap::default(), None);
        for item in &self.tree.items {
            let Item::System { name, body } = item else { continue };
            let error = match name {
                _ if self.model.kind == ModelKind::Csg => {
                    Some(Diagnostic::error("a csg has no `system` block: its modules all move at once").at(body.span))
                }
                Some(name) => insert(&mut named, name.text.as_str(), name, body),
                None => {
                    top.replace(body).map(|first| duplicate("only one `system` can be unnamed", first.span, body.span))
                }
            };
            self.scope.repeat(error);
        }
        if self.model.kind == ModelKind::Csg {
            return;
        }
        let mut modules = vec![(Process::default(), None); self.model.modules.len()];
        for port in self.model.commands.iter().map(Command::port) {
            modules[port.0].0.entry(port.1).or_insert_with(|| vec![vec![port]]);
        }
        let top = top.or(named.first().map(|(_, &(_, body))| body));
        let mut composer = Composer { compiler: self, named, modules, subsystems: Vec::new(), depth: 0, ports: 0 };
        let (process, subsystems) = (composer.whole(top), composer.subsystems);
        self.model.synchronisations = process.map(synchronisations).unwrap_or_default();
        if self.direction.is_some() {
            self.model.subsystems = subsystems;
        }
    }
}

impl<'a> Composer<'_, 'a> {
    fn whole(&mut self, top: Option<&'a System>) -> Compiled<Process> {
        let Some(top) = top else {
            let modules = self.modules.drain(..).map(|(process, _)| process).collect();
            return self.parallel(modules, None, self.compiler.model_type_span());
        };
        let process = self.process(top, true)?;
        let Some(unused) = self.modules.iter().position(|(_, used)| used.is_none()) else { return Ok(process) };
        let module = &self.compiler.model.modules[unused];
        let error = Diagnostic::error(format!("the `system` block leaves out the module `{}`", module.name));
        Err(self.compiler.scope.report(error.at(top.span).secondary(module.span, "declared here")))
    }

    /// The process of an expression. `is_top` says that only parallel operators lie between it and the top of the
    /// block: a named block there is a subsystem.
    fn process(&mut self, written: &'a System, is_top: bool) -> Compiled<Process> {
        if self.depth > MAX_DEPTH {
            return Err(self.compiler.scope.report(too_deep(written.span)));
        }
        self.depth += 1;
        let process = self.process_of_kind(written, is_top);
        self.depth -= 1;
        process
    }

    fn process_of_kind(&mut self, written: &'a System, is_top: bool) -> Compiled<Process> {
        match &written.kind {
            SystemKind::Module(name) => {
                let (process, used) = &mut self.modules[self.compiler.module(name)?];
                match used.replace(name.span) {
                    Some(first) => {
                        Err(self.compiler.scope.report(duplicate("this module is used twice", first, name.span)))
                    }
                    None => Ok(std::mem::take(process)),
                }
            }
            SystemKind::Subsystem(name) => {
                let Some((_, body)) = self.named.swap_remove(name.text.as_str()) else {
                    let message = format!("there is no `system \"{}\"`, or it is used twice", name.text);
                    return Err(self.compiler.error(name.span, message));
                };
                let process = self.process(body, false)?;
                if is_top {
                    let synchronisations = synchronisations(process.clone());
                    self.subsystems.push(Subsystem { name: name.text.clone(), synchronisations });
                }
                Ok(process)
            }
            SystemKind::Parallel(shared, parts) => {
                let parts = all(parts.iter().map(|part| self.process(part, is_top)))?;
                let shared = match shared {
                    Shared::Common => None,
                    Shared::Only(names) => Some(self.actions(names)?),
                };
                self.parallel(parts, shared, written.span)
            }
            SystemKind::Hide(inner, names) => {
                let (process, hidden) = (self.process(inner, false)?, self.actions(names)?);
                Ok(relabelled(process, |action| Some(action).filter(|action| !hidden.contains(action))))
            }
            SystemKind::Rename(inner, pairs) => {
                let (process, mut renaming) = (self.process(inner, false)?, OrderedMap::default());
                for (old, new) in pairs {
                    let (from, to) = (self.compiler.known_action(old)?, self.compiler.action(new));
                    if let Some((first, _)) = renaming.insert(from, (old.span, to)) {
                        self.compiler.scope.report(duplicate(
                            format!("`{}` is renamed twice", old.text),
                            first,
                            old.span,
                        ));
                    }
                }
                Ok(relabelled(process, |action| Some(renaming.get(&action).map_or(action, |&(_, to)| to))))
            }
            SystemKind::Error => Err(Reported),
        }
    }

    fn actions(&mut self, names: &[Name]) -> Compiled<FxHashSet<ActionId>> {
        Ok(all(names.iter().map(|name| self.compiler.known_action(name)))?.into_iter().collect())
    }

    /// Composes `parts` in parallel. They synchronise on the `shared` actions or, if that is `None`, on those that they
    /// have in common.
    fn parallel(&mut self, parts: Vec<Process>, shared: Option<FxHashSet<ActionId>>, span: Span) -> Compiled<Process> {
        let mut whole = Process::default();
        for mut part in parts {
            // A part that never performs a shared action blocks it, so it gets the action with no way to perform it.
            for &action in shared.iter().flatten() {
                part.entry(Some(action)).or_default();
            }
            for (action, ways) in part {
                let is_shared = action.is_some_and(|action| shared.as_ref().is_none_or(|only| only.contains(&action)));
                let Some(others) = whole.get_mut(&action).filter(|_| is_shared) else {
                    whole.entry(action).or_default().extend(ways);
                    continue;
                };
                let ports = |ways: &[Vec<Port>]| ways.iter().map(Vec::len).sum::<usize>();
                self.ports +=
                    ports(others) * ways.len().saturating_sub(1) + ports(&ways) * others.len().saturating_sub(1);
                if self.ports > MAX_PORTS {
                    let error = Diagnostic::error("the modules can move together in too many ways").at(span);
                    let note = format!("the ways, times the modules that take part in each, may come to {MAX_PORTS}");
                    return Err(self.compiler.scope.report(error.note(note)));
                } else if let [only] = &ways[..] {
                    others.iter_mut().for_each(|ports| ports.extend(only));
                } else {
                    *others = (others.iter().flat_map(|a| ways.iter().map(move |b| [&a[..], b].concat()))).collect();
                }
            }
        }
        Ok(whole)
    }
}

fn relabelled(process: Process, label: impl Fn(ActionId) -> Option<ActionId>) -> Process {
    let mut result = Process::default();
    for (action, ways) in process {
        result.entry(action.and_then(&label)).or_default().extend(ways);
    }
    result
}
