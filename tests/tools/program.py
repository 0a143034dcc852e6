"""The program under test, and the examples."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.props"))
assert EXAMPLES


def run(*arguments: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run([os.environ["NSG"], *map(str, arguments)], capture_output=True, text=True, check=False)


def nsg(*arguments: object) -> str:
    done = run(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def results(*arguments: object) -> list[dict[str, Any]]:
    return json.loads(nsg("check", "--json", *arguments))["runs"][0]["results"]
