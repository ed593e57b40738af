"""Prints a constraint for each lower bound in pyproject.toml, for `make test-lowest`."""

import re
import tomllib
from pathlib import Path

if __name__ == "__main__":
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for requirements in [project["dependencies"], *project["optional-dependencies"].values()]:
        for bound in filter(None, (re.fullmatch(r"([\w-]+)(?:\[.*\])?>=(.+)", each) for each in requirements)):
            print(f"{bound[1]}=={bound[2]}")
