//! An explanation in JSON. `docs/explaining.md` says what each field means.

use serde::Serialize;

use super::number::{BoundsRecord, JsonFloat};
use super::play::{MoveRecord, PlayRecord};
use super::strategy::StrategyRecord;
use crate::explain::{Cause, ExplainedStrategy, Explanation, LikeliestPlay, Reply, ReplyMove, RuleFacts, Shortfall};
use crate::strategy::{Mode, Rule};

#[derive(Serialize)]
pub struct ExplanationRecord {
    shortfall: Option<ShortfallRecord>,
    value: Option<JsonFloat>,
    strategies: Vec<ExplainedStrategyRecord>,
    reply: Option<ReplyRecord>,
    play: Option<LikeliestPlayRecord>,
    notes: Vec<String>,
}

/// Why no strategy within the bound meets the threshold.
#[derive(Serialize)]
struct ShortfallRecord {
    cause: &'static str,
    unrestricted: Option<JsonFloat>,
    best: Option<BestValueRecord>,
    /// If the cause is `size`, larger strategies that do meet the threshold.
    enough: Vec<StrategyRecord>,
}

/// The best value within the bound. `value` is null if its bounds are too far apart for one number to stand for them.
#[derive(Serialize)]
struct BestValueRecord {
    value: Option<JsonFloat>,
    #[serde(flatten)]
    bounds: BoundsRecord,
}

#[derive(Serialize)]
struct ExplainedStrategyRecord {
    #[serde(flatten)]
    strategy: StrategyRecord,
    rules: Vec<RuleRecord>,
}

#[derive(Serialize)]
struct RuleRecord {
    condition: String,
    action: String,
    /// The mode that the rule sets.
    next_mode: Option<usize>,
    sentence: String,
    /// The probability that the rule decides at least once, against the best reply.
    probability: Option<JsonFloat>,
    /// The expected number of steps in which it decides.
    times: Option<JsonFloat>,
    /// What the strategies guarantee once the rule is deleted.
    without: Option<JsonFloat>,
    /// How much worse that is than what they guarantee with it.
    loss: Option<JsonFloat>,
    /// For `<<C>> A`, whether the strategies succeed once the rule is deleted. It is left out elsewhere.
    #[serde(skip_serializing_if = "Option::is_none")]
    holds_without: Option<bool>,
}

/// The opponents' best reply.
#[derive(Serialize)]
struct ReplyRecord {
    /// The value if the opponents helped.
    opposite: JsonFloat,
    remembers: bool,
    choices: Vec<ReplyChoiceRecord>,
}

/// Moves of the best reply, with the number of states in which they are made and the first few of those.
#[derive(Serialize)]
struct ReplyChoiceRecord {
    moves: Vec<MoveRecord>,
    count: usize,
    states: Vec<String>,
}

#[derive(Serialize)]
struct LikeliestPlayRecord {
    #[serde(flatten)]
    play: PlayRecord,
    fails: bool,
    probability: f64,
    ending: Option<&'static str>,
}

impl ExplanationRecord {
    pub fn new(explanation: &Explanation) -> Self {
        ExplanationRecord {
            shortfall: explanation.shortfall.as_ref().map(shortfall),
            value: explanation.value.map(JsonFloat::within),
            strategies: explanation.strategies.iter().map(strategy).collect(),
            reply: explanation.reply.as_ref().map(reply),
            play: explanation.play.as_ref().map(likeliest_play),
            notes: explanation.notes.clone(),
        }
    }
}

fn shortfall(shortfall: &Shortfall) -> ShortfallRecord {
    let (cause, enough) = match &shortfall.cause {
        Cause::Game => ("game", Vec::new()),
        Cause::Coins => ("coins", Vec::new()),
        Cause::Atoms => ("atoms", Vec::new()),
        Cause::Symmetry => ("symmetry", Vec::new()),
        Cause::Size(larger) => ("size", StrategyRecord::all(larger)),
        Cause::Unproved => ("unproved", Vec::new()),
    };
    let best = shortfall.best.map(|best| BestValueRecord {
        value: best.has_estimate().then(|| JsonFloat::within(best)),
        bounds: BoundsRecord::new(best),
    });
    ShortfallRecord { cause, unrestricted: shortfall.unrestricted.map(JsonFloat::within), best, enough }
}

fn strategy(ExplainedStrategy { strategy, rules }: &ExplainedStrategy) -> ExplainedStrategyRecord {
    let rule = |((rule, (condition, _)), facts): ((&Rule, (String, String)), &RuleFacts)| RuleRecord {
        condition,
        action: strategy.vocabulary.distribution(&rule.distribution),
        next_mode: rule.next_mode.map(Mode::index),
        sentence: facts.sentence.clone(),
        probability: facts.usage.map(|usage| JsonFloat::within(usage.probability)),
        times: facts.usage.map(|usage| JsonFloat::within(usage.times)),
        without: facts.without.map(|(value, _)| JsonFloat::within(value)),
        loss: facts.without.map(|(_, worse_by)| JsonFloat::new(worse_by)),
        holds_without: facts.holds_without,
    };
    let rules = strategy.strategy.rules.iter().zip(strategy.spelled_rules()).zip(rules).map(rule).collect();
    ExplainedStrategyRecord { strategy: StrategyRecord::new(strategy), rules }
}

fn reply(reply: &Reply) -> ReplyRecord {
    let choices = reply.moves.iter().map(|ReplyMove { moves, count, states }| ReplyChoiceRecord {
        moves: MoveRecord::all(moves),
        count: *count,
        states: states.clone(),
    });
    ReplyRecord { opposite: JsonFloat::within(reply.opposite), remembers: reply.remembers, choices: choices.collect() }
}

fn likeliest_play(likeliest: &LikeliestPlay) -> LikeliestPlayRecord {
    LikeliestPlayRecord {
        play: PlayRecord::new(&likeliest.play),
        fails: likeliest.fails,
        probability: likeliest.probability,
        ending: likeliest.ending,
    }
}
