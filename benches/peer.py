"""Have PAYNT find a decision tree or a finite-state controller, and print its value and the seconds it took.

usage: peer.py dtPAYNT|dtNESt|controller SECONDS MODEL CONSTANTS PROPERTY

The result is the last line of JSON. Its times leave out the start of Python. `found` is when PAYNT
first had the value that it ends with; dtNESt starts from an optimal tree and shrinks it. A tree has
decision `nodes`. For a controller, `proved` has the optimum and the time for each number of memory
nodes that PAYNT has finished.
"""

import faulthandler
import json
import logging
import re
import sys
import tempfile
import time
from pathlib import Path

import paynt.cli  # type: ignore[import-not-found, import-untyped, unused-ignore]
import stormpy  # type: ignore[import-not-found, import-untyped, unused-ignore]
from paynt.specification.property import OptimalityProperty  # type: ignore[import-not-found, import-untyped, unused-ignore]

OPTIONS = {
    "dtPAYNT": ["--tree-depth", "4", "--tree-enumeration"],
    "dtNESt": ["--dtnest"],
    "controller": ["--fsc-synthesis"],
}
REPORTED = {"value": r"the synthesized tree has value (\S+)", "nodes": r"with (\d+) decision nodes"}


def write_project(folder: Path, model: str, constants: str, text: str) -> None:
    """PAYNT takes no constants, needs a label on each command, and reads only Storm's discounts."""
    program = stormpy.parse_prism_program(model)
    if program.model_type.name == "POMDP":
        # Storm prints a pomdp without its observables, so the constants go into the text.
        source = Path(model).read_text()
        for name, value in re.findall(r"(\w+)=([^,]+)", constants):
            source = re.sub(rf"(const\s+(?:\w+\s+)?{name})\s*;", rf"\g<1> = {value};", source)
    else:
        if constants:
            program, _ = stormpy.instantiate_constants(program, constants)
        source = str(program.label_unlabelled_commands({}))
    (folder / "sketch.templ").write_text(source)
    (folder / "sketch.props").write_text(re.sub(r",disc=([\d.]+)(.*)\bC\b", r"\2Cdiscount=\1", text))


def main(tool: str, seconds: str, model: str, constants: str, text: str) -> None:
    # PAYNT looks at the clock only between its steps. A run that fails or is killed leaves this line as the last JSON.
    print("\n{}", flush=True)
    faulthandler.dump_traceback_later(3 * int(seconds), exit=True)
    start = time.perf_counter()
    result: dict[str, float] = {}
    proved: list[dict[str, float | None]] = []
    update_optimum = OptimalityProperty.update_optimum

    def timed(own: OptimalityProperty, optimum: float) -> None:
        update_optimum(own, optimum)
        result["found"] = time.perf_counter() - start
        if tool == "controller":
            result["value"] = optimum

    def read(record: logging.LogRecord) -> bool:
        for name, pattern in REPORTED.items():
            if match := re.search(pattern, record.getMessage()):
                result[name] = float(match[1])
        # PAYNT goes on to more nodes only if it has finished the fewer in time.
        if (match := re.match(r"Synthesizing optimal k=(\d+)", record.getMessage())) and int(match[1]) > 1:
            proved.append({"value": result.get("value"), "seconds": time.perf_counter() - start})
        return False

    OptimalityProperty.update_optimum = timed
    handler = logging.StreamHandler()
    handler.addFilter(read)
    logging.basicConfig(level=logging.INFO, handlers=[handler])
    with tempfile.TemporaryDirectory() as folder:
        write_project(Path(folder), model, constants, text)
        paynt.cli.paynt_run([folder, "--timeout", seconds, *OPTIONS[tool]], standalone_mode=False)
    print(json.dumps({**result, "proved": proved, "seconds": time.perf_counter() - start}))


if __name__ == "__main__":
    main(*sys.argv[1:])
