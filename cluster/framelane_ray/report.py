"""The inputs' summaries, merged into one."""

import json
import os
import secrets
from collections import Counter
from pathlib import Path
from typing import Any

from framelane_ray.plan import Task

SUMMED = ("frames", "dropped", "detections")
# Objects of a summary that are no stage's totals, whatever ids the stages have.
NOT_TOTALS = ("stage_ms", "inference", "latency_ms", "preset", "edits", "undelivered")
# A sum of these would mean nothing.
NOT_SUMMED = ("peak", "mean_seconds")


def merge(tasks: list[Task], errors: dict[Path, str]) -> dict[str, Any]:
    """`errors` are by summary file, which no two tasks share."""
    summaries, failed = [], []
    for task in tasks:
        error = errors.get(task.summary)
        if error is None:
            try:
                summaries.append(json.loads(task.summary.read_bytes()))
            except (OSError, ValueError) as reason:
                error = f"cannot read {task.summary}, which must be on shared storage: {reason}"
        if error is not None:
            failed.append({"input": task.input, "error": error})

    totals: dict[str, Counter[str]] = {}
    for summary in summaries:
        for stage, fields in summary.items():
            if isinstance(fields, dict) and stage not in NOT_TOTALS:
                totals.setdefault(stage, Counter()).update({k: v for k, v in fields.items() if k not in NOT_SUMMED})
    sums = {field: sum(summary.get(field, 0) for summary in summaries) for field in SUMMED}
    return {"inputs": len(tasks), "failed": failed, **sums, "totals": totals, "summaries": summaries}


def is_report(path: Path) -> bool:
    try:
        return path.is_file() and {"inputs", "failed", "summaries"} <= json.loads(path.read_bytes()).keys()
    except (OSError, ValueError, AttributeError):
        return False


def write(report: dict[str, Any], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Process ids repeat between containers and machines.
    draft = path.with_name(f".framelane-{secrets.token_hex(8)}")
    with draft.open("x") as file:
        file.write(json.dumps(report, indent=2) + "\n")
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
