"""Runs scripts under a framework's interpreter, which imports the given modules only once.

Usage: run_scripts.py MODULE,... SCRIPT... Each script's status and output go beside it.
"""

import importlib
import os
import runpy
import sys
import traceback
from pathlib import Path

CRASHED = 99


def run(script):
    with open(f"{script}.out", "w") as output, open(f"{script}.err", "w") as errors:  # noqa: PTH123
        os.dup2(output.fileno(), 1)
        os.dup2(errors.fileno(), 2)
    if "FLAGS_" in Path(script).read_text():  # These are read on import.
        os.execv(sys.executable, [sys.executable, script])
    try:
        runpy.run_path(script, run_name="__main__")
    except SystemExit as end:
        return end.code
    except BaseException:
        traceback.print_exc()
    return CRASHED


if __name__ == "__main__":
    modules, *scripts = sys.argv[1:]
    for module in filter(None, modules.split(",")):
        importlib.import_module(module)
    for script in scripts:
        sys.stdout.flush()
        if not (child := os.fork()):
            status = run(script)
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(status)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        Path(f"{script}.status").write_text(str(status))
