//! Python 3.10, with types.

use super::syntax::{Case, Expressions, Items, Language, Naming, Precedence, Spelling, Statements};
use crate::report::emit::code::term::Builtin;

/// The keywords; names that would confuse a data class or its annotations; and the letters that linters refuse.
const RESERVED: &str = "False None True and as assert async await break class continue def del elif else except \
    finally for from global if import in is lambda nonlocal not or pass raise return try while with yield bool int \
    mro self I O l";

const DIVIDE: &str = r#"def $helper(a: float, b: float) -> float:
    """As `a / b`, but a division by 0 gives an infinity or NaN."""
    return a / b if b else a * math.copysign(math.inf, b)"#;

const LOG: &str = r#"def $helper(a: float) -> float:
    """As `math.log`, but it gives an infinity or NaN where that fails."""
    if a > 0:
        return math.log(a)
    return -math.inf if a == 0 else math.nan"#;

fn builtin(builtin: Builtin) -> Spelling {
    match builtin {
        Builtin::ToReal => Spelling::operator("$a", Precedence::Prefix),
        Builtin::Divide => Spelling::call("$helper($a, $b)").with_helper("divide", DIVIDE),
        Builtin::DivideByNonzero => Spelling::operator("$a / $b", Precedence::Product),
        Builtin::Mod => Spelling::operator("$a % $b", Precedence::Product),
        Builtin::IntMin | Builtin::RealMin => Spelling::call("min($a, $b)"),
        Builtin::IntMax | Builtin::RealMax => Spelling::call("max($a, $b)"),
        // To a type checker, a power of integers may be a float.
        Builtin::IntPow => Spelling::call("int(pow($a, $b))"),
        Builtin::RealPow => Spelling::call("math.pow($a, $b)"),
        Builtin::Floor => Spelling::call("math.floor($a)"),
        Builtin::Ceil => Spelling::call("math.ceil($a)"),
        Builtin::Abs => Spelling::call("abs($a)"),
        Builtin::Ln => Spelling::call("$helper($a)").with_helper("log", LOG),
    }
}

const FAIR_PICK: &str = "\
choices = [
    $choices
]
enabled = [action for action, is_enabled in choices if is_enabled]
return enabled[min(int(draw * len(enabled)), len(enabled) - 1)] if enabled else None";

pub static PYTHON: Language = Language {
    naming: Naming {
        has_modules: true,
        types: Case::Camel,
        actions: Case::UpperSnake,
        private: "_",
        reserved: RESERVED,
        may_be_macro: |_| false,
    },
    expressions: Expressions {
        booleans: ["False", "True"],
        infinity: "math.inf",
        not_a_number: "math.nan",
        not: "not ",
        and: "and",
        or: "or",
        field: "$owner.$name",
        action: "$action.$name",
        case: "$value if $condition",
        last_case: "$value",
        otherwise: "else",
        case_parts: Precedence::Junction,
        builtin,
        wraps_in_brackets: true,
    },
    statements: Statements {
        comment: "#",
        branch: "if $condition:\n    $body",
        early_return: "return $value",
        last_return: "return $value",
        some: "$value",
        none: "None",
        copy_memory: "before = dataclasses.replace(memory)",
        assignment: "$field = $value",
        fair_pick: FAIR_PICK,
        choice: "($value, $enabled),",
    },
    items: Items {
        imports: &[("dataclasses.", "import dataclasses"), ("enum.", "import enum"), ("math.", "import math")],
        gap: "\n\n\n",
        doc: ("", "\"\"\""),
        allow_any_case: None,
        boolean: "bool",
        integer: "int",
        state: "@dataclasses.dataclass(frozen=True, kw_only=True)\nclass $state:\n    $doc\n\n    $members",
        state_member: "$name: $type",
        memory: "@dataclasses.dataclass\nclass $memory:\n    $doc\n\n    $members",
        memory_member: "$name: $type = $value",
        new_memory: "$memory()",
        actions: "class $action(enum.Enum):\n    $doc\n\n    $members",
        actions_member: "$name = \"$text\"",
        parameters: ["state: $state", "memory: $memory", "draw: float"],
        no_parameters: "",
        definition: "def $name(state: $state) -> $type:\n    $body",
        decide: "def $name($parameters) -> $action | None:\n    $doc\n    $body",
    },
};
