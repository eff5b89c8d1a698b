"""How often the container's CPU limit has stopped this process."""

import asyncio
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from quantgate_runtime.cpu import cgroup_folders

logger = logging.getLogger(__name__)

_WARN_ABOVE = 0.1


@dataclass(frozen=True)
class Throttling:
    """Totals from the nearest cgroup that has a quota. Without one, they stay at zero."""

    periods: int = 0
    throttled_periods: int = 0
    throttled_seconds: float = 0

    @classmethod
    def read(cls, root: Path = Path("/")) -> Self:
        for folder in cgroup_folders(root, "cpu"):
            if (path := folder / "cpu.stat").exists():
                stat = {name: int(value) for name, value in map(str.split, path.read_text().splitlines())}
                if stat.get("nr_periods"):
                    seconds = stat.get("throttled_usec", 0) / 1e6 + stat.get("throttled_time", 0) / 1e9
                    return cls(stat["nr_periods"], stat["nr_throttled"], seconds)
        return cls()


async def warn_when_throttled(every: float = 60, root: Path = Path("/")) -> None:
    before = Throttling.read(root)
    while True:
        await asyncio.sleep(every)
        now = Throttling.read(root)
        share = (now.throttled_periods - before.throttled_periods) / max(1, now.periods - before.periods)
        if share > _WARN_ABOVE:
            logger.warning(
                "The CPU limit throttled %.0f%% of the last %g seconds' periods: add replicas, or pin the cores "
                "with the kubelet's static CPU Manager policy",
                *(100 * share, every),
            )
        before = now
