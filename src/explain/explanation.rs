//! An explanation, as data.

use crate::check::{NamedStrategy, Play, PlayerMove};
use crate::number::Interval;

/// The explanation of a property or, for `comp`, of each subsystem's query. `None` where there is no answer to explain.
#[derive(Clone, Debug, Default)]
pub struct Explanations {
    pub property: Option<Explanation>,
    pub subsystems: Vec<Option<Explanation>>,
}

#[derive(Clone, Debug, Default)]
pub struct Explanation {
    /// Why a threshold cannot be met.
    pub shortfall: Option<Shortfall>,
    /// The declared strategies, then the found ones. After a shortfall those are the best within the size bound.
    pub strategies: Vec<ExplainedStrategy>,
    /// One for each objective of the property that the strategies are measured by.
    pub objectives: Vec<ExplainedObjective>,
    /// What the explanation covers, and what it lacks.
    pub notes: Vec<String>,
}

impl Explanation {
    /// The objective of a property that has just one.
    pub fn only_objective(&self) -> Option<&ExplainedObjective> {
        self.objectives.first().filter(|own| own.text.is_none())
    }
}

#[derive(Clone, Debug, Default)]
pub struct ExplainedObjective {
    /// As it is written, if it is one of several.
    pub text: Option<String>,
    /// What the strategies guarantee.
    pub value: Option<Interval>,
    /// For one of several, whether that value is proved to miss its bound.
    pub misses_bound: bool,
    pub reply: Option<Reply>,
    pub play: Option<LikeliestPlay>,
}

/// A strategy with the facts about each of its rules.
#[derive(Clone, Debug)]
pub struct ExplainedStrategy {
    pub strategy: NamedStrategy,
    pub rules: Vec<RuleFacts>,
    /// Its lines as a checklist, if some rule is more than a conjunction of tests. Otherwise it is empty.
    pub checklist: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct RuleFacts {
    pub sentence: String,
    pub skipped: Option<Skipped>,
    /// One for each of the explanation's objectives.
    pub effects: Vec<RuleEffect>,
}

/// The states that plays can reach in which a rule would decide, if its actions were enabled.
#[derive(Clone, Debug)]
pub struct Skipped {
    /// The actions that are missing in some of them.
    pub actions: Vec<String>,
    pub count: usize,
    /// The first few, by their distance from the start.
    pub states: Vec<String>,
}

/// What a rule does for one objective.
#[derive(Clone, Debug, Default)]
pub struct RuleEffect {
    pub usage: Option<Usage>,
    /// What the lists guarantee without this rule, and how much worse that is.
    pub without: Option<(Interval, f64)>,
    /// For one of several objectives, whether that is proved to miss its bound.
    pub misses_bound: bool,
    /// For `<<C>> A`, in place of those: whether the lists succeed on every path without this rule.
    pub holds_without: Option<bool>,
}

/// How often a rule decides against the best reply, until the value of the play is settled.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    /// The probability that it decides at least once.
    pub probability: Interval,
    /// The expected number of its decisions.
    pub times: Interval,
}

/// The best reply: an optimal policy in the induced MDP.
#[derive(Clone, Debug)]
pub struct Reply {
    /// Whether the choices are the coalition's own, since it has no opponents.
    pub is_own: bool,
    /// The value if the choices were made for the opposite aim.
    pub opposite: Interval,
    pub moves: Vec<ReplyMove>,
    /// Whether some state of the model gets different moves, depending on the step or the history.
    pub remembers: bool,
}

/// A joint move of the best reply.
#[derive(Clone, Debug)]
pub struct ReplyMove {
    pub moves: Vec<PlayerMove>,
    /// The number of states in which it is played and the choice matters.
    pub count: usize,
    /// The first few of those, by their distance from the start.
    pub states: Vec<String>,
}

/// The most probable play against the best reply, among those that fail if any do.
#[derive(Clone, Debug)]
pub struct LikeliestPlay {
    pub play: Play,
    /// If it is just some failing play, as the step bound is too long to find the likeliest: that bound. Play loops
    /// only until then.
    pub step_bound: Option<u32>,
    /// Whether this play fails. If not, almost none does, or the measure is a reward that knows no failure.
    pub fails: bool,
    /// Whether the measure is a probability, and almost no play fails.
    pub is_safe: bool,
    /// The probability of its steps up to its loop.
    pub probability: f64,
    /// Why it ends, unless it loops.
    pub ending: Option<&'static str>,
}

/// Why a coalition cannot meet a threshold.
#[derive(Clone, Debug)]
pub struct Shortfall {
    pub cause: Cause,
    /// Whether it is about `<<C>> A`, which has neither a threshold nor values.
    pub is_sure: bool,
    /// The value if its members were unrestricted.
    pub unrestricted: Option<Interval>,
    /// The best value within the size bound.
    pub best: Option<Interval>,
}

/// The first restriction on the coalition that is proved to make it fail.
#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    /// Not even unrestricted members meet the threshold.
    Game,
    /// Unrestricted members do, but no deterministic strategy does, whatever it sees and remembers.
    Coins,
    /// No lists of the kind that was asked for do over these atoms, whatever their size.
    Atoms,
    /// The same, of one list for all members. Lists of their own may do.
    Symmetry,
    /// These larger lists do.
    Size(Vec<NamedStrategy>),
    Unproved,
}
