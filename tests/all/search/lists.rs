//! Every list of rules of a size, straight from the grammar: nothing is merged, and nothing left out.

use std::rc::Rc;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Term {
    True,
    Atom(usize),
    Not(Rc<Term>),
    And(Rc<Term>, Rc<Term>),
    Or(Rc<Term>, Rc<Term>),
    Letter(Rc<Term>),
    Star(Rc<Term>),
    Then(Rc<Term>, Rc<Term>),
    Either(Rc<Term>, Rc<Term>),
}

/// The guard and the action of each rule.
pub type List = Vec<(Rc<Term>, usize)>;

impl Term {
    pub fn text(&self, atoms: &[String]) -> String {
        match self {
            Term::True => "true".into(),
            Term::Atom(atom) => atoms[*atom].clone(),
            Term::Not(a) => format!("!({})", a.text(atoms)),
            Term::And(a, b) => format!("({} & {})", a.text(atoms), b.text(atoms)),
            Term::Or(a, b) | Term::Either(a, b) => format!("({} | {})", a.text(atoms), b.text(atoms)),
            Term::Letter(a) => format!("{{{}}}", a.text(atoms)),
            Term::Star(a) if matches!(**a, Term::Letter(_)) => format!("{}*", a.text(atoms)),
            Term::Star(a) => format!("({})*", a.text(atoms)),
            Term::Then(a, b) => format!("({} . {})", a.text(atoms), b.text(atoms)),
        }
    }
}

type Join = fn(Rc<Term>, Rc<Term>) -> Term;

/// For each size, the terms that one unary and two binary operators make of `leaves`.
fn terms(leaves: Vec<Vec<Rc<Term>>>, unary: fn(Rc<Term>) -> Term, binary: [Join; 2]) -> Vec<Vec<Rc<Term>>> {
    let mut all = leaves;
    for size in 2..all.len() {
        let mut more: Vec<Term> = all[size - 1].iter().cloned().map(unary).collect();
        for left in 1..size - 1 {
            for (a, b) in all[left].iter().flat_map(|a| all[size - 1 - left].iter().map(move |b| (a, b))) {
                more.extend(binary.map(|join| join(a.clone(), b.clone())));
            }
        }
        all[size].extend(more.into_iter().map(Rc::new));
    }
    all
}

/// Hands `visit` each list of exactly `size` whose last action is one of `lasts`, until it returns false.
pub fn for_each_list(
    (atoms, actions, lasts): (usize, usize, &[usize]),
    size: usize,
    recall: bool,
    visit: &mut impl FnMut(&List) -> bool,
) -> bool {
    fn extend(
        list: &mut List,
        left: usize,
        guards: &[Vec<Rc<Term>>],
        actions: usize,
        visit: &mut impl FnMut(&List) -> bool,
    ) -> bool {
        let mut rules = (1..=left)
            .flat_map(|size| guards[size].iter().flat_map(move |guard| (0..actions).map(move |a| (size, guard, a))));
        (left > 0 || visit(list))
            && rules.all(|(size, guard, action)| {
                list.insert(list.len() - 1, (guard.clone(), action));
                let goes_on = extend(list, left - size, guards, actions, visit);
                list.remove(list.len() - 2);
                goes_on
            })
    }
    let Some(left) = size.checked_sub(if recall { 2 } else { 1 }) else { return true };
    let mut leaves = vec![Vec::new(); left.max(1) + 1];
    leaves[1] = [Term::True].into_iter().chain((0..atoms).map(Term::Atom)).map(Rc::new).collect();
    let (mut guards, mut always) = (terms(leaves, Term::Not, [Term::And, Term::Or]), Rc::new(Term::True));
    if recall {
        let letters = guards.into_iter().map(|level| level.into_iter().map(Term::Letter).map(Rc::new).collect());
        guards = terms(letters.collect(), Term::Star, [Term::Then, Term::Either]);
        always = Rc::new(Term::Star(Rc::new(Term::Letter(always))));
    }
    lasts.iter().all(|&last| extend(&mut vec![(always.clone(), last)], left, &guards, actions, visit))
}

pub fn declaration(name: &str, player: &str, list: &List, atoms: &[String], actions: &[String]) -> String {
    let rules: String =
        list.iter().map(|(guard, action)| format!("{} -> {}; ", guard.text(atoms), actions[*action])).collect();
    format!("strategy {name} for {player} {rules}endstrategy\n")
}
