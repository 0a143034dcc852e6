//! Every name in one file, with what it is declared as.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::place::{Kind, Place, Word, words};
use crate::syntax::{Outline, Role, Token};

/// Two mentions are of one thing if they agree in this and in spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// Constants, formulas and variables.
    Value,
    /// Labels, observables and named properties.
    Quoted,
    /// Bound by the quantifier whose index is at this byte.
    Bound(usize),
    Only(Kind),
    ModelPath,
}

impl Kind {
    pub fn space(self) -> Space {
        match self {
            Kind::Constant | Kind::Formula | Kind::Variable => Space::Value,
            Kind::Label | Kind::Observable | Kind::Property => Space::Quoted,
            kind => Space::Only(kind),
        }
    }
}

pub struct Mention {
    /// With its quotes, if it has any.
    pub range: Range<usize>,
    pub space: Space,
    pub declares: Option<Kind>,
    /// The statement that it stands in or, in a header, the whole block.
    pub extent: Range<usize>,
}

/// In the order of the text.
pub fn mentions(outline: &Outline) -> Vec<Mention> {
    let mut reader =
        Reader { outline, mentions: Vec::new(), bound: Vec::new(), renamings: Vec::new(), heads: Vec::new() };
    for (number, statement) in outline.statements.iter().enumerate() {
        let block = outline.statements[number + 1..].iter().take_while(|inner| {
            inner.role == Role::Member { header: number } || inner.role == Role::Footer { header: number }
        });
        let extent = outline.extent(statement.tokens.start..block.last().unwrap_or(statement).tokens.end);
        reader.bound.clear();
        words(outline, statement).for_each(|word| reader.read(&word, &extent));
    }
    reader.declare_actions();
    reader.declare_renamed();
    reader.mentions
}

struct Reader<'a> {
    outline: &'a Outline<'a>,
    mentions: Vec<Mention>,
    /// The tokens of this statement's quantifiers, each from its index on.
    bound: Vec<Range<usize>>,
    /// The mentions on the right of an `old=new`.
    renamings: Vec<usize>,
    /// The mentions of each command's first action, and whether others follow.
    heads: Vec<(bool, usize)>,
}

impl<'a> Reader<'a> {
    fn name(&self, mention: usize) -> &'a str {
        &self.outline.text[self.mentions[mention].range.clone()]
    }

    fn read(&mut self, word: &Word, extent: &Range<usize>) {
        let (place, number) = (word.place(), self.mentions.len());
        if place == Place::Declares(Kind::Index) {
            self.bound.push(word.index..closing(word));
        }
        let space = match (place, word.token()) {
            (Place::Names(Kind::Player) | Place::Declares(Kind::Player), Token::Integer) => Kind::Player.space(),
            (Place::Keyword(_), _) | (_, Token::Integer) => return,
            (Place::ModelPath, _) => Space::ModelPath,
            (Place::Expression, Token::Quoted) => Space::Quoted,
            (Place::Expression | Place::Declares(Kind::Index), _) | (Place::Names(Kind::Rewards), Token::Name) => {
                self.space_of_value(word)
            }
            (Place::Declares(kind) | Place::Names(kind), _) => kind.space(),
            (Place::Renaming, _) => Space::Value,
        };
        let declares = match place {
            Place::Declares(Kind::Variable) if word.next() != Token::Colon => None,
            Place::Declares(kind) => Some(kind),
            _ => None,
        };
        match (place, word.previous()) {
            (Place::Renaming, Token::Equal) if self.outline.token(word.index - 2) == Token::Name => {
                self.renamings.push(number);
            }
            (Place::Names(Kind::Action), Token::OpenBracket) if word.block() == Some(Token::Module) => {
                self.heads.push((word.next() == Token::Comma, number));
            }
            _ => {}
        }
        let range = self.outline.extent(word.index..word.index + 1);
        self.mentions.push(Mention { range, space, declares, extent: extent.clone() });
    }

    fn space_of_value(&self, word: &Word) -> Space {
        let name = self.outline.word(word.index);
        (self.bound.iter().rev())
            .find(|scope| scope.contains(&word.index) && self.outline.word(scope.start) == name)
            .map_or(Space::Value, |scope| Space::Bound(self.outline.tokens[scope.start].0))
    }

    /// Actions have no declarations. The first command with only that action stands for one, or else the first it heads.
    fn declare_actions(&mut self) {
        self.heads.sort_unstable();
        let mut seen = FxHashSet::default();
        for &(_, head) in &self.heads {
            if seen.insert(self.name(head)) {
                self.mentions[head].declares = Some(Kind::Action);
            }
        }
    }

    /// `old=new` declares `new` as whatever `old` is, unless it is declared already.
    fn declare_renamed(&mut self) {
        let mut declared: FxHashMap<(Space, &str), Kind> = (self.mentions.iter().enumerate())
            .filter_map(|(number, mention)| Some(((mention.space, self.name(number)), mention.declares?)))
            .collect();
        for &new in &self.renamings {
            let old = new - 1;
            let spaces = [Space::Value, Kind::Action.space()];
            let Some(&kind) = spaces.iter().find_map(|&space| declared.get(&(space, self.name(old)))) else { continue };
            (self.mentions[old].space, self.mentions[new].space) = (kind.space(), kind.space());
            if matches!(kind, Kind::Variable | Kind::Action) && !declared.contains_key(&(kind.space(), self.name(new)))
            {
                declared.insert((kind.space(), self.name(new)), kind);
                self.mentions[new].declares = Some(kind);
                self.mentions[new].extent = self.mentions[old].range.start..self.mentions[new].range.end;
            }
        }
    }
}

/// The token that closes the parenthesis around a word, or else the end of its statement.
fn closing(word: &Word) -> usize {
    let (end, mut depth) = (word.statement.tokens.end, 1);
    let closes = |&index: &usize| {
        let token = word.outline.token(index);
        depth += i32::from(token == Token::OpenParen) - i32::from(token == Token::CloseParen);
        depth == 0
    };
    (word.index..end).find(closes).unwrap_or(end)
}
