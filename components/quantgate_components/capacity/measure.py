"""Measure an artifact as a replica would load it. Peak memory is per process, so it gets one to itself."""

import asyncio
import itertools
import resource
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

from quantgate_components.capacity.sizing import Sizing
from quantgate_components.tasks.detect import TASKS
from quantgate_components.tasks.task import Judge
from quantgate_runtime import cpu, models
from quantgate_runtime.artifact import Artifact
from quantgate_runtime.errors import QuantgateError
from quantgate_runtime.limits import Limits

_STEP_SECONDS = 0.25
_MOST_CLIENTS_PER_CORE = 16
_NEAR_BEST = 0.9


def measure(artifact: Path, reference: Path) -> Sizing:
    command = [sys.executable, "-P", "-m", __name__, str(artifact), str(reference)]
    child = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if child.returncode:
        print(child.stderr, file=sys.stderr)
        cause = child.stderr.strip().rpartition("\n")[2] or "it was killed, most likely for lack of memory"
        raise QuantgateError(f"The artifact could not be run with a replica's default limits: {cause}")
    return Sizing.model_validate_json(child.stdout.splitlines()[-1])


async def _measure(artifact: Artifact, reference: Path) -> Sizing:
    judge = TASKS[artifact.manifest.settings.task.name].open_judge(reference)
    # With one core, an encoder would not load its second session.
    cores = max(2, cpu.usable_cores())
    with closing(await models.load_checked(artifact, Limits(threads=cores))) as model:
        loaded = _peak_bytes()
        strain = await judge.strain(model, cores)
        rates: dict[int, float] = {}
        clients = 1
        while clients <= (strain.slots or _MOST_CLIENTS_PER_CORE * cores):
            rates[clients] = await _throughput(judge, model, clients)
            if clients > 2 * cores and rates[clients // 4] >= _NEAR_BEST * max(rates.values()):
                break
            clients *= 2
    peak = _peak_bytes()
    working = int((peak - loaded) * strain.per_core_factor)
    return Sizing(
        cores=cores,
        peak_bytes=max(peak, loaded + working, strain.least_bytes),
        bytes_per_core=working // cores,
        concurrency=min(clients for clients, rate in rates.items() if rate >= _NEAR_BEST * max(rates.values())),
        slots=strain.slots,
        requests_per_second=max(rates.values()),
    )


async def _throughput(judge: Judge, model: models.Model, clients: int) -> float:
    numbers, began = itertools.count(), time.perf_counter()

    async def client() -> None:
        while time.perf_counter() - began < _STEP_SECONDS:
            await judge.request(model, 1000 * clients + next(numbers))

    await asyncio.gather(*(client() for _ in range(clients)))
    return next(numbers) / (time.perf_counter() - began)


def _peak_bytes() -> int:
    """On Linux, getrusage starts from the peak of the parent process."""
    if sys.platform == "linux":
        return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) << 10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


if __name__ == "__main__":
    print(asyncio.run(_measure(Artifact.open(Path(sys.argv[1])), Path(sys.argv[2]))).model_dump_json())
