"""What runs on the cluster's machines. It travels there by value, so it imports nothing of this package."""

import os
import subprocess
import sysconfig
import time
from dataclasses import dataclass

INTERRUPTED = 130


class Lost(Exception):
    """The input is not at fault, so another try may succeed."""


@dataclass(frozen=True)
class Attempt:
    error: str | None
    warnings: list[str]


def search_path() -> str:
    """It ends where pip puts the program, for an environment that has not been activated."""
    return os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])


def process(command: list[str], folder: str) -> Attempt:
    # The program must die with its worker, or it would go on writing beside the next try.
    run = subprocess.run(
        ["setpriv", "--pdeathsig", "KILL", *command],
        cwd=folder,
        env=os.environ | {"PATH": search_path()},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    lines = run.stderr.splitlines()
    warnings = [line for line in lines if line.startswith("warning: ")]
    if run.returncode == 0:
        return Attempt(None, warnings)
    if run.returncode < 0 or run.returncode == INTERRUPTED:
        raise Lost(f"the program was stopped, with status {run.returncode}")
    error = lines[-1].removeprefix("error: ") if lines else f"the program ended with status {run.returncode}"
    if error.endswith("is being written by another run"):
        time.sleep(30)  # File servers take a while to release a lost machine's locks.
        raise Lost(error)
    return Attempt(error, warnings)
