//! A model checker for natural strategies in concurrent stochastic games.

mod automata;
mod budget;
mod check;
mod cli;
mod diagnostic;
mod explore;
mod game;
mod input;
mod lsp;
mod multi;
mod number;
mod objective;
mod paths;
mod program;
mod report;
mod search;
mod simulate;
mod solve;
mod strategy;
mod syntax;
#[cfg(test)]
mod testing;

#[doc(hidden)]
pub use cli::main;
