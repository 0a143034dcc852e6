//! Every name in one file, with what it is declared as.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::words::{NameKind, Word, WordRole, words};
use crate::syntax::{BlockPart, Outline, Token};

/// Two mentions are of one thing if they agree in this and in spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Namespace {
    /// Constants, formulas and variables.
    Value,
    /// Labels, observables and named properties.
    Quoted,
    /// Bound by the quantifier whose index is at this byte.
    Bound(usize),
    Only(NameKind),
    ModelPath,
}

impl NameKind {
    pub fn namespace(self) -> Namespace {
        match self {
            NameKind::Constant | NameKind::Formula | NameKind::Variable => Namespace::Value,
            NameKind::Label | NameKind::Observable | NameKind::Property => Namespace::Quoted,
            kind => Namespace::Only(kind),
        }
    }
}

pub struct Occurrence {
    /// With its quotes, if it has any.
    pub range: Range<usize>,
    pub namespace: Namespace,
    pub declares: Option<NameKind>,
    /// The statement that it stands in or, in a header, the whole block.
    pub extent: Range<usize>,
}

/// In the order of the text.
pub fn occurrences(outline: &Outline) -> Vec<Occurrence> {
    let mut reader = OccurrenceReader {
        outline,
        occurrences: Vec::new(),
        bound: Vec::new(),
        renamings: Vec::new(),
        heads: Vec::new(),
    };
    for (number, statement) in outline.statements.iter().enumerate() {
        let block = outline.statements[number + 1..].iter().take_while(|inner| {
            inner.part == BlockPart::Member { header: number } || inner.part == BlockPart::Footer { header: number }
        });
        let extent = outline.extent(statement.tokens.start..block.last().unwrap_or(statement).tokens.end);
        reader.bound.clear();
        words(outline, statement).for_each(|word| reader.read(&word, &extent));
    }
    reader.declare_actions();
    reader.declare_renamed();
    reader.occurrences
}

struct OccurrenceReader<'a> {
    outline: &'a Outline<'a>,
    occurrences: Vec<Occurrence>,
    /// The tokens of this statement's quantifiers, each from its index on.
    bound: Vec<Range<usize>>,
    /// The mentions on the right of an `old=new`.
    renamings: Vec<usize>,
    /// The mentions of each command's first action, and whether others follow.
    heads: Vec<(bool, usize)>,
}

impl<'a> OccurrenceReader<'a> {
    fn name(&self, occurrence: usize) -> &'a str {
        &self.outline.text[self.occurrences[occurrence].range.clone()]
    }

    fn read(&mut self, word: &Word, extent: &Range<usize>) {
        let (role, number) = (word.role(), self.occurrences.len());
        if role == WordRole::Declares(NameKind::Index) {
            self.bound.push(word.index..closing(word));
        }
        let namespace = match (role, word.token()) {
            (WordRole::Names(NameKind::Player) | WordRole::Declares(NameKind::Player), Token::Integer) => {
                NameKind::Player.namespace()
            }
            (WordRole::Keyword(_), _) | (_, Token::Integer) => return,
            (WordRole::ModelPath, _) => Namespace::ModelPath,
            (WordRole::Expression, Token::Quoted) => Namespace::Quoted,
            (WordRole::Expression | WordRole::Declares(NameKind::Index), _)
            | (WordRole::Names(NameKind::Rewards), Token::Name) => self.namespace_of_value(word),
            (WordRole::Declares(kind) | WordRole::Names(kind), _) => kind.namespace(),
            (WordRole::Renaming, _) => Namespace::Value,
        };
        let declares = match role {
            WordRole::Declares(NameKind::Variable) if word.next() != Token::Colon => None,
            WordRole::Declares(kind) => Some(kind),
            _ => None,
        };
        match (role, word.previous()) {
            (WordRole::Renaming, Token::Equal) if self.outline.token(word.index - 2) == Token::Name => {
                self.renamings.push(number);
            }
            (WordRole::Names(NameKind::Action), Token::OpenBracket) if word.block() == Some(Token::Module) => {
                self.heads.push((word.next() == Token::Comma, number));
            }
            _ => {}
        }
        let range = self.outline.extent(word.index..word.index + 1);
        self.occurrences.push(Occurrence { range, namespace, declares, extent: extent.clone() });
    }

    fn namespace_of_value(&self, word: &Word) -> Namespace {
        let name = self.outline.word(word.index);
        (self.bound.iter().rev())
            .find(|scope| scope.contains(&word.index) && self.outline.word(scope.start) == name)
            .map_or(Namespace::Value, |scope| Namespace::Bound(self.outline.tokens[scope.start].0))
    }

    /// Actions have no declarations. The first command with only that action stands for one, or else the first it heads.
    fn declare_actions(&mut self) {
        self.heads.sort_unstable();
        let mut seen = FxHashSet::default();
        for &(_, head) in &self.heads {
            if seen.insert(self.name(head)) {
                self.occurrences[head].declares = Some(NameKind::Action);
            }
        }
    }

    /// `old=new` declares `new` as whatever `old` is, unless it is declared already.
    fn declare_renamed(&mut self) {
        let mut declared: FxHashMap<(Namespace, &str), NameKind> = (self.occurrences.iter().enumerate())
            .filter_map(|(number, occurrence)| Some(((occurrence.namespace, self.name(number)), occurrence.declares?)))
            .collect();
        for &new in &self.renamings {
            let old = new - 1;
            let namespaces = [Namespace::Value, NameKind::Action.namespace()];
            let Some(&kind) = namespaces.iter().find_map(|&namespace| declared.get(&(namespace, self.name(old))))
            else {
                continue;
            };
            (self.occurrences[old].namespace, self.occurrences[new].namespace) = (kind.namespace(), kind.namespace());
            if matches!(kind, NameKind::Variable | NameKind::Action)
                && !declared.contains_key(&(kind.namespace(), self.name(new)))
            {
                declared.insert((kind.namespace(), self.name(new)), kind);
                self.occurrences[new].declares = Some(kind);
                self.occurrences[new].extent = self.occurrences[old].range.start..self.occurrences[new].range.end;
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
