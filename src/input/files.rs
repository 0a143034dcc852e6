//! Reads and parses the model, the property file and the properties that are given as text.

use std::path::{Path, PathBuf};

use super::log::{InputFile, Log};
use crate::diagnostic::Diagnostic;
use crate::program::{Constants, Model, Properties, expanded};
use crate::syntax::{FileKind, Form, Tree, names_model};

/// The syntax trees of all that a user has handed in.
///
/// Properties are compiled in numbered *scopes*. Scope 0 is the property file. Scope `n` is the `n`th text together
/// with that file, so a text can use the file's declarations but not those of another text.
pub struct Input {
    pub model: Tree,
    /// The property file.
    pub file: Option<Tree>,
    /// The arguments of `--property`.
    pub texts: Vec<Tree>,
    /// The files that were read.
    pub paths: Vec<PathBuf>,
}

/// The text of a file. Bytes that are no UTF-8 become U+FFFD, which is harmless in a comment and an error anywhere
/// else.
pub fn read(path: &Path) -> Result<String, Diagnostic> {
    Ok(String::from_utf8_lossy(&read_bytes(path)?).into_owned())
}

/// As [`read`], and `log` keeps the bytes.
fn read_input(path: &Path, log: &mut Log) -> Result<String, Diagnostic> {
    let bytes = read_bytes(path)?;
    let text = String::from_utf8_lossy(&bytes).into_owned();
    log.files.push(InputFile { path: path.into(), bytes: bytes.into() });
    Ok(text)
}

fn read_bytes(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    let bytes =
        std::fs::read(path).map_err(|why| Diagnostic::error(format!("cannot read {}: {why}", path.display())))?;
    if [&b"\x1f\x8b"[..], b"\xfd7zXZ"].iter().any(|magic| bytes.starts_with(magic)) {
        let error = Diagnostic::error(format!("{} is compressed", path.display()));
        return Err(error.help("unpack it first, with `gunzip` or `unxz`"));
    } else if bytes.contains(&0) {
        let error =
            Diagnostic::error(format!("{} is no UTF-8 text: it holds NUL bytes, as UTF-16 does", path.display()));
        return Err(error.help("save the file as UTF-8"));
    }
    Ok(bytes)
}

/// Adds a hint to `error` if `path` names no file, and looks like a property or a constant that lacks its option.
fn with_hint(error: Diagnostic, path: &Path) -> Diagnostic {
    match path.to_string_lossy() {
        _ if path.exists() => error,
        word if word.contains('[') => error.help("a property on the command line goes after `-p`"),
        word if word.contains('=') => error.help("values of constants go after `--const`"),
        _ => error,
    }
}

impl Input {
    /// A model without properties.
    pub fn of_model(model: Tree) -> Input {
        Input { model, file: None, texts: Vec::new(), paths: Vec::new() }
    }

    /// `files` are a model and perhaps a property file, or a property file that names its model. A syntax error in a
    /// property is logged but does not fail the reading, since the other properties can still be checked.
    pub fn read(files: &[PathBuf], texts: &[String], log: &mut Log) -> Option<Input> {
        let contents =
            Vec::from_iter(files.iter().map(|path| read_input(path, log).map_err(|error| with_hint(error, path))));
        let contents = Vec::from_iter(contents.into_iter().map(|own| log.ok(own)));
        let mut contents: Vec<String> = contents.into_iter().collect::<Option<_>>()?;
        let kind = |index: usize| FileKind::guess(&files[index], &contents[index]);
        let name = |path: &Path| path.display().to_string();
        if files.len() == 2 && kind(0) == FileKind::Properties && kind(1) == FileKind::Model {
            let error =
                Diagnostic::error(format!("{} is a model, so it must come before the property file", name(&files[1])));
            return log.ok(Err(error.help(format!("write `{} {}`", name(&files[1]), name(&files[0])))));
        } else if files.len() == 2 && names_model(&contents[0]) {
            let error =
                Diagnostic::error(format!("{} is a property file, so it cannot stand for the model", name(&files[0])));
            return log.ok(Err(error.help("nsg takes one model and one property file")));
        } else if texts.iter().any(|text| text.trim().is_empty()) {
            return log.ok(Err(Diagnostic::error("a `--property` is empty")));
        }
        let names_model = files.len() == 1 && names_model(&contents[0]);
        let file = (names_model || files.len() == 2).then(|| files.len() - 1);
        let file = file.map(|index| log.parse(FileKind::Properties, &name(&files[index]), &contents[index]));
        let mut paths = files.to_vec();
        let (path, text) = match file.as_ref().and_then(Tree::model_path).filter(|_| names_model) {
            Some(named) => {
                paths.push(files[0].with_file_name(&named.text));
                let text = read_input(&paths[1], log).map_err(|error| error.at(named.span));
                (&paths[1], log.ok(text)?)
            }
            None if names_model && log.has_errors() => return None,
            None if files.len() == 1
                && kind(0) == FileKind::Properties
                && FileKind::by_extension(&files[0]) != Some(FileKind::Model) =>
            {
                let error = Diagnostic::error(format!("{} holds no model", name(&files[0])));
                return log
                    .ok(Err(error.help("name the model first, or start a property file with `model \"FILE\";`")));
            }
            None => (&files[0], contents.swap_remove(0)),
        };
        let model = log.parse_strictly(FileKind::Model, &name(path), &text);
        let label =
            |index: usize| if texts.len() > 1 { format!("--property {}", index + 1) } else { "--property".into() };
        let texts = texts
            .iter()
            .enumerate()
            .map(|(index, text)| log.parse(FileKind::Properties, &label(index), text))
            .collect();
        Some(Input { model: model?, file, texts, paths })
    }

    /// Whether any file has a loop or a computed name, so that it may declare other names at each point of a sweep.
    pub fn has_families(&self) -> bool {
        [&self.model].into_iter().chain(&self.file).chain(&self.texts).any(|tree| matches!(tree.form, Form::Folded(_)))
    }

    /// The same input with its families written out, for one point of a sweep. Of the model it has only the
    /// declarations that properties share.
    pub fn expanded(&self, model: &Model, constants: &Constants) -> Input {
        let file = self.file.as_ref().map(|tree| expanded(tree, Some(model), &[], constants).into_owned());
        let text = |tree| expanded(tree, Some(model), &Vec::from_iter(&file), constants).into_owned();
        let texts = self.texts.iter().map(text).collect();
        Input { model: Tree::clone(&model.declarations), file, texts, paths: self.paths.clone() }
    }

    /// The trees that make up a scope, beside the model's declarations.
    pub fn trees(&self, scope: usize) -> Vec<&Tree> {
        self.file.iter().chain(scope.checked_sub(1).map(|index| &self.texts[index])).collect()
    }

    /// Compiles every scope. Each lists only its own properties, so those of the file are in scope 0 alone.
    pub fn scopes(&self, model: &Model, constants: &Constants) -> Vec<Properties> {
        self.scopes_by(Properties::compile, model, constants)
    }

    /// As [`Self::scopes`], with another of the ways to compile [`Properties`].
    pub fn scopes_by(
        &self,
        compile: fn(&Model, &[&Tree], &Constants) -> Properties,
        model: &Model,
        constants: &Constants,
    ) -> Vec<Properties> {
        let of_scope = |scope: usize| {
            let mut properties = compile(model, &self.trees(scope), constants);
            properties.list.retain(|property| scope == 0 || property.span.file == self.texts[scope - 1].file);
            properties
        };
        (0..=self.texts.len()).map(of_scope).collect()
    }
}
