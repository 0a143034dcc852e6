//! Random models with a random strategy `s`. The initial states are closed under all updates, so that every strategy
//! reaches them all.

use fastrand::Rng;

use crate::scratch::each;

const VARIABLES: &str = "x : [-3..3]; y : [0..2]; t : [0..2]; b : bool;";

struct Generator {
    rng: Rng,
    /// Whether the player sees only `t`, `b` and the label `"l"`.
    is_partial: bool,
    /// Whether the rules have no recall, name no command, and test only `t`, `b` and `"l"`.
    is_plain: bool,
}

impl Generator {
    fn pick<'t>(&mut self, texts: &[&'t str]) -> &'t str {
        texts[self.rng.usize(..texts.len())]
    }

    /// One of `leaves` or `forms`. In a form, `I`, `R` and `B` stand for an integer, any number and a Boolean.
    fn expression(&mut self, depth: u32, leaves: &[&str], forms: &[&str]) -> String {
        if depth == 0 || self.rng.u32(..5) == 0 {
            return self.pick(leaves).into();
        }
        let form = self.pick(forms);
        let part = |c: char| match c {
            'I' => self.integer(depth - 1),
            'R' => self.number(depth - 1),
            'B' => self.boolean(depth - 1),
            _ => c.to_string(),
        };
        format!("({})", form.chars().map(part).collect::<String>())
    }

    fn integer(&mut self, depth: u32) -> String {
        let forms =
            "I+I I-I I*I -I I-I+I mod(I,3) mod(I,y+1) min(I,I) max(I,I,I) pow(I,y) B?I:I floor(R) ceil(R) round(R)";
        self.expression(depth, &["x", "x", "y", "t", "1", "2", "(-2)"], &Vec::from_iter(forms.split(' ')))
    }

    fn number(&mut self, depth: u32) -> String {
        let forms = "R+R R-R R*R -R I/3 R/(y+1) R/0.7 min(R,R) max(R,R) B?R:R pow(R*1.0,t) I";
        self.expression(depth, &["x", "y", "0.1", "0.5", "(x/10)", "(t*0.3)"], &Vec::from_iter(forms.split(' ')))
    }

    fn boolean(&mut self, depth: u32) -> String {
        let forms = "B&B B|B B|B&B !B B=>B B<=>B B!=B B?B:B I<I I<=I I=I I!=I R<R R>=R R=R I/y>R log(y,2)<I";
        self.expression(depth, &["b", "(!b)", "(x>0)", "(y=1)", "(t<2)", "(x<t)"], &Vec::from_iter(forms.split(' ')))
    }

    fn update(&mut self) -> &'static str {
        self.pick(&["(t'=mod(t+1,3))", "(b'=!b)", "1/2 : (t'=0) + 1/2 : (b'=true)", "(t'=2) & (b'=false)"])
    }

    /// A command for each of `actions`, whose guards begin with `start`.
    fn commands(&mut self, actions: &[&str], start: &str, updates: bool) -> String {
        let command = |action: &&str| {
            let update = if updates { self.update() } else { "true" };
            // With `!=`, few guards always hold or always fail.
            format!("  [{action}] {start}({} != {}) -> {update};\n", self.boolean(3), self.boolean(0))
        };
        actions.iter().map(command).collect()
    }

    fn plain_condition(&mut self, depth: u32) -> String {
        if depth == 0 {
            return self.pick(&["b", "t<1", "t=2", "\"l\""]).into();
        }
        let form = self.pick(&["C", "!(C)", "(C & C)", "(C | C)", "!(C & C)"]);
        form.chars().map(|c| if c == 'C' { self.plain_condition(depth - 1) } else { c.into() }).collect()
    }

    fn condition(&mut self) -> String {
        if self.is_plain {
            return self.plain_condition(2);
        }
        let mut test = || match self.is_partial {
            true => self.pick(&["b", "t<1", "t=2", "\"l\""]).into(),
            false if self.rng.u32(..3) == 0 => self.pick(&["\"l\"", "f", "enabled(c)", "\"deadlock\"", "true"]).into(),
            false => self.boolean(3),
        };
        let (one, other) = (test(), test());
        self.pick(&["1", "1", "!(1)", "1 & 2", "1 | !(2)"])
            .chars()
            .map(|c| match c {
                '1' => one.clone(),
                '2' => other.clone(),
                _ => c.to_string(),
            })
            .collect()
    }

    /// `condition`, perhaps joined with a test of the mode.
    fn with_mode(&mut self, condition: &str) -> String {
        self.pick(&["C", "@0", "@1", "@0 & (C)", "@1 & (C)", "!@2 & (C)", "@2 | (C)"]).replace('C', condition)
    }

    fn regex(&mut self) -> String {
        let form = self.pick(&[
            "T* . L",
            "T* . L . T*",
            "L*",
            "L . T*",
            "T* . L . L* . T",
            "(L | L . T)*",
            "T* . (L . L | L)",
        ]);
        let letter = |c| match c {
            'T' => "{true}".into(),
            'L' => format!("{{{}}}", self.condition()),
            _ => String::from(c),
        };
        form.chars().map(letter).collect()
    }
}

pub fn model(seed: u64) -> String {
    generated(seed, false)
}

/// One whose strategy can be a checklist that a test can read.
pub fn plain_model(seed: u64) -> String {
    generated(seed, true)
}

fn generated(seed: u64, is_plain: bool) -> String {
    let mut own = Generator { rng: Rng::with_seed(seed), is_partial: seed % 4 == 3, is_plain };
    let mut actions = vec!["a", "c", "1/3 : a + 2/3 : c"];
    let modules = match seed % 4 {
        0 => {
            actions.extend(["m#1", "m#4", "m#*", "n#1", "0.5 : m#5 + 0.25 : a + 0.25 : c"]);
            let (first, second) =
                (own.commands(&["a", "a", "c", "", ""], "", true), own.commands(&["a", "c", "c"], "", false));
            format!("mdp\nmodule m {VARIABLES}\n{first}endmodule\nmodule n\n{second}endmodule")
        }
        1 => {
            actions.extend(["z", "m#1"]);
            let players = own.pick(&[
                "player p [a], [c] endplayer player q [d] endplayer",
                "player q [d] endplayer player p [a], [c] endplayer",
            ]);
            let commands = [(&["a", "a", "c"][..], "t<2 & "), (&["d"], "t=2 & "), (&["z"], "")];
            let commands = commands.map(|(actions, start)| own.commands(actions, start, true)).concat();
            format!("smg {players}\nmodule m {VARIABLES}\n{commands}endmodule")
        }
        _ => {
            let (first, second) = (own.commands(&["a", "c"], "", true), own.commands(&["d", "e"], "", false));
            let players = "player p m endplayer player q n endplayer";
            format!("csg {players}\nmodule m {VARIABLES}\n{first}endmodule\nmodule n\n{second}endmodule")
        }
    };
    let (player, has_recall) = (if seed.is_multiple_of(4) { "1" } else { "p" }, own.rng.u32(..3) == 0 && !is_plain);
    actions.retain(|action| !is_plain || !action.contains('#'));
    let switches: &[&str] =
        if has_recall || own.rng.bool() { &[""] } else { &["", " then @0", " then @1", " then @2"] };
    let mut rules = String::new();
    for _ in 0..own.rng.usize(1..5) {
        let guard = if has_recall { own.regex() } else { own.condition() };
        let guard = if switches.len() > 1 { own.with_mode(&guard) } else { guard };
        rules += &format!("  {guard} -> {}{};\n", own.pick(&actions), own.pick(switches));
    }
    let (label, formula) = (own.boolean(3), own.boolean(3));
    let declarations = each(2, |at| format!("label \"{}l\" = {label};\n", ["", "shows "][at]));
    let observe = if own.is_partial { "observe p : t, b, \"l\";\n" } else { "" };
    let initial = own.pick(&["true", "x!=y", "x>-2 & y>0"]);
    let last = format!("{} -> {}", if has_recall { "{true}*" } else { "true" }, own.pick(&["a", "c", "*"]));
    let last = last + own.pick(switches);
    format!(
        "{modules}\ninit {initial} endinit\nformula f = {formula};\n{declarations}{observe}\
         strategy s for {player}\n{rules}  {last};\nendstrategy\n"
    )
}
