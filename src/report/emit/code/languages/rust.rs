//! Rust, as a module of any edition from 2018 on.

use super::syntax::{Case, Expressions, Items, Language, Naming, Precedence, Spelling, Statements};
use crate::report::emit::code::term::Builtin;

/// The keywords, with those that are reserved for later.
const RESERVED: &str = "Self abstract as async await become box break const continue crate do dyn else enum extern \
    false final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static \
    struct super trait true try type typeof unsafe unsized use virtual where while yield";

/// Methods are called as functions, since the type of a literal before a dot is ambiguous.
fn builtin(builtin: Builtin) -> Spelling {
    // Before a `<`, a cast needs brackets.
    let cast = |template| Spelling { result: Precedence::Conditional, ..Spelling::call(template) };
    match builtin {
        Builtin::ToReal => Spelling::call("f64::from($a)"),
        Builtin::Divide | Builtin::DivideByNonzero => Spelling::operator("$a / $b", Precedence::Product),
        Builtin::Mod => Spelling::call("i32::rem_euclid($a, $b)"),
        Builtin::IntMin => Spelling::call("i32::min($a, $b)"),
        Builtin::IntMax => Spelling::call("i32::max($a, $b)"),
        Builtin::IntPow => Spelling::call("i32::pow($a, i32::unsigned_abs($b))"),
        Builtin::RealMin => Spelling::call("f64::min($a, $b)"),
        Builtin::RealMax => Spelling::call("f64::max($a, $b)"),
        Builtin::RealPow => Spelling::call("f64::powf($a, $b)"),
        Builtin::Floor => cast("f64::floor($a) as i32"),
        Builtin::Ceil => cast("f64::ceil($a) as i32"),
        Builtin::Abs => Spelling::call("f64::abs($a)"),
        Builtin::Ln => Spelling::call("f64::ln($a)"),
    }
}

const FAIR_PICK: &str = "\
let choices = [
    $choices
];
let enabled = choices.iter().filter(|(_, is_enabled)| *is_enabled);
let skip = (draw * enabled.clone().count() as f64) as usize;
enabled.take(skip + 1).last().map(|&(action, _)| action)";

pub static RUST: Language = Language {
    naming: Naming {
        has_modules: true,
        types: Case::Camel,
        actions: Case::Camel,
        private: "",
        reserved: RESERVED,
        may_be_macro: |_| false,
    },
    expressions: Expressions {
        booleans: ["false", "true"],
        infinity: "f64::INFINITY",
        not_a_number: "f64::NAN",
        not: "!",
        and: "&&",
        or: "||",
        field: "$owner.$name",
        action: "$action::$name",
        case: "if $condition { $value }",
        last_case: "{ $value }",
        otherwise: "else",
        case_parts: Precedence::Conditional,
        builtin,
        wraps_in_brackets: false,
    },
    statements: Statements {
        comment: "//",
        branch: "if $condition {\n    $body\n}",
        early_return: "return $value;",
        last_return: "$value",
        some: "Some($value)",
        none: "None",
        copy_memory: "let before = *memory;",
        assignment: "$field = $value;",
        fair_pick: FAIR_PICK,
        choice: "($value, $enabled),",
    },
    items: Items {
        imports: &[],
        gap: "\n\n",
        doc: ("/// ", ""),
        allow_any_case: Some("#[allow(non_snake_case)]"),
        boolean: "bool",
        integer: "i32",
        state: "$doc\n#[derive(Clone, Copy, Debug, PartialEq, Eq)]\npub struct $state {\n    $members\n}",
        state_member: "pub $name: $type,",
        memory: "$doc\n#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]\npub struct $memory {\n    $members\n}",
        memory_member: "$name: $type,",
        new_memory: "$memory::default()",
        actions: "$doc\n#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]\npub enum $action {\n    $members\n}",
        actions_member: "$name,",
        parameters: ["state: &$state", "memory: &mut $memory", "draw: f64"],
        no_parameters: "",
        definition: "fn $name(state: &$state) -> $type {\n    $body\n}",
        decide: "$doc\npub fn $name($parameters) -> Option<$action> {\n    $body\n}",
    },
};
