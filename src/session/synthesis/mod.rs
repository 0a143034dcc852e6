//! What `nsg synth` adds to a sweep.
//!
//! - `selection` picks the properties that have strategies to find, and says why the others have none.
//! - `starts` finds the strategies of `--start`.
//! - `verify` writes the text with which `nsg check` confirms a result, and `emitted` the file of `--emit`.

mod emitted;
mod selection;
mod starts;
mod verify;

pub use emitted::{admit_emit, emitted};
pub use selection::{parts, synthesisable};
pub use starts::{admit_starts, compile_starts, strategy_names};
pub use verify::{needed_declarations, verify_text};
