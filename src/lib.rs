//! A model checker for natural strategies in concurrent stochastic games.
//!
//! Build a [`Model`] in the PRISM language, then [`Model::check`] properties of it. The `nsg` program can do more.
//!
//! ```
//! use nsg::{Model, Options, Value};
//!
//! let model = Model::build(
//!     "mdp
//!      const double wind;
//!      module walker
//!        gust : bool;
//!        x : [0..2]; // 1 is the far bank, 2 the river
//!        [wait] true -> 0.5 : (gust'=true) + 0.5 : (gust'=false);
//!        [step] x=0 -> (gust ? 0.9 : wind) : (x'=1) + (gust ? 0.1 : 1-wind) : (x'=2);
//!      endmodule
//!      observe 1 : gust;",
//!     &["wind=0.6"],
//! )?;
//! let answers = model.check("<<1>>{size<=2} Pmax=? [ F x=1 ]", &Options::default())?;
//! assert_eq!(answers[0].value, Value::Number(0.9));
//! assert!(answers[0].strategies[0].text.contains("gust -> step;"));
//! # Ok::<(), nsg::Error>(())
//! ```

#![warn(missing_docs)]

mod automata;
mod budget;
mod check;
mod cli;
mod diagnostic;
mod evaluate;
mod explain;
mod explore;
mod facade;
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
pub use cli::{Allocator, main};
pub use facade::{Answer, Error, Model, Options, Strategy, Value};
