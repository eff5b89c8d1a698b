"""Guess an answer's next tokens from the last place where its latest ones appeared."""

_MOST_GUESSES = 8
_KEY, _LONGEST = 2, 8
# By the length of the match, about how often the token after it is the next one.
_CHANCES = (0, 0, 0.3, 0.45, 0.6, 0.7, 0.75, 0.8, 0.85)
_MEMORY = 0.97


class Lookup:
    """It keeps one run's record, so the same request alone always gets the same guesses."""

    def __init__(self) -> None:
        self._ends: dict[tuple[int, ...], list[int]] = {}
        self._indexed = _KEY
        self._chances: list[float] = []
        self._hits = self._expected = 0.0

    def guess(self, tokens: list[int], least: float, most: int) -> list[int]:
        """As many as have each at least that chance of being kept."""
        for end in range(self._indexed, len(tokens)):
            self._ends.setdefault(tuple(tokens[end - _KEY : end]), []).append(end)
        self._indexed = max(self._indexed, len(tokens))
        # Old misses fade, so that a run which stopped guessing tries again.
        self._hits, self._expected, self._chances = _MEMORY * self._hits, _MEMORY * self._expected, []
        matches = ((_matched(tokens, end), end) for end in self._ends.get(tuple(tokens[-_KEY:]), ())[-16:])
        length, end = max(matches, default=(0, 0))
        trust, together, guesses = (self._hits + 2) / (self._expected + 2), 1.0, list[int]()
        while len(guesses) < min(most, _MOST_GUESSES):
            chance = _CHANCES[min(length + len(guesses), _LONGEST)]
            if (together := together * min(0.95, trust * chance)) < least:
                break
            self._chances.append(chance)
            # A match may run on into what has just been guessed.
            guesses.append(tokens[end] if end < len(tokens) else guesses[end - len(tokens)])
            end += 1
        return guesses

    def record(self, kept: int) -> None:
        """Guesses after the first wrong one were never tried."""
        self._hits += kept
        self._expected += sum(self._chances[: kept + 1])


def _matched(tokens: list[int], end: int) -> int:
    limit = min(end, _LONGEST)
    return next((back for back in range(_KEY, limit) if tokens[end - back - 1] != tokens[-back - 1]), limit)
