//! A model checker for natural strategies in concurrent stochastic games.

mod automata;
mod budget;
mod diagnostic;
mod explore;
mod game;
mod multi;
mod number;
mod objective;
mod program;
mod search;
mod solve;
mod strategy;
mod syntax;
#[cfg(test)]
mod testing;
