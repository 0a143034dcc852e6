//! Tells what a word stands for from the tokens around it.
//!
//! The syntax tree loses whatever the parser skips after an error, and that is usually the very line that is being
//! typed. So names are read off the outline instead.

use std::sync::LazyLock;

use crate::program::{COALITION_OPTIONS, OPTIONS, filter_words};
use crate::syntax::{BlockPart, Outline, Statement, Token, Token::*};

/// What a name can be declared as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NameKind {
    Constant,
    Formula,
    Variable,
    /// The variable that a loop or a quantifier binds.
    Index,
    Label,
    Observable,
    Property,
    Rewards,
    Action,
    Module,
    Subsystem,
    Player,
    Strategy,
}

impl NameKind {
    pub fn noun(self) -> &'static str {
        match self {
            NameKind::Constant => "constant",
            NameKind::Formula => "formula",
            NameKind::Variable => "variable",
            NameKind::Index => "index",
            NameKind::Label => "label",
            NameKind::Observable => "observable",
            NameKind::Property => "property",
            NameKind::Rewards => "reward structure",
            NameKind::Action => "action",
            NameKind::Module => "module",
            NameKind::Subsystem => "subsystem",
            NameKind::Player => "player",
            NameKind::Strategy => "strategy",
        }
    }
}

/// What a word does where it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordRole {
    Declares(NameKind),
    /// It refers to something of this kind.
    Names(NameKind),
    Expression,
    /// It is either side of `=` in a renamed module.
    Renaming,
    /// One of these keywords is expected here, and not a name.
    Keyword(&'static [&'static str]),
    ModelPath,
    /// The whole subject of a `say` line: an action, or else a value.
    Subject,
    /// The words of a `say` line.
    Words,
    /// The `3` of `m#3`.
    CommandNumber,
}

static FILTER_WORDS: LazyLock<Vec<&str>> = LazyLock::new(|| filter_words().collect());

/// A word of a statement.
pub struct Word<'a> {
    pub outline: &'a Outline<'a>,
    pub statement: &'a Statement,
    pub index: usize,
    /// The index of the innermost bracket that is open at this word.
    pub bracket: Option<usize>,
}

/// The words of a statement that could be names.
pub fn words<'a>(outline: &'a Outline, statement: &'a Statement) -> impl Iterator<Item = Word<'a>> {
    let mut open = Vec::new();
    statement.tokens.clone().filter_map(move |index| {
        match outline.token(index) {
            OpenParen | OpenAssignment | OpenBracket | OpenBrace | OpenCoalition | OpenDual => open.push(index),
            CloseParen | CloseBracket | CloseBrace | CloseCoalition | CloseDual => drop(open.pop()),
            Name | Quoted | RewardsName | Integer => {
                return Some(Word { outline, statement, index, bracket: open.last().copied() });
            }
            _ => {}
        }
        None
    })
}

impl Word<'_> {
    pub fn token(&self) -> Token {
        self.outline.token(self.index)
    }

    pub fn previous(&self) -> Token {
        self.outline.token(self.index - 1)
    }

    pub fn next(&self) -> Token {
        self.outline.token(self.index + 1)
    }

    pub fn is_first(&self) -> bool {
        self.index == self.statement.tokens.start
    }

    /// The keyword that opens the block around this word.
    pub fn block(&self) -> Option<Token> {
        self.outline.header(self.statement).map(|header| self.outline.token(header))
    }

    pub fn role(&self) -> WordRole {
        let in_header = self.statement.part == BlockPart::Header;
        match (self.previous(), self.token()) {
            (Const | OldConst | Int | Bool | Double, Name) if !self.is_first() => {
                WordRole::Declares(NameKind::Constant)
            }
            (Loop, _) => WordRole::Declares(NameKind::Index),
            (Formula, _) => WordRole::Declares(NameKind::Formula),
            (Global, _) => WordRole::Declares(NameKind::Variable),
            (Label, _) => WordRole::Declares(NameKind::Label),
            (Observable, _) => WordRole::Declares(NameKind::Observable),
            (Module, _) => WordRole::Declares(NameKind::Module),
            (Player, _) => WordRole::Declares(NameKind::Player),
            (Strategy, _) => WordRole::Declares(NameKind::Strategy),
            (_, RewardsName) => WordRole::Declares(NameKind::Rewards),
            (System, _) if in_header => WordRole::Declares(NameKind::Subsystem),
            (Equal, _) if in_header => WordRole::Names(NameKind::Module),
            (For | Observe, _) => WordRole::Names(NameKind::Player),
            (Model, _) => WordRole::ModelPath,
            (Hash, _) => WordRole::CommandNumber,
            (_, Name) if self.next() == Hash => WordRole::Names(NameKind::Module),
            (Say, Name) if matches!(self.next(), Colon | Semicolon) || self.index + 1 == self.statement.tokens.end => {
                WordRole::Subject
            }
            (Colon, _) if self.bracket.is_none() && self.outline.token(self.statement.tokens.start) == Say => {
                WordRole::Words
            }
            _ => self.role_in_block().or_else(|| self.role_in_brackets()).unwrap_or(WordRole::Expression),
        }
    }

    fn role_in_block(&self) -> Option<WordRole> {
        let Some(header) = self.outline.header(self.statement) else {
            let is_named = self.is_first() && (self.token(), self.next()) == (Quoted, Colon);
            return is_named.then_some(WordRole::Declares(NameKind::Property));
        };
        let bracket = self.bracket.map(|index| self.outline.token(index));
        let labels_statement = bracket == Some(OpenBracket) && self.bracket == Some(self.statement.tokens.start);
        Some(match self.outline.token(header) {
            Module if self.outline.token(header + 2) == Equal => WordRole::Renaming,
            Module if self.is_first() => WordRole::Declares(NameKind::Variable),
            Module | Rewards if labels_statement => WordRole::Names(NameKind::Action),
            Player | System if matches!(bracket, Some(OpenBracket | OpenBrace)) => WordRole::Names(NameKind::Action),
            System if self.token() == Quoted => WordRole::Names(NameKind::Subsystem),
            Player | System => WordRole::Names(NameKind::Module),
            Strategy if self.is_action_of_rule() => WordRole::Names(NameKind::Action),
            _ => return None,
        })
    }

    /// Whether this word of a strategy's rule is an action. It is if it follows the arrow, as in `c -> a`, or a colon
    /// after the arrow, as in `c -> p+q : a + r : b`. A rule that lacks its `;` is taken to end before the next arrow.
    fn is_action_of_rule(&self) -> bool {
        let tokens = |range: std::ops::Range<usize>| range.map(|index| self.outline.token(index));
        let mut rest = tokens(self.index..self.statement.tokens.end).take_while(|&token| token != Arrow);
        match self.previous() {
            Arrow => !rest.any(|token| token == Colon),
            Colon => self.bracket.is_none() && tokens(self.statement.tokens.start..self.index).any(|t| t == Arrow),
            _ => false,
        }
    }

    fn role_in_brackets(&self) -> Option<WordRole> {
        let bracket = self.bracket?;
        let (before, is_first) = (self.outline.token(bracket - 1), bracket + 1 == self.index);
        Some(match (before, self.outline.token(bracket)) {
            (_, OpenCoalition | OpenDual) if self.previous() == Equal => WordRole::Names(NameKind::Strategy),
            (_, OpenCoalition | OpenDual) => WordRole::Names(NameKind::Player),
            (OpenParen, OpenBrace) if self.outline.token(bracket - 2) == Function => WordRole::Names(NameKind::Player),
            (CloseCoalition | CloseDual | With, OpenBrace) if is_first || self.previous() == Comma => {
                let earlier = (self.statement.tokens.start..bracket).rev().map(|index| self.outline.token(index));
                let is_equilibrium = before == CloseCoalition
                    && earlier.take_while(|&token| token != OpenCoalition).any(|token| token == Colon);
                WordRole::Keyword(if is_equilibrium { &OPTIONS } else { COALITION_OPTIONS })
            }
            (R | Rmin | Rmax, OpenBrace) if self.previous() == Comma => WordRole::Keyword(&["disc"]),
            (Caret, OpenBrace) if is_first => WordRole::Keyword(&["rew", "steps"]),
            (R | Rmin | Rmax | Slash | F | U | Rew, OpenBrace) if is_first => WordRole::Names(NameKind::Rewards),
            (CloseParen, OpenBrace) if self.is_reward_mode(bracket.checked_sub(3)?) => {
                WordRole::Names(NameKind::Rewards)
            }
            (R, OpenParen) if is_first && self.is_reward_mode(bracket) => WordRole::Keyword(&["path"]),
            (Filter, OpenParen) if is_first => WordRole::Keyword(&FILTER_WORDS),
            (Func, OpenParen) if is_first => WordRole::Keyword(&[]),
            (Function, OpenParen) if is_first => match self.outline.word(bracket - 1) {
                "enabled" => WordRole::Names(NameKind::Action),
                "knows" | "knows_together" | "knows_commonly" => WordRole::Names(NameKind::Player),
                "forall" | "exists" | "sum" | "product" | "count" => WordRole::Declares(NameKind::Index),
                _ => return None,
            },
            _ => return None,
        })
    }

    /// Whether the parenthesis at `paren` is that of `R(path){"a"}`, and not that of `a R (b)`.
    fn is_reward_mode(&self, paren: usize) -> bool {
        paren > 0 && [paren - 1, paren, paren + 3].map(|index| self.outline.token(index)) == [R, OpenParen, OpenBrace]
    }
}
