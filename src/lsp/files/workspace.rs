//! The open files, and which model a property file is about. The text in the editor takes precedence over the file on
//! disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{fs, io};

use ls_types::Uri;

use super::document::{Document, canonical, file_path};
use super::occurrences::{Namespace, Occurrence};
use super::words::NameKind;
use crate::syntax::FileKind;

#[derive(Default)]
pub struct Workspace {
    pub open: BTreeMap<Uri, Rc<Document>>,
}

/// The files whose names a document can use: the document itself and, for a property file, its model.
pub struct FileScope {
    pub document: Rc<Document>,
    pub model: Option<Rc<Document>>,
}

impl FileScope {
    pub fn documents(&self) -> impl Iterator<Item = &Rc<Document>> {
        [&self.document].into_iter().chain(&self.model)
    }

    /// The declaration of a name that occurs in the document, with the file that has it.
    pub fn resolve(&self, occurrence: &Occurrence) -> Option<(&Rc<Document>, &Occurrence)> {
        let name = self.document.name(occurrence);
        match occurrence.namespace {
            Namespace::Subject => {
                self.find(NameKind::Action.namespace(), name).or_else(|| self.find(Namespace::Value, name))
            }
            namespace => self.find(namespace, name),
        }
    }

    pub fn find(&self, namespace: Namespace, name: &str) -> Option<(&Rc<Document>, &Occurrence)> {
        let exact = self.documents().find_map(|document| Some((document, document.declaration(namespace, name)?)));
        exact.or_else(|| self.documents().find_map(|own| Some((own, own.family_declaration(namespace, name)?))))
    }
}

impl Workspace {
    pub fn scope(&self, document: &Rc<Document>) -> FileScope {
        FileScope { document: document.clone(), model: model_path(document).and_then(|path| self.load(&path).ok()) }
    }

    /// The document with this URI. It is read from disk if it is not open, since a client may ask about any file.
    pub fn document(&self, uri: &Uri) -> io::Result<Rc<Document>> {
        match self.open.get(uri) {
            Some(open) => Ok(open.clone()),
            None => self.load(&file_path(uri).ok_or_else(|| io::Error::other("it is neither open nor a file"))?),
        }
    }

    pub fn load(&self, path: &Path) -> io::Result<Rc<Document>> {
        if let Some(open) = self.open.values().find(|open| open.path.as_deref() == Some(path)) {
            return Ok(open.clone());
        }
        // Reading a pipe or a device might never end.
        let is_file = fs::metadata(path)?.is_file();
        let uri = Uri::from_file_path(path).filter(|_| is_file).ok_or_else(|| io::Error::other("it is not a file"))?;
        // Editors do not count a byte order mark.
        let text = String::from_utf8_lossy(&fs::read(path)?).trim_start_matches('\u{feff}').to_owned();
        Ok(Rc::new(Document::new(uri, text, None, None)))
    }

    /// The property files about a model, among those that are open or in the model's folder.
    pub fn properties_of(&self, model: &Document) -> Vec<Rc<Document>> {
        let Some(path) = &model.path else { return Vec::new() };
        let beside = siblings(path, FileKind::Properties).filter_map(|path| self.load(&path).ok());
        let closed = beside.filter(|document| document.version.is_none());
        self.open.values().cloned().chain(closed).filter(|document| model_path(document) == model.path).collect()
    }
}

/// The model of a property file: the one that it names, or else the one with the same stem, or else the only one in its
/// folder.
pub fn model_path(document: &Document) -> Option<PathBuf> {
    let path = document.path.as_deref().filter(|_| document.kind == FileKind::Properties)?;
    if let Some((named, _)) = document.model_line() {
        return Some(canonical(&path.parent()?.join(named)));
    }
    let models: Vec<PathBuf> = siblings(path, FileKind::Model).filter(|model| model != path).collect();
    let same_stem = models.iter().filter(|model| model.file_stem() == path.file_stem()).min();
    same_stem.or(models.first().filter(|_| models.len() == 1)).map(|model| canonical(model))
}

fn siblings(path: &Path, kind: FileKind) -> impl Iterator<Item = PathBuf> {
    let entries = path.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(move |path| FileKind::by_extension(path) == Some(kind))
}
