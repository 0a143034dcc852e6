//! The prompt of `nsg simulate --interactive`.

use std::io::{IsTerminal, stdin};

use crate::cli::output::Console;
use crate::report::text::simulation;
use crate::simulate::Offer;

/// How a play goes on from a state.
pub enum Pick {
    /// By the offered choice with this index.
    Offer(usize),
    /// By the opponents' own choice.
    Automatic,
    Quit,
}

/// Lists the `offers` in `state`, and asks until the user picks one: by its number, or by actions that it alone has.
pub fn ask(console: &mut Console, offers: &[Offer], state: &str) -> Pick {
    console.print(simulation::offers(offers, state));
    loop {
        console.print("      pick> ");
        let mut line = String::new();
        if !stdin().read_line(&mut line).is_ok_and(|length| length > 0) {
            console.print("\n");
            return Pick::Quit;
        } else if !stdin().is_terminal() {
            console.print(format!("{}\n", line.trim()));
        }
        let words: Vec<&str> = line.split([' ', ',', '\t', '\r', '\n']).filter(|word| !word.is_empty()).collect();
        let has = |index: usize, word: &str| {
            word.parse() == Ok(index + 1) || offers[index].moves.iter().any(|act| act.action == word)
        };
        let named: Vec<usize> = (0..offers.len()).filter(|&index| words.iter().all(|word| has(index, word))).collect();
        match (&words[..], &named[..]) {
            ([], _) => return Pick::Automatic,
            (_, &[index]) => return Pick::Offer(index),
            (["q" | "quit"], _) => return Pick::Quit,
            _ => console.print(format!(
                "      type a number from 1 to {}, actions, Enter to let nsg pick, or q\n",
                offers.len()
            )),
        }
    }
}
