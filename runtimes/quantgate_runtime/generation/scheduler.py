"""Decide which tokens run in each step. This is policy alone: it sees token ids and never a tensor."""

import bisect
import operator
from collections.abc import Iterable
from dataclasses import dataclass, field

from quantgate_runtime.generation.backend import MAX_SCORED_ROWS, Backend, Chunk
from quantgate_runtime.generation.lookup import Lookup
from quantgate_runtime.generation.slots import WORTH_SHARING, Match, Slot, Slots, common_length

# Room for each answer to grow, so that a sequence is seldom admitted only to be set back.
_HEADROOM = 64


@dataclass(eq=False)
class Run:
    """One sequence of tokens on its way through the model."""

    tokens: list[int]
    """The prompt, and then each token that is chosen."""
    unread: int
    """The first position whose logits are still wanted. Only tokens before it can come from a cache."""
    slot: Slot | None = None
    reused: int | None = None
    """How many tokens came from a cache, once it has started."""
    pause: int | None = None
    """A length at which a chunk must end, because another run shares the tokens up to there."""
    turn: int = 0
    lookup: Lookup | None = None
    """None for a run whose next tokens are not to be guessed."""
    guesses: list[int] = field(default_factory=list)
    """What follows its last token in this step."""

    @property
    def done(self) -> int:
        return len(self.slot.tokens) if self.slot else 0

    @property
    def left(self) -> int:
        return len(self.tokens) - self.done


class Scheduler[R: Run]:
    """Each step has the next token of every answer in progress, and a bounded amount of prompt."""

    def __init__(self, backend: Backend, batch_tokens: int) -> None:
        self.waiting: list[R] = []
        self.running: list[R] = []
        self.slots = Slots(backend)
        self.preemptions = 0
        self._room = backend.room
        self._backend = backend
        self._batch_tokens = batch_tokens
        self._turn = 0
        self._shortest_first = False

    def __bool__(self) -> bool:
        return bool(self.waiting or self.running)

    def add(self, runs: Iterable[R]) -> None:
        """A request's runs take turns with other requests', so that a large one does not starve them."""
        for turn, run in enumerate(runs, self._turn + 1):
            run.turn = turn
            bisect.insort(self.waiting, run, key=operator.attrgetter("turn"))

    def remove(self, run: R, *, keep_cache: bool = True) -> None:
        if run.slot:
            if not keep_cache:
                self.slots.empty(run.slot)
            self.slots.release(run.slot)
            self.running.remove(run)
            run.slot = None
        elif run in self.waiting:
            self.waiting.remove(run)

    def next_step(self) -> list[tuple[R, Chunk]]:
        self._admit()
        self._shortest_first = not self._shortest_first
        while True:
            step = self._chunks()
            if (spare := self._room.capacity - self.slots.held - sum(len(c.tokens) for _, c in step)) >= 0:
                return self._with_guesses(step, spare)
            if not self.slots.evict():
                self._preempt(self.running[-1])

    def ran(self, run: R, chunk: Chunk) -> None:
        assert run.slot
        run.slot.tokens += chunk.tokens
        run.unread += chunk.outputs
        if run.done == run.pause:
            run.pause = None
            self.slots.save(run.slot)

    def settle(self, run: R, kept: int) -> None:
        """Forget the guesses after the first `kept`, before the run goes on or its slot becomes a cache."""
        assert run.slot and run.lookup
        run.lookup.record(kept)
        if wrong := len(run.guesses) - kept:
            self.slots.cut(run.slot, run.done - wrong)
            run.unread -= wrong
        run.guesses = []

    def _admit(self) -> None:
        for run in self.waiting[: 2 * self._room.slots]:
            if not self.slots.any_idle():
                return
            match = self.slots.match(run.tokens, run.unread)
            if self._follows_another(run, match):
                continue
            if self.running and sum(len(r.tokens) + _HEADROOM for r in (*self.running, run)) > self._room.capacity:
                return
            run.slot = self.slots.claim(match)
            self.waiting.remove(run)
            self.running.append(run)
            self._turn = max(self._turn, run.turn)
            run.pause = match.seen if match.seen - match.usable >= WORTH_SHARING else None
            if run.reused is None:
                run.reused = match.usable

    def _follows_another(self, run: R, match: Match) -> bool:
        """Whether a running prompt is about to compute more of this one than any slot holds."""
        for leader in self.running:
            if leader.left > 1:
                shared = min(common_length(leader.tokens, run.tokens), run.unread)
                if shared > leader.done and shared - match.usable >= WORTH_SHARING:
                    leader.pause = min(shared, leader.pause or shared)
                    return True
        return False

    def _chunks(self) -> list[tuple[R, Chunk]]:
        """Every other step favours the shortest prompt, so that neither long nor short ones wait for ever."""
        step = [(run, _chunk(run, 1)) for run in self.running if run.left == 1]
        prompts = [run for run in self.running if run.left > 1]
        if self._shortest_first:
            prompts.sort(key=operator.attrgetter("left"))
        tokens, rows = self._batch_tokens - len(step), MAX_SCORED_ROWS
        for run in prompts:
            count = min(tokens, (run.pause or len(run.tokens)) - run.done, run.unread - run.done + rows)
            if count <= 0:
                break
            step.append((run, _chunk(run, count)))
            tokens, rows = tokens - count, rows - step[-1][1].outputs
        return step

    def _with_guesses(self, step: list[tuple[R, Chunk]], spare: int) -> list[tuple[R, Chunk]]:
        """A guess is made if its chance is above its row's cost, as a share of the time that each token now takes."""
        if any(run.left > 1 for run, _ in step):  # Beside a prompt, a row is as dear as it gets.
            return step
        cost, spare = self._backend.row_cost * len(step), min(spare, MAX_SCORED_ROWS)
        least = cost / (1 - self._backend.row_cost + cost)
        for place, (run, chunk) in enumerate(step):
            # A recurrent model cannot take a token back.
            if run.lookup and run.done > 1 and self._backend.can_resume(chunk.slot, run.done - 1):
                run.guesses = run.lookup.guess(run.tokens, least, min(spare, self._room.context - len(run.tokens)))
                step[place] = run, Chunk(chunk.slot, chunk.start, chunk.tokens + run.guesses, 1 + len(run.guesses))
                spare -= len(run.guesses)
        return step

    def _preempt(self, run: R) -> None:
        """Give its memory to older runs. It keeps its tokens, and computes them again when there is room."""
        self.remove(run, keep_cache=False)
        self.waiting.insert(0, run)
        self.preemptions += 1


def _chunk(run: Run, count: int) -> Chunk:
    assert run.slot
    start, end = run.done, run.done + count
    return Chunk(run.slot.index, start, run.tokens[start:end], max(0, end - run.unread))
