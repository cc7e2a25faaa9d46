"""What each of MindSpore's schedulers promises."""

from lrparity_adapters.mindspore.bindings import experimental, nn
from lrparity_adapters.mindspore.bindings.shared import BINDINGS

__all__ = ["BINDINGS", "experimental", "nn"]
