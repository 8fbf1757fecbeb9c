"""Handing tasks to Ray, which places and retries them."""

import logging
import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from framelane_ray import worker
from framelane_ray.plan import Task

MOST_PENDING = 4096


@dataclass(frozen=True)
class Share:
    """What one input gets."""

    cpus: int
    gpus: float


def connect(address: str | None) -> dict[str, float]:
    """Joins a cluster or starts one on this machine, and returns its resources."""
    address = address or os.environ.get("RAY_ADDRESS")
    if not address:
        # Ray reads these on import. The second keeps its servers on loopback.
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    import ray

    ray.init(address or "local", include_dashboard=None if address else False, logging_level=logging.WARNING)
    ray.cloudpickle.register_pickle_by_value(worker)  # type: ignore[no-untyped-call]
    return dict(ray.cluster_resources())


def run(tasks: list[Task], options: list[str], share: Share, retries: int) -> Iterator[tuple[Task, worker.Attempt]]:
    """Gives each task's last attempt, as they end."""
    import ray

    # Ray would end a GPU's worker after each call, though it is the program that holds the GPU's memory.
    process = ray.remote(max_calls=0)(worker.process).options(
        num_cpus=share.cpus, num_gpus=share.gpus, max_retries=retries, retry_exceptions=[worker.Lost]
    )
    waiting = iter(tasks)
    pending: dict[ray.ObjectRef[worker.Attempt], Task] = {}
    while True:
        for task in islice(waiting, MOST_PENDING - len(pending)):
            pending[process.remote([*task.command, *options, "--", task.input], os.getcwd())] = task
        if not pending:
            return
        ended = ray.wait(list(pending))[0][0]
        try:
            attempt = ray.get(ended)
        except ray.exceptions.RayTaskError as error:
            attempt = worker.Attempt(str(error.cause), [])
        except ray.exceptions.RayError as error:
            attempt = worker.Attempt(str(error).splitlines()[0], [])
        yield pending.pop(ended), attempt
