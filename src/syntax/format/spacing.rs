//! What goes between two tokens of a statement: a space or none, and whether a line may end there.
//!
//! Arithmetic and comparisons are tight and all looser operators are spaced, as in `x<N-1 & y=0 -> 1-p : (x'=x+1)`.

use crate::syntax::file_kind::FileKind;
use crate::syntax::lexer::{Token, Token::*, lex};
use crate::syntax::outline::{Outline, Statement};

/// Brackets around more levels than this add no depth, so that a bracketed table gets a line for each row, not a
/// staircase whose size is quadratic.
const MAX_INDENTED: usize = 12;

/// Places to end a line, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BreakRank {
    /// Between the two halves of a command, a rule, a reward or a named property.
    Half,
    Branch,
    List,
    Until,
    Else,
    Then,
    Implication,
    Disjunction,
    Conjunction,
    Sum,
    Product,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Break {
    /// In brackets.
    pub depth: usize,
    pub rank: BreakRank,
    /// The new line starts with the operator, rather than after a separator.
    pub at_operator: bool,
}

/// The gap before a token.
#[derive(Clone, Copy, Default)]
pub struct Spacing {
    pub spaced: bool,
    pub line_break: Option<Break>,
}

/// What a token asks of one side. Of two neighbours' wishes the greater is granted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Padding {
    Loose,
    Tight,
    Padded,
}
use Padding::{Loose, Padded, Tight};

/// The statement itself, or a bracket that is open in it.
#[derive(Default)]
struct BracketLevel {
    /// `[ F x ]`
    padded: bool,
    /// `[a,b]`, `<<a,b>>`
    compact: bool,
    /// How many `?` await their `:`.
    conditions: usize,
}

struct SpacingScan<'a> {
    outline: &'a Outline<'a>,
    start: usize,
    in_rewards: bool,
    level: BracketLevel,
    outer: Vec<BracketLevel>,
    /// The next `=` is that of a declaration.
    defines: bool,
    after_arrow: bool,
    /// The probability of this branch is over, so a `+` starts the next.
    weighted: bool,
}

/// One for each token of the file.
pub fn spacings(outline: &Outline) -> Vec<Spacing> {
    let mut spacings = vec![Spacing { spaced: true, line_break: None }; outline.tokens.len()];
    for statement in &outline.statements {
        let mut scan = SpacingScan::new(outline, statement);
        let (mut left, mut after_separator) = (Padded, None);
        let (chain_brackets, mut chained) = (chain_brackets(outline, statement), 0);
        for index in statement.tokens.clone() {
            let depth = scan.outer.len() - chained;
            chained = chained.saturating_add_signed(chain_brackets[index - statement.tokens.start].into());
            let (before, after, rank) = scan.read(index);
            let separates = outline.token(index) == Comma || (outline.token(index), before) == (Colon, Tight);
            let line_break = rank.map(|rank| Break { depth, rank, at_operator: !separates });
            spacings[index] = Spacing {
                spaced: left.max(before) != Tight || would_merge(outline.word(index - 1), outline.word(index)),
                line_break: after_separator.or(line_break.filter(|_| !separates)),
            };
            (left, after_separator) = (after, line_break.filter(|_| separates));
        }
    }
    spacings
}

/// For each token of a statement, 1 if it opens a bracket that holds more than [`MAX_INDENTED`] levels of others, -1 if
/// it closes one, and else 0.
fn chain_brackets(outline: &Outline, statement: &Statement) -> Vec<i8> {
    let (mut marks, mut open) = (vec![0; statement.tokens.len()], Vec::new());
    for (position, index) in statement.tokens.clone().enumerate() {
        match outline.token(index) {
            OpenParen | OpenAssignment => open.push((position, 0)),
            CloseParen if let Some((start, levels)) = open.pop() => {
                if levels > MAX_INDENTED {
                    (marks[start], marks[position]) = (1, -1);
                }
                if let Some((_, outer)) = open.last_mut() {
                    *outer = (levels + 1).max(*outer);
                }
            }
            _ => {}
        }
    }
    marks
}

/// As `<` and `<<` would.
fn would_merge(left: &str, right: &str) -> bool {
    left != "[[" && left != "]]" && lex(&[left, right].concat()).next().is_some_and(|(_, _, end)| end != left.len())
}

impl<'a> SpacingScan<'a> {
    fn new(outline: &'a Outline<'a>, statement: &Statement) -> Self {
        let start = statement.tokens.start;
        SpacingScan {
            outline,
            start,
            in_rewards: outline.header(statement).is_some_and(|header| outline.token(header) == Rewards),
            level: BracketLevel::default(),
            outer: Vec::new(),
            defines: matches!(outline.token(start), Const | OldConst | Formula | Label | Observable | Module),
            after_arrow: false,
            weighted: false,
        }
    }

    fn behind(&self, index: usize, distance: usize) -> Token {
        if index < self.start + distance { Invalid } else { self.outline.token(index - distance) }
    }

    /// `R` between two operands is "release"; elsewhere it asks for a reward.
    fn is_binary_temporal(&self, index: usize) -> bool {
        let operand = matches!(self.behind(index, 1), Name | Quoted | Integer | Decimal | True | False | CloseParen);
        match self.outline.token(index) {
            R => operand || self.behind(index, 1) == CloseBracket,
            token => matches!(token, U | W),
        }
    }

    fn open(&mut self, level: BracketLevel) {
        self.outer.push(std::mem::replace(&mut self.level, level));
    }

    fn close(&mut self) -> BracketLevel {
        std::mem::replace(&mut self.level, self.outer.pop().unwrap_or_default())
    }

    /// A token's wishes for its two sides, and its rank as an operator or separator.
    fn read(&mut self, index: usize) -> (Padding, Padding, Option<BreakRank>) {
        let (previous, token, next) = (self.behind(index, 1), self.outline.token(index), self.outline.token(index + 1));
        let in_model = self.outline.kind == FileKind::Model;
        let outermost = self.outer.is_empty();
        let spaced = |rank| (Loose, Loose, Some(rank));
        let tight_if = |tight| if tight { Tight } else { Loose };
        match token {
            OpenParen => {
                self.open(BracketLevel::default());
                let reward_mode = previous == R && !self.is_binary_temporal(index - 1);
                (tight_if(matches!(previous, Function | Func | Filter | Min | Max) || reward_mode), Tight, None)
            }
            OpenBrace => {
                self.open(BracketLevel::default());
                let reward_mode =
                    previous == CloseParen && [3, 4].map(|back| self.behind(index, back)) == [OpenParen, R];
                let attached = matches!(previous, CloseCoalition | CloseDual | CloseBrace | R | Rmin | Rmax);
                (tight_if(attached || reward_mode), Tight, None)
            }
            OpenBracket => {
                let interval = matches!(previous, F | G) || (index > self.start && self.is_binary_temporal(index - 1));
                let padded = !in_model && !interval;
                self.open(BracketLevel { padded, compact: !padded, conditions: 0 });
                (tight_if(interval || previous == Or), if padded { Padded } else { Tight }, None)
            }
            OpenAssignment | OpenCoalition | OpenDual => {
                self.open(BracketLevel { compact: token != OpenAssignment, ..BracketLevel::default() });
                (Loose, Tight, None)
            }
            CloseParen | CloseBracket | CloseBrace | CloseCoalition | CloseDual => match self.close().padded {
                true => (Padded, Loose, None),
                false => (Tight, tight_if(token == CloseBracket && in_model && next == Or), None),
            },
            Min | Max => (tight_if(previous == CloseBrace || previous == CloseCoalition), Loose, None),

            Comma if self.level.compact => (Tight, Tight, None),
            Comma => (Tight, Loose, Some(BreakRank::List)),
            Semicolon => (tight_if(previous != Colon), Loose, None),
            Prime => (Tight, Loose, None),
            Not | Question if matches!(next, Comma | CloseBracket) => (Tight, Tight, None),
            Not | Negate => (Loose, Tight, None),
            Question if previous == Equal => (Tight, Loose, None),
            Question => {
                self.level.conditions += 1;
                spaced(BreakRank::Then)
            }
            Colon if self.level.conditions > 0 => {
                self.level.conditions -= 1;
                spaced(BreakRank::Else)
            }
            Colon if self.level.compact => (Tight, Tight, None),
            Colon if self.in_rewards => spaced(BreakRank::Half),
            Colon if previous == Quoted && index == self.start + 1 => (Tight, Loose, Some(BreakRank::Half)),
            Colon => {
                self.weighted = self.after_arrow;
                (Loose, Loose, None)
            }
            Arrow => {
                self.after_arrow = true;
                spaced(BreakRank::Half)
            }
            Plus if outermost && std::mem::take(&mut self.weighted) => spaced(BreakRank::Branch),
            Equal if std::mem::take(&mut self.defines) => (Loose, Loose, None),

            U | W | R if self.is_binary_temporal(index) => spaced(BreakRank::Until),
            Implies | Iff => spaced(BreakRank::Implication),
            Or if in_model && previous == CloseBracket => (Loose, Loose, None),
            Or | Parallel | Interleave => spaced(BreakRank::Disjunction),
            And | Dot => spaced(BreakRank::Conjunction),
            // A repetition, or everybody.
            Star if next != Negate && !next.starts_operand() => (Tight, Loose, None),
            Plus | Minus | Star | Slash | Caret | Range | Equal | NotEqual | Less | AtMost | AtLeast | Greater => {
                let side = tight_if(previous != CloseBracket && !matches!(next, OpenCoalition | OpenDual));
                let rank = match token {
                    Plus | Minus => Some(BreakRank::Sum),
                    Star | Slash if next != OpenBrace => Some(BreakRank::Product),
                    _ => None,
                };
                (side, side, rank)
            }
            _ => (Loose, Loose, None),
        }
    }
}
