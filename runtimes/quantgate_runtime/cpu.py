"""What this machine's CPU can do, and how much of it this process may use."""

import ctypes
import functools
import importlib.util
import os
import platform
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# Fastest first. Each class is the INT8 kernel that ONNX Runtime picks when it finds the flag.
_CLASSES = {
    "amx_int8": "amx",
    "avx512_vnni": "avx512-vnni",
    "avx_vnni": "avx-vnni",
    "avx512bw": "avx512",
    "avx2": "avx2",
    "i8mm": "arm-i8mm",
    "asimddp": "arm-dotprod",
}
_REPORTED = (*_CLASSES, "amx_tile", "amx_bf16", "avx512_bf16", "avx512f")

_SYS_ARCH_PRCTL, _ARCH_REQ_XCOMP_PERM, _XFEATURE_XTILEDATA = 158, 0x1023, 18
# TDPBUSD, the uint8 x int8 tile product, on any three tile registers.
_TDPBUSD = re.compile(rb"\xc4\xe2[\x41\x49\x51\x59\x61\x69\x71\x79]\x5e[\xc0-\xff]")


@dataclass(frozen=True)
class Amx:
    """The three conditions that must all hold before a product runs on AMX."""

    in_cpu: bool
    in_onnxruntime: bool
    kernel_permits: bool


@functools.cache
def _cpuinfo() -> dict[str, str]:
    path = Path("/proc/cpuinfo")
    first_core = path.read_text().split("\n\n")[0] if path.exists() else ""
    fields = (line.partition(":") for line in first_core.splitlines())
    return {key.strip(): value.strip() for key, _, value in fields}


def model_name() -> str:
    return _cpuinfo().get("model name") or platform.processor() or platform.machine()


def features() -> list[str]:
    flags = (_cpuinfo().get("flags") or _cpuinfo().get("Features", "")).split()
    return [flag for flag in _REPORTED if flag in flags]


def kernel_class() -> str:
    """The instruction set that INT8 products use here. Timings carry over only within a class."""
    usable = [flag for flag in features() if flag != "amx_int8" or _kernel_permits_amx()]
    return next((name for flag, name in _CLASSES.items() if flag in usable), platform.machine())


def amx() -> Amx:
    return Amx(
        in_cpu={"amx_tile", "amx_int8"} <= set(features()),
        in_onnxruntime=_onnxruntime_has_amx(),
        kernel_permits=_kernel_permits_amx(),
    )


def _kernel_permits_amx() -> bool:
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        return False
    return bool(ctypes.CDLL(None).syscall(_SYS_ARCH_PRCTL, _ARCH_REQ_XCOMP_PERM, _XFEATURE_XTILEDATA) == 0)


def _onnxruntime_has_amx() -> bool:
    """ONNX Runtime does not report its kernels, so look for the instruction in its library."""
    spec = importlib.util.find_spec("onnxruntime")
    libraries = Path(spec.origin).parent.glob("capi/*pybind11_state*") if spec and spec.origin else ()
    # Five bytes can match once by chance. A kernel has dozens.
    return any(len(_TDPBUSD.findall(library.read_bytes())) >= 4 for library in libraries)


def usable_cores(root: Path = Path("/")) -> int:
    """Whole cores within the CPU affinity and every cgroup quota above this process.

    A part of a core is rounded down, because one thread too many gets all of them throttled.
    """
    return max(1, int(min([os.process_cpu_count() or 1, *_quotas(root)])))


def _quotas(root: Path) -> Iterator[float]:
    for folder in cgroup_folders(root, "cpu"):
        if (v2 := folder / "cpu.max").exists():
            quota, period = v2.read_text().split()
        elif (v1 := folder / "cpu.cfs_quota_us").exists():
            quota, period = v1.read_text().strip(), (folder / "cpu.cfs_period_us").read_text()
        else:
            continue
        if quota not in ("max", "-1"):
            yield int(quota) / int(period)


def cgroup_folders(root: Path, controller: str) -> Iterator[Path]:
    """This process's cgroup and its ancestors. In a container, often only the top one is mounted."""
    membership = root / "proc/self/cgroup"
    for line in membership.read_text().splitlines() if membership.exists() else ():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            mount = root / "sys/fs/cgroup" / (controllers and controller)
            group = Path(path.lstrip("/"))
            yield from (mount / ancestor for ancestor in (group, *group.parents))
