//! The one writer of everything that the user asks for. A file is written whole or not at all, and never over an input
//! or over the user's own models and properties.

use std::fs::{File, OpenOptions};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use crate::budget::{Budget, Stop};
use crate::check::FOUND_PREFIX;
use crate::diagnostic::{Diagnostic, Sources};
use crate::syntax::{FileKind, Item};

/// The longest chain of symbolic links that is followed, as in Linux.
const MAX_LINKS: usize = 40;
/// How much of an existing file is read to tell whether a person wrote it.
const INSPECTED_BYTES: u64 = 1 << 20;

/// What the path of an output stands for.
#[derive(PartialEq)]
enum Destination {
    /// Standard output.
    Standard,
    /// A pipe, a device, or a file that the shell has opened, such as `/dev/stderr`. It is appended to, never replaced.
    Stream(PathBuf),
    /// A regular file, which need not exist yet. Symbolic links to it are resolved.
    File(PathBuf),
}

impl Destination {
    fn of(path: &Path) -> io::Result<Destination> {
        if path == "-" {
            return Ok(Destination::Standard);
        } else if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::Error::other("it is a directory"));
        }
        let (descriptors, mut path) = (Path::new("/dev/fd").canonicalize().ok(), std::path::absolute(path)?);
        for _ in 0..MAX_LINKS {
            let (folder, name) = (path.with_file_name("").canonicalize()?, path.file_name().unwrap_or_default());
            let own = folder.join(name);
            if descriptors.as_ref() == Some(&folder) {
                return Ok(if name == "1" { Destination::Standard } else { Destination::Stream(own) });
            }
            match own.read_link() {
                Ok(next) => path = folder.join(next),
                Err(_) if own.exists() && !own.is_file() => return Ok(Destination::Stream(own)),
                Err(_) => return Ok(Destination::File(own)),
            }
        }
        Err(io::Error::other("its links go round in a circle"))
    }
}

fn failure(path: &Path, why: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot write {}: {why}", path.display()))
}

/// Whether `path` stands for standard output.
pub fn is_standard(path: &Path) -> bool {
    Destination::of(path).is_ok_and(|destination| destination == Destination::Standard)
}

/// The kind of the file at `path`, if it is a model or a property file with more in it than strategies that nsg found.
fn source_kind(path: &Path) -> Option<FileKind> {
    let mut start = Vec::new();
    File::open(path).ok()?.take(INSPECTED_BYTES).read_to_end(&mut start).ok()?;
    let text = String::from_utf8_lossy(&start);
    let kind = FileKind::guess(path, &text);
    let (tree, errors) = kind.parse(Sources::default().add("", ""), &text);
    let is_found = |item: &Item| matches!(item, Item::Strategy(own) if own.name.text.starts_with(FOUND_PREFIX));
    // A lone word or number parses as a property.
    let has_syntax = text.contains(['[', ';', '=']);
    let is_source = match errors.is_empty() {
        true => !tree.items.iter().all(is_found),
        false => FileKind::by_extension(path).is_some(),
    };
    (has_syntax && is_source).then_some(kind)
}

/// Checks the `outputs` before any long work starts, and refuses one that could not be written, that is named twice, or
/// that is one of the `inputs`. It also refuses to replace a file of a `protected` kind, which the user most likely
/// meant as an input and put after an option that lacks its value.
pub fn admit<'p>(
    outputs: impl Iterator<Item = &'p PathBuf>,
    inputs: &[PathBuf],
    protected: &[FileKind],
) -> Result<(), Diagnostic> {
    let mut taken = Vec::new();
    for path in outputs {
        let destination = Destination::of(path).map_err(|why| failure(path, why))?;
        if taken.contains(&destination) && !matches!(destination, Destination::Stream(_)) {
            return Err(failure(path, "it is named for two outputs"));
        } else if let Destination::File(file) = &destination {
            if inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == *file)) {
                return Err(failure(path, "it is an input").help("choose another name"));
            } else if let Some(kind) = source_kind(file).filter(|kind| protected.contains(kind)) {
                let what = if kind == FileKind::Model {
                    "it holds a model"
                } else {
                    "it holds your properties or declarations"
                };
                return Err(failure(path, what)
                    .help("if the name of the output is missing, add it; to replace this file, remove it first"));
            }
        }
        taken.push(destination);
    }
    Ok(())
}

/// Refuses a `folder` that exists and is not empty, or that one of the other `outputs` would go into.
pub fn admit_folder<'p>(folder: &Path, mut outputs: impl Iterator<Item = &'p PathBuf>) -> Result<(), Diagnostic> {
    let resolved = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    let is_within = |path: &&PathBuf| {
        path.ancestors().any(|own| resolved(if own == "" { ".".as_ref() } else { own }) == resolved(folder))
    };
    match folder.read_dir().map(|mut entries| entries.next().is_some()) {
        Ok(true) => Err(failure(folder, "it is not empty").help("name a new folder; evidence never replaces anything")),
        Err(why) if why.kind() != io::ErrorKind::NotFound => Err(failure(folder, why)),
        _ if let Some(path) = outputs.find(|own| !is_standard(own) && is_within(own)) => {
            Err(failure(path, "it would lie in the folder of `--evidence`")
                .help("that holds only what its manifest lists"))
        }
        _ => Ok(()),
    }
}

/// Makes `folder` with these `files`, each by its path within. It replaces no file.
pub fn write_folder<'f>(folder: &Path, mut files: impl Iterator<Item = (&'f str, &'f [u8])>) -> Result<(), Diagnostic> {
    files.try_for_each(|(name, bytes)| {
        let path = folder.join(name);
        let written =
            std::fs::create_dir_all(path.with_file_name("")).and_then(|()| File::create_new(&path)?.write_all(bytes));
        written.map_err(|why| failure(&path, why))
    })
}

/// A writer that fails with a [`Stop`] once the budget has ended.
pub struct Interruptible<'a> {
    pub out: &'a mut dyn Write,
    pub budget: &'a Budget,
}

impl Write for Interruptible<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.budget.check().map_err(io::Error::other)?;
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

fn buffered(sink: impl Write, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::new(sink);
    fill(&mut out).and_then(|()| out.flush())
}

/// Writes a draft beside `path` and then renames it, so that a failure leaves the old file as it was.
fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    // Unlike a temporary file, the result is to have the usual permissions.
    let draft = tempfile::Builder::new().make_in(path.with_file_name(""), |name| File::create_new(name))?;
    if path.exists() {
        // A rename would replace even a read-only file.
        let old = OpenOptions::new().write(true).open(path)?.metadata()?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only some users may give a file away.
            fchown(draft.as_file(), Some(old.uid()), Some(old.gid())).ok();
        }
        draft.as_file().set_permissions(old.permissions())?;
    }
    buffered(draft.as_file(), fill)?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

/// Writes what `fill` gives to `path`, where `-` is standard output. It is no error if the reader has gone away, or if
/// `fill` ends with a [`Stop`]; a file is then left as it was.
pub fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Diagnostic> {
    let written = Destination::of(path).and_then(|destination| match destination {
        Destination::Standard => buffered(io::stdout().lock(), fill),
        Destination::Stream(stream) => buffered(OpenOptions::new().append(true).open(stream)?, fill),
        Destination::File(file) => replace(&file, fill),
    });
    let is_stop = |why: &io::Error| why.get_ref().is_some_and(|cause| cause.is::<Stop>());
    match written {
        Err(why) if why.kind() != io::ErrorKind::BrokenPipe && !is_stop(&why) => Err(failure(path, why)),
        _ => Ok(()),
    }
}
