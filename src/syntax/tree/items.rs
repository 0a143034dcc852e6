//! The declarations of a model or property file, as they are written.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::explicit::ExplicitStates;
use super::expr::Expr;
use super::families::{Form, Template};
use super::node::{Kind, Name, Node, deepest};
use crate::diagnostic::{Diagnostic, FileId, Iteration, Sources, Span};
use crate::syntax::lexer::{Token, lex};

#[derive(Clone, Debug)]
pub struct Tree {
    pub file: FileId,
    /// The text of the file as it is written, even if the items are those of its expansion.
    pub text: Arc<str>,
    pub items: Vec<Item>,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub enum Item {
    Constant(Constant),
    Formula(Definition),
    Label(Definition),
    Observe(Observe),
    Say(Say),
    Strategy(Strategy),

    ModelType(Name),
    Global(Variable),
    Module(Module),
    Player(Player),
    Rewards(Rewards),
    Init(Expr),
    System {
        name: Option<Name>,
        body: System,
    },
    Observables(Vec<Name>),
    Observable(Definition),
    /// The states of a DRN file. It is the last item.
    Explicit(Arc<ExplicitStates>),

    /// `model "path";`
    ModelPath(Name),
    Property(Property),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    Int,
    /// PRISM's `double`.
    Real,
}

#[derive(Clone, Debug)]
pub struct Constant {
    pub name: Name,
    pub ty: Type,
    pub value: Option<Expr>,
}

/// `name = value`, or the assignment `(name'=value)`.
#[derive(Clone, Debug)]
pub struct Definition {
    pub name: Name,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Name,
    pub domain: Domain,
    pub initial: Option<Expr>,
}

#[derive(Clone, Debug)]
pub enum Domain {
    Bool,
    Int,
    Range(Expr, Expr),
}

#[derive(Clone, Debug)]
pub struct Module {
    pub name: Name,
    pub body: ModuleBody,
}

#[derive(Clone, Debug)]
pub enum ModuleBody {
    Written(Vec<ModuleMember>),
    Renamed { base: Name, renaming: Vec<(Name, Name)> },
}

#[derive(Clone, Debug)]
pub enum ModuleMember {
    Variable(Variable),
    Command(Command),
}

#[derive(Clone, Debug)]
pub struct Command {
    pub actions: Vec<Action>,
    pub guard: Expr,
    pub branches: Vec<Branch>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Action {
    pub name: Name,
    pub direction: Option<Direction>,
}

/// The mark on an action of a subsystem: `[a!]` is an output, and `[a?]` an input.
#[derive(Clone, Copy, Debug)]
pub enum Direction {
    Output,
    Input,
}

#[derive(Clone, Debug)]
pub struct Branch {
    /// For an interval `[lo,hi]`, its lower end.
    pub probability: Option<Expr>,
    /// The upper end of an interval.
    pub upper: Option<Expr>,
    pub assignments: Vec<Definition>,
}

#[derive(Clone, Debug)]
pub struct Player {
    pub name: Name,
    pub owns: Vec<Owned>,
}

#[derive(Clone, Debug)]
pub enum Owned {
    Module(Name),
    Action(Name),
}

#[derive(Clone, Debug)]
pub struct Rewards {
    pub name: Option<Name>,
    pub items: Vec<RewardItem>,
}

#[derive(Clone, Debug)]
pub struct RewardItem {
    /// The actions that earn an action reward. A state reward has `None`.
    pub actions: Option<Vec<Action>>,
    pub guard: Expr,
    pub value: Expr,
}

pub type System = Node<SystemKind>;

#[derive(Clone, Debug)]
pub enum SystemKind {
    Module(Name),
    /// The quoted name of another `system` block.
    Subsystem(Name),
    Parallel(Shared, Vec<System>),
    Hide(Box<System>, Vec<Name>),
    Rename(Box<System>, Vec<(Name, Name)>),
    Error,
}

/// The actions on which parallel processes synchronise.
#[derive(Clone, Debug)]
pub enum Shared {
    /// `a || b`: the actions that both have.
    Common,
    /// `a |[x,y]| b`: only these. For `a ||| b` there are none.
    Only(Vec<Name>),
}

#[derive(Clone, Debug)]
pub struct Observe {
    pub player: Name,
    pub items: Vec<Observed>,
}

#[derive(Clone, Debug)]
pub enum Observed {
    /// `*`: every variable and every declared label.
    Everything,
    One(Expr),
}

/// `say subject : "words";`
#[derive(Clone, Debug)]
pub struct Say {
    pub subject: Said,
    pub words: Name,
}

#[derive(Clone, Debug)]
pub enum Said {
    /// An atom, its negation, or the name of an action.
    Expr(Expr),
    /// `m#3`, `m#*` or `*`.
    Play(Name),
}

#[derive(Clone, Debug)]
pub struct Strategy {
    pub name: Name,
    pub player: Name,
    pub rules: Vec<Rule>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub kind: RuleKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum RuleKind {
    /// A memoryless rule, whose condition is about the current state. It may end in the `@n` of `then @n`.
    State(Expr, ActionDistribution, Option<Name>),
    /// A rule with recall, whose regular expression is about the history.
    History(Regex, ActionDistribution, Option<Name>),
    /// `...;`, the place in a sketch where a search may add rules.
    Hole,
    Error,
}

/// The right side of a rule: one action, or several with their probabilities. In place of an action's name there may
/// be `m#3`, `m#*` or `*`, always without spaces.
pub type ActionDistribution = Vec<(Option<Expr>, Name)>;

pub type Regex = Node<RegexKind>;

#[derive(Clone, Debug)]
pub enum RegexKind {
    Letter(Expr),
    Star(Box<Regex>),
    Concat(Vec<Regex>),
    Union(Vec<Regex>),
    Error,
}

#[derive(Clone, Debug)]
pub struct Property {
    pub name: Option<Name>,
    pub formula: Expr,
    pub results: Vec<Expected>,
}

/// An expected result, from a comment `// RESULT: value` or `// RESULT (N=2,K=3): value`.
#[derive(Clone, Debug)]
pub struct Expected {
    pub constants: Vec<(String, String)>,
    pub value: String,
    pub span: Span,
}

impl Tree {
    /// The same file with other items.
    pub fn with_items(&self, items: Vec<Item>) -> Tree {
        Tree { file: self.file, text: self.text.clone(), items, form: self.form.clone() }
    }

    /// The same file, whose families cannot be expanded because of `errors`.
    pub fn failed(&self, errors: Vec<Diagnostic>) -> Tree {
        Tree { form: Form::Failed(errors.into()), ..self.clone() }
    }

    /// Lets `sources` name the indices of this file's loops in diagnostics.
    pub fn share_iterations(&self, sources: &mut Sources) {
        if let Form::Folded(families) = &self.form {
            sources.add_iterations(self.file, families.iterations.clone());
        }
    }

    /// Whether `span` is a place in this tree. Only an expansion has those within iterations.
    pub fn holds(&self, span: Span) -> bool {
        self.file == span.file && (span.iteration == Iteration::NONE || matches!(self.form, Form::Expanded(_)))
    }

    /// The name with braces that stands at `span`, if one does.
    pub fn template(&self, span: Span) -> Option<&Template> {
        let templates = match &self.form {
            Form::Folded(families) => &families.templates,
            Form::Expanded(expanded) => &expanded.templates,
            Form::Plain | Form::Failed(_) => return None,
        };
        let first = templates.get(templates.partition_point(|own| own.place_key() < (span.iteration, span.start)))?;
        // The span of a primed name goes on after it.
        let ends_alike = first.span.end == span.end || self.text[span.range()].ends_with('\'');
        (first.place_key() == (span.iteration, span.start) && ends_alike).then_some(first)
    }

    /// The offsets of a span in the text that was parsed, which is the expansion if there is one.
    pub fn offsets(&self, span: Span) -> Range<usize> {
        if let Form::Expanded(expanded) = &self.form { expanded.map.range(span) } else { span.range() }
    }

    fn parsed(&self, span: Span) -> &str {
        let text = if let Form::Expanded(expanded) = &self.form { &expanded.map.text } else { &*self.text };
        &text[self.offsets(span)]
    }

    pub fn model_path(&self) -> Option<&Name> {
        match self.items.first()? {
            Item::ModelPath(path) => Some(path),
            _ => None,
        }
    }

    pub fn properties(&self) -> impl Iterator<Item = &Property> {
        self.items.iter().filter_map(|item| if let Item::Property(property) = item { Some(property) } else { None })
    }

    /// The constants that are declared without a value, which `--const` must give.
    pub fn undefined_constants(&self) -> impl Iterator<Item = &Constant> {
        self.items.iter().filter_map(|item| match item {
            Item::Constant(constant) if constant.value.is_none() => Some(constant),
            _ => None,
        })
    }

    /// The names that occur in a span, without quotes, each with whether it is written in quotes.
    pub fn names(&self, span: Span) -> impl Iterator<Item = (&str, bool)> {
        let text = self.parsed(span);
        lex(text).filter_map(|(start, token, end)| match token {
            Token::Name => Some((&text[start..end], false)),
            Token::Quoted => Some((&text[start + 1..end - 1], true)),
            _ => None,
        })
    }

    /// The tokens of a span, without comments.
    pub fn words(&self, span: Span) -> impl Iterator<Item = &str> {
        let text = self.parsed(span);
        lex(text).filter(|(_, token, _)| *token != Token::Comment).map(|(start, _, end)| &text[start..end])
    }

    /// The text of a span on one line, without comments.
    pub fn spelling(&self, span: Span) -> String {
        let text = self.parsed(span);
        let (mut spelling, mut last) = (String::new(), 0);
        for (start, _, end) in lex(text).filter(|(_, token, _)| *token != Token::Comment) {
            if start > last {
                spelling.push(' ');
            }
            spelling.push_str(&text[start..end]);
            last = end;
        }
        spelling
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Type::Bool => "bool",
            Type::Int => "int",
            Type::Real => "double",
        })
    }
}

impl Kind for SystemKind {
    const ERROR: Self = SystemKind::Error;

    fn deepest_child(&self) -> Option<u32> {
        match self {
            SystemKind::Module(_) | SystemKind::Subsystem(_) | SystemKind::Error => None,
            SystemKind::Parallel(_, parts) => deepest(parts),
            SystemKind::Hide(inner, _) | SystemKind::Rename(inner, _) => Some(inner.depth),
        }
    }
}

impl Kind for RegexKind {
    const ERROR: Self = RegexKind::Error;

    fn deepest_child(&self) -> Option<u32> {
        match self {
            RegexKind::Letter(test) => Some(test.depth),
            RegexKind::Star(operand) => Some(operand.depth),
            RegexKind::Concat(operands) | RegexKind::Union(operands) => deepest(operands),
            RegexKind::Error => None,
        }
    }
}
