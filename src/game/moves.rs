//! What players do: their moves in a row, and what a rule tells them to do.

use index_vec::{IndexBox, IndexSlice};

use crate::number::Rational;

index_vec::define_index_type! {
    /// A player, numbered in the order of the `player` declarations.
    #[derive(Default)]
    pub struct PlayerId = u32;
}

index_vec::define_index_type! {
    /// What a rule can name: the label of a command, or a *command action*, `m#3` or `m#*`. One numbering serves all
    /// players.
    pub struct ActionId = u32;
}

index_vec::define_index_type! {
    /// A value of the finite memory that a player sets itself, and tests as it does an atom. It starts at 0.
    #[derive(Default)]
    pub struct Mode = u32;
    DISPLAY_FORMAT = "@{}";
}

/// A player's mode before a row is taken, and after it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ModeStep {
    pub from: Mode,
    pub to: Mode,
}

/// What one player does in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Move {
    /// The player does not move in this state.
    Idle,
    /// The player takes a command without a label.
    Unnamed,
    Named(ActionId),
}

/// One move for each player.
pub type Moves = IndexSlice<PlayerId, [Move]>;
pub type JointMove = IndexBox<PlayerId, [Move]>;

/// Two or more distinct actions, with probabilities that sum to 1.
pub type Coin = Vec<(ActionId, Rational)>;

/// The actions of a rule.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ActionDistribution {
    /// One action, with probability 1.
    Action(ActionId),
    /// A random choice, in which each action has a positive probability.
    Coin(Coin),
    /// The fair pick `*`: each of the player's choices, or in a concurrent game each of its actions, with equal chance.
    Uniform,
}

/// The right-hand side of a rule: its actions, and the mode that it sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Consequent<'a> {
    pub distribution: &'a ActionDistribution,
    pub next_mode: Option<Mode>,
}

impl Consequent<'_> {
    /// Whether a player who follows it takes `row` with positive probability, in a game whose rows set the modes.
    #[inline]
    pub fn allows(self, row: PlayerRow) -> bool {
        self.distribution.allows(row) && row.mode.to == self.next_mode.unwrap_or(row.mode.from)
    }

    /// What it adds to the size of its rule.
    pub fn size(self) -> usize {
        self.next_mode.is_some().into()
    }
}

/// What all players do in a row.
#[derive(Clone, Copy)]
pub struct RowMoves<'a> {
    pub moves: &'a Moves,
    /// The command actions that the row takes, in ascending order.
    pub commands: &'a [ActionId],
    /// One for each player, or none if the game has no modes.
    pub modes: &'a [ModeStep],
}

/// A joint move whose commands are not known.
impl<'a> From<&'a Moves> for RowMoves<'a> {
    fn from(moves: &'a Moves) -> Self {
        RowMoves { moves, commands: &[], modes: &[] }
    }
}

impl<'a> RowMoves<'a> {
    #[inline]
    pub fn of(self, player: PlayerId) -> PlayerRow<'a> {
        let own = self.moves[player];
        let mode = self.modes.get(player.index()).copied().unwrap_or_default();
        PlayerRow { own, mode, commands: if own == Move::Idle { &[] } else { self.commands } }
    }
}

/// A row of a game as one player takes part in it: all that is needed to tell whether a rule allows the row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PlayerRow<'a> {
    pub own: Move,
    pub mode: ModeStep,
    commands: &'a [ActionId],
}

impl<'a> PlayerRow<'a> {
    /// Whether a rule that names `action` allows the row.
    #[inline]
    pub fn takes(self, action: ActionId) -> bool {
        self.own == Move::Named(action) || self.commands.contains(&action)
    }

    #[inline]
    pub fn keeps_mode(self) -> bool {
        self.mode.from == self.mode.to
    }

    /// The player's label, if the row has one.
    #[inline]
    pub fn label(self) -> Option<ActionId> {
        if let Move::Named(action) = self.own { Some(action) } else { None }
    }

    #[inline]
    pub fn commands(self) -> &'a [ActionId] {
        self.commands
    }

    /// All actions that it takes. Some may be no moves of the player.
    #[inline]
    pub fn actions(self) -> impl Iterator<Item = ActionId> {
        self.label().into_iter().chain(self.commands.iter().copied())
    }
}

impl ActionDistribution {
    /// Makes a distribution from distinct actions, with positive probabilities that sum to 1.
    pub fn new(probabilities: Vec<(ActionId, Rational)>) -> Self {
        match probabilities[..] {
            [(only, _)] => ActionDistribution::Action(only),
            _ => ActionDistribution::Coin(probabilities),
        }
    }

    /// Whether a player who follows this distribution takes `row` with positive probability.
    #[inline]
    pub fn allows(&self, row: PlayerRow) -> bool {
        match self {
            ActionDistribution::Action(action) => row.takes(*action),
            ActionDistribution::Coin(coin) => coin.iter().any(|&(action, _)| row.takes(action)),
            ActionDistribution::Uniform => true,
        }
    }

    /// The random choice, if it is one between given actions.
    pub fn coin(&self) -> Option<&Coin> {
        match self {
            ActionDistribution::Action(_) | ActionDistribution::Uniform => None,
            ActionDistribution::Coin(coin) => Some(coin),
        }
    }

    /// Whether it is a coin or the fair pick.
    pub fn is_randomised(&self) -> bool {
        !matches!(self, ActionDistribution::Action(_))
    }

    /// Each action that it names, with its probability. The fair pick names none.
    pub fn probabilities(&self) -> impl Iterator<Item = (ActionId, &Rational)> + Clone {
        static ONE: Rational = Rational::ONE;
        let (certain, coin) = match self {
            ActionDistribution::Action(action) => (Some((*action, &ONE)), &[][..]),
            ActionDistribution::Coin(coin) => (None, &coin[..]),
            ActionDistribution::Uniform => (None, &[][..]),
        };
        certain.into_iter().chain(coin.iter().map(|(action, probability)| (*action, probability)))
    }

    /// The actions that it names.
    pub fn support(&self) -> impl Iterator<Item = ActionId> + Clone {
        self.probabilities().map(|(action, _)| action)
    }
}
