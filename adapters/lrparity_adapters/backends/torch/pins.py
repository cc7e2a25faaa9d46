"""What every library on this backend installs."""

PINS = ("torch==2.13.0", "numpy")
FORKABLE = {"PYTORCH_NVML_BASED_CUDA_CHECK": "1"}
"""With these variables, a library that looks for a GPU as it is imported does not start CUDA."""
