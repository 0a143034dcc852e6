//! The tokens of model and property files.

use logos::Logos;

use crate::diagnostic::line_starts;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\f\u{feff}]+")]
#[rustfmt::skip]
pub enum Token {
    #[regex(r"//[^\r\n]*", allow_greedy = true)] Comment,
    #[regex("[A-Za-z_][A-Za-z0-9_]*", priority = 1)] Name,
    #[regex(r#""[^"\r\n]*""#)] Quoted,
    #[regex("[0-9]+")] Integer,
    #[regex("@[0-9]+")] Mode,
    #[regex(r"[0-9]*\.[0-9]+([eE][+-]?[0-9]+)?|[0-9]+[eE][+-]?[0-9]+")] Decimal,

    #[token("csg")] #[token("smg")] #[token("mdp")] #[token("pomdp")] #[token("dtmc")]
    #[token("probabilistic")] #[token("nondeterministic")] ModelType,
    #[token("bool")] Bool,
    #[token("const")] Const,
    #[token("double")] Double,
    #[token("endinit")] EndInit,
    #[token("endmodule")] EndModule,
    #[token("endobservables")] EndObservables,
    #[token("endplayer")] EndPlayer,
    #[token("endrewards")] EndRewards,
    #[token("endstrategy")] EndStrategy,
    #[token("endsystem")] EndSystem,
    #[token("false")] False,
    #[token("formula")] Formula,
    #[token("global")] Global,
    #[token("init")] Init,
    #[token("int")] Int,
    #[token("label")] Label,
    #[token("max")] Max,
    #[token("min")] Min,
    #[token("module")] Module,
    #[token("observable")] Observable,
    #[token("observables")] Observables,
    #[token("player")] Player,
    #[token("rewards")] Rewards,
    #[token("system")] System,
    #[token("true")] True,

    #[token("(")] OpenParen,
    #[token(")")] CloseParen,
    #[token("[")] OpenBracket,
    #[token("]")] CloseBracket,
    #[token("{")] OpenBrace,
    #[token("}")] CloseBrace,
    #[token("<<")] OpenCoalition,
    #[token(">>")] CloseCoalition,
    #[token(",")] Comma,
    #[token(";")] Semicolon,
    #[token(":")] Colon,
    #[token(".")] Dot,
    #[token("..")] Range,
    #[token("...")] Ellipsis,
    #[token("'")] Prime,
    #[token("?")] Question,
    #[token("->")] Arrow,
    #[token("!")] Not,
    #[token("&")] And,
    #[token("|")] Or,
    #[token("||")] Parallel,
    #[token("|||")] Interleave,
    #[token("=>")] Implies,
    #[token("<=>")] Iff,
    #[token("=")] Equal,
    #[token("!=")] NotEqual,
    #[token("<")] Less,
    #[token("<=")] AtMost,
    #[token(">")] Greater,
    #[token(">=")] AtLeast,
    #[token("+")] Plus,
    #[token("-")] Minus,
    #[token("*")] Star,
    #[token("/")] Slash,
    #[token("^")] Caret,
    #[token("#")] Hash,

    // The adapter makes the rest, from tokens whose meaning depends on their neighbours.
    Model,
    Observe,
    Say,
    Strategy,
    /// The `for` of a strategy.
    For,
    /// The `for` of a loop.
    Loop,
    In,
    EndFor,
    /// The `then` before a mode.
    Then,
    /// The `against` between two coalitions.
    Against,
    /// The `with` before the options of one member.
    With,
    /// `prob` or `rate`, as the type of a constant.
    OldConst,
    Filter,
    Func,
    A, E, X, F, G, U, W,
    P, Pmin, Pmax, R, Rmin, Rmax, T, Tmin, Tmax,
    /// Also spelled `LRA`.
    S, Smin, Smax,
    C, Cdiscount, I, Fc, F0,
    /// The `rew` of a reward bound, `F^{rew{"r"}<=n}`.
    Rew,
    /// The name of a function, before its `(`.
    Function,
    /// A `-` with no operand on its left.
    Negate,
    /// The `(` of `(x'=…)` in an update.
    OpenAssignment,
    /// The quoted name after `rewards`.
    RewardsName,
    /// `[[`
    OpenDual,
    /// `]]`
    CloseDual,
    /// The marker before the first token of a model. With it and `PropertyFile`, one parser serves both kinds of file.
    ModelFile,
    PropertyFile,
    /// The marker before what stands in the braces of a name.
    Braces,
    /// Text that is no token.
    Invalid,
}

impl Token {
    pub fn is_temporal(self) -> bool {
        matches!(self, Token::X | Token::F | Token::G | Token::U | Token::W | Token::R)
    }

    pub fn starts_operand(self) -> bool {
        use Token::*;
        matches!(self, Name | Quoted | Integer | Decimal | Mode | True | False | OpenParen | Not)
            || matches!(self, Func | Min | Max)
            || self.starts_query()
    }

    /// Whether it starts an operator that only properties have, or a function call, which may be such an operator.
    pub fn starts_query(self) -> bool {
        use Token::*;
        matches!(self, Function | Filter | OpenCoalition | OpenDual | P | Pmin | Pmax | R | Rmin | Rmax | A | E)
            || matches!(self, S | Smin | Smax | T | Tmin | Tmax)
    }

    pub fn ends_block(self) -> bool {
        use Token::*;
        matches!(self, EndInit | EndModule | EndObservables | EndPlayer | EndRewards | EndStrategy | EndSystem)
    }
}

/// A token with the byte offsets of its start and end, in the order that LALRPOP wants.
pub type Lexeme = (usize, Token, usize);

/// Every token of a text, comments included.
pub fn lex(text: &str) -> impl Iterator<Item = Lexeme> {
    Token::lexer(text).spanned().map(|(token, range)| (range.start, token.unwrap_or(Token::Invalid), range.end))
}

/// The token at `index`, or a `;` beyond the end.
pub fn token_at(tokens: &[Lexeme], index: usize) -> Token {
    tokens.get(index).map_or(Token::Semicolon, |lexeme| lexeme.1)
}

/// For each token that opens a bracket, the index of the one that closes it, if one does before the next `;`.
pub fn partners(tokens: &[Lexeme]) -> Vec<Option<usize>> {
    use Token::*;
    let (mut partners, mut open) = (vec![None; tokens.len()], Vec::new());
    for (index, &(_, token, _)) in tokens.iter().enumerate() {
        match token {
            OpenParen | OpenBracket | OpenBrace => open.push(index),
            CloseParen | CloseBracket | CloseBrace => {
                if let Some(opening) = open.pop() {
                    partners[opening] = Some(index);
                }
            }
            Semicolon => open.clear(),
            _ => {}
        }
    }
    partners
}

/// How many lines end within `text`.
pub fn line_ends(text: &str) -> usize {
    line_starts(text).count() - 1
}
