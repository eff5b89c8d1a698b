"""Admit requests, tokenize them, and run their rows on one worker thread for each core."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from quantgate_runtime.encoder.batcher import Batcher
from quantgate_runtime.encoder.session import GRAPH, Floats, Session
from quantgate_runtime.encoder.tokenizer import Row, TextTokenizer
from quantgate_runtime.errors import InputError, TooLargeError
from quantgate_runtime.limits import Capacity, Limits
from quantgate_runtime.settings import Prompt, TextSettings, Tuning

BATCH_TOKENS = 256
_MAX_QUEUE = 8192
# Up to here, tokenizing takes less time than handing the texts to another thread and back.
_INLINE_CHARACTERS = 1500
# Large requests are tokenized in turns of this many texts, so that smaller ones get between them.
_TEXTS_PER_TURN = 64
# One core for each batch gives the most throughput, and leaves a lone request slow. So once this many
# requests in a row have found the engine idle, a batch that has it to itself is spread over several cores.
_QUIET_AFTER = 2
_WIDE_THREADS = 8
# That takes a second session, with its own packed copy of the weights.
_WIDE_UP_TO_BYTES = 1 << 30


@dataclass
class Totals:
    batches: int = 0
    inputs: int = 0
    tokens: int = 0
    padded_tokens: int = 0


@dataclass(eq=False)
class _Job:
    rows: Sequence[Row]
    done: asyncio.Future[None]
    outputs: dict[int, Floats] = field(default_factory=dict)

    def settle(self, error: Exception | None = None) -> None:
        self.done.get_loop().call_soon_threadsafe(self._settle_on_loop, error)

    def _settle_on_loop(self, error: Exception | None) -> None:
        if self.done.done():
            return
        if error:
            self.done.set_exception(error)
        else:
            self.done.set_result(None)


class Engine:
    """Await `encode` to submit work, and cancel that task to withdraw whatever has not started."""

    def __init__(self, folder: Path, text: TextSettings, shares_batches: bool, tuning: Tuning, limits: Limits) -> None:
        self.tokenizer = TextTokenizer(folder, text)
        self.totals = Totals()
        self.queue = Capacity(limits.max_queue or _MAX_QUEUE)
        self._narrow = self._wide = Session(folder / GRAPH, text.pad_id)
        if limits.threads > 1 and sum(path.stat().st_size for path in folder.glob(f"{GRAPH}*")) <= _WIDE_UP_TO_BYTES:
            self._wide = Session(folder / GRAPH, text.pad_id, min(limits.threads, _WIDE_THREADS))
        self._max_inputs = limits.max_inputs
        self._shares_batches = shares_batches
        self.tune(tuning)
        self._tokenizing = ThreadPoolExecutor(limits.threads, "tokenizer")
        # The condition guards the batcher, the totals, every job's outputs and the three fields below.
        self._changed = threading.Condition(threading.Lock())
        self._batcher = Batcher[_Job]()
        self._idle = limits.threads
        self._quiet = _QUIET_AFTER
        self._closed = False
        self._workers = [threading.Thread(target=self._work, daemon=True) for _ in range(limits.threads)]
        for worker in self._workers:
            worker.start()

    def gauges(self) -> dict[str, int]:
        return {"inputs_in_flight": self.queue.held}

    def tune(self, tuning: Tuning) -> None:
        self._budget = tuning.get("batch_tokens", BATCH_TOKENS) if self._shares_batches else 0

    async def encode(self, texts: Sequence[str], prompt: Prompt) -> tuple[list[Floats], int]:
        """Return the graph's output for each text, and the number of tokens that ran."""
        if not texts:
            raise InputError("The request has no input: send at least one text.")
        if len(texts) > self._max_inputs:
            raise TooLargeError(f"The request has {len(texts):,} inputs: send at most {self._max_inputs:,}.")
        self.queue.check_room(len(texts))
        self.queue.held += len(texts)
        try:
            rows = await self._tokenize(texts, prompt)
            return await self._run(rows), sum(len(row.ids) for row in rows)
        finally:
            self.queue.held -= len(texts)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for worker in self._workers:
            worker.join()
        self._tokenizing.shutdown()

    async def _tokenize(self, texts: Sequence[str], prompt: Prompt) -> list[Row]:
        if sum(map(len, texts)) + 20 * len(texts) <= _INLINE_CHARACTERS:
            return self.tokenizer.rows(texts, prompt)
        in_thread: Callable[..., asyncio.Future[list[Row]]] = asyncio.get_running_loop().run_in_executor
        rows = []
        for start in range(0, len(texts), _TEXTS_PER_TURN):
            turn = texts[start : start + _TEXTS_PER_TURN]
            rows += await in_thread(self._tokenizing, self.tokenizer.rows, turn, prompt)
        return rows

    async def _run(self, rows: Sequence[Row]) -> list[Floats]:
        lengths = [len(row.ids) for row in rows]
        if 0 in lengths:
            raise InputError(f"Input {lengths.index(0)} has no tokens for this model: leave it out.")
        job = _Job(rows, asyncio.get_running_loop().create_future())
        with self._changed:
            self._quiet = self._quiet + 1 if self._nothing_else() else 0
            self._batcher.add(job, lengths)
            self._changed.notify(len(rows))
        try:
            await job.done
        except BaseException:
            with self._changed:
                self._batcher.cancel(job)
            raise
        return [job.outputs[index] for index in range(len(rows))]

    def _nothing_else(self) -> bool:
        return not self._batcher and self._idle == len(self._workers)

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._batcher or self._closed)
                if self._closed:
                    return
                batch = self._batcher.take(self._budget, self._idle)
                session = self._wide if self._quiet >= _QUIET_AFTER and self._nothing_else() else self._narrow
                self._idle -= 1
            self._run_batch(batch, session)
            del batch  # An idle worker must not keep its last requests alive.

    def _run_batch(self, batch: list[tuple[_Job, int]], session: Session) -> None:
        rows = [job.rows[index] for job, index in batch]
        try:
            outputs = session.run(rows)[0]
        except Exception as error:  # The worker must outlive it. Each caller gets it raised.
            with self._changed:
                self._idle += 1
            for job, _ in batch:
                job.settle(error)
            return
        lengths = [len(row.ids) for row in rows]
        finished = []
        with self._changed:
            self._idle += 1
            self.totals.batches += 1
            self.totals.inputs += len(rows)
            self.totals.tokens += sum(lengths)
            self.totals.padded_tokens += max(lengths) * len(rows)
            for (job, index), output in zip(batch, outputs, strict=True):
                job.outputs[index] = output
                if len(job.outputs) == len(job.rows):
                    finished.append(job)
        for job in finished:
            job.settle()
