"""Storm computes our values again, from the exported MDPs."""

import json
import re
from pathlib import Path
from typing import Any

import pytest
import stormpy

from program import EXAMPLES, nsg, results, run

# Storm tries every command of a PRISM model in every state.
MAX_PRISM_STATES = 3000


def storm(path: Path) -> float:
    """The value of the property that the file states, computed in rationals."""
    stated = re.search(r"^// property: (.*)$", path.read_text(), re.MULTILINE)
    assert stated
    text = stated[1].replace("[ S ]", "[ LRA ]")
    if path.suffix == ".drn":
        model = stormpy.build_model_from_drn[stormpy.Rational](str(path))
    else:
        model = stormpy.build_model[stormpy.Rational](stormpy.parse_prism_program(str(path)))
    result = stormpy.model_checking(model, stormpy.parse_properties(text)[0])
    return float(result.get_value(model.initial_states[0]))


def confirm(result: dict[str, Any], folder: Path, *arguments: object) -> bool:
    """False for a property that is no question about one MDP."""
    done = run("export", *arguments, "--format", "json")
    if re.search("one `P`, `R` or `S` operator|no strategy meets", done.stderr):
        return False
    assert done.returncode == 0, done.stderr
    export = json.loads(done.stdout)
    if export["property"] is None:
        return False
    lower, upper = float(result["lower"]), float(result["upper"])
    for name in ["out.drn", "out.prism"][: 1 + (len(export["states"]) <= MAX_PRISM_STATES)]:
        nsg("export", *arguments, "-o", folder / name)
        value = storm(folder / name)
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
    extreme = "max" if game["players"] else ""
    variable, value = next(iter(game["states"][-1]["values"].items()))
    questions = [f"P{extreme}=? [ F<=8 {variable}={json.dumps(value)} ]"]
    questions += [f"R{{{number}}}{extreme}=? [ C<=8 ]" for number in range(1, len(game["rewards"]) + 1)]
    for question in questions:
        arguments = (example, "-p", everybody + question)
        assert confirm(results(*arguments)[0], tmp_path, *arguments)
    print(f"{example.stem}: {confirmed} of its own properties, and {len(questions)} more")
