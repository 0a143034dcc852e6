//! What goes between two tokens of a statement: a space or none, and whether a line may end there.
//!
//! Arithmetic and comparisons are tight and all looser operators are spaced, as in `x<N-1 & y=0 -> 1-p : (x'=x+1)`.

use crate::syntax::file_kind::FileKind;
use crate::syntax::lexer::{Token, Token::*, lex};
use crate::syntax::outline::{Outline, Statement};

/// A bracket that holds more levels of brackets than this is not indented. A deeply bracketed table then gets one line
/// for each row, and not a staircase of quadratic size.
const MAX_INDENTED: usize = 12;

/// The kinds of place at which a line can be broken, from the most to the least preferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BreakRank {
    /// Between the two halves of a command, a rule, a reward, a `say` line or a named property.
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

/// A place at which a line can be broken. The least in the derived order is preferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Break {
    /// The number of brackets around it.
    pub depth: usize,
    pub rank: BreakRank,
    /// Whether the new line starts with an operator. Otherwise the old line ends with a separator.
    pub at_operator: bool,
}

/// What may go between a token and the one before it.
#[derive(Clone, Copy, Default)]
pub struct Spacing {
    pub spaced: bool,
    pub line_break: Option<Break>,
}

/// What a token asks for on one of its sides. Between two tokens the later variant wins, and only `Tight` gives no
/// space.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Padding {
    Loose,
    Tight,
    Padded,
}
use Padding::{Loose, Padded, Tight};

/// The style within one open bracket, or at the top level of the statement.
#[derive(Default)]
struct BracketLevel {
    /// Whether the brackets have spaces inside, as in `[ F x ]`.
    padded: bool,
    /// Whether separators have no space after them, as in `[a,b]` and `<<a,b>>`.
    compact: bool,
    /// How many `?` have not met their `:` yet.
    open_conditionals: usize,
}

/// The state of a scan over the tokens of one statement.
struct SpacingScan<'a> {
    outline: &'a Outline<'a>,
    start: usize,
    in_rewards: bool,
    level: BracketLevel,
    outer: Vec<BracketLevel>,
    /// Whether the next `=` is that of a declaration, and not a comparison.
    awaits_definition: bool,
    after_arrow: bool,
    /// Whether the probability of the current branch has ended, so that a `+` starts the next branch.
    after_probability: bool,
}

/// The spacing before each token of the file.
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
            // A `-` at the start of a line would end the range of a loop.
            let rank = rank.filter(|_| outline.token(statement.tokens.start) != Loop);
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

/// Whether two tokens would be lexed differently without a space between them, as `<` and `<<` would.
fn would_merge(left: &str, right: &str) -> bool {
    // A name with braces is one token for the parser, but not for the lexer.
    let left = if left.len() > 1 && left.contains('{') && !left.starts_with('"') { "name" } else { left };
    left != "[[" && left != "]]" && lex(&[left, right].concat()).next().is_some_and(|(_, _, end)| end != left.len())
}

fn is_in_member(token: Token) -> bool {
    matches!(token, Name | Integer | Equal | Comma | Colon | With)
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
            awaits_definition: matches!(outline.token(start), Const | OldConst | Formula | Label | Observable | Module),
            after_arrow: false,
            after_probability: false,
        }
    }

    /// The token `distance` places before `index`, or `Invalid` if that is outside the statement.
    fn behind(&self, index: usize, distance: usize) -> Token {
        if index < self.start + distance { Invalid } else { self.outline.token(index - distance) }
    }

    /// Whether the token is `U`, `W` or `R` between two operands. Anywhere else, `R` is the reward operator.
    fn is_binary_temporal(&self, index: usize) -> bool {
        let operand =
            matches!(self.behind(index, 1), Name | Quoted | Integer | Decimal | Mode | True | False | CloseParen);
        match self.outline.token(index) {
            R => operand || self.behind(index, 1) == CloseBracket,
            token => matches!(token, U | W),
        }
    }

    /// Whether the last braces before the token are those of a coalition.
    fn follows_options(&self, index: usize) -> bool {
        let brace = (self.start..index).rfind(|&own| self.outline.token(own) == OpenBrace);
        brace.is_some_and(|brace| self.behind(brace, 1) == CloseCoalition)
    }

    fn open(&mut self, level: BracketLevel) {
        self.outer.push(std::mem::replace(&mut self.level, level));
    }

    fn close(&mut self) -> BracketLevel {
        std::mem::replace(&mut self.level, self.outer.pop().unwrap_or_default())
    }

    /// The padding that a token asks for before and after it, and its rank if a line can be broken at it.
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
                let reward_mode =
                    previous == CloseParen && [3, 4].map(|back| self.behind(index, back)) == [OpenParen, R];
                let is_reward = reward_mode || matches!(previous, R | Rmin | Rmax);
                let is_group = previous == OpenParen && self.behind(index, 2) == Function;
                self.open(BracketLevel { compact: is_reward || is_group, ..BracketLevel::default() });
                let attached = matches!(previous, CloseCoalition | CloseDual | CloseBrace | F | G | U | W | Rew);
                (tight_if(attached || is_reward), Tight, None)
            }
            OpenBracket => {
                let interval = matches!(previous, F | G) || (index > self.start && self.is_binary_temporal(index - 1));
                let padded = !in_model && !interval;
                self.open(BracketLevel { padded, compact: !padded, open_conditionals: 0 });
                (tight_if(interval || previous == Or), if padded { Padded } else { Tight }, None)
            }
            OpenAssignment | OpenCoalition | OpenDual => {
                let mut members = (index + 1..).map(|at| self.outline.token(at)).take_while(|&own| is_in_member(own));
                let has_options = members.any(|own| own == With);
                self.open(BracketLevel { compact: token != OpenAssignment && !has_options, ..BracketLevel::default() });
                (Loose, Tight, None)
            }
            CloseParen | CloseBracket | CloseBrace | CloseCoalition | CloseDual => match self.close().padded {
                true => (Padded, Loose, None),
                false => (Tight, tight_if(token == CloseBracket && in_model && next == Or), None),
            },
            Min | Max => (
                tight_if(previous == CloseCoalition || previous == CloseBrace && !self.follows_options(index)),
                Loose,
                None,
            ),

            Comma if self.level.compact => (Tight, Tight, None),
            Comma => (Tight, Loose, Some(BreakRank::List)),
            Semicolon => (tight_if(previous != Colon), Loose, None),
            Prime => (Tight, Loose, None),
            Not | Question if matches!(next, Comma | CloseBracket) => (Tight, Tight, None),
            Not | Negate => (Loose, Tight, None),
            Question if previous == Equal => (Tight, Loose, None),
            Question => {
                self.level.open_conditionals += 1;
                spaced(BreakRank::Then)
            }
            Colon if self.level.open_conditionals > 0 => {
                self.level.open_conditionals -= 1;
                spaced(BreakRank::Else)
            }
            Colon if self.level.compact => (Tight, Tight, None),
            Colon if self.in_rewards || self.outline.token(self.start) == Say => spaced(BreakRank::Half),
            Colon if previous == Quoted && index == self.start + 1 => (Tight, Loose, Some(BreakRank::Half)),
            Colon => {
                self.after_probability = self.after_arrow;
                (Loose, Loose, None)
            }
            Arrow => {
                self.after_arrow = true;
                spaced(BreakRank::Half)
            }
            Plus if outermost && std::mem::take(&mut self.after_probability) => spaced(BreakRank::Branch),
            Equal if std::mem::take(&mut self.awaits_definition) => (Loose, Loose, None),

            U | W | R if self.is_binary_temporal(index) => spaced(BreakRank::Until),
            Implies | Iff => spaced(BreakRank::Implication),
            Or if in_model && previous == CloseBracket => (Loose, Loose, None),
            Or | Parallel | Interleave => spaced(BreakRank::Disjunction),
            And | Dot => spaced(BreakRank::Conjunction),
            Hash => (Tight, Tight, None),
            Star if matches!(previous, Arrow | Colon | Comma | Say) => (Loose, Loose, None),
            // This `*` is the Kleene star or the coalition of all players, and not a product.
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
