"""The worker process: `python __main__.py DRIVER_FILE REQUEST_FD REPLY_FD`."""

import ctypes
import os
import signal
import sys
import types
from pathlib import Path

_PR_SET_PDEATHSIG = 1


def main() -> None:
    driver_file, requests, replies = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    if sys.platform == "linux":
        # Die with the harness, even while native code holds the interpreter.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    os.set_inheritable(requests, False)
    os.set_inheritable(replies, False)

    # Expose this one package, and not the folder that holds it with the harness's dependencies.
    folder = Path(__file__).resolve().parent
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != folder]
    package = sys.modules["lrparity_adapters"] = types.ModuleType("lrparity_adapters")
    package.__path__ = [str(folder.parent)]

    from lrparity_adapters.worker.serve import serve

    serve(driver_file, os.fdopen(requests), os.fdopen(replies, "w"))


if __name__ == "__main__":
    main()
