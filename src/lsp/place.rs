//! What a word stands for, judged by the tokens around it.
//!
//! The tree loses what the parser skips, and that is the very line being typed. So names are read off the outline.

use std::sync::LazyLock;

use crate::program::{OPTIONS, filter_words};
use crate::syntax::{Outline, Role, Statement, Token, Token::*};

/// What a name can be declared as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Constant,
    Formula,
    Variable,
    /// What `forall` or `exists` binds.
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

impl Kind {
    pub fn noun(self) -> &'static str {
        match self {
            Kind::Constant => "constant",
            Kind::Formula => "formula",
            Kind::Variable => "variable",
            Kind::Index => "index",
            Kind::Label => "label",
            Kind::Observable => "observable",
            Kind::Property => "property",
            Kind::Rewards => "reward structure",
            Kind::Action => "action",
            Kind::Module => "module",
            Kind::Subsystem => "subsystem",
            Kind::Player => "player",
            Kind::Strategy => "strategy",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Declares(Kind),
    Names(Kind),
    Expression,
    /// Either side of `=` in a renamed module.
    Renaming,
    /// Where one of these words is expected, and no name.
    Keyword(&'static [&'static str]),
    ModelPath,
}

static FILTER_WORDS: LazyLock<Vec<&str>> = LazyLock::new(|| filter_words().collect());

/// A word of a statement. `bracket` is the innermost one that is open there.
pub struct Word<'a> {
    pub outline: &'a Outline<'a>,
    pub statement: &'a Statement,
    pub index: usize,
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

    /// The keyword that opens the block around it.
    pub fn block(&self) -> Option<Token> {
        self.outline.header(self.statement).map(|header| self.outline.token(header))
    }

    pub fn place(&self) -> Place {
        let in_header = self.statement.role == Role::Header;
        match (self.previous(), self.token()) {
            (Const | OldConst | Int | Bool | Double, Name) if !self.is_first() => Place::Declares(Kind::Constant),
            (Formula, _) => Place::Declares(Kind::Formula),
            (Global, _) => Place::Declares(Kind::Variable),
            (Label, _) => Place::Declares(Kind::Label),
            (Observable, _) => Place::Declares(Kind::Observable),
            (Module, _) => Place::Declares(Kind::Module),
            (Player, _) => Place::Declares(Kind::Player),
            (Strategy, _) => Place::Declares(Kind::Strategy),
            (_, RewardsName) => Place::Declares(Kind::Rewards),
            (System, _) if in_header => Place::Declares(Kind::Subsystem),
            (Equal, _) if in_header => Place::Names(Kind::Module),
            (For | Observe, _) => Place::Names(Kind::Player),
            (Model, _) => Place::ModelPath,
            _ => self.place_in_block().or_else(|| self.place_in_brackets()).unwrap_or(Place::Expression),
        }
    }

    fn place_in_block(&self) -> Option<Place> {
        let Some(header) = self.outline.header(self.statement) else {
            let is_named = self.is_first() && (self.token(), self.next()) == (Quoted, Colon);
            return is_named.then_some(Place::Declares(Kind::Property));
        };
        let bracket = self.bracket.map(|index| self.outline.token(index));
        let labels_statement = bracket == Some(OpenBracket) && self.bracket == Some(self.statement.tokens.start);
        Some(match self.outline.token(header) {
            Module if self.outline.token(header + 2) == Equal => Place::Renaming,
            Module if self.is_first() => Place::Declares(Kind::Variable),
            Module | Rewards if labels_statement => Place::Names(Kind::Action),
            Player | System if matches!(bracket, Some(OpenBracket | OpenBrace)) => Place::Names(Kind::Action),
            System if self.token() == Quoted => Place::Names(Kind::Subsystem),
            Player | System => Place::Names(Kind::Module),
            Strategy if self.is_played() => Place::Names(Kind::Action),
            _ => return None,
        })
    }

    /// In `c -> p+q : a + r : b` the actions follow the colons. Without its `;`, a rule ends before the next arrow.
    fn is_played(&self) -> bool {
        let tokens = |range: std::ops::Range<usize>| range.map(|index| self.outline.token(index));
        let mut rest = tokens(self.index..self.statement.tokens.end).take_while(|&token| token != Arrow);
        match self.previous() {
            Arrow => !rest.any(|token| token == Colon),
            Colon => self.bracket.is_none() && tokens(self.statement.tokens.start..self.index).any(|t| t == Arrow),
            _ => false,
        }
    }

    fn place_in_brackets(&self) -> Option<Place> {
        let bracket = self.bracket?;
        let (before, is_first) = (self.outline.token(bracket - 1), bracket + 1 == self.index);
        Some(match (before, self.outline.token(bracket)) {
            (_, OpenCoalition | OpenDual) if self.previous() == Equal => Place::Names(Kind::Strategy),
            (_, OpenCoalition | OpenDual) => Place::Names(Kind::Player),
            (CloseCoalition | CloseDual, OpenBrace) if is_first || self.previous() == Comma => Place::Keyword(&OPTIONS),
            (R | Rmin | Rmax | Slash, OpenBrace) => Place::Names(Kind::Rewards),
            (CloseParen, OpenBrace) if self.is_reward_mode(bracket.checked_sub(3)?) => Place::Names(Kind::Rewards),
            (R, OpenParen) if is_first && self.is_reward_mode(bracket) => Place::Keyword(&["path"]),
            (Filter, OpenParen) if is_first => Place::Keyword(&FILTER_WORDS),
            (Func, OpenParen) if is_first => Place::Keyword(&[]),
            (Function, OpenParen) if is_first => match self.outline.word(bracket - 1) {
                "enabled" => Place::Names(Kind::Action),
                "knows" => Place::Names(Kind::Player),
                "forall" | "exists" => Place::Declares(Kind::Index),
                _ => return None,
            },
            _ => return None,
        })
    }

    /// `R(path){"a"}`, and not `a R (b)`.
    fn is_reward_mode(&self, paren: usize) -> bool {
        paren > 0 && [paren - 1, paren, paren + 3].map(|index| self.outline.token(index)) == [R, OpenParen, OpenBrace]
    }
}
