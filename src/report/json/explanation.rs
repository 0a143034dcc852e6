//! An explanation in JSON. `docs/explaining.md` says what each field means.

use serde::Serialize;

use super::number::{BoundsRecord, JsonFloat};
use super::play::{MoveRecord, PlayRecord};
use super::strategy::StrategyRecord;
use crate::explain::{
    Cause, ExplainedObjective, ExplainedStrategy, Explanation, LikeliestPlay, Reply, ReplyMove, RuleEffect, RuleFacts,
    Shortfall, Skipped,
};
use crate::strategy::{Mode, Rule};

#[derive(Serialize)]
pub struct ExplanationRecord {
    shortfall: Option<ShortfallRecord>,
    value: Option<JsonFloat>,
    strategies: Vec<ExplainedStrategyRecord>,
    reply: Option<ReplyRecord>,
    play: Option<LikeliestPlayRecord>,
    /// With several objectives, in place of `value`, `reply` and `play`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    objectives: Vec<ExplainedObjectiveRecord>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct ExplainedObjectiveRecord {
    objective: String,
    value: Option<JsonFloat>,
    misses_bound: bool,
    reply: Option<ReplyRecord>,
    play: Option<LikeliestPlayRecord>,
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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    checklist: Vec<String>,
}

#[derive(Serialize)]
struct RuleRecord {
    condition: String,
    action: String,
    /// The mode that the rule sets.
    next_mode: Option<usize>,
    sentence: String,
    skipped: Option<SkippedRecord>,
    /// Its parts are null with several objectives.
    #[serde(flatten)]
    effect: RuleEffectRecord,
    /// With several objectives, the same for each.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    objectives: Vec<RuleEffectRecord>,
}

/// The states in which a rule's condition holds, but not all of its actions are enabled.
#[derive(Serialize)]
struct SkippedRecord {
    actions: Vec<String>,
    count: usize,
    states: Vec<String>,
}

#[derive(Default, Serialize)]
struct RuleEffectRecord {
    #[serde(skip_serializing_if = "Option::is_none")]
    objective: Option<String>,
    /// The probability that the rule decides at least once, against the best reply.
    probability: Option<JsonFloat>,
    /// The expected number of steps in which it decides.
    times: Option<JsonFloat>,
    /// What the strategies guarantee once the rule is deleted.
    without: Option<JsonFloat>,
    /// How much worse that is than what they guarantee with it.
    loss: Option<JsonFloat>,
    /// For one of several objectives, whether `without` is proved to miss its bound.
    #[serde(skip_serializing_if = "Option::is_none")]
    misses_bound: Option<bool>,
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
    /// Only for a play that was found without a best reply, as this step bound is too long for one.
    #[serde(skip_serializing_if = "Option::is_none")]
    step_bound: Option<u32>,
}

impl ExplanationRecord {
    pub fn new(explanation: &Explanation) -> Self {
        let only = explanation.only_objective();
        ExplanationRecord {
            shortfall: explanation.shortfall.as_ref().map(shortfall),
            value: only.and_then(|own| own.value).map(JsonFloat::within),
            strategies: explanation.strategies.iter().map(|own| strategy(own, &explanation.objectives)).collect(),
            reply: only.and_then(|own| own.reply.as_ref()).map(reply),
            play: only.and_then(|own| own.play.as_ref()).map(likeliest_play),
            objectives: explanation.objectives.iter().filter_map(one_of_several).collect(),
            notes: explanation.notes.clone(),
        }
    }
}

fn one_of_several(objective: &ExplainedObjective) -> Option<ExplainedObjectiveRecord> {
    Some(ExplainedObjectiveRecord {
        objective: objective.text.clone()?,
        value: objective.value.map(JsonFloat::within),
        misses_bound: objective.misses_bound,
        reply: objective.reply.as_ref().map(reply),
        play: objective.play.as_ref().map(likeliest_play),
    })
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

fn strategy(explained: &ExplainedStrategy, objectives: &[ExplainedObjective]) -> ExplainedStrategyRecord {
    let ExplainedStrategy { strategy, rules, checklist } = explained;
    let rule = |((rule, (condition, _)), facts): ((&Rule, (String, String)), &RuleFacts)| {
        let effects = facts.effects.iter().zip(objectives).map(effect);
        let (objectives, mut only): (Vec<_>, Vec<_>) = effects.partition(|own| own.objective.is_some());
        RuleRecord {
            condition,
            action: strategy.vocabulary.distribution(&rule.distribution),
            next_mode: rule.next_mode.map(Mode::index),
            sentence: facts.sentence.clone(),
            skipped: facts.skipped.clone().map(|Skipped { actions, count, states }| SkippedRecord {
                actions,
                count,
                states,
            }),
            effect: only.pop().unwrap_or_default(),
            objectives,
        }
    };
    let rules = strategy.strategy.rules.iter().zip(strategy.spelled_rules()).zip(rules).map(rule).collect();
    ExplainedStrategyRecord { strategy: StrategyRecord::new(strategy), rules, checklist: checklist.clone() }
}

fn effect((effect, objective): (&RuleEffect, &ExplainedObjective)) -> RuleEffectRecord {
    RuleEffectRecord {
        objective: objective.text.clone(),
        probability: effect.usage.map(|usage| JsonFloat::within(usage.probability)),
        times: effect.usage.map(|usage| JsonFloat::within(usage.times)),
        without: effect.without.map(|(value, _)| JsonFloat::within(value)),
        loss: effect.without.map(|(_, worse_by)| JsonFloat::new(worse_by)),
        misses_bound: objective.text.as_ref().and(effect.without).map(|_| effect.misses_bound),
        holds_without: effect.holds_without,
    }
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
        step_bound: likeliest.step_bound,
    }
}
