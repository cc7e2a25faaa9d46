"""Loads a driver, then answers jobs until the harness goes away."""

from __future__ import annotations

import json
import os
import platform
import runpy
import time
from importlib import metadata
from typing import IO

from lrparity_adapters.worker.messages import Hello, Job
from lrparity_adapters.worker.player import answer
from lrparity_adapters.worker.training import Driver


def serve(driver_file: str, requests: IO[str], replies: IO[str]) -> None:
    began = time.perf_counter()

    def reply(message: object) -> None:
        replies.write(json.dumps(message, default=vars) + "\n")
        replies.flush()

    driver: Driver = runpy.run_path(driver_file, run_name="lrparity_driver")["DRIVER"]()
    reply(_hello(driver, began))
    for batch in requests:
        jobs = [Job.read(fields) for fields in json.loads(batch)]
        _show_gpus_for(jobs[0].setup.place)
        began = time.perf_counter()
        driver.prepare(jobs)
        for job in jobs:
            result = answer(driver, job)
            result.seconds = time.perf_counter() - began
            reply(result)
            began = time.perf_counter()


def _show_gpus_for(place: str) -> None:
    """One or none. Trainers spread over all that they see, and what has seen one cannot fork."""
    first = os.environ.get("CUDA_VISIBLE_DEVICES", "0").partition(",")[0]
    os.environ["CUDA_VISIBLE_DEVICES"] = first if place == "gpu" else ""


def _hello(driver: Driver, began: float) -> Hello:
    gpu = driver.gpu()
    installed = reversed(list(metadata.distributions()))  # The first on the path is imported.
    packages = {str(each.metadata["Name"]): str(each.version) for each in installed}
    return Hello(
        version=driver.version(),
        python=platform.python_version(),
        platform=f"{platform.system()} {platform.machine()}",
        packages=dict(sorted(packages.items())),
        devices={"cpu": platform.machine(), **({"gpu": gpu} if gpu else {})},
        exported=sorted(driver.exported()),
        seconds=time.perf_counter() - began,
        traits=driver.traits,
    )
