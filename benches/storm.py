"""Check one property with Storm's defaults, and print the seconds it took and its values in the initial states.

usage: storm.py MODEL CONSTANTS PROPERTY
"""

import json
import sys
import time

import stormpy  # type: ignore[import-not-found, import-untyped, unused-ignore]


def main(path: str, constants: str, text: str) -> None:
    start = time.perf_counter()
    program = stormpy.parse_prism_program(path)
    program, _ = stormpy.instantiate_constants(program, constants)
    properties = stormpy.parse_properties(text, program)
    model = stormpy.build_model(program, properties)
    result = stormpy.model_checking(model, properties[0], only_initial_states=True)
    seconds = time.perf_counter() - start
    if result.is_qualitative():
        truths = result.get_truth_values_vector()
        values = [float(truths.get(state)) for state in model.initial_states]
    else:
        values = [result.get_value(state) for state in model.initial_states]
    print(json.dumps({"range": [min(values), max(values)], "seconds": seconds}))


if __name__ == "__main__":
    main(*sys.argv[1:])
