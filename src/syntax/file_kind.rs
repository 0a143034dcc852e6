//! Tells model files from property files. The contents decide where they can, since an extension may be anything.

use std::path::Path;

use super::drn::is_drn;
use super::lexer::{Token, Token::*, lex};
use super::operators::operator_spelled;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Model,
    Properties,
}

impl FileKind {
    pub const MODEL_EXTENSIONS: [&str; 5] = ["nsg", "prism", "nm", "pm", "smg"];

    /// The kind of a file, from the first token that only one kind has, or else from its extension.
    pub fn guess(path: &Path, text: &str) -> Self {
        if is_drn(text) {
            return FileKind::Model;
        }
        let by_content = lex(text).find_map(|(start, token, end)| match token {
            ModelType | EndModule | EndPlayer => Some(FileKind::Model),
            OpenCoalition => Some(FileKind::Properties),
            Name if matches!(operator_spelled(&text[start..end]), Some(Pmin | Pmax | Rmin | Rmax)) => {
                Some(FileKind::Properties)
            }
            _ => None,
        });
        by_content.or(Self::by_extension(path)).unwrap_or(FileKind::Properties)
    }

    pub fn by_extension(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            extension if FileKind::MODEL_EXTENSIONS.contains(&extension) => Some(FileKind::Model),
            "props" | "pctl" => Some(FileKind::Properties),
            _ => None,
        }
    }

    pub(super) fn marker(self) -> Token {
        match self {
            FileKind::Model => ModelFile,
            FileKind::Properties => PropertyFile,
        }
    }
}

/// Whether a file starts with the word `model`, as only a property file that names its model does.
pub fn names_model(text: &str) -> bool {
    lex(text).find(|lexeme| lexeme.1 != Comment).is_some_and(|(start, _, end)| &text[start..end] == "model")
}
