"""`quantgate doctor`."""

import dataclasses
import os

from quantgate_pipelines.cli.common import AsJson, console, print_json, table
from quantgate_runtime import cpu


def doctor(as_json: AsJson = False) -> None:
    """Show the CPU's features, the cores that may be used, and whether AMX can run."""
    amx, cores = cpu.amx(), cpu.usable_cores()
    if as_json:
        print_json(
            {
                "cpu": cpu.model_name(),
                "features": cpu.features(),
                "kernels": cpu.kernel_class(),
                "usable_cores": cores,
                "host_cores": os.cpu_count(),
                "amx": dataclasses.asdict(amx),
            }
        )
        return
    rows = table()
    rows.show_header = False
    rows.add_row("CPU", cpu.model_name())
    rows.add_row("Features", " ".join(cpu.features()) or "none that speed up INT8")
    rows.add_row("INT8 kernels", cpu.kernel_class())
    rows.add_row("Usable cores", f"{cores} of {os.cpu_count()}")
    for label, holds in (
        ("AMX: the CPU has it", amx.in_cpu),
        ("AMX: ONNX Runtime is built for it", amx.in_onnxruntime),
        ("AMX: the kernel permits it", amx.kernel_permits),
    ):
        rows.add_row(label, "yes" if holds else "no")
    console().print(rows)
