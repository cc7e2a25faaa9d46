"""Finds out whether a framework's build can really compute on a GPU.

A build may list a GPU for which it has no kernels, so it is asked for one sum. That happens in a
process of its own: it may crash, it fixes MindSpore's device, and PyTorch cannot fork after it.
"""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

_LONGEST_TRIAL = 300
"""Seconds. CUDA may first have to compile the kernels."""


def proven(backend: str, place: str = "gpu") -> str | None:
    """The name of the place's device, if the backend computes rightly on it."""
    # Given as a file, the trial would find its neighbours under the names of the frameworks.
    trial = Path(__file__).with_name("gpu_trial.py").read_text(encoding="utf-8")
    command = [sys.executable, "-c", trial, backend, place]
    try:
        done = subprocess.run(
            command, capture_output=True, errors="replace", timeout=_LONGEST_TRIAL, check=True
        )
    except subprocess.SubprocessError:
        return None
    return done.stdout.splitlines()[-1]
