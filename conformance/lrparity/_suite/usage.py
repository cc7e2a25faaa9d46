"""How people use one library, from the `usage.toml` in its folder. The site shows it."""

import re
from functools import cache

import msgspec

from lrparity._cases.subject import Subject
from lrparity_adapters import registry
from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.worker.trace import BASES, BETA1
from lrparity_reports.runfile import LOADING, REBUILDING


class Usage(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    loading: str = ""
    """How the `resume` check loads a state, in the library's own terms."""
    rebuilding: str = ""
    """The same for the `rebuild` check."""
    imports: str = ""
    """In place of the adapter's, where those do not run as they are."""
    optimizers: dict[str, str] = {}
    """For "sgd" and "adam": code that builds `optimizer` with the keyword `{arguments}`. Its
    first line imports what it needs."""
    definitions: dict[str, str] = {}
    """For an API that only the driver offers: code that defines its last name."""

    @property
    def ways(self) -> dict[str, str]:
        ways = {LOADING: self.loading, REBUILDING: self.rebuilding}
        return {label: words for label, words in ways.items() if words}

    def runnable(self, subject: Subject) -> tuple[str, str]:
        """All the code that a call needs before it, and the call as it is written after that."""
        call, optimizer = subject.case.call.source, self.optimizers.get(subject.case.optimizer)
        imports, blocks = [self.imports.strip() or subject.adapter.imports], []
        if optimizer and re.search(r"[(=]optimizer\b", call):
            needed, _, code = optimizer.partition("\n")
            imports.append(needed)
            blocks.append(code.format(arguments=", ".join(_arguments(subject))))
        elif subject.takes_optimizer:
            blocks.append(f"# It goes with an optimizer whose rate is {subject.case.lr!r}.")
        for api in self.definitions.keys() & {each.api for each in subject.case.call.walk()}:
            call = call.replace(f"{api}(", f"{api.rpartition('.')[2]}(")
            blocks.append(self.definitions[api])
        blocks.insert(0, "\n".join(dict.fromkeys(imports)))
        return "\n\n".join(block.strip() for block in blocks), call


def _arguments(subject: Subject) -> list[str]:
    """What the checks build its optimizer with."""
    moved = subject.channels
    return [
        f"lr={subject.case.lr!r}",
        *(f"betas=({BASES[c]}, 0.999)" if c == BETA1 else f"{c}={BASES[c]}" for c in moved),
    ]


@cache
def usage_of(adapter: Adapter) -> Usage:
    """What a library leaves out is as in its backend."""
    path, built_in = adapter.folder / "usage.toml", registry.NAMES
    # A plug-in's folder is named for its backend.
    upon = adapter.environment.upon if adapter.name in built_in else adapter.folder.name
    inherited = msgspec.to_builtins(usage_of(registry.load(upon))) if upon in built_in else {}
    own = msgspec.toml.decode(path.read_bytes()) if path.exists() else {}
    return msgspec.convert(inherited | own, Usage)
