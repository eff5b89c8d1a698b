"""Drive the scheduler and the backend on one thread, and hand each job its logits."""

import asyncio
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from quantgate_runtime.generation.backend import Backend, Chunk, Logits
from quantgate_runtime.generation.scheduler import Run, Scheduler
from quantgate_runtime.limits import Capacity, Limits
from quantgate_runtime.settings import Tuning

BATCH_TOKENS = 256
_MAX_QUEUE = 512


@dataclass
class Totals:
    batches: int = 0
    prompt_tokens: int = 0
    prefix_hit_tokens: int = 0
    generated_tokens: int = 0
    preemptions: int = 0
    guessed_tokens: int = 0
    guess_hit_tokens: int = 0


class Job[T](Run, ABC):
    """A run, and what to make of its logits. Both methods are called on the engine's thread."""

    send: Callable[[T], None]
    """Pass a result to whoever submitted the job."""
    end: Callable[[Exception | None], None]
    since: float
    chosen = 0

    @abstractmethod
    def observe(self, position: int, rows: Logits) -> None:
        """Read the logits from `position` on, which predict tokens that the prompt already has."""

    @abstractmethod
    def choose(self, logits: Logits) -> int | None:
        """Return the next token, or None to finish."""


@dataclass(frozen=True)
class _End:
    error: Exception | None


class Engine:
    """Iterate over `submit` for results, and close that iterator to withdraw the work at any stage."""

    def __init__(self, backend: Backend, tuning: Tuning, limits: Limits) -> None:
        self.totals = Totals()
        self.queue = Capacity(limits.max_queue or _MAX_QUEUE)
        self.on_timing: Callable[[str, float], None] = lambda name, seconds: None
        self.backend = backend
        self._scheduler = Scheduler[Job[Any]](backend, self._batch_tokens(tuning))
        # Other threads reach the scheduler only through this inbox, which is read between steps.
        self._lock = threading.Lock()
        self._inbox: list[Callable[[], None]] = []
        self._closed = False
        # It ends when the work does, and its OpenMP team with it. An idle team halves another engine's speed.
        self._thread: threading.Thread | None = None

    def gauges(self) -> dict[str, int]:
        running = len(self._scheduler.running)
        return {
            "inputs_in_flight": self.queue.held,
            "sequences_running": running,
            "sequences_waiting": max(0, self.queue.held - running),
            "cache_tokens": self._scheduler.slots.held,
            "cache_capacity_tokens": self.backend.room.capacity,
        }

    def tune(self, tuning: Tuning) -> None:
        """Only while no job is in progress. It empties the cache."""
        with self._lock:
            self._scheduler.slots.evict_all()
            self.backend.tune(tuning)
            self._scheduler = Scheduler(self.backend, self._batch_tokens(tuning))

    async def submit[T](self, jobs: Sequence[Job[T]]) -> AsyncGenerator[T]:
        self.queue.check_room(len(jobs))
        loop, results = asyncio.get_running_loop(), asyncio.Queue[T | _End]()

        def send(result: T | _End) -> None:
            loop.call_soon_threadsafe(results.put_nowait, result)

        for job in jobs:
            job.send, job.end, job.since = send, lambda error: send(_End(error)), time.perf_counter()
        unfinished = len(jobs)
        self.queue.held += unfinished
        self._post(lambda: self._scheduler.add(jobs))
        try:
            while unfinished:
                if not isinstance(result := await results.get(), _End):
                    yield result
                elif result.error:
                    raise result.error
                else:
                    unfinished -= 1
                    self.queue.held -= 1
        finally:
            self.queue.held -= unfinished
            if unfinished:
                self._withdraw(jobs)

    def close(self) -> None:
        with self._lock:
            self._closed, thread = True, self._thread
        if thread:
            thread.join()
        self.backend.close()

    def _batch_tokens(self, tuning: Tuning) -> int:
        return max(tuning.get("batch_tokens", BATCH_TOKENS), 2 * self.backend.room.slots)

    def _withdraw(self, jobs: Sequence[Job[Any]]) -> None:
        for job in jobs:
            # The caller's loop may be gone before the step in progress ends.
            job.send = job.end = lambda _: None
            self._post(lambda job=job: self._scheduler.remove(job))  # type: ignore[misc]

    def _post(self, change: Callable[[], None]) -> None:
        with self._lock:
            self._inbox.append(change)
            if not self._thread:
                self._thread = threading.Thread(target=self._work, daemon=True)
                self._thread.start()

    def _work(self) -> None:
        while True:
            with self._lock:
                if self._closed or not (self._inbox or self._scheduler):
                    self._thread = None
                    return
                for change in self._inbox:
                    change()
                self._inbox.clear()
            try:
                self._step()
            except Exception as error:  # The thread must outlive it, and no slot can be trusted.
                failed = self._scheduler.running.copy() or self._scheduler.waiting[:1]
                for job in failed:
                    self._scheduler.remove(job)
                self._scheduler.slots.evict_all()
                for job in failed:
                    job.end(error)

    def _step(self) -> None:
        scheduler, totals = self._scheduler, self.totals
        unstarted = [job for job in scheduler.waiting[: 2 * self.backend.room.slots] if job.reused is None]
        step = scheduler.next_step()
        for job in unstarted:
            if job.reused is not None:
                totals.prompt_tokens += len(job.tokens)
                totals.prefix_hit_tokens += job.reused
                self.on_timing("queue", time.perf_counter() - job.since)
        if not step:
            return
        logits = self.backend.run([chunk for _, chunk in step])
        totals.batches += 1
        totals.preemptions = scheduler.preemptions
        row = 0
        for job, chunk in step:
            scheduler.ran(job, chunk)
            if chunk.outputs:
                self._deliver(job, chunk, logits[row : row + chunk.outputs])
                row += chunk.outputs

    def _deliver(self, job: Job[Any], chunk: Chunk, rows: Logits) -> None:
        """Each token is sampled from its own row as if nothing had been guessed, so guesses change no distribution."""
        failure, guesses, kept = None, job.guesses, 0
        try:
            unknown = 0 if job.left > 0 else 1 + len(guesses)
            if len(known := rows[: len(rows) - unknown]):
                job.observe(job.done - chunk.outputs, known)
            if not unknown:
                return
            while (token := self._choose(job, rows[kept - unknown])) is not None:
                job.tokens.append(token)
                if guesses[kept : kept + 1] != [token]:
                    break
                kept += 1
        except Exception as error:  # It is this job's alone, and the others go on.
            failure, token = error, None
        if guesses:
            self._scheduler.settle(job, kept)
            self.totals.guessed_tokens += len(guesses)
            self.totals.guess_hit_tokens += kept
        if token is None:
            self._scheduler.remove(job)
            job.end(failure)

    def _choose(self, job: Job[Any], logits: Logits) -> int | None:
        now = time.perf_counter()
        self.on_timing("time_between_tokens" if job.chosen else "time_to_first_token", now - job.since)
        self.totals.generated_tokens += 1
        job.since, job.chosen = now, job.chosen + 1
        return job.choose(logits)
