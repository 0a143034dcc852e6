//! The points of a sweep: every combination of the values that `--const` gives to the undefined constants.

use super::files::Input;
use crate::diagnostic::{Diagnostic, listing};
use crate::program::{Constants, MAX_POINTS, assignments, sweep};
use crate::syntax::{Constant, Item, may_be_alike};

/// One choice of values for the model's constants, with every choice of values for the constants of the properties.
/// They are grouped in this way because the game must be built again only when a constant of the model changes.
pub struct SweepPoint {
    pub model: Constants,
    pub properties: Vec<Constants>,
}

/// The constant that is called `name`, or else the family of constants, such as `p{i}`, that it may be one of.
fn find<'a, 'b>(constants: &'a [(usize, &'b Constant)], name: &str) -> Option<&'a (usize, &'b Constant)> {
    let exact = constants.iter().find(|(_, own)| own.name.text == name);
    exact.or_else(|| constants.iter().find(|(_, own)| !name.contains('{') && may_be_alike(&own.name.text, name)))
}

impl Input {
    /// The points of the sweep that the arguments of `--const` ask for. There is always at least one.
    pub fn points(&self, arguments: &[String]) -> Result<Vec<SweepPoint>, Diagnostic> {
        let trees = || [&self.model].into_iter().chain(&self.file).chain(&self.texts);
        let undefined: Vec<_> = trees()
            .enumerate()
            .flat_map(|(index, tree)| tree.undefined_constants().map(move |constant| (index, constant)))
            .collect();
        // The combinations so far, for the model's constants and for those of the properties.
        let mut sweeps = [vec![Constants::default()], vec![Constants::default()]];
        for assignment in arguments.iter().flat_map(|argument| assignments(argument)) {
            let error = |why: String| Diagnostic::error(format!("in `--const {assignment}`: {why}"));
            let (name, values) = assignment.split_once('=').ok_or_else(|| error("expected `name=value`".into()))?;
            let name = name.trim();
            let Some((index, constant)) = find(&undefined, name) else {
                let declared =
                    |item: &Item| if let Item::Constant(constant) = item { Some(constant.name.clone()) } else { None };
                let names = || undefined.iter().map(|(_, own)| own.name.text.as_str());
                return Err(
                    match trees().flat_map(|tree| &tree.items).filter_map(declared).find(|own| own.text == name) {
                        Some(own) => error(format!("`{name}` has a value already"))
                            .at(own.span)
                            .help("remove the value from its declaration"),
                        None => error(format!("there is no constant `{name}`"))
                            .suggest(name, names())
                            .note(format!("constants without a value: {}", listing(names(), "and"))),
                    },
                );
            };
            let values = sweep(values, constant.ty).map_err(error)?;
            if sweeps.iter().any(|points| points[0].contains_key(name)) {
                return Err(error(format!("`{name}` is given twice")));
            } else if sweeps[0].len() * sweeps[1].len() * values.len() > MAX_POINTS {
                return Err(error(format!("the sweep would have more than {MAX_POINTS} points")));
            }
            let points = &mut sweeps[usize::from(*index > 0)];
            let with = |point: &Constants, value| point.clone().into_iter().chain([(name.to_owned(), value)]).collect();
            *points = points.iter().flat_map(|point| values.iter().map(|value| with(point, value.clone()))).collect();
        }
        let [models, properties] = sweeps;
        Ok(models.into_iter().map(|model| SweepPoint { model, properties: properties.clone() }).collect())
    }
}
