//! Makes up distinct identifiers, for the models and strategies that nsg writes.

use rustc_hash::FxHashMap;

/// The identifiers that are taken, each with the last number that was tried as its suffix.
#[derive(Default)]
pub struct Identifiers(FxHashMap<String, usize>);

impl Identifiers {
    /// Returns a new identifier that resembles `name`. If that is taken, it gets the suffix `_2`, then `_3`, and so on.
    pub fn add(&mut self, name: &str) -> String {
        let mut stem = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        if stem.starts_with(|c: char| c.is_ascii_digit()) {
            stem.insert(0, '_');
        }
        let mut word = stem.clone();
        while self.0.contains_key(&word) {
            let number = self.0.entry(stem.clone()).and_modify(|number| *number += 1).or_default();
            word = format!("{stem}_{number}");
        }
        self.0.insert(word.clone(), 1);
        word
    }
}

impl FromIterator<String> for Identifiers {
    fn from_iter<I: IntoIterator<Item = String>>(taken: I) -> Self {
        Identifiers(taken.into_iter().map(|name| (name, 1)).collect())
    }
}
