"""The worker process: `python __main__.py DRIVER_FILE REQUEST_FD REPLY_FD`."""

import os
import signal
import sys
import types
from pathlib import Path


def main() -> None:
    driver_file, requests, replies = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    if os.fork() == 0:
        _watch_harness(1, 2, requests, replies)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.set_inheritable(requests, False)
    os.set_inheritable(replies, False)

    # Expose this one package, and not the folder that holds it with the harness's dependencies.
    folder = Path(__file__).resolve().parent
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != folder]
    package = sys.modules["lrparity_adapters"] = types.ModuleType("lrparity_adapters")
    package.__path__ = [str(folder.parent)]

    from lrparity_adapters.worker.serve import serve

    serve(driver_file, os.fdopen(requests), os.fdopen(replies, "w"))


def _watch_harness(*unused: int) -> None:
    """Standard input ends when the harness does. Then kill the worker and all that it started."""
    for descriptor in unused:
        os.close(descriptor)
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main()
