"""What is to be done. The program decides that, so folders, names and resuming mean the same here."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path


class Refusal(Exception):
    """The program would not start on this work, and has said why."""

    def __init__(self, status: int) -> None:
        self.status = status


@dataclass(frozen=True)
class Task:
    input: str
    command: list[str]
    summary: Path
    is_complete: bool
    error: str | None


@dataclass(frozen=True)
class Work:
    program: str
    inputs: list[str]
    outputs: list[tuple[str, str]]  # Each an option and its file name.
    options: list[str]

    def has_option(self, name: str) -> bool:
        return any(word.partition("=")[0] == name for word in self.options)

    def command(self, number: str) -> list[str]:
        outputs = [word for option, name in self.outputs for word in (option, name.replace("{number}", number))]
        return [self.program, "process", "--resume", *outputs, *self.options]

    def tasks(self) -> list[Task]:
        listing = subprocess.run(
            [*self.command("{number}"), "--dry-run", "--", *self.inputs], stdout=subprocess.PIPE, check=False
        )
        if listing.returncode != 0:
            raise Refusal(listing.returncode)
        entries = [json.loads(line) for line in listing.stdout.splitlines()]
        if any(entry.get("shared") for entry in entries):
            print("error: workers cannot share a file; put {name} into the names of events, totals and reports", file=sys.stderr)
            raise Refusal(2)
        return [
            Task(entry["input"], self.command(str(number)), Path(entry["summary"]), entry["complete"], entry.get("error"))
            for number, entry in enumerate(entries, 1)
        ]
