//! Files that the user asks for. Each is written whole or not at all, and never over an input.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::console::Console;
use crate::budget::{Budget, Stop};
use crate::diagnostic::Diagnostic;

/// Where `path` leads, whether or not there is a file yet.
fn resolved(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|missing| {
        let path = std::path::absolute(path)?;
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return Err(missing) };
        Ok(folder.canonicalize()?.join(name))
    })
}

fn failure(path: &Path, why: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot write {}: {why}", path.display()))
}

pub fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

/// Refuses, before any long work, what could only fail or do harm after it.
pub fn admit<'p>(outputs: impl Iterator<Item = &'p PathBuf>, inputs: &[PathBuf]) -> Result<(), Diagnostic> {
    let mut taken = Vec::new();
    for path in outputs {
        let target = if is_standard(path) { path.clone() } else { resolved(path).map_err(|why| failure(path, why))? };
        if inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == target)) {
            return Err(failure(path, "it is an input").help("choose another name"));
        } else if taken.contains(&target) {
            return Err(failure(path, "it is named for two outputs"));
        } else if target.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(failure(path, "it is a directory"));
        }
        taken.push(target);
    }
    Ok(())
}

/// Fails once the budget has ended.
pub struct Interruptible<'a>(pub &'a mut dyn Write, pub &'a Budget);

impl Write for Interruptible<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.check().map_err(io::Error::other)?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

fn buffered(sink: impl Write, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::new(sink);
    fill(&mut out).and_then(|()| out.flush())
}

fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let existing = path.metadata().ok();
    // A pipe or a device must stay what it is.
    if existing.as_ref().is_some_and(|file| !file.is_file()) {
        return buffered(std::fs::File::create(path)?, fill);
    }
    let target = resolved(path)?;
    // Unlike a temporary file, the result is to have the usual permissions.
    let draft = tempfile::Builder::new().make_in(target.with_file_name(""), |name| std::fs::File::create_new(name))?;
    if let Some(file) = existing {
        draft.as_file().set_permissions(file.permissions())?;
    }
    buffered(draft.as_file(), fill)?;
    draft.as_file().sync_all()?;
    draft.persist(target)?;
    Ok(())
}

impl Console {
    /// `-` is standard output. A reader that has gone away is no error, and neither is a [`Stop`].
    pub fn save(&mut self, path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        self.flush();
        let written = if is_standard(path) { buffered(io::stdout().lock(), fill) } else { replace(path, fill) };
        let is_stop = |why: &io::Error| why.get_ref().is_some_and(|cause| cause.is::<Stop>());
        if let Some(why) = written.err().filter(|why| why.kind() != io::ErrorKind::BrokenPipe && !is_stop(why)) {
            self.refuse(failure(path, why));
        }
    }
}
