"""A tiny framework with one scheduler, and the fault that FAKE_FAULT names. For our tests only."""

import math
import os
import signal
import subprocess
import sys
import time
import warnings
from functools import partial
from pathlib import Path
from types import SimpleNamespace

from lrparity_adapters.loops.ranks import in_processes
from lrparity_adapters.worker.descent import initial_weights
from lrparity_adapters.worker.regimen import Fitted
from lrparity_adapters.worker.training import Descent, Driver, PlainLoop, Unavailable

FAULT = os.environ.get("FAKE_FAULT", "")
FATAL_WIDTH = 4
"""The faults that kill the worker strike only the case with this width."""

if starts := os.environ.get("FAKE_STARTS"):
    with Path(starts).open("a") as file:
        file.write("started\n")
if FAULT == "broken":
    raise ImportError("No module named 'fake_native'")


class Stairs:
    def __init__(self, optimizer, width, gamma=0.5, start=0):
        if (width <= 0 and FAULT != "accepts") or FAULT == "refuses":
            raise ValueError("bad <b>width</b>\x1b[31m")
        self.optimizer, self.width, self.gamma, self.step = optimizer, width, gamma, start
        self.bases = list(optimizer.rates)
        if FAULT == "rebuild-early" and start:
            self.step += 1
        if FAULT == "second-scheduler" and optimizer.used:
            self.step = 1
        optimizer.used = True
        self.last = []
        self.write()

    def write(self):
        step = max(0, self.step - 1) if FAULT == "late" else self.step
        factor = self.gamma ** (step // abs(self.width or 1))
        if FAULT == "nan" and step >= 5:
            factor = math.nan
        if FAULT == "scaled":
            factor *= 1.001
        if (FAULT, step) in (("raises", 7), ("raises-late", 1111)):
            raise ValueError("late <b>refusal</b>\x1b[31m")
        bases = self.bases[:1] * len(self.bases) if FAULT == "one-group" else self.bases
        self.optimizer.rates = [base * factor for base in bases]
        self.optimizer.momentum = 0.9 * 0.5 ** (self.step // abs(self.width or 1))
        if FAULT != "aliased-getter":
            self.last = []
        self.last[:] = self.optimizer.rates


class FakeTraining(PlainLoop):
    def __init__(self, driver, job, groups, **more):
        self.driver, self.job = driver, job
        self.optimizer = SimpleNamespace(rates=[rate or job.lr for rate, _ in groups], used=False)
        self.scheduler = driver.build(job, self.optimizer, **more)
        self.first, self.compilations = self.optimizer.rates, 0

    def update(self, metric):
        if self.scheduler.width == FATAL_WIDTH:
            misbehave()
        if FAULT == "warns":
            warnings.warn("do not", stacklevel=1)
        rates = self.first if FAULT == "stale" else self.optimizer.rates
        self.compilations += FAULT == "recompiles"
        more = {"momentum": self.optimizer.momentum, "compilations": self.compilations}
        return [{"lr": rate, **({} if FAULT == "no-momentum" else more)} for rate in rates]

    def advance(self, metric):
        self.scheduler.step += 1
        self.scheduler.write()

    def proof(self):
        if FAULT == "no-compiler" and self.job.setup.is_graph:
            raise Unavailable("install a compiler")
        place = "cpu" if FAULT == "cpu-fall-back" else self.job.setup.place
        return place, self.job.setup.is_graph and FAULT != "eager-fall-back"

    def save(self):
        return {"step": self.scheduler.step}

    def load(self, state, parts):
        step = state.pop("step") if FAULT == "consumes-state" else state["step"]
        lost = FAULT == "forgets" or (FAULT == "order-matters" and len(parts) == 1)
        if FAULT != "no-roll-back" or step > self.scheduler.step:
            self.scheduler.step = 0 if lost else step
        self.scheduler.write()
        if FAULT == "stale-momentum":
            self.optimizer.momentum = 0.9

    def jump(self, step):
        self.scheduler.step = max(step, self.scheduler.step) if FAULT == "no-way-back" else step
        self.scheduler.write()

    def getters(self):
        return {"last": self._last}

    def _last(self):
        if FAULT == "getter-steps":
            self.advance(None)
        if FAULT == "getter-raises":
            raise LookupError("no rate")
        return self.scheduler.last

    def restart(self, job, reset):
        self.optimizer.rates = [job.lr]
        self.scheduler = self.driver.build(job, self.optimizer)


class Plain:
    """SGD with momentum and decoupled decay."""

    def __init__(self, lr, fused, decay):
        if FAULT == "unbuildable":
            raise RuntimeError("no such kernel")
        self.rates, self.momentum, self.used = [lr], 0.0, False
        self.fused, self.decay, self.seen, self.velocity = fused, decay, [], {}

    def step(self, weights, gradients):
        self.seen.append(lr := self.rates[0])
        if FAULT == "cached-rate":
            lr = self.seen[0]
        if FAULT == "all-late" or (FAULT == "late-kernel" and self.fused):
            lr = self.seen[-2:][0]
        if FAULT == "ruins":
            lr = math.nan
        if FAULT == "stands-still" or (FAULT == "rounds-away" and lr < 2):
            lr = 0.0
        decay = self.decay * (self.seen[0] if FAULT == "constant-decay" else lr)
        for index, gradient in enumerate(gradients):
            self.velocity[index] = self.momentum * self.velocity.get(index, 0) + gradient
            if not (FAULT == "lazy-tail" and self.fused and index == len(weights) - 1):
                weights[index] -= lr * self.velocity[index] + decay * weights[index]


def flat(parameters):
    return [number for parameter in parameters for row in parameter for number in row]


class FakeDescent(Descent):
    def __init__(self, driver, job, by_hand, gradient):
        super().__init__(gradient)
        self.weights, self.place = flat(initial_weights()), job.setup.place
        self.optimizer = driver.optimizer(job, job.lr, fused=bool(job.setup.kernel))
        self.scheduler = None if by_hand else driver.build(job, self.optimizer)

    def apply(self, gradients):
        self.optimizer.step(self.weights, flat(gradients))
        return self.weights

    def advance(self, metric):
        if self.scheduler and FAULT != "unscheduled":
            self.scheduler.step += 1
            self.scheduler.write()

    def set_values(self, values):
        self.optimizer.rates, self.optimizer.momentum = [values["lr"]], values["momentum"]

    def proof(self):
        return self.place, False


def fit(driver, job, regimen, folder, begin, rank):
    """A trainer that updates at the end of each epoch too."""
    optimizer, fitted, spoilt = SimpleNamespace(rates=[job.lr]), Fitted(), False
    scheduler = driver.build(job, optimizer)
    if begin and FAULT != "trainer-restarts":
        scheduler.step = int((folder / str(begin)).read_text())
    if rank and FAULT in ("rank-dies", "rank-hangs"):
        Path(os.environ["FAKE_PIDS"]).write_text(str(os.getpid()))
        os._exit(1) if FAULT == "rank-dies" else time.sleep(600)
    for batch in range(begin, regimen.length - (FAULT == "trainer-stops")):
        scheduler.write()
        spoilt |= batch in regimen.overflows
        in_epoch = batch % regimen.batches + 1
        due = in_epoch % regimen.accumulation == 0 or in_epoch == regimen.batches
        fitted.rates.append(optimizer.rates[0] if due and not spoilt else 0.0)
        if regimen.per == "epoch":
            scheduler.step += in_epoch == regimen.batches
        elif (due and not spoilt) or FAULT == "ticks-always" or (rank and FAULT == "rank-ahead"):
            scheduler.step += 1
        if FAULT == "logs-ahead":
            scheduler.write()
        if due and FAULT != "logs-nothing":
            fitted.logged[batch] = optimizer.rates[0]
        spoilt &= not due
        if regimen.saves and (batch + 1) % regimen.saves == 0:
            (folder / str(batch + 1)).write_text(str(scheduler.step))
    return fitted


def misbehave():
    if FAULT == "crash":
        os.kill(os.getpid(), signal.SIGSEGV)
    if FAULT == "exit":
        os._exit(0)
    if FAULT == "hang":
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
        if notes := os.environ.get("FAKE_PIDS"):
            Path(notes).write_text(f"{os.getpid()} {child.pid}")
        time.sleep(600)
    if FAULT == "chatty":
        os.write(1, b'{"traces": []}\n\xff' * 50_000)
    while FAULT == "flood":
        os.write(2, b"x" * 65536)


class FakeDriver(Driver):
    def __init__(self):
        apis = {"Stairs": Stairs, "Plain": Plain}
        if FAULT == "older":
            apis = {"Stairs": lambda optimizer, width: Stairs(optimizer, width)}
            apis["Plain"] = lambda lr, fused: Plain(lr, fused, 0.0)
        if FAULT == "oldest":
            apis = {}
        if FAULT == "newer":
            apis["Spiral"] = Stairs
        self.namespace = {"fake": SimpleNamespace(**apis), "sys": sys}

    def version(self):
        return os.environ.get("FAKE_VERSION", "1.0")

    def gpu(self):
        return "a fake GPU" if FAULT == "cpu-fall-back" else None

    def exported(self):
        return [f"fake.{name}" for name in vars(self.namespace["fake"])]

    def prepare(self, jobs):
        if FAULT == "crash-in-batch" and any(f"width={FATAL_WIDTH}" in job.call for job in jobs):
            os.abort()

    def start(self, job, groups):
        return FakeTraining(self, job, groups)

    def descend(self, job, by_hand, gradient):
        return FakeDescent(self, job, by_hand, gradient)

    def fit(self, job, regimen, folder, begin):
        if regimen.processes == 1:
            return [fit(self, job, regimen, folder, begin, 0)]
        work = partial(fit, self, job, regimen, folder, begin)
        return in_processes(regimen.processes, work, patience=2 if FAULT == "rank-hangs" else 60)

    def rebuild(self, job, state, step):
        return FakeTraining(self, job, [(job.lr, "")], start=step or 0)


DRIVER = FakeDriver
