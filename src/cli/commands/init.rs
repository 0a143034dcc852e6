//! `nsg init`: writes a model and its properties to start from.

use std::fs;
use std::path::Path;

use crate::cli::output::Console;
use crate::cli::status::Status;
use crate::diagnostic::Diagnostic;

/// The name and the text of each file.
const FILES: [(&str, &str); 2] = [
    ("robot.nsg", include_str!("../../../examples/robot.nsg")),
    ("robot.props", include_str!("../../../examples/robot.props")),
];

/// Writes the example into `directory`, unless one of its files is there already.
pub fn init(directory: &Path, console: &mut Console) -> Status {
    let [model, properties] = FILES.map(|(name, _)| directory.join(name));
    if let Some(taken) = [&model, &properties].into_iter().find(|path| path.symlink_metadata().is_ok()) {
        return console
            .refuse(Diagnostic::error(format!("{} exists already", taken.display())).help("name another directory"));
    }
    if let Err(why) = fs::create_dir_all(directory) {
        return console.refuse(Diagnostic::error(format!("cannot write to {}: {why}", directory.display())));
    }
    FILES.iter().for_each(|(name, text)| console.save_text(directory.join(name), text));
    if console.log.has_errors() {
        return Status::BadInput;
    }
    let (model, properties) = (model.display(), properties.display());
    let word = shlex::try_quote(&properties.to_string()).map_or(properties.to_string(), Into::into);
    console.print(format!("Wrote {model} and {properties}. Try: nsg check {word}\n"));
    Status::Answered
}
