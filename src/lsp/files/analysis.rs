//! Parses and type-checks a file together with its model. Unlike `nsg check` it needs no values for undefined
//! constants, and it goes on with a model that has errors, so that hovers and completions still work.

use std::ops::Range;
use std::rc::Rc;

use indexmap::IndexSet;

use super::document::Document;
use super::occurrences::Occurrence;
use super::words::NameKind;
use super::workspace::FileScope;
use crate::diagnostic::{Diagnostic, Diagnostics, FileId, Sources, Span};
use crate::game::PlayerId;
use crate::program::{Constants, ExprKind, ExprValue, Model, Properties, Type};
use crate::syntax::{FileKind, Form, Tree};

/// The value that each undefined integer gets where loops need one.
const SAMPLE: i64 = 2;

pub struct Analysis {
    /// The file itself and then, for a property file, its model.
    files: Vec<ParsedFile>,
    pub sources: Sources,
    model: Option<(Model, Vec<Diagnostic>)>,
}

struct ParsedFile {
    kind: FileKind,
    tree: Tree,
    errors: Vec<Diagnostic>,
}

/// The actions and atoms from which a player's strategy can be built.
pub struct StrategyVocabulary {
    pub actions: Vec<String>,
    /// The modules whose commands a rule can name.
    pub modules: Vec<String>,
    pub atoms: Vec<String>,
    /// Whether its conditions may test nothing but these atoms.
    pub atoms_only: bool,
}

impl Analysis {
    pub fn new(scope: &FileScope) -> Self {
        let mut sources = Sources::default();
        let parse = |(document, kind): (&Rc<Document>, FileKind)| {
            let (tree, errors) = kind.parse(sources.add("", ""), &document.text);
            tree.share_iterations(&mut sources);
            ParsedFile { kind, tree, errors }
        };
        let files: Vec<ParsedFile> = scope.documents().zip([scope.document.kind, FileKind::Model]).map(parse).collect();
        let model = files
            .iter()
            .find(|file| file.kind == FileKind::Model)
            .map(|file| Model::analyse(&file.tree, &Constants::default()));
        Analysis { files, sources, model }
    }

    pub fn file(&self) -> FileId {
        self.files[0].tree.file
    }

    fn property_trees(&self) -> Vec<&Tree> {
        self.files.iter().filter(|file| file.kind == FileKind::Properties).map(|file| &file.tree).collect()
    }

    /// The model, unless its loops need the value of a constant or have errors.
    fn model(&self) -> Option<&Model> {
        self.model.as_ref().map(|(model, _)| model).filter(|model| model.is_expanded())
    }

    pub fn diagnostics(&self, scope: &FileScope) -> Diagnostics {
        let mut all: Diagnostics = self.files.iter().flat_map(|file| &file.errors).cloned().collect();
        // After a syntax error in the model, its types are not checked: every use of a skipped declaration would be
        // reported as unknown.
        let model_parses = self.files.iter().all(|file| file.kind == FileKind::Properties || file.errors.is_empty());
        let Some((model, of_model)) = self.model.as_ref().filter(|_| model_parses) else { return all };
        all.extend(self.type_errors(model, of_model, &Constants::default()));
        // Loops over undefined constants cannot be expanded, so a sample of values stands in for them.
        if self.files.iter().any(|file| matches!(file.tree.form, Form::Folded(_))) {
            let undefined = self.files.iter().flat_map(|file| file.tree.undefined_constants());
            let integers = undefined.filter(|constant| constant.ty == Type::Int);
            let sample: Constants = integers.map(|own| (own.name.text.clone(), ExprValue::Int(SAMPLE))).collect();
            if let Some(file) = self.files.last().filter(|_| !sample.is_empty()) {
                let (model, of_model) = Model::analyse(&file.tree, &sample);
                let errors = self.type_errors(&model, &of_model, &sample);
                all.extend(errors.into_iter().filter(|error| self.arises_for_any_constants(error, scope)));
            }
        }
        all
    }

    /// Whether `error` is one of types, or about a name that no declaration could expand to.
    fn arises_for_any_constants(&self, error: &Diagnostic, scope: &FileScope) -> bool {
        let is_undeclared = |span: Span| {
            let occurrence = scope.document.occurrences().iter().find(|own| own.range == span.range());
            let name = occurrence.filter(|_| span.file == self.file()).map(|own| (own, scope.document.name(own)));
            // The number of players depends on the constants, and so does which positions there are.
            name.is_some_and(|(own, name)| name.parse::<usize>().is_err() && scope.resolve(own).is_none())
        };
        // Whether a quotient is an int depends on the constants.
        error.message.starts_with("expected a") && !error.message.ends_with("double")
            || error.message.starts_with("unknown") && error.span.is_some_and(is_undeclared)
    }

    /// The diagnostics of the type checker, which has given those `of_model` already.
    fn type_errors(&self, model: &Model, of_model: &[Diagnostic], constants: &Constants) -> Vec<Diagnostic> {
        let mut all: IndexSet<Diagnostic> = of_model.iter().cloned().collect();
        let trees = self.property_trees();
        if !trees.is_empty() && model.is_expanded() {
            let properties = Properties::compile(model, &trees, constants);
            all.extend(properties.diagnostics);
            for property in properties.list {
                for error in property.formula.err().unwrap_or_default() {
                    all.insert(match error.span.filter(|span| span.file != self.file() && !all.contains(&error)) {
                        // The error lies in the model but arises only with this file, as when its `observe` line rules
                        // out a strategy of the model. So it is shown at the property.
                        Some(span) => error.at(property.span).secondary(span, "in the model"),
                        None => error,
                    });
                }
            }
        }
        all.into_iter().filter(|diagnostic| !diagnostic.undefined_constant).collect()
    }

    /// The type, value or other facts that follow a declared name in the title of its hover.
    pub fn describe(&self, kind: NameKind, declaring: &Document, declaration: &Occurrence) -> Option<String> {
        if kind == NameKind::Index {
            return Some(format!(" : {}", Type::Int));
        }
        let model = self.model()?;
        let name = declaring.name(declaration);
        let properties =
            || Properties::compile_with_model_strategies(model, &self.property_trees(), &Default::default());
        Some(match kind {
            NameKind::Variable => match model.variables.iter().find(|variable| variable.name == name)? {
                variable if variable.ty == Type::Int && variable.is_resolved && variable.low > i32::MIN => {
                    format!(" : [{}..{}]", variable.low, variable.high)
                }
                variable => format!(" : {}", variable.ty),
            },
            NameKind::Constant | NameKind::Formula | NameKind::Label | NameKind::Observable | NameKind::Property => {
                let file = self.files.iter().find(|file| file.kind == declaring.kind)?.tree.file;
                let formula = properties().definitions.remove(&Span::new(file, declaration.range.clone()))?;
                match formula.expr().map(|expr| &expr.kind) {
                    Some(ExprKind::Constant(value)) => format!(" : {} = {value}", formula.ty),
                    Some(ExprKind::Undefined) => format!(" : {}, which depends on --const", formula.ty),
                    _ => format!(" : {}", formula.ty),
                }
            }
            NameKind::Strategy => {
                let declared = properties().strategies.into_iter().find(|declared| declared.name == name)?;
                let sketch = if declared.hole.is_some() { " without the rules to be found" } else { "" };
                format!(" for {}, of size {}{sketch}", model.players[declared.player], declared.strategy.size())
            }
            NameKind::Player => match actions(model, model.player(name)?) {
                none if none.is_empty() => ", with no named action".to_owned(),
                actions => format!(", with the actions {}", actions.join(", ")),
            },
            NameKind::Index | NameKind::Rewards | NameKind::Action | NameKind::Module | NameKind::Subsystem => {
                return None;
            }
        })
    }

    /// The bytes, in the model's text, of each command that a rule can name as `module#k`. Those of a renamed module
    /// are its original's.
    pub fn commands(&self, module: &str) -> Vec<Range<usize>> {
        let Some(model) = self.model() else { return Vec::new() };
        let Some(module) = model.modules.iter().position(|own| own.name == module) else { return Vec::new() };
        let commands = model.commands.iter().filter(|command| command.module == module);
        commands.take(model.command_actions.count(module)).map(|command| command.span.range()).collect()
    }

    pub fn vocabulary(&self, player: &str) -> Option<StrategyVocabulary> {
        let model = self.model()?;
        let player = model.player(player)?;
        let properties = Properties::compile_with_model_strategies(model, &self.property_trees(), &Default::default());
        let numbering = &model.command_actions;
        let modules = model.modules.iter().enumerate().filter(|&(module, _)| numbering.count(module) > 0);
        Some(StrategyVocabulary {
            modules: modules.map(|(_, module)| module.name.clone()).collect(),
            actions: actions(model, player),
            atoms: properties.observables(player).iter().map(|observable| observable.text.clone()).collect(),
            atoms_only: properties.atoms_only[player],
        })
    }
}

fn actions(model: &Model, player: PlayerId) -> Vec<String> {
    model.actions_of.get(player).into_iter().flatten().map(|&action| model.actions[action].clone()).collect()
}
