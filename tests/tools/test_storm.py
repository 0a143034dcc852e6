"""Storm computes our values again, from the exported MDPs."""

import json
import os
import random
import re
from fractions import Fraction
from pathlib import Path
from typing import Any

import pytest
import stormpy

from program import EXAMPLES, nsg, results, run
from random_queries import Generator

# Storm tries every command of a PRISM model in every state.
MAX_PRISM_STATES = 3000
# Storm solves a discount only in floats, and without proven bounds.
DISCOUNT_ERROR = 1e-4


def storm(path: Path) -> list[Fraction | float]:
    """By initial state, the value of the property that the file states, computed in rationals unless it has a discount."""
    stated = re.search(r"^// property: (.*)$", path.read_text(), re.MULTILINE)
    assert stated
    number = float if "discount" in stated[1] else stormpy.Rational
    if path.suffix == ".drn":
        model = stormpy.build_model_from_drn[number](str(path))
    else:
        model = stormpy.build_model[number](stormpy.parse_prism_program(str(path)))
    result = stormpy.model_checking(model, stormpy.parse_properties(stated[1])[0])
    values = [str(result.get_value(state)) for state in model.initial_states]
    return [float(value) if "inf" in value else Fraction(value) for value in values]


def confirm(result: dict[str, Any], folder: Path, *arguments: object) -> bool:
    """False for a property that is no question about one MDP."""
    done = run("export", *arguments, "--format", "json")
    if re.search("one `P`, `R` or `S` operator|no strategy meets|depend on its belief|no lists of rules", done.stderr):
        return False
    assert done.returncode == 0, done.stderr
    export = json.loads(done.stdout)
    if export["property"] is None:
        return False
    lower, upper = float(result["lower"]), float(result["upper"])
    for name in ["out.drn", "out.prism"][: 1 + (len(export["states"]) <= MAX_PRISM_STATES)]:
        nsg("export", *arguments, "-o", folder / name)
        value = float(storm(folder / name)[0])
        assert lower <= value <= upper, (name, result)
        assert value == pytest.approx(float(result.get("guarantee", value)), rel=1e-6), (name, result)
    return True


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_example(example: Path, tmp_path: Path) -> None:
    confirmed = 0
    for number, result in enumerate(results(example), 1):
        confirmed += confirm(result, tmp_path, example, "--only", number)

    # Some examples ask nothing of one MDP, so each is also asked what all players can do together.
    game = json.loads(nsg("export", example, "--format", "json"))
    everybody = "<<*>> " if len(game["players"]) > 1 else ""
    if game["type"] == "pomdp":
        everybody = "<<1>>{size<=3} "
    extreme = "max" if game["players"] else ""
    variable, value = next(iter(game["states"][-1]["values"].items()))
    questions = [f"P{extreme}=? [ F<=8 {variable}={json.dumps(value)} ]"]
    questions += [f"R{{{number}}}{extreme}=? [ C<=8 ]" for number in range(1, len(game["rewards"]) + 1)]
    for question in questions:
        arguments = (example, "-p", everybody + question)
        assert confirm(results(*arguments)[0], tmp_path, *arguments)
    print(f"{example.stem}: {confirmed} of its own properties, and {len(questions)} more")


@pytest.mark.parametrize("name", ["rules", "slots"])
def test_payoffs_of_a_natural_profile(name: str, tmp_path: Path) -> None:
    arguments = (next(path for path in EXAMPLES if path.stem == "radios"), "--only", name)
    chain = tmp_path / "out.drn"
    nsg("export", *arguments, "-o", chain)
    exported, coalitions = chain.read_text(), results(*arguments)[0]["coalitions"]
    for coalition, reward in zip(coalitions, ["net1", "net2"], strict=True):
        chain.write_text(f'// property: R{{"{reward}"}}max=? [ C<=10 ]\n{exported}')
        assert coalition["lower"] <= float(storm(chain)[0]) <= coalition["upper"]


@pytest.mark.parametrize("seed", range(int(os.environ.get("NSG_SEEDS", "200"))))
def test_random_query(seed: int, tmp_path: Path) -> None:
    generator, model = Generator(seed), tmp_path / "m.nsg"
    model.write_text(generator.model())
    arguments = (model, "-p", generator.query())
    print(model.read_text(), arguments[2])
    result = results(*arguments, "--exact")[0]
    for name in ["out.drn", "out.prism"]:
        nsg("export", *arguments, "-o", tmp_path / name)
        print((tmp_path / name).read_text())
        values = storm(tmp_path / name)
        assert len(values) == generator.starts
        if "discount" in arguments[2]:
            ends = [float(result["lower"]), float(result["upper"])]
            assert [float(min(values)), float(max(values))] == pytest.approx(ends, rel=DISCOUNT_ERROR, abs=1e-9)
        elif result["exact"] is not None:
            assert set(values) == {Fraction(result["exact"])}
        else:
            ends = [float(result["lower"]), float(result["upper"])]
            assert [float(min(values)), float(max(values))] == pytest.approx(ends, rel=1e-6)


@pytest.mark.parametrize("seed", range(int(os.environ.get("NSG_SEEDS", "200")) // 4))
def test_storm_counts_rewards_alike(seed: int, tmp_path: Path) -> None:
    """Storm reads the model itself, and not a product that nsg has built."""
    rng, kind, path = random.Random(seed), ["mdp", "dtmc"][seed % 2], tmp_path / "m.prism"
    commands = [
        f"[{action}] s={state} -> 1/3 : (s'={(state + 1) % 5}) + 2/3 : (s'={rng.randrange(5)});"
        for state in range(5)
        for action in rng.choice(["a", "b", "ab", "ab"])
    ]
    # Action rewards are even, so that their mean in a dtmc is whole.
    rewards = f'rewards "r" s={rng.randrange(5)} : 1; s>2 : 3; [a] s!={rng.randrange(5)} : 2; endrewards'
    signed = f'rewards "signed" s={rng.randrange(5)} : 7; [a] true : -2; endrewards'
    path.write_text("\n".join([kind, "module m s : [0..4];", *commands, "endmodule", rewards, signed]))
    extreme, bound = rng.choice(["min", "max"]) * (kind == "mdp"), rng.randrange(12)
    for query in [
        f'P{extreme}=? [ F{{"r"}}<={bound} s=3 ]',
        f'P{extreme}=? [ s!=2 U{{"r"}}<={bound} s=4 ]',
        f'R{{"signed"}}{extreme}=? [ Cdiscount=0.8 ]',
        f"T{extreme}=? [ F s=4 ]",
    ]:
        program = stormpy.parse_prism_program(str(path))
        properties = stormpy.parse_properties(query, program)
        model = stormpy.build_model[float if "discount" in query else stormpy.Rational](program, properties)
        checked = stormpy.model_checking(model, properties[0], only_initial_states=True)
        value, result = (
            Fraction(str(checked.get_value(model.initial_states[0]))),
            results(path, "-p", query, "--exact")[0],
        )
        tolerance = DISCOUNT_ERROR if "discount" in query else 0
        assert abs(Fraction(result["exact"]) - value) <= tolerance * (1 + abs(value)), (query, path.read_text())
