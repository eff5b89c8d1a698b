import asyncio
import os

import pytest

from quantgate_runtime import cpu
from quantgate_runtime.throttling import Throttling, warn_when_throttled

V1 = "4:memory:/pod\n2:cpu,cpuacct:/kubepods/pod\n0::/"


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/", {"cpu.max": "400000 100000"}, 4),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/", {"cpu.max": "250000 100000"}, 2),
        ("0::/", {"cpu.max": "10000 100000"}, 1),
        ("0::/", {"cpu.max": "9900000 100000"}, 64),
        ("0::/pod/container", {"pod/cpu.max": "300000 100000", "pod/container/cpu.max": "max 100000"}, 3),
        (V1, {"cpu/cpu.cfs_quota_us": "600000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 6),
        (V1, {"cpu/kubepods/pod/cpu.cfs_quota_us": "100000", "cpu/kubepods/pod/cpu.cfs_period_us": "50000"}, 2),
        (V1, {"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 64),
        (None, {}, 64),
    ],
)
def test_cores_follow_the_containers_limit(membership, files, cores, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 64)
    contents = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (contents | ({"proc/self/cgroup": membership} if membership else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert cpu.usable_cores(tmp_path) == cores


@pytest.mark.parametrize(
    ("flags", "permitted", "expected"),
    [
        ("avx2 avx512_vnni amx_tile amx_int8", True, "amx"),
        ("avx2 avx512_vnni amx_tile amx_int8", False, "avx512-vnni"),
        ("avx2 avx_vnni", False, "avx-vnni"),
        ("sse4_2 avx2", False, "avx2"),
    ],
)
def test_amx_counts_only_if_the_kernel_permits_it(flags, permitted, expected, monkeypatch):
    monkeypatch.setattr(cpu, "_cpuinfo", lambda: {"flags": flags})
    monkeypatch.setattr(cpu, "_kernel_permits_amx", lambda: permitted)
    assert cpu.kernel_class() == expected


@pytest.mark.parametrize(
    ("membership", "path", "seconds"),
    [("0::/", "cpu.stat", "throttled_usec 1500000"), (V1, "cpu/kubepods/pod/cpu.stat", "throttled_time 1500000000")],
)
def test_throttling_is_read_from_either_kind_of_cgroup_and_logged(membership, path, seconds, tmp_path, caplog):
    stat, own = tmp_path / "sys/fs/cgroup" / path, tmp_path / "proc/self/cgroup"
    for file, text in ((stat, f"nr_periods 100\nnr_throttled 5\n{seconds}\n"), (own, membership)):
        file.parent.mkdir(parents=True)
        file.write_text(text)
    assert Throttling.read(tmp_path) == Throttling(100, 5, 1.5)

    async def get_throttled():
        watching = asyncio.create_task(warn_when_throttled(0.01, tmp_path))
        await asyncio.sleep(0)
        stat.write_text(f"nr_periods 200\nnr_throttled 45\n{seconds}\n")
        await asyncio.wait([watching], timeout=0.1)

    asyncio.run(get_throttled())
    assert [message[:27] for message in caplog.messages] == ["The CPU limit throttled 40%"]
