"""What each of the backend's slots holds. A slot that no one owns is a cache of its prefix."""

import itertools
import operator
from dataclasses import dataclass, field

from quantgate_runtime.generation.backend import Backend

# A shorter prefix is quicker to compute again than to wait for or to keep.
WORTH_SHARING = 16


@dataclass(eq=False)
class Slot:
    index: int
    tokens: list[int] = field(default_factory=list)
    owned: bool = False
    checkpoint: bool = False
    """It saves a state that the backend could not return to, so it is copied and not taken over."""
    last_used: int = 0


@dataclass(frozen=True)
class Match:
    slot: Slot | None
    usable: int
    seen: int
    """The longest prefix in any slot, even one that cannot be resumed there."""


def common_length(first: list[int], second: list[int]) -> int:
    differences = itertools.compress(itertools.count(), map(operator.ne, first, second, strict=False))
    return next(differences, min(len(first), len(second)))


class Slots:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._slots = [Slot(index) for index in range(backend.room.slots)]
        self._clock = itertools.count(1)

    @property
    def held(self) -> int:
        """Shared tokens count once for each slot, so the backend never has less room than this implies."""
        return sum(len(slot.tokens) for slot in self._slots)

    def any_idle(self) -> bool:
        return not all(slot.owned for slot in self._slots)

    def match(self, tokens: list[int], limit: int) -> Match:
        """The slot that gives the most of the first `limit` tokens. Among equals, an idle one with least to lose."""
        shared = [(min(common_length(slot.tokens, tokens), limit), slot) for slot in self._slots]
        shared.sort(key=lambda entry: (-entry[0], entry[1].owned, len(entry[1].tokens)))
        for length, slot in shared:
            if length and self._backend.can_resume(slot.index, length):
                return Match(slot, length, shared[0][0])
        return Match(None, 0, shared[0][0])

    def claim(self, match: Match) -> Slot:
        """Own an idle slot that holds exactly the matched prefix."""
        source = match.slot
        if source and not (source.owned or source.checkpoint) and len(source.tokens) - match.usable < WORTH_SHARING:
            slot = source
        else:
            slot = self._copy_of(source)
        self.cut(slot, match.usable)
        slot.owned, slot.checkpoint = True, False
        return slot

    def cut(self, slot: Slot, length: int) -> None:
        if len(slot.tokens) > length:
            self._backend.truncate(slot.index, length)
            del slot.tokens[length:]

    def save(self, slot: Slot) -> None:
        """Keep a copy of this state for other requests, if the backend could not cut back to it."""
        if self.any_idle() and not self._backend.can_resume(slot.index, len(slot.tokens) - 1):
            self._copy_of(slot).checkpoint = True

    def release(self, slot: Slot) -> None:
        slot.owned, slot.last_used = False, next(self._clock)

    def evict(self) -> bool:
        """Empty the idle slot that was used longest ago. Return whether there was one."""
        cached = [slot for slot in self._slots if slot.tokens and not slot.owned]
        if cached:
            self.empty(min(cached, key=operator.attrgetter("last_used")))
        return bool(cached)

    def evict_all(self) -> None:
        while self.evict():
            pass

    def empty(self, slot: Slot) -> None:
        self._backend.free(slot.index)
        slot.tokens, slot.checkpoint = [], False

    def _copy_of(self, source: Slot | None) -> Slot:
        if source:
            source.last_used = next(self._clock)
        idle = (slot for slot in self._slots if not slot.owned)
        target = min(idle, key=lambda slot: slot.last_used if slot.tokens else 0)
        if target is not source:
            self.empty(target)
            if source:
                self._backend.copy(source.index, target.index)
                target.tokens = source.tokens.copy()
        target.last_used = next(self._clock)
        return target
