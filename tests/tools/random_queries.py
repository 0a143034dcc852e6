"""Small random models and queries, with the names and numbers that other tools stumble on."""

import random

# Keywords of PRISM or Storm, the names that an export makes up, and names that are equal as identifiers.
VARIABLES = ["s", "state", "game", "mode", "clock", "ma", "disc", "__s", "sendmodule", "endinit2"]
ACTIONS = ["a", "b", "a_2", "state", "invariant", "ctmdp", "floor", "atMostOneOf", "sendmodule"]
LABELS = ["x", "x y", "x_y", "x-y", "min", "F", "module", "1st", "atom_1", "share", "é", "was_deadlock"]
CHANCES = [
    ["1"],
    ["1"],
    ["1/2", "1/2"],
    ["1/3", "2/3"],
    ["0.1", "0.2", "0.7"],
    ["pow(0.97,12)", "1-pow(0.97,12)"],
    ["pow(6/7,30)", "1-pow(6/7,30)"],
]
AMOUNTS = ["0", "1", "1", "2", "1/2", "3e9", "pow(1.5,50)"]


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.kind = ["dtmc", "mdp", "csg", "mdp"][seed % 4]
        self.states = self.random.randint(2, 5)
        self.starts = self.random.choice([1, 1, 2])
        self.variable = self.random.choice(VARIABLES)
        self.actions = self.random.sample(ACTIONS, 2)
        self.labels = [f'"{name}"' for name in self.random.sample(LABELS, 2)]

    def subset(self) -> str:
        members = [f"{self.variable}={state}" for state in range(self.states) if self.random.random() < 0.4]
        return " | ".join(members) or "false"

    def command(self, actions: str, state: int) -> str:
        chances = self.random.choice(CHANCES)
        branches = [f"{chance} : ({self.variable}'={self.random.randrange(self.states)})" for chance in chances]
        return f"  [{actions}] {self.variable}={state} -> {' + '.join(branches)};"

    def model(self) -> str:
        one, other = self.actions
        live = [state for state in range(self.states) if state == 0 or self.random.random() < 0.8]
        lines = [self.kind]
        if self.kind == "csg":
            guard = " | ".join(f"{self.variable}={state}" for state in live)
            for player, (left, right) in [("p", self.actions), ("q", ["c", "d"])]:
                lines += [f"player {player} m{player} endplayer"]
                lines += [f"module m{player} [{left}] {guard} -> true; [{right}] {guard} -> true; endmodule"]
            moves = [f"{own},{reply}" for own in self.actions for reply in "cd"]
        else:
            moves = [one, other, *self.random.choice([[], [], [one], [""]])]
        lines += [f"module m {self.variable} : [0..{self.states - 1}];"]
        lines += [self.command(actions, state) for state in live for actions in moves]
        lines += ["endmodule", f"init {self.variable}<{self.starts} endinit"]
        lines += [f"label {label} = {self.subset()};" for label in self.labels]
        first, second = self.random.choices(AMOUNTS, k=2)
        items = f"{self.subset()} : {first}; [{one}] {self.subset()} : {second};"
        lines += [f'rewards "{self.random.choice(LABELS)}" {items} endrewards']
        lines += [f'rewards "cost" {self.subset()} : 2; {self.subset()} : 3; endrewards']
        if self.kind != "dtmc":
            seen, anything = self.labels[0], "{true}*"
            lines += [
                f"strategy plain for 1 {seen} -> {other}; true -> {one}; endstrategy",
                f"strategy coin for 1 !{seen} -> 1/3 : {one} + 2/3 : {other}; true -> {one}; endstrategy",
                f"strategy rota for 1 @1 & {seen} -> {other} then @0; true -> {one} then @1; endstrategy",
                f"strategy late for 1 {anything} . {{{seen}}} . {{true}} -> {other}; {anything} -> {one}; endstrategy",
            ]
        return "\n".join(lines)

    def state_formula(self) -> str:
        value = self.random.randrange(self.states)
        others = [f"{self.variable}={value}", f"{self.variable}!={value}", '"deadlock"', '"init"']
        return self.random.choice([*self.labels, *self.labels, f"!{self.labels[0]}", *others])

    def path(self, depth: int, co_safe: bool) -> str:
        if depth == 0:
            return self.state_formula()
        left, right = (f"({self.path(self.random.randrange(depth), co_safe)})" for _ in range(2))
        bound = self.random.choice(["", "", "", "<=0", "<=2", ">=2", "[1,3]"])
        forms = [f"F{bound} {left}", f"{left} U{bound} {right}", f"X {left}", f"{left} & {right}", f"{left} | {right}"]
        if not co_safe:
            forms += [f"G{bound} {left}", f"G F {left}", f"{left} W{bound} {right}", f"{left} R{bound} {right}"]
        return self.random.choice(forms)

    def query(self) -> str:
        depth, target = self.random.randint(1, 3), self.state_formula()
        operator, objective = self.random.choice(
            [
                *[("P", self.path(depth, False))] * 6,
                ("S ", target),
                ("R", self.path(depth, True)),
                *[("R", f"{until} {target}") for until in ["F", "Fc", "F0", "F0"]],
                *[("R", objective) for objective in ["C", "S", "C<=3", "I=2", "Cdiscount=0.9", "Cdiscount=1/3"]],
                ("T", self.path(depth, True)),
                *[
                    ("P", f'{until}{{"cost"}}<={self.random.randrange(9)} ({target})')
                    for until in ["F", f"({self.state_formula()}) U"]
                ],
            ]
        )
        if self.kind == "dtmc":
            return f"{operator}=? [ {objective} ]"
        coalitions = ["<<1=plain>>", "<<1=coin>>", "<<1=late>>", "<<1=rota>>"]
        coalitions += ["", "", ""] if self.kind == "mdp" else []
        coalitions += ["<<1>>{size<=2}"] if self.starts == 1 else []
        return f"{self.random.choice(coalitions)} {operator}{self.random.choice(['min', 'max'])}=? [ {objective} ]"
