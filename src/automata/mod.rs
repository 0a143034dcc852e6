//! Regular expressions and LTL, and their automata.

mod regex;

pub use regex::Regex;
