//! Finds every occurrence of a name in one file, and which of them are declarations.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::words::{NameKind, Word, WordRole, words};
use crate::syntax::{BlockPart, MAX_NESTING, Outline, Token, family_stem};

/// Two occurrences refer to the same thing if they have the same namespace and the same spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Namespace {
    /// Constants, formulas and variables.
    Value,
    /// Labels, observables and named properties.
    Quoted,
    /// The variable of the loop or the quantifier that declares it at this byte offset.
    Bound(usize),
    /// A kind of name that shares its namespace with no other, such as modules.
    Only(NameKind),
    ModelPath,
    /// The name after `say`, which is an action's or else a value's. Nothing is declared in it.
    Subject,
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
    /// The bytes of the name, with its quotes if it has any.
    pub range: Range<usize>,
    pub namespace: Namespace,
    pub declares: Option<NameKind>,
    /// The bytes of the statement that contains it or, for a name in a block's header, of the whole block.
    pub extent: Range<usize>,
}

/// All occurrences of names, in the order of the text.
pub fn occurrences(outline: &Outline) -> Vec<Occurrence> {
    let mut reader = OccurrenceReader {
        outline,
        occurrences: Vec::new(),
        bound: Vec::new(),
        renamings: Vec::new(),
        latest: 0,
        first_actions: Vec::new(),
    };
    let loop_ends = loop_ends(outline);
    for (number, statement) in outline.statements.iter().enumerate() {
        let block = outline.statements[number + 1..].iter().take_while(|inner| {
            inner.part == BlockPart::Member { header: number } || inner.part == BlockPart::Footer { header: number }
        });
        let extent = outline.extent(statement.tokens.start..block.last().unwrap_or(statement).tokens.end);
        let extent = extent.start..loop_ends.get(&number).copied().unwrap_or(extent.end);
        reader.bound.retain(|bound| bound.scope.end > extent.start);
        words(outline, statement).for_each(|word| reader.read(&word, &extent, 0));
    }
    reader.declare_actions();
    reader.declare_renamed();
    reader.occurrences
}

/// The byte at which each loop ends, by the number of its first statement. One without an `endfor` ends with the file.
fn loop_ends(outline: &Outline) -> FxHashMap<usize, usize> {
    let (mut ends, mut open) = (FxHashMap::default(), Vec::new());
    for (number, statement) in outline.statements.iter().enumerate() {
        match outline.tokens[statement.tokens.start] {
            (_, Token::Loop, _) => open.push(number),
            (_, Token::EndFor, end) => ends.extend(open.pop().map(|header| (header, end))),
            _ => {}
        }
    }
    ends.extend(open.into_iter().map(|header| (header, outline.text.len())));
    ends
}

/// The variable of a loop or a quantifier.
struct BoundVariable<'a> {
    name: &'a str,
    /// The bytes in which it is bound, from its declaration on.
    scope: Range<usize>,
}

struct OccurrenceReader<'a> {
    outline: &'a Outline<'a>,
    occurrences: Vec<Occurrence>,
    /// The variables of the open loops, and of this statement's quantifiers.
    bound: Vec<BoundVariable<'a>>,
    /// The indices of the two occurrences of each `old=new`.
    renamings: Vec<(usize, usize)>,
    /// The index of the latest occurrence that is not within the braces of a name.
    latest: usize,
    first_actions: Vec<FirstAction>,
}

/// The occurrence of a command's first action. Those that stand alone in their brackets sort first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct FirstAction {
    has_followers: bool,
    occurrence: usize,
}

impl<'a> OccurrenceReader<'a> {
    fn name(&self, occurrence: usize) -> &'a str {
        &self.outline.text[self.occurrences[occurrence].range.clone()]
    }

    /// Reads a word and those in its braces. `nesting` counts the braces that it is within itself.
    fn read(&mut self, word: &Word, extent: &Range<usize>, nesting: usize) {
        let number = self.occurrences.len();
        self.read_name(word, extent);
        for inner in word.outline.within_braces(word.index).filter(|_| nesting < MAX_NESTING) {
            let inner_words = inner.statements.iter().flat_map(|statement| words(&inner, statement));
            inner_words.for_each(|word| self.read(&word, extent, nesting + 1));
        }
        self.latest = number;
    }

    fn read_name(&mut self, word: &Word, extent: &Range<usize>) {
        let (role, number) = (word.role(), self.occurrences.len());
        let range = word.outline.extent(word.index..word.index + 1);
        if role == WordRole::Declares(NameKind::Index) {
            let end = if word.previous() == Token::Loop { extent.end } else { closing_parenthesis(word) };
            self.bound.push(BoundVariable { name: &self.outline.text[range.clone()], scope: range.start..end });
        }
        let namespace = match (role, word.token()) {
            (WordRole::Names(NameKind::Player) | WordRole::Declares(NameKind::Player), Token::Integer) => {
                NameKind::Player.namespace()
            }
            (WordRole::Keyword(_) | WordRole::CommandNumber | WordRole::Words, _) | (_, Token::Integer) => return,
            (WordRole::Names(NameKind::Player), _) => self.bound_at(&range).unwrap_or(NameKind::Player.namespace()),
            (WordRole::ModelPath, _) => Namespace::ModelPath,
            (WordRole::Expression, Token::Quoted) => Namespace::Quoted,
            (WordRole::Expression | WordRole::Declares(NameKind::Index), _)
            | (WordRole::Names(NameKind::Rewards), Token::Name) => self.bound_at(&range).unwrap_or(Namespace::Value),
            (WordRole::Declares(kind) | WordRole::Names(kind), _) => kind.namespace(),
            (WordRole::Renaming, _) => Namespace::Value,
            (WordRole::Subject, _) => Namespace::Subject,
        };
        let declares = match role {
            WordRole::Declares(NameKind::Variable) if word.next() != Token::Colon => None,
            WordRole::Declares(kind) => Some(kind),
            _ => None,
        };
        match (role, word.previous()) {
            (WordRole::Renaming, Token::Equal) if word.outline.token(word.index - 2) == Token::Name => {
                self.renamings.push((self.latest, number));
            }
            (WordRole::Names(NameKind::Action), Token::OpenBracket) if word.block() == Some(Token::Module) => {
                self.first_actions.push(FirstAction { has_followers: word.next() == Token::Comma, occurrence: number });
            }
            _ => {}
        }
        self.occurrences.push(Occurrence { range, namespace, declares, extent: extent.clone() });
    }

    /// The namespace of the name in these bytes, if a loop or a quantifier binds it.
    fn bound_at(&self, range: &Range<usize>) -> Option<Namespace> {
        let binds =
            |own: &&BoundVariable| own.scope.contains(&range.start) && *own.name == self.outline.text[range.clone()];
        self.bound.iter().rfind(binds).map(|own| Namespace::Bound(own.scope.start))
    }

    /// Actions have no declarations, so one use of each stands in for one: the first command that has only that action,
    /// or else the first whose list starts with it.
    fn declare_actions(&mut self) {
        self.first_actions.sort_unstable();
        let mut seen = FxHashSet::default();
        for &FirstAction { occurrence, .. } in &self.first_actions {
            if seen.insert(self.name(occurrence)) {
                self.occurrences[occurrence].declares = Some(NameKind::Action);
            }
        }
    }

    /// `old=new` declares `new` as whatever `old` is, unless it is declared already.
    fn declare_renamed(&mut self) {
        let mut declared: FxHashMap<(Namespace, &str), NameKind> = (self.occurrences.iter().enumerate())
            .filter_map(|(number, occurrence)| Some(((occurrence.namespace, self.name(number)), occurrence.declares?)))
            .collect();
        let renamable = |kind| matches!(kind, NameKind::Variable | NameKind::Action);
        let all = self.occurrences.iter().filter(|own| own.declares.is_some_and(renamable));
        let families: FxHashMap<String, NameKind> =
            all.filter_map(|own| Some((family_stem(&self.outline.text[own.range.clone()]), own.declares?))).collect();
        for &(old, new) in &self.renamings {
            let namespaces = [Namespace::Value, NameKind::Action.namespace()];
            let exact = namespaces.iter().find_map(|&namespace| declared.get(&(namespace, self.name(old))).copied());
            let Some(kind) = exact.or_else(|| families.get(&family_stem(self.name(old))).copied()) else { continue };
            (self.occurrences[old].namespace, self.occurrences[new].namespace) = (kind.namespace(), kind.namespace());
            if renamable(kind) && !declared.contains_key(&(kind.namespace(), self.name(new))) {
                declared.insert((kind.namespace(), self.name(new)), kind);
                self.occurrences[new].declares = Some(kind);
                self.occurrences[new].extent = self.occurrences[old].range.start..self.occurrences[new].range.end;
            }
        }
    }
}

/// The byte at which the parenthesis around a word closes, or else its statement ends.
fn closing_parenthesis(word: &Word) -> usize {
    let (end, mut depth) = (word.statement.tokens.end, 1);
    let closes = |&index: &usize| {
        let token = word.outline.token(index);
        depth += i32::from(token == Token::OpenParen) - i32::from(token == Token::CloseParen);
        depth == 0
    };
    word.outline.tokens[(word.index..end).find(closes).unwrap_or(end - 1)].2
}
