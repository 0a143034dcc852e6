//! Small random games with intervals, and the same games with a command for each corner.

use std::collections::BTreeSet;
use std::ops::Range;

use fastrand::Rng;

pub const STATES: usize = 4;
/// Probabilities are multiples of one over this.
const UNITS: u32 = 20;

/// A successor, and the ends of its interval.
type Branch = (usize, u32, u32);

/// In each state a player has the actions `a` and `b`. A second module may throw a coin at each step.
pub struct RandomGame {
    commands: Vec<Vec<Branch>>,
    coin: Option<Vec<Branch>>,
    rewards: Vec<u32>,
}

/// The first `usual` seeds, or as many as `NSG_SEEDS` says.
pub fn seeds(usual: u64) -> Range<u64> {
    0..std::env::var("NSG_SEEDS").map_or(usual, |text| text.parse().unwrap())
}

fn branches(rng: &mut Rng, count: usize, targets: usize, (width, floor): (u32, u32)) -> Vec<Branch> {
    let mut shares = vec![1; count];
    (count as u32..UNITS).for_each(|_| shares[rng.usize(..count)] += 1);
    let branch = |share: u32| {
        (rng.usize(..targets), share.saturating_sub(rng.u32(..=width)).max(floor), share + rng.u32(..=width))
    };
    shares.into_iter().map(branch).collect()
}

/// The distribution that each order of the branches gives, if they are filled up in that order.
fn corners(branches: &[Branch]) -> BTreeSet<Vec<u32>> {
    let least = Vec::from_iter(branches.iter().map(|own| own.1));
    let (mut all, mut open) = (BTreeSet::new(), vec![least]);
    while let Some(shares) = open.pop() {
        let rest = UNITS - shares.iter().sum::<u32>();
        for index in (0..branches.len()).filter(|&index| rest > 0 && shares[index] < branches[index].2) {
            open.push_mut(shares.clone())[index] = branches[index].2.min(shares[index] + rest);
        }
        all.extend((rest == 0).then_some(shares));
    }
    all
}

impl RandomGame {
    /// With a `width` of 0 it has no intervals. In every third game they may start at 0.
    pub fn new(seed: u64, width: u32) -> Self {
        let (rng, floor) = (&mut Rng::with_seed(seed), u32::from(!seed.is_multiple_of(3)));
        let command = |index: usize| match [1, 1, 2, 3, 5][rng.usize(..5)] {
            _ if index / 2 == STATES - 1 && seed % 4 < 3 => vec![(STATES - 1, UNITS, UNITS)],
            count => branches(rng, count, STATES, (if count == 1 { 0 } else { width * (3 - floor) }, floor)),
        };
        let commands = (0..2 * STATES).map(command).collect();
        let coin = (seed % 5 == 4).then(|| {
            Vec::from_iter((0..).zip(branches(rng, 2, 1, (width, floor))).map(|(to, own)| (to, own.1, own.2)))
        });
        RandomGame { commands, coin, rewards: (0..2 * STATES).map(|_| rng.u32(..4).saturating_sub(1)).collect() }
    }

    /// As an mdp. With `by_corners`, it has a command for each corner, among which the opponents pick.
    pub fn mdp(&self, by_corners: bool) -> String {
        self.text("mdp", |_| "", by_corners)
    }

    /// As an smg, in which the player `q` moves in the states of odd number.
    pub fn smg(&self) -> String {
        let players = "smg player p [a], [b] endplayer player q [aa], [bb] endplayer";
        self.text(players, |index| ["", "", "a", "b"][index % 4], false)
    }

    fn text(&self, head: &str, suffix: impl Fn(usize) -> &'static str, by_corners: bool) -> String {
        let action = |index: usize| format!("{}{}", ["a", "b"][index % 2], suffix(index));
        let commands = |action: &str, guard: &str, variable: &str, branches: &[Branch]| {
            let line = |weights: Vec<String>| {
                let all =
                    weights.iter().zip(branches).map(|(weight, own)| format!("{weight} : ({variable}'={})", own.0));
                format!("  [{action}] {guard} -> {};\n", Vec::from_iter(all).join(" + "))
            };
            let interval = |&(_, low, high): &Branch| match low == high {
                true => format!("{low}/{UNITS}"),
                false => format!("[{low}/{UNITS},{high}/{UNITS}]"),
            };
            let corner = |shares: Vec<u32>| line(shares.iter().map(|own| format!("{own}/{UNITS}")).collect());
            if by_corners {
                corners(branches).into_iter().map(corner).collect()
            } else {
                line(branches.iter().map(interval).collect())
            }
        };
        let (all, guard) = (0..2 * STATES, |index: usize| format!("s={}", index / 2));
        let own: String =
            all.clone().map(|index| commands(&action(index), &guard(index), "s", &self.commands[index])).collect();
        let actions = BTreeSet::from_iter(all.clone().map(action));
        let coin: String =
            self.coin.iter().flat_map(|coin| actions.iter().map(|own| commands(own, "true", "t", coin))).collect();
        let rewards: String =
            all.map(|index| format!("[{}] {} : {};", action(index), guard(index), self.rewards[index])).collect();
        format!(
            "{head}\nmodule m s : [0..{}];\n{own}endmodule\nmodule n t : [0..1];\n{coin}endmodule\nrewards {rewards} endrewards\n\
             label \"goal\" = s={}; label \"bad\" = s=2 & t=0;\n",
            STATES - 1,
            STATES - 1
        )
    }
}
