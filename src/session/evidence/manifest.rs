//! `manifest.json`, and the names of the other files. A folder that was written once must verify in every later version.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub const MANIFEST: &str = "manifest.json";
pub const CLAIMS: &str = "claims.props";
pub const REPORT: &str = "report.html";
pub const INPUTS: &str = "inputs";
pub const CERTIFICATES: &str = "certificates";
pub const FORMAT: u32 = 1;

#[derive(Deserialize, Serialize)]
pub struct Manifest {
    pub format: u32,
    pub version: String,
    /// The command line, without the program's name. It only informs.
    pub options: Vec<String>,
    /// The file of the model.
    pub model: String,
    /// The value of each constant, as it was given to `--const`.
    pub constants: BTreeMap<String, String>,
    pub widen_ranges: bool,
    /// The SHA-256 of every other file, by its path within the folder.
    pub files: BTreeMap<String, String>,
}

impl Manifest {
    /// The constants as arguments of `--const`.
    pub fn assignments(&self) -> Vec<String> {
        self.constants.iter().map(|(name, values)| format!("{name}={values}")).collect()
    }
}

/// The file for one bound of one claim, at one point of a sweep. All three count from 0.
pub fn certificate_path(claim: usize, bound: usize, point: usize) -> String {
    let point = if point == 0 { String::new() } else { format!("-point-{}", point + 1) };
    format!("{CERTIFICATES}/claim-{}-bound-{}{point}.txt", claim + 1, bound + 1)
}
