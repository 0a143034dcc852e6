//! C99. The code is valid C++ too.

use super::syntax::{Case, Expressions, Items, Language, Naming, Precedence, Spelling, Statements};
use crate::report::emit::code::term::Builtin;

/// The keywords of C23 and C++23, and the macros in lower case that compilers and standard headers define.
const RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char16_t char32_t \
    char8_t class co_await co_return co_yield compl complex concept const const_cast consteval constexpr constinit \
    continue decltype default delete do double dynamic_cast else enum errno explicit export extern false float for \
    friend goto i386 if imaginary inline int int32_t linux long math_errhandling mips mutable namespace new noexcept \
    noreturn not not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires \
    restrict return short signed sizeof sparc static static_assert static_cast stderr stdin stdout struct sun switch \
    template this thread_local throw true try typedef typeid typename typeof typeof_unqual union unix unsigned using \
    virtual void volatile wchar_t while xor xor_eq";

/// Macros are in capitals at least at their start, as `EOF`, `M_PIf` and `PRId32` are. `I` is the imaginary unit.
fn may_be_macro(name: &str) -> bool {
    matches!(name.as_bytes(), [b'I'] | [b'A'..=b'Z', b'A'..=b'Z' | b'_', ..])
}

const MOD: &str = "\
// The remainder from 0 up to the divisor, also for a negative number.
static int32_t $helper(int32_t number, int32_t divisor) {
    const int32_t rest = number % divisor;
    return rest < 0 ? rest + divisor : rest;
}";

const MIN: &str = "\
static int32_t $helper(int32_t a, int32_t b) {
    return a < b ? a : b;
}";

const MAX: &str = "\
static int32_t $helper(int32_t a, int32_t b) {
    return a > b ? a : b;
}";

const POW: &str = "\
static int32_t $helper(int32_t base, int32_t exponent) {
    if (exponent <= 1) {
        return exponent == 1 ? base : 1;
    }
    return $helper(base * base, exponent / 2) * (exponent % 2 == 1 ? base : 1);
}";

fn builtin(builtin: Builtin) -> Spelling {
    let cast = |template| Spelling { result: Precedence::Prefix, ..Spelling::call(template) };
    let helper = |name, definition| Spelling::call("$helper($a, $b)").with_helper(name, definition);
    match builtin {
        Builtin::ToReal => Spelling::operator("(double)$a", Precedence::Prefix),
        Builtin::Divide | Builtin::DivideByNonzero => Spelling::operator("$a / $b", Precedence::Product),
        Builtin::Mod => helper("mod", MOD),
        Builtin::IntMin => helper("min", MIN),
        Builtin::IntMax => helper("max", MAX),
        Builtin::IntPow => helper("pow", POW),
        Builtin::RealMin => Spelling::call("fmin($a, $b)"),
        Builtin::RealMax => Spelling::call("fmax($a, $b)"),
        Builtin::RealPow => Spelling::call("pow($a, $b)"),
        Builtin::Floor => cast("(int32_t)floor($a)"),
        Builtin::Ceil => cast("(int32_t)ceil($a)"),
        Builtin::Abs => Spelling::call("fabs($a)"),
        Builtin::Ln => Spelling::call("log($a)"),
    }
}

const FAIR_PICK: &str = "\
const struct {
    $action action;
    bool is_enabled;
} choices[$count] = {
    $choices
};
int count = 0;
for (int i = 0; i < $count; i++) {
    count += choices[i].is_enabled;
}
$action picked = $none;
for (int i = 0, skip = (int)(draw * count); i < $count && skip >= 0; i++) {
    if (choices[i].is_enabled) {
        picked = choices[i].action;
        skip--;
    }
}
return picked;";

const MATH: &str = "#include <math.h>";

pub static C: Language = Language {
    naming: Naming {
        has_modules: false,
        types: Case::Snake,
        actions: Case::UpperSnake,
        private: "",
        reserved: RESERVED,
        may_be_macro,
    },
    expressions: Expressions {
        booleans: ["false", "true"],
        infinity: "(double)INFINITY",
        not_a_number: "(double)NAN",
        not: "!",
        and: "&&",
        or: "||",
        field: "$owner->$name",
        action: "$name",
        case: "$condition ? $value",
        last_case: "$value",
        otherwise: ":",
        case_parts: Precedence::Junction,
        builtin,
        wraps_in_brackets: false,
    },
    statements: Statements {
        comment: "//",
        branch: "if ($condition) {\n    $body\n}",
        early_return: "return $value;",
        last_return: "return $value;",
        some: "$value",
        none: "$none",
        copy_memory: "const $memory before = *memory;",
        assignment: "$field = $value;",
        fair_pick: FAIR_PICK,
        choice: "{$value, $enabled},",
    },
    items: Items {
        imports: &[
            ("bool", "#include <stdbool.h>"),
            ("true", "#include <stdbool.h>"),
            ("false", "#include <stdbool.h>"),
            ("int32_t", "#include <stdint.h>"),
            ("INFINITY", MATH),
            ("NAN", MATH),
            ("fmin(", MATH),
            ("fmax(", MATH),
            ("pow(", MATH),
            ("floor(", MATH),
            ("ceil(", MATH),
            ("fabs(", MATH),
            ("log(", MATH),
        ],
        gap: "\n\n",
        doc: ("// ", ""),
        allow_any_case: None,
        boolean: "bool",
        integer: "int32_t",
        state: "$doc\ntypedef struct {\n    $members\n} $state;",
        state_member: "$type $name;",
        memory: "$doc\ntypedef struct {\n    $members\n} $memory;",
        memory_member: "$type $name;",
        new_memory: "{0}",
        actions: "$doc\ntypedef enum {\n    $none,\n    $members\n} $action;",
        actions_member: "$name,",
        parameters: ["const $state *state", "$memory *memory", "double draw"],
        no_parameters: "void",
        definition: "static $type $name(const $state *state) {\n    $body\n}",
        decide: "$doc\n$action $name($parameters) {\n    $body\n}",
    },
};
