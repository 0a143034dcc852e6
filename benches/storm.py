"""Check one property with Storm's defaults, and print the value and the seconds it took.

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
    value = result.get_value(model.initial_states[0])
    print(json.dumps({"value": value, "seconds": time.perf_counter() - start}))


if __name__ == "__main__":
    main(*sys.argv[1:])
