//! Turns the parser's errors into messages, with hints for common mistakes.

use std::ops::Range;

use lalrpop_util::ParseError;

use super::adapter::{FUNCTIONS, NUMERIC_QUANTIFIERS};
use super::builder::{Source, SyntaxError};
use super::lexer::{Lexeme, Token, line_ends};
use super::operators::operator_spelled;
use super::refusals::foreign_property;
use crate::diagnostic::{Diagnostic, Span, listing};

/// Errors after this many are not shown, since most of them follow from earlier ones.
const MAX_ERRORS: usize = 20;

/// The terminals that a message sums up as "an expression".
const OPERAND_STARTS: &str = "name quoted integer decimal mode_number function negate true false func filter min max ( ! << [[ A E F G X P Pmin Pmax R Rmin Rmax S Smin Smax T Tmin Tmax";
/// The terminals that a message sums up as "a query".
const QUERY_STARTS: &str = "function min max P Pmin Pmax R Rmin Rmax S Smin Smax T Tmin Tmax";
/// The terminals that a message sums up as "an operator".
const OPERATORS: &str = "' ? => <=> | & = != < <= >= > + - * / ^ U W R";
/// The terminals that may come at many places and seldom do. To offer them would hide the likely one, such as a `;`.
const RARE: [&str; 5] = ["then", "for_loop", "endfor", "against", "with"];

const SAY_FORM: &str = "write `say ATOM : \"words\";` or `say ACTION : \"words\";`, with no `\"` among the words";

/// The text and tokens in which the errors occurred.
pub struct ErrorContext<'a> {
    pub source: Source<'a>,
    pub tokens: &'a [Lexeme],
}

impl ErrorContext<'_> {
    pub fn explain(&self, errors: &[SyntaxError]) -> Vec<Diagnostic> {
        let mut diagnostics = Vec::new();
        let mut resumed = None;
        for error in errors {
            let (index, expected) = match error {
                ParseError::UnrecognizedToken { token, expected } => {
                    (self.tokens.partition_point(|other| (other.0, other.2) < (token.0, token.2)).max(1), expected)
                }
                ParseError::UnrecognizedEof { expected, .. } => (self.tokens.len(), expected),
                _ => unreachable!("the lexer and the actions never fail, and a file is read to its end"),
            };
            // After an error inside a block, the parser reads the rest of the block as declarations. So an error on the
            // first token after a recovery only follows from the one before.
            let is_follow_on = self.tokens[0].1 == Token::ModelFile && resumed.is_some_and(|resumed| index <= resumed);
            if !is_follow_on && diagnostics.len() < MAX_ERRORS {
                let expected: Vec<&str> = expected.iter().map(|terminal| terminal.trim_matches('"')).collect();
                diagnostics.push(self.refusal(index).unwrap_or_else(|| self.unexpected(index, &expected)));
            }
            let skipped = self.tokens[index..].iter().position(|lexeme| lexeme.1 == Token::Semicolon);
            resumed = Some(skipped.map_or(self.tokens.len(), |skipped| index + skipped + 1));
        }
        diagnostics
    }

    /// The error for the property around the token at `index`, if it uses something that only other tools have.
    fn refusal(&self, index: usize) -> Option<Diagnostic> {
        let start = self.tokens[..index].iter().rposition(|lexeme| lexeme.1 == Token::Semicolon).unwrap_or(0);
        let tokens = &self.tokens[start..self.tokens.len().min(index + 2)];
        let error = foreign_property(self.source.file, self.source.text, tokens)?;
        Some(Diagnostic { span: error.span.map(|span| self.source.span(span.range())), ..error })
    }

    fn word(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |&(start, _, end)| &self.source.text[start..end])
    }

    fn range(&self, index: usize) -> Range<usize> {
        let end = self.tokens[self.tokens.len() - 1].2;
        self.tokens.get(index).map_or(end..end, |&(start, _, end)| start..end)
    }

    fn span(&self, index: usize) -> Span {
        self.source.span(self.range(index))
    }

    fn is_reserved(&self, index: usize) -> bool {
        self.word(index).starts_with(|c: char| c.is_ascii_alphabetic())
            && !matches!(self.tokens[index].1, Token::Name | Token::Function)
    }

    /// A hint for a construct that is written as in a paper or in another language.
    fn hint_for_construct(&self, index: usize, expected: &[&str]) -> Option<String> {
        use Token::*;
        let (found, before, in_model) = (self.word(index), self.word(index - 1), self.tokens[0].1 == ModelFile);
        let ends = |token: Token| matches!(token, Semicolon | ModelFile | PropertyFile) || token.ends_block();
        let statement: Vec<Token> =
            self.tokens[..index].iter().rev().map(|lexeme| lexeme.1).take_while(|&token| !ends(token)).collect();
        let rest = || self.tokens[index..].iter().map(|lexeme| lexeme.1).take_while(|&token| !ends(token));
        let opening = self.word(index - statement.len());
        let help = match (self.tokens[index - 1].1, self.tokens.get(index)?.1) {
            _ if opening == "say" && (statement.last() == Some(&Say) || in_model && statement.len() == 1) => SAY_FORM,
            (Name, _) if before == "not" => "write `!` for `not`",
            (Name, _) if let [b'A' | b'E', b'X' | b'F' | b'G'] = before.as_bytes() => {
                return Some(format!("a CTL operator is written `{} [ {} … ]`", &before[..1], &before[1..]));
            }
            (Name, _) if matches!(before, "GF" | "FG") => {
                return Some(format!("write `{} {}`, with a space", &before[..1], &before[1..]));
            }
            (CloseCoalition | CloseBrace, F | G | X) if expected.contains(&"P") => {
                "a coalition needs a probability for its path formula, as in `P>=1 [ F … ]`"
            }
            (_, Interleave) if expected.contains(&"||") && in_model => {
                "say how this groups, with parentheses: `(a || b) ||| c` or `a || (b ||| c)`"
            }
            (Name, Colon) if statement.len() == 1 && !in_model => "the name of a property goes in quotes",
            (_, Bool | Int) if expected.contains(&"endmodule") => {
                "a variable is declared as `x : bool;` or `x : [0..9];`"
            }
            (_, CloseBracket | Range | Semicolon) if expected.contains(&",") && is_in_interval(&statement) => {
                "an interval is written `[lo,hi]`"
            }
            (_, Semicolon) if in_model && expected.contains(&":") && statement.contains(&Arrow) => {
                "an assignment is written `(x'=value)`"
            }
            (Name, _) if in_model && expected == [":"] && rest().any(|token| token == Arrow) => {
                "a command starts with its action in brackets, or with `[]`"
            }
            _ if expected.contains(&"endmodule") || statement.len() > 1 => return None,
            _ => match opening {
                "strategy" if statement.len() == 1 || expected.contains(&"strategy") => {
                    "write `strategy NAME for PLAYER … endstrategy`"
                }
                "say" => SAY_FORM,
                "observe" if found != ";" => "write `observe PLAYER : item, …;`",
                "model" if !in_model => "write `model \"FILE\";`, with quotes",
                _ => return None,
            },
        };
        Some(help.into())
    }

    fn is_in_loop_header(&self, index: usize) -> bool {
        let mut statement = self.tokens[..index].iter().rev().take_while(|lexeme| lexeme.1 != Token::Semicolon);
        statement.any(|lexeme| lexeme.1 == Token::Loop)
    }

    /// A hint for a loop, a computed name or a quantifier that is not written as the grammar has it.
    fn hint_for_family(&self, index: usize) -> Option<String> {
        let is_name = |index: usize| self.tokens.get(index).is_some_and(|lexeme| lexeme.1 == Token::Name);
        let is_word = |index: usize, word: &str| is_name(index) && self.word(index) == word;
        let (before, found) = (self.word(index - 1), self.word(index));
        Some(match self.tokens.get(index)?.1 {
            Token::Loop => {
                "a loop repeats whole declarations, commands, rules or properties; a list takes `v{1..N}`".into()
            }
            _ if is_word(index, "endfor") || is_word(index - 1, "endfor") => "this `endfor` ends no loop".into(),
            _ if is_word(index, "for") || is_word(index - 1, "for") || self.is_in_loop_header(index) => {
                "a loop is written `for i in 1..N … endfor`".into()
            }
            Token::OpenBrace if is_name(index - 1) && self.tokens[0].1 == Token::ModelFile => {
                "the number in a name follows it without a space, and on one line: `x{i+1}`".into()
            }
            _ if found == "(" && NUMERIC_QUANTIFIERS.contains(&before) => format!("write `{before}(i, from, to, …)`"),
            _ => return None,
        })
    }

    /// A hint for a word in a property file that was read as a name, since it does not stand as its operator would.
    fn hint_for_operator(&self, index: usize) -> Option<String> {
        use Token::*;
        let word = self.word(index);
        let is_name = self.tokens[0].1 == PropertyFile && self.tokens.get(index)?.1 == Name;
        let form = match operator_spelled(word).filter(|_| is_name)? {
            A | E => format!("{word} [ F φ ]"),
            X | F | G => format!("{word} φ"),
            U | W => format!("φ {word} ψ"),
            Rew => "F^{rew{\"r\"}<=n} φ".to_owned(),
            _ => format!("{word}=? [ … ]"),
        };
        Some(format!("as an operator, `{word}` is written `{form}`"))
    }

    /// The error for the token at `index`, where the parser `expected` one of these terminals.
    fn unexpected(&self, index: usize, expected: &[&str]) -> Diagnostic {
        let (found, before) = (self.word(index), self.word(index - 1));
        let token = self.tokens.get(index).map(|lexeme| lexeme.1);
        let wanted = describe(expected);
        let error = Diagnostic::error(match token {
            None if self.tokens[0].1 == Token::Braces => format!("expected {wanted}, but the braces end"),
            None => format!("expected {wanted}, but the text ends"),
            Some(_) if found.is_empty() && self.is_in_loop_header(index) => {
                format!("expected {wanted}, but the range ends")
            }
            Some(_) if found.is_empty() => format!("expected {wanted}, but the property ends"),
            Some(Token::Invalid) if found.starts_with('"') => "this quote is never closed".to_owned(),
            Some(Token::Invalid | Token::Hash) => format!("unexpected character `{}`", found.escape_debug()),
            Some(_) => format!("expected {wanted}, found `{found}`"),
        })
        .at(self.span(index));
        let gap = &self.source.text[self.range(index - 1).end..self.range(index).start];
        let in_model = self.tokens[0].1 == Token::ModelFile;
        let reserved = |index| format!("`{}` is a reserved word, so it cannot be a name", self.word(index));
        let follows_line_end = line_ends(gap) > 0;
        let starts_line = follows_line_end || index == 1;
        let after = self.tokens.get(index + 1).map(|lexeme| lexeme.1);
        if let Some(help) = self.hint_for_family(index) {
            error.help(help)
        } else if before == "#" {
            error.help("a command is named by its position in its module, as in `m#3`; `m#*` is any unlabelled one")
        } else if found == "@" {
            error.help("a mode is `@` and a number, without a space: `@1`")
        } else if expected.contains(&"then") && (found == "then" || token == Some(Token::Mode)) {
            error.help("a rule sets a mode after its action, as in `true -> a then @1;`")
        } else if self.tokens[index - 1].1 == Token::Mode && expected == [";"] && !follows_line_end {
            error.help("a rule has one `then` at most, at its end; it sets the mode whatever the coin shows")
        } else if matches!((before, found, self.word(index + 1)), ("/", "*", _) | (_, "/", "*") | (_, "#", _))
            || found == "%" && starts_line
        {
            error.help("a comment starts with `//` and ends with its line")
        } else if matches!(found, "→" | "->") && !expected.contains(&"->") && expected.contains(&"=>") {
            error.help("implication is written `=>`")
        } else if let Some(help) = hint_for_symbol(before, found) {
            error.help(help)
        } else if let Some(help) = self.hint_for_construct(index, expected).filter(|_| token.is_some()) {
            error.help(help)
        } else if let Some(help) = [index, index - 1].into_iter().find_map(|index| self.hint_for_operator(index)) {
            error.help(help)
        } else if in_model
            && expected.contains(&"endmodule")
            && matches!(token, Some(Token::Module | Token::Label | Token::Rewards | Token::Formula))
            && after != Some(Token::Colon)
        {
            error.help("an `endmodule` may be missing before this")
        } else if !in_model && expected.contains(&"const") && matches!(token, Some(Token::ModelType | Token::Module)) {
            error.help("this looks like a model; give the model first and the properties second")
        } else if matches!(token, Some(Token::F | Token::G | Token::X)) && !in_model && expected.contains(&"(") {
            error.help("a temporal operator takes all that follows it, so use parentheses: `(G F a) & (F G b)`")
        } else if matches!(token, Some(Token::U | Token::W)) && !in_model && expected.contains(&"&") {
            error.help("`U`, `W` and `R` do not chain, so use parentheses: `a U (b U c)`")
        } else if expected.contains(&";") && follows_line_end {
            error.secondary(self.span(index - 1), "a `;` may be missing after this")
        } else if self.is_reserved(index) && expected.contains(&"name") && !token.is_some_and(Token::ends_block) {
            error.note(reserved(index))
        } else if found == "(" && self.tokens[index - 1].1 == Token::Name && gap.is_empty() {
            error
                .note(format!("`{before}` is no function"))
                .suggest(before, FUNCTIONS.iter().copied().chain(["min", "max"]))
        } else if in_model
            && expected.contains(&"module")
            && token.is_some_and(|t| t != Token::Name && t.starts_operand())
        {
            error.help("properties go in a file of their own, which comes after the model")
        } else {
            let types = ["csg", "smg", "mdp", "pomdp", "dtmc"].into_iter().filter(|_| expected.contains(&"model_type"));
            error.suggest(found, expected.iter().copied().filter(|word| is_keyword(word)).chain(types))
        }
    }
}

/// Whether a `statement`, whose tokens run backwards, has got as far as the lower end of an interval of probabilities.
fn is_in_interval(statement: &[Token]) -> bool {
    let opening = statement.iter().position(|token| matches!(token, Token::OpenBracket | Token::CloseBracket));
    opening.is_some_and(|at| matches!(statement[at..], [Token::OpenBracket, Token::Arrow | Token::Plus, ..]))
}

fn is_keyword(terminal: &str) -> bool {
    terminal.len() > 2 && class(terminal).is_none() && terminal.chars().all(|c| c.is_ascii_alphabetic())
}

/// How a message refers to a terminal whose name in the grammar is not its spelling.
fn class(terminal: &str) -> Option<&'static str> {
    Some(match terminal {
        "name" => "a name",
        "quoted" | "rewards_name" => "a name in quotes",
        "integer" | "decimal" => "a number",
        "mode_number" => "a mode such as `@1`",
        "function" => "a function",
        "negate" => "`-`",
        "model_type" => "a model type",
        "old_const" => "`const`",
        "open_assignment" => "an assignment `(x'=…)`",
        _ => return None,
    })
}

/// The `expected` terminals in words.
fn describe(expected: &[&str]) -> String {
    let operand = match expected.contains(&"decimal") {
        true => ("decimal", OPERAND_STARTS, "an expression"),
        false => ("Pmax", QUERY_STARTS, "a query such as `Pmax=? [ … ]`"),
    };
    let groups = [operand, (if expected.contains(&"^") { "^" } else { "<=>" }, OPERATORS, "an operator")];
    let groups: Vec<_> = groups.into_iter().filter(|(marker, ..)| expected.contains(marker)).collect();
    let mut words: indexmap::IndexSet<String> = (expected.iter().filter(|own| !RARE.contains(own)))
        .filter(|terminal| !groups.iter().any(|(_, members, _)| members.split(' ').any(|member| member == **terminal)))
        .map(|terminal| class(terminal).map_or_else(|| format!("`{terminal}`"), str::to_owned))
        .collect();
    words.extend(groups.iter().map(|(.., name)| name.to_string()));
    match (expected.contains(&"module"), expected.contains(&"const")) {
        (true, _) => "a declaration such as `module`, `const` or `label`".to_owned(),
        (_, true) => "a property or a declaration".to_owned(),
        _ => listing(words, "or"),
    }
}

/// A hint for a symbol that was pasted from a paper, or is a habit from another language.
fn hint_for_symbol(before: &str, found: &str) -> Option<String> {
    let ascii = match (before, found) {
        (_, "“" | "”" | "„") => "\"",
        (_, "’" | "‘" | "′") => "'",
        (_, "≥" | "⩾") => ">=",
        (_, "≤" | "⩽") | ("=", "<") => "<=",
        (_, "≠") | ("<", ">") => "!=",
        (_, "¬" | "~") => "!",
        (_, "∧" | "and") | ("&", "&") => "&",
        (_, "∨" | "or") => "|",
        (_, "||") => {
            return Some("write `|` for \"or\"; `||` is for a conditional probability, `P=? [ φ || ψ ]`".into());
        }
        (_, "→") => "->",
        (_, "⇒") => "=>",
        (_, "⇔" | "↔") => "<=>",
        (_, "−" | "–" | "—") => "-",
        (_, "×" | "·") => "*",
        (_, "⟨" | "⟪" | "«" | "《") => "<<",
        (_, "⟩" | "⟫" | "»" | "》") => ">>",
        (_, "…") => "...",
        (_, "%") => "mod(a, b)",
        ("=", "=") => "=",
        (_, "□" | "◻") => "G",
        (_, "◇" | "◊" | "⋄") => "F",
        (_, "○" | "◯") => "X",
        (_, "⊤") => "true",
        (_, "⊥") => "false",
        (_, "\u{a0}") => return Some("this is a non-breaking space; write an ordinary one".to_owned()),
        (_, "\u{fffd}" | "\0") => return Some("save the file as UTF-8".to_owned()),
        _ => return None,
    };
    Some(format!("write `{ascii}`"))
}
