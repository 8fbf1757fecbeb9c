"""The command line."""

import argparse
import os
import shutil
import sys
from pathlib import Path

from tqdm import tqdm

from framelane_ray import dispatch, report, worker
from framelane_ray.plan import Refusal, Task, Work


def parse(words: list[str]) -> tuple[argparse.Namespace, Work]:
    parser = argparse.ArgumentParser(
        prog="framelane-ray",
        usage="%(prog)s INPUT... --summary FILE [options] [-- options of framelane process]",
        description="Runs 'framelane process' over an archive on a Ray cluster. Running it again resumes.",
        epilog="Output names hold {name}, {folder} or {number}. Every machine must see the files at the same paths.",
    )
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="files and folders")
    add("--summary", required=True, metavar="FILE", help="each input's summary, such as out/{name}.json")
    add("--results", action="append", default=[], metavar="FILE", help="each input's results; repeatable")
    add("-o", "--output", metavar="FILE", help="each input's annotated video")
    add("--report", type=Path, metavar="FILE", help="the merged summaries")
    add("--address", help="of the cluster (default: RAY_ADDRESS, or start Ray on this machine)")
    add("--gpus", type=float, help="the share of a GPU for each input (default: 0.25 if the cluster has any)")
    add("--cpus", type=int, default=2, help="the cores for each input (default: 2)")
    add("--retries", type=int, default=3, help="after a worker is lost (default: 3)")
    add("--program", default="framelane", help="its name or path on every machine (default: framelane)")
    cut = words.index("--") if "--" in words else len(words)
    wanted = parser.parse_intermixed_args(words[:cut])

    outputs = [("--summary", wanted.summary), *(("--results", name) for name in wanted.results)]
    outputs += [("--output", wanted.output)] if wanted.output else []
    if wanted.cpus < 1 or wanted.retries < 0 or not 0 <= (wanted.gpus or 0) <= 1:
        parser.error("--cpus must be at least 1, --retries at least 0, and --gpus between 0 and 1")
    if any(name == "-" for _, name in outputs) or any(name == "-" or "://" in name for name in wanted.inputs):
        parser.error("inputs and outputs must be files on shared storage")
    if wanted.report and wanted.report.exists() and not report.is_report(wanted.report):
        parser.error(f"{wanted.report} exists and is no report, so it is not replaced")
    if not shutil.which(wanted.program):
        parser.error(f"{wanted.program} was not found; install it, or name it with --program")
    return wanted, Work(wanted.program, wanted.inputs, outputs, words[cut + 1 :])


def run_on_cluster(wanted: argparse.Namespace, work: Work, tasks: list[Task]) -> dict[Path, str]:
    resources = dispatch.connect(wanted.address)
    gpus = wanted.gpus if wanted.gpus is not None else 0.25 if resources.get("GPU") else 0
    # A cluster that scales up may have no cores yet.
    share = dispatch.Share(min(wanted.cpus, int(resources.get("CPU", 0)) or wanted.cpus), gpus)
    defaults = {"--backend": "cuda" if gpus else "cpu", "--threads": str(share.cpus)}
    options = [word for name, value in defaults.items() if not work.has_option(name) for word in (name, value)]
    each = f"{share.cpus} of {resources.get('CPU', 0):g} cores and {gpus:g} of {resources.get('GPU', 0):g} GPUs"
    print(f"{len(tasks)} to do, each on {each}", file=sys.stderr)

    errors = {}
    attempts = dispatch.run(tasks, options, share, wanted.retries)
    for task, attempt in tqdm(attempts, total=len(tasks), unit="input", mininterval=0.1 if sys.stderr.isatty() else 30):
        for line in attempt.warnings:
            tqdm.write(line, file=sys.stderr)
        if attempt.error is not None:
            errors[task.summary] = attempt.error
    return errors


def run(wanted: argparse.Namespace, work: Work) -> int:
    tasks = work.tasks()
    if wanted.report and any(task.summary.resolve() == wanted.report.resolve() for task in tasks):
        print(f"error: {wanted.report} is named for the report and for a summary", file=sys.stderr)
        return 2
    errors = {task.summary: task.error for task in tasks if task.error is not None}
    if to_do := [task for task in tasks if not task.is_complete and task.error is None]:
        errors |= run_on_cluster(wanted, work, to_do)

    merged = report.merge(tasks, errors)
    for failure in merged["failed"]:
        name = failure["input"]
        print(f"error: {name}: {failure['error'].removeprefix(name + ': ')}", file=sys.stderr)
    skipped, failed = sum(task.is_complete for task in tasks), len(merged["failed"])
    print(
        f"{len(tasks)} inputs: {len(tasks) - skipped - failed} done, {skipped} skipped, {failed} failed;",
        f"{merged['frames']} frames, {merged['detections']} detections",
        file=sys.stderr,
    )
    if wanted.report:
        report.write(merged, wanted.report)
    return 1 if failed else 0


def main() -> int:
    os.environ["PATH"] = worker.search_path()
    try:
        return run(*parse(sys.argv[1:]))
    except Refusal as refusal:
        return refusal.status
    except OSError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
