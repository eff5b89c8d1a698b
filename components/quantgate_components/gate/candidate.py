"""The candidate step: quantize by one recipe, and score the result on the selection rows."""

import asyncio
import shutil
import signal
import subprocess
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

from quantgate_components import files
from quantgate_components.gate.results import CANDIDATE, CONVERSION, MODEL, Candidate, Conversion
from quantgate_components.plan import PLAN, Plan
from quantgate_components.quantize.recipes import format_of, recipe_named
from quantgate_runtime.errors import QuantgateError
from quantgate_runtime.settings import GGUF

_BRIEF_TIMING = 0.3


def build_candidate(recipe: str, planned: Path, reference: Path, converted: Path, out: Path) -> Candidate:
    """Work in a child process, so that a crash is this candidate's result and not the run's."""
    if files.load(Conversion, converted / format_of(recipe), CONVERSION).outcome != "pass":
        problem = "It was not built, because the unquantized conversion differs from the source."
        candidate = Candidate(recipe=recipe, outcome="fail", problem=problem)
    else:
        command = [sys.executable, "-P", "-m", __name__, recipe, *map(str, (planned, reference, converted, out))]
        child = subprocess.run(command, stderr=subprocess.PIPE, text=True, errors="replace", check=False)
        print(child.stderr, end="", file=sys.stderr)
        if child.returncode:
            candidate = Candidate(recipe=recipe, outcome="error", problem=_cause(child))
        else:
            candidate = files.load(Candidate, out, CANDIDATE)
    if candidate.outcome != "pass":
        shutil.rmtree(out / MODEL, ignore_errors=True)
    files.save(candidate, out, CANDIDATE)
    return candidate


def _cause(child: subprocess.CompletedProcess[str]) -> str:
    if child.returncode == -signal.SIGKILL:
        return "It was killed, most likely for lack of memory."
    if child.returncode < 0:
        return f"It crashed with {signal.Signals(-child.returncode).name}."
    return child.stderr.strip().rpartition("\n")[2][:500] or f"It exited with status {child.returncode}."


async def _build(name: str, planned: Path, reference: Path, converted: Path, out: Path) -> Candidate:
    from quantgate_components.gate import bounds
    from quantgate_components.gate.timing import Contender, Shelf, time_against
    from quantgate_components.quantize.convert import load_conversions
    from quantgate_components.quantize.formats import format_for
    from quantgate_components.tasks.detect import TASKS
    from quantgate_runtime.artifact import describe_files, fingerprint
    from quantgate_runtime.encoder.tokenizer import TOKENIZER

    plan, recipe, folder = files.load(Plan, planned, PLAN), recipe_named(name), out / MODEL
    own = converted / format_of(name)
    unquantized = files.load(Conversion, own, CONVERSION).settings
    settings = unquantized.model_copy(update={"shares_batches": recipe.shares_batches})
    files.share(own / MODEL / TOKENIZER, folder / TOKENIZER)
    if recipe.quantize:
        recipe.quantize(own, folder)
    else:
        plan.ready_made[name].fetch(folder / GGUF)
    described = describe_files(folder)
    candidate = Candidate(
        recipe=name,
        outcome="fail",
        settings=settings,
        subject=fingerprint(described, settings.model_dump(mode="json")),
        size=sum(file.size for file in described.values()),
    )
    judge = TASKS[plan.task].open_judge(reference)
    with closing(Shelf(judge)) as shelf:
        try:
            score = await judge.score(shelf.get(folder, settings, {}), "selection", plan.thresholds)
        except QuantgateError as error:
            known_as = plan.ready_made[name].label if name in plan.ready_made else name
            return candidate.model_copy(update={"problem": str(error).replace(str(folder / GGUF), known_as)})
        weights = format_for(settings).describe(folder)
        found = {"tensor_types": weights.types, "amx_share": weights.amx_share, "selection": score}
        candidate = candidate.model_copy(update=found | {"outcome": bounds.overall(score.checks)})
        if candidate.outcome == "pass":
            return candidate
        # Its weights go no further, so this is the only chance to place it on the report's plot.
        baseline = Contender.unquantized(converted, load_conversions(plan, converted)[0])
        work = partial(judge.workload, alone=plan.request.optimize == "latency")
        _, [speed] = await time_against(baseline, [Contender(folder, settings, {})], shelf, work, _BRIEF_TIMING)
        return candidate.model_copy(update={"speed": speed})


if __name__ == "__main__":
    _planned, _reference, _converted, _out = map(Path, sys.argv[2:])
    try:
        files.save(asyncio.run(_build(sys.argv[1], _planned, _reference, _converted, _out)), _out, CANDIDATE)
    except QuantgateError as _error:
        sys.exit(str(_error))
