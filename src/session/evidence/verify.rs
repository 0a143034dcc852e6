//! `nsg verify`: checks the hashes of an evidence folder, and then its certificates.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Component, Path};

use super::bounds::PosedBound;
use super::manifest::{CERTIFICATES, CLAIMS, FORMAT, INPUTS, MANIFEST, Manifest};
use crate::certificate::Rejection;
use crate::diagnostic::Diagnostic;
use crate::input::{Log, sha256};
use crate::session::pipeline::Session;

/// The most bytes of a manifest, and of any other file.
const MAX_MANIFEST: u64 = 1 << 26;
const MAX_FILE: u64 = 1 << 31;

/// The variants rise in gravity.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ClaimStatus {
    Proved,
    /// It has no certificate, for this reason.
    Uncertified(String),
    /// Its certificate does not prove it, for this reason.
    Rejected(String),
}

pub struct ClaimReport {
    pub text: String,
    pub status: ClaimStatus,
}

/// Opens a regular file within `folder`, unless it has more than `limit` bytes.
fn open(folder: &Path, name: &str, limit: u64) -> Result<File, String> {
    let (path, unreadable) = (folder.join(name), |why| format!("cannot be read: {why}"));
    if !Path::new(name).components().all(|own| matches!(own, Component::Normal(_))) {
        return Err("lies outside the folder".into());
    }
    match path.symlink_metadata().map_err(unreadable)? {
        own if !own.is_file() => Err("is no regular file".into()),
        own if own.len() > limit => Err(format!("has {} bytes, and the limit is {limit}", own.len())),
        _ => File::open(path).map_err(unreadable),
    }
}

fn contents(folder: &Path, name: &str, limit: u64) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    open(folder, name, limit)?.read_to_end(&mut bytes).map_err(|why| format!("cannot be read: {why}"))?;
    Ok(bytes)
}

fn mismatch(name: &str, why: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("{} {why}", name.escape_debug()))
}

impl Manifest {
    fn read(folder: &Path) -> Result<Manifest, Diagnostic> {
        let bytes = contents(folder, MANIFEST, MAX_MANIFEST).map_err(|why| mismatch(MANIFEST, why))?;
        match serde_json::from_slice::<Manifest>(&bytes) {
            Ok(own) if own.format == FORMAT => Ok(own),
            Ok(own) => Err(mismatch(MANIFEST, format!("has format {}, which needs a later nsg", own.format))),
            Err(why) => Err(mismatch(MANIFEST, format!("is damaged: {why}"))),
        }
    }

    fn require_hash(&self, name: &str, input: impl Read) -> Result<(), String> {
        match self.files.get(name) {
            None => Err("is not in the manifest".into()),
            Some(hash) if sha256(input).map_err(|why| format!("cannot be read: {why}"))? == *hash => Ok(()),
            Some(_) => Err("has changed: its SHA-256 is not the manifest's".into()),
        }
    }

    /// An error for each file that is changed, missing or added. Hidden files, as file managers add them, do not count.
    fn mismatches(&self, folder: &Path) -> Vec<Diagnostic> {
        let mut names = std::collections::BTreeSet::from_iter(self.files.keys().cloned());
        for prefix in [String::new(), format!("{INPUTS}/"), format!("{CERTIFICATES}/")] {
            let entries = folder.join(&prefix).read_dir().into_iter().flatten().flatten();
            let own =
                entries.map(|own| own.file_name().to_string_lossy().into_owned()).filter(|own| !own.starts_with('.'));
            names.extend(
                own.map(|own| format!("{prefix}{own}"))
                    .filter(|own| ![MANIFEST, INPUTS, CERTIFICATES].contains(&&**own)),
            );
        }
        let checked = |name: &String| open(folder, name, MAX_FILE).and_then(|file| self.require_hash(name, file));
        names.iter().filter_map(|name| Some(mismatch(name, checked(name).err()?))).collect()
    }

    /// The text of a file, whose very bytes have the right hash.
    fn text(&self, folder: &Path, name: &str) -> Result<String, Diagnostic> {
        let bytes = contents(folder, name, MAX_FILE).and_then(|own| self.require_hash(name, &own[..]).map(|()| own));
        Ok(String::from_utf8_lossy(&bytes.map_err(|why| mismatch(name, why))?).into_owned())
    }

    fn status(&self, folder: &Path, PosedBound { prefix, path, claim, .. }: PosedBound) -> ClaimStatus {
        let (claim, describe) = match claim {
            Err(why) => return ClaimStatus::Uncertified(format!("{prefix}{why}")),
            Ok(_) if !self.files.contains_key(&path) => return ClaimStatus::Uncertified(format!("there is no {path}")),
            Ok(posed) => posed,
        };
        let why = match open(folder, &path, MAX_FILE)
            .map_err(Rejection::Damaged)
            .and_then(|own| claim.check(BufReader::new(own)))
        {
            Ok(()) => return ClaimStatus::Proved,
            Err(Rejection::Damaged(why)) => format!("is refused: {why}"),
            Err(Rejection::Broken(state, None)) => format!("does not hold in the state {}", describe(state)),
            Err(Rejection::Broken(state, Some(step))) => {
                format!("does not hold at step {step} in the state {}", describe(state))
            }
            Err(Rejection::TooWeak(state)) => format!("proves less than is claimed from the state {}", describe(state)),
        };
        ClaimStatus::Rejected(format!("{prefix}{path} {why}"))
    }
}

impl Session {
    /// Whether `folder` is meant as evidence.
    pub fn is_evidence(folder: &Path) -> bool {
        folder.join(MANIFEST).symlink_metadata().is_ok()
    }

    /// The status of each claim in `folder`. Gives nothing, and logs why, if its files do not match or have errors.
    pub fn verify(&self, folder: &Path, log: &mut Log) -> Option<Vec<ClaimReport>> {
        let manifest = log.ok(Manifest::read(folder))?;
        log.diagnostics.extend(manifest.mismatches(folder));
        if log.has_errors() {
            return None;
        }
        let (model, claims) = (log.ok(manifest.text(folder, &manifest.model))?, log.ok(manifest.text(folder, CLAIMS))?);
        let mut reports = Vec::<ClaimReport>::new();
        self.visit_bounds(&manifest, (&model, &claims), log, |bound| {
            let number = bound.number;
            reports.extend(
                (number == reports.len()).then(|| ClaimReport { text: bound.text.into(), status: ClaimStatus::Proved }),
            );
            reports[number].status = manifest.status(folder, bound).max(reports[number].status.clone());
        })?;
        log.ok(if reports.is_empty() { Err(mismatch(CLAIMS, "claims nothing")) } else { Ok(reports) })
    }
}
