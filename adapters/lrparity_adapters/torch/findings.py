"""PyTorch's known faults."""

from lrparity_adapters.finding import Finding

FINDINGS: tuple[Finding, ...] = ()
