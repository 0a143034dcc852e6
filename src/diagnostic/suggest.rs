//! "Did you mean" suggestions, and lists in prose.

use super::Diagnostic;

impl Diagnostic {
    /// Adds a hint with the candidate nearest to `name`, if its edit distance is small enough for a typing mistake.
    pub fn suggest<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        // The edit distance takes time quadratic in the length.
        if name.len() > 100 {
            return self;
        }
        let lowercase = name.to_lowercase();
        let reach = (name.len() + 1) / 3;
        let nearest = (candidates.into_iter())
            .filter(|candidate| *candidate != name && candidate.len().abs_diff(name.len()) <= reach)
            .map(|candidate| (strsim::osa_distance(&lowercase, &candidate.to_lowercase()), candidate))
            .min();
        match nearest {
            Some((distance, candidate)) if distance <= reach => self.help(format!("did you mean `{candidate}`?")),
            _ => self,
        }
    }
}

/// Joins items as "a, b or c", where `last` is the word before the last item. A long list is cut short.
pub fn listing(items: impl IntoIterator<Item = impl ToString>, last: &str) -> String {
    const SHOWN: usize = 16;
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.len() > SHOWN {
        let more = items.split_off(SHOWN - 1).len();
        items.push(format!("{more} more"));
    }
    match items.split_last() {
        None => "none".to_owned(),
        Some((only, [])) => only.clone(),
        Some((tail, rest)) => format!("{} {last} {tail}", rest.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_near_names_are_offered() {
        let notes = |name| Diagnostic::error("").suggest(name, ["goal", "crash", "x"]).notes;
        assert_eq!(notes("gaol"), ["help: did you mean `goal`?"]);
        assert!(notes("y").is_empty() && notes("target").is_empty());
    }
}
