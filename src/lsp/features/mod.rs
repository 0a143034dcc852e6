//! What the editor shows: `diagnostics`, `hover`, `completion`, the outline (`symbols`), and definitions and references
//! (`navigate`).

pub mod completion;
pub mod diagnostics;
pub mod hover;
pub mod navigate;
pub mod symbols;
