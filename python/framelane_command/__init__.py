"""The `framelane` command of the wheel. It lies outside the package, so that it starts without loading that."""

import os
import sys
from importlib.util import find_spec


def main() -> None:
    package = find_spec("framelane")
    for folder in (package and package.submodule_search_locations) or []:
        program = os.path.join(folder, "bin", "framelane")
        if os.path.exists(program):
            os.execv(program, ["framelane", *sys.argv[1:]])
    sys.exit("error: the program is missing from this installation; install the package again")
