"""A replica's measured memory and capacity, carried over to another number of CPUs."""

import math

from quantgate_runtime.settings import Frozen

# The measurement has no HTTP server in it. This is for kserve's imports, and a full queue's bodies and responses.
_SERVER_BYTES = 384 << 20
_HEADROOM = 1.2
_STEP_MIB = 128
# Replicas take a while to start, so they are added before the ones that are there are full.
_UTILIZATION = 0.7


class Sizing(Frozen):
    cores: int
    """That it was measured on."""
    peak_bytes: int
    """Resident, with the model's heaviest inputs on every core."""
    bytes_per_core: int
    """What each further core adds to that."""
    concurrency: int
    """The fewest requests in flight that reach nine tenths of the best throughput."""
    slots: int | None
    """The most requests that run at once, however many cores there are."""
    requests_per_second: float

    def memory_mib(self, cpus: int) -> int:
        needed = self.peak_bytes + self.bytes_per_core * (cpus - self.cores) + _SERVER_BYTES
        return _STEP_MIB * math.ceil(_HEADROOM * needed / 2**20 / _STEP_MIB)

    def target_in_flight(self, cpus: int) -> int:
        return max(1, round(_UTILIZATION * min(self.concurrency * cpus / self.cores, self.slots or math.inf)))
