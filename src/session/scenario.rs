//! What `nsg simulate` and `nsg export` are about: one model, some strategies for its players to follow, and at most
//! one property. The timeout is for the whole task, from loading on.

use std::path::PathBuf;
use std::sync::Arc;

use super::pipeline::{BuildExtent, LoadFailure, Session};
use crate::budget::Budget;
use crate::check::{
    Context, ExportedMdp, Job, NamedStrategy, PolicyTable, ProfileTable, Settings, export, named_lists,
};
use crate::diagnostic::{Diagnostic, listing};
use crate::explore::{Failure, Spaces};
use crate::input::{Input, Log};
use crate::program::{Concept, Constants, Declared, Formula, FormulaKind, Model, Properties, Property};
use crate::report::emit::{self, EmitFormat};
use crate::report::export::Format;
use crate::report::policy_table::StrategyTable;
use crate::syntax::{Item, Tree};

/// A scenario as the user names it.
pub struct ScenarioRequest {
    /// The files, as [`Input::read`] takes them.
    pub files: Vec<PathBuf>,
    /// The arguments of `--const`, which must not sweep.
    pub constants: Vec<String>,
    /// The names of the declared strategies to follow.
    pub strategies: Vec<String>,
    /// The property, as text.
    pub property: Option<String>,
    /// The property, by its name or position in the property file.
    pub only: Option<String>,
}

/// A compiled scenario. Its states are explored only when a task needs them.
pub struct Scenario {
    pub(super) model: Model,
    pub(super) properties: Properties,
    pub(super) strategies: Vec<Arc<Declared>>,
    pub(super) formula: Option<Formula>,
    /// Sentences that name the model, its constants and the property, for the head of an emitted file.
    origin: Vec<String>,
    /// The files that were read.
    pub paths: Vec<PathBuf>,
    /// Its timeout counts from the start of loading.
    pub budget: Budget,
    session: Session,
}

impl Session {
    /// Reads and compiles a scenario. Nothing must have been logged before.
    pub fn load_scenario(&self, request: ScenarioRequest, log: &mut Log) -> Result<Scenario, LoadFailure> {
        let session = self.clone();
        self.load_with(log, move |log| Scenario::compile(session, &request, log))
    }
}

impl Scenario {
    fn compile(session: Session, request: &ScenarioRequest, log: &mut Log) -> Option<Scenario> {
        let budget = session.start_clock();
        let input = Input::read(&request.files, request.property.as_slice(), log)?;
        let points = log.ok(input.points(&request.constants))?;
        let (point, constants) = (&points[0], &points[0].properties[0]);
        if points.len() * point.properties.len() > 1 {
            return log.ok(Err(Diagnostic::error("only `nsg check` sweeps").help("give each constant one value")));
        }
        let model = log.all_ok(session.compile(&input, &point.model))?;
        log.diagnostics.extend(model.warnings.iter().cloned());
        let input = input.expanded(&model, constants);
        let mut scopes = input.scopes(&model, constants);
        log.diagnostics.extend(scopes.iter().flat_map(|scope| scope.diagnostics.clone()));

        // A text may hold only declarations, and the file's properties are not followed unless one is named.
        let has_property = request.only.is_some() || scopes.get(1).is_some_and(|scope| !scope.list.is_empty());
        let selection = log.ok(input.selection(request.only.as_slice()))?;
        let selected: Vec<&Property> = selection.iter().map(|own| &scopes[own.scope].list[own.index]).collect();
        let formula = match selected[..] {
            _ if !has_property => None,
            [property] => Some(log.all_ok(property.formula.clone())?),
            _ => return log.ok(Err(Diagnostic::error("only one property can be followed").at(selected[1].span))),
        };
        let strategies = log.all_ok(named_strategies(&request.strategies, &input, &model, constants))?;
        let mut origin = vec![emit::origin(log.sources.name(input.model.file), &[&point.model, constants])];
        origin.extend(formula.as_ref().map(|_| format!("Property: {}", selected[0].text)));
        let (properties, paths) = (scopes.pop()?, input.paths);
        (!log.has_errors()).then_some(Scenario {
            model,
            properties,
            strategies,
            formula,
            origin,
            paths,
            budget,
            session,
        })
    }

    /// Explores the reachable states of the whole model.
    pub fn build(&self, log: &mut Log) -> Result<Spaces, Failure> {
        self.session.build(&self.model, BuildExtent::Whole, &self.budget, log)
    }

    /// The context in which the checker looks at the whole model.
    pub(super) fn context<'a>(&'a self, spaces: &'a Spaces) -> Context<'a> {
        let (settings, budget) = (Settings::default(), self.budget.clone());
        Job::new(&self.model, spaces, &self.properties, settings, budget).whole()
    }

    /// What the strategies leave of the game in `spaces`, to be exported in `format`. Its caveats are logged as
    /// warnings.
    pub fn induce<'a>(&'a self, spaces: &'a Spaces, format: Format, log: &mut Log) -> Result<ExportedMdp<'a>, Failure> {
        let context = self.context(spaces);
        let induced = export(&context, self.formula.as_ref(), &self.strategies, format.states_a_question())?;
        induced.caveats.iter().for_each(|caveat| log.warn(caveat));
        Ok(induced)
    }

    /// Whether it names any strategy or property.
    pub fn has_subject(&self) -> bool {
        self.formula.is_some() || !self.strategies.is_empty()
    }

    /// The lists that the players follow, whether declared or found. A caveat about them is logged as a warning.
    pub fn lists(&self, spaces: &Spaces, log: &mut Log) -> Result<Vec<NamedStrategy>, Failure> {
        let (lists, caveat) = named_lists(&self.context(spaces), self.formula.as_ref(), &self.strategies)?;
        caveat.into_iter().for_each(|caveat| log.warn(caveat));
        Ok(lists)
    }

    /// Whether no list of rules is named, and the property is about an unrestricted coalition.
    pub fn asks_for_policy(&self) -> bool {
        self.strategies.is_empty()
            && self.formula.as_ref().is_some_and(|own| PolicyTable::is_asked_by(&self.model, own))
    }

    /// The optimal policy that it [asks for](Self::asks_for_policy). A caveat about that is logged as a warning.
    pub fn policy<'a>(&'a self, spaces: &'a Spaces, log: &mut Log) -> Result<StrategyTable<'a>, Failure> {
        let (context, formula) = (self.context(spaces), self.formula.as_ref().expect("a property"));
        if let FormulaKind::Equilibrium(written) = &formula.kind
            && let Concept::SubgamePerfect(selection) = written.concept
        {
            return Ok(StrategyTable::Profile(ProfileTable::new(&context, (written, formula.span), selection)?));
        }
        let table = PolicyTable::of_property(&context, formula)?;
        table.caveat.iter().for_each(|caveat| log.warn(caveat));
        Ok(StrategyTable::Policy(table))
    }

    /// The text of a file that holds `lists`.
    pub fn emit(&self, spaces: &Spaces, lists: &[NamedStrategy], format: EmitFormat) -> Result<String, Failure> {
        emit::text(&self.context(spaces), lists, &self.origin, format)
    }
}

/// Compiles the declared strategies with these `names`. None may be a sketch, and no two may be for one player.
fn named_strategies(
    names: &[String],
    input: &Input,
    model: &Model,
    constants: &Constants,
) -> Result<Vec<Arc<Declared>>, Vec<Diagnostic>> {
    let trees: Vec<&Tree> = input.file.iter().chain(&input.texts).collect();
    let items = [&input.model].into_iter().chain(trees.iter().copied()).flat_map(|tree| &tree.items);
    let declared_names: Vec<&str> = items
        .filter_map(|item| if let Item::Strategy(own) = item { Some(own.name.text.as_str()) } else { None })
        .collect();
    let mut chosen: Vec<Arc<Declared>> = Vec::new();
    for name in names {
        let error = |why: &str| Diagnostic::error(format!("in `--strategy {name}`: {why}"));
        if !declared_names.contains(&name.as_str()) {
            let error = error("there is no such strategy").suggest(name, declared_names.iter().copied());
            return Err(vec![error.note(format!("declared strategies: {}", listing(&declared_names, "and")))]);
        }
        let declared = Properties::strategy(model, &trees, constants, name)?;
        if declared.hole.is_some() {
            let error = error("this is a sketch").at(declared.span);
            return Err(vec![error.help("fill it in with a property that searches")]);
        } else if let Some(other) = chosen.iter().find(|other| other.player == declared.player) {
            return Err(vec![error(&format!("`{}` follows `{}` already", model.players[other.player], other.name))]);
        }
        chosen.push(declared);
    }
    Ok(chosen)
}
