//! The model's names as identifiers that PRISM, Storm and nsg all take.

use rustc_hash::FxHashSet;

use crate::check::ExportedMdp;
use crate::game::ActionId;
use crate::syntax::Identifiers;

/// The keywords of PRISM, PRISM-games and Storm, which are refused in quotes too, and their built-in labels.
const RESERVED: &str = "A C E F F0 Fc G I P R S U W X Pmax Pmaxmax Pmaxmin Pmin Pminmax Pminmin Rmax Rmaxmax Rmaxmin \
    Rmin Rminmax Rminmin atLeastOneOf atMostOneOf bool ceil clock const csg ctmc ctmdp deadlock disc double dtmc \
    endinit endinvariant endmodule endobservables endplayer endrewards endsystem exactlyOneOf false filter floor \
    formula func global init int invariant label lts ma max maxmax maxmin mdp min minmax minmin module \
    nondeterministic observable observables player pomdp popta prob probabilistic pta rate rewards smg stochastic \
    stpg system tptg true __NOLABEL__";

/// An identifier for each variable, action, label and reward structure, in the order of the model. The variables that
/// hold the labels of an explicit model have none.
pub struct Names {
    /// After the model's comes one for the mode of each follower that changes it.
    pub variables: Vec<String>,
    pub actions: Vec<String>,
    pub labels: Vec<String>,
    pub rewards: Vec<String>,
    /// A sentence for each name that had to change or is new, for the comments of the file.
    pub changes: Vec<String>,
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Distinct identifiers for `names`, which are of one `kind`, such as `label`. A name that is a valid identifier stays
/// as it is, even if an earlier name that has to change would have been given the same spelling.
fn identifiers(kind: &str, names: Vec<&str>, changes: &mut Vec<String>) -> Vec<String> {
    // Storm keeps `__` for its own variables, and ends a command at the letters `endmodule`.
    let is_misread = |name: &str| kind == "variable" && (name.starts_with("__") || name.contains("endmodule"));
    let mut kept: FxHashSet<&str> = RESERVED.split(' ').collect();
    let stays: Vec<bool> =
        names.iter().map(|name| is_identifier(name) && !is_misread(name) && kept.insert(name)).collect();
    let mut taken: Identifiers = kept.into_iter().map(String::from).collect();
    let identifier = |(name, stays): (&str, bool)| {
        let own = match name {
            _ if stays => name.into(),
            "" => taken.add(kind),
            _ if is_misread(name) => taken.add(&format!("v_{}", name.replace("endmodule", "end_module"))),
            _ => taken.add(name),
        };
        changes.extend((!stays && !name.is_empty()).then(|| format!("The {kind} \"{name}\" is called {own} here.")));
        own
    };
    names.into_iter().zip(stays).map(identifier).collect()
}

impl Names {
    pub fn new(exported: &ExportedMdp) -> Self {
        let (model, mut changes) = (exported.induced.model, Vec::new());
        // An action such as `m#1` is the label of no choice, so it needs no name that resembles it.
        let commands = &model.command_actions;
        let label = |(id, name): (ActionId, _)| if commands.contains(id) { "" } else { String::as_str(name) };
        let mut of = |kind, names| identifiers(kind, names, &mut changes);
        let mut names = Names {
            variables: of(
                "variable",
                model.variables.iter().filter(|own| !own.is_label()).map(|own| own.name.as_str()).collect(),
            ),
            actions: of("action", model.actions.iter_enumerated().map(label).collect()),
            labels: of("label", exported.labels.iter().map(|(name, _)| name.as_str()).collect()),
            rewards: of("reward", exported.rewards.iter().map(|own| own.name.as_deref().unwrap_or_default()).collect()),
            changes,
        };
        let mut taken: Identifiers = names.variables.iter().cloned().collect();
        for (own, _) in exported.induced.modes(0) {
            let stem = if model.players.len() > 1 { format!("mode_{}", own.named.player) } else { "mode".into() };
            let name = taken.add(&stem.replace("endmodule", "end_module"));
            names.changes.push(format!("The variable {name} is the mode of the strategy {}.", own.named.name));
            names.variables.push(name);
        }
        names
    }
}
