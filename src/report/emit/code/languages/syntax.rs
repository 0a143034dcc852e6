//! All that differs between the languages, as data. In a template, `$name` stands for a part, whose later lines are
//! indented as the line that it stands in.

use crate::report::emit::code::term::Builtin;

/// How tightly an expression binds. An operand that binds less tightly than its place demands gets brackets.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Conditional,
    /// `or` and `and`. One within the other gets brackets, for the reader's sake.
    Junction,
    Comparison,
    Sum,
    Product,
    Prefix,
    Primary,
}

/// How a name that is made of several words is written.
#[derive(Clone, Copy)]
pub enum Case {
    Snake,
    UpperSnake,
    Camel,
}

/// The spelling of a [`Builtin`].
pub struct Spelling {
    /// It has the operands `$a` and `$b`, and calls `$helper` if there is one.
    pub template: &'static str,
    pub result: Precedence,
    pub operands: Precedence,
    /// A function that the language lacks: what to name it after, and its definition as `$helper`.
    pub helper: Option<(&'static str, &'static str)>,
}

impl Spelling {
    pub const fn call(template: &'static str) -> Self {
        Spelling { template, result: Precedence::Primary, operands: Precedence::Conditional, helper: None }
    }

    pub const fn operator(template: &'static str, result: Precedence) -> Self {
        Spelling { template, result, operands: Precedence::Prefix, helper: None }
    }

    pub const fn with_helper(self, name: &'static str, definition: &'static str) -> Self {
        Spelling { helper: Some((name, definition)), ..self }
    }
}

pub struct Language {
    pub naming: Naming,
    pub expressions: Expressions,
    pub statements: Statements,
    pub items: Items,
}

pub struct Naming {
    /// Whether a file has names of its own. If not, they all begin with the strategy's.
    pub has_modules: bool,
    pub types: Case,
    pub actions: Case,
    /// What the name of a private function begins with.
    pub private: &'static str,
    /// The names that no field or action may have, with spaces between them.
    pub reserved: &'static str,
    /// Whether a field's name may be that of a macro.
    pub may_be_macro: fn(&str) -> bool,
}

pub struct Expressions {
    pub booleans: [&'static str; 2],
    pub infinity: &'static str,
    pub not_a_number: &'static str,
    pub not: &'static str,
    pub and: &'static str,
    pub or: &'static str,
    /// A field `$name` of the parameter `$owner`.
    pub field: &'static str,
    /// The action `$name` of the type `$action`.
    pub action: &'static str,
    /// A conditional is its cases, each with a `$condition` and a `$value`, and then its last `$value`. All but the
    /// first come after `otherwise`.
    pub case: &'static str,
    pub last_case: &'static str,
    pub otherwise: &'static str,
    /// What the parts of a conditional must be.
    pub case_parts: Precedence,
    pub builtin: fn(Builtin) -> Spelling,
    /// Whether an expression needs brackets to go over several lines.
    pub wraps_in_brackets: bool,
}

pub struct Statements {
    /// What a line of comment begins with.
    pub comment: &'static str,
    /// Runs `$body` if `$condition` holds.
    pub branch: &'static str,
    pub early_return: &'static str,
    /// Returns `$value` at the end of a function.
    pub last_return: &'static str,
    /// The result for the action `$value`, and that for no action.
    pub some: &'static str,
    pub none: &'static str,
    /// Copies the parameter `memory`, of the type `$memory`, to `before`.
    pub copy_memory: &'static str,
    pub assignment: &'static str,
    /// Returns one of the enabled `$choices`, of which there are `$count` in all, or else `$none`.
    pub fair_pick: &'static str,
    /// One of those: the action `$value`, and whether it is `$enabled`.
    pub choice: &'static str,
}

pub struct Items {
    /// Each import, after a piece of a template that needs it. Imports are written in alphabetical order.
    pub imports: &'static [(&'static str, &'static str)],
    /// What stands between two items.
    pub gap: &'static str,
    /// What each line of an item's `$doc` begins with, and what stands around them all.
    pub doc: (&'static str, &'static str),
    /// What must follow the `$doc` of a state whose fields are not all in snake case.
    pub allow_any_case: Option<&'static str>,
    pub boolean: &'static str,
    pub integer: &'static str,
    /// The type `$state`, with its `$members`. The same goes for `memory` and `actions`.
    pub state: &'static str,
    pub state_member: &'static str,
    pub memory: &'static str,
    /// The field `$name` of the `$type`, which starts as `$value`.
    pub memory_member: &'static str,
    /// How the documentation says that a new memory is made.
    pub new_memory: &'static str,
    pub actions: &'static str,
    /// The action `$name`, which nsg spells `$text`.
    pub actions_member: &'static str,
    /// The parameters `state`, `memory` and `draw`.
    pub parameters: [&'static str; 3],
    pub no_parameters: &'static str,
    /// A private function `$name` of the state, with a result of the `$type`.
    pub definition: &'static str,
    /// The strategy's own function.
    pub decide: &'static str,
}
