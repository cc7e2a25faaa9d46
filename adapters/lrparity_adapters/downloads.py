"""What it takes to install the large frameworks: their sizes, and their builds without a GPU."""

from typing import NamedTuple


class Download(NamedTuple):
    megabytes: int
    """About how much Linux on x86-64 fetches, with its dependencies. Others fetch less."""
    cpu_build: str = ""
    """Its requirement, in which {} stands for the version."""
    cpu_megabytes: int = 0
    hint: str = ""
    """For a user whose index lacks the CPU build."""


_TORCH = (
    "For its small CPU build, stop now and set "
    "PIP_EXTRA_INDEX_URL=https://download.pytorch.org/whl/cpu"
)
DOWNLOADS = {
    "torch": Download(2800, "torch=={}+cpu", 220, _TORCH),
    "torch==1.10.2": Download(900, "torch=={}+cpu", 220, _TORCH),
    "tensorflow": Download(700, "tensorflow-cpu=={}", 360),
    "jax": Download(150),
    "jax[cuda12]": Download(2800),
    "tensorflow[and-cuda]": Download(2800),
    "paddlepaddle": Download(230),
    "mindspore": Download(880),
    "opencv-python-headless": Download(80),
}
"""By requirement, or else by name."""
