"""Divide a model's text, as it arrives, into reasoning, the answer and tool calls."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from quantgate_runtime.generation.results import Call
from quantgate_runtime.generation.syntax import ReasoningSyntax, ToolSyntax


@dataclass(frozen=True)
class Layout:
    """What a reply may hold. The default is plain text."""

    reasoning: ReasoningSyntax | None = None
    starts_reasoning: bool = False
    """The prompt has already opened the reasoning."""
    calls: ToolSyntax | None = None
    tools: list[dict[str, Any]] = field(default_factory=list)
    many_calls: bool = True

    @property
    def literals(self) -> str:
        around = self.reasoning.opens + self.reasoning.closes + self.reasoning.answer if self.reasoning else ""
        return around + (self.calls.literals if self.calls else "")


class Reply:
    """Text that might be the start of a marker or a stop string is held back until that is settled."""

    def __init__(self, layout: Layout, stops: Sequence[str]) -> None:
        self.reasoning = ""
        self.content = ""
        self.stopped = False
        self._layout = layout
        self._stops = stops
        self._held = ""
        self._trim = self._reasoned = layout.starts_reasoning
        # Each state takes what it can from `_held`, and returns whether it moved to another.
        self._state: Callable[[], bool] = self._in_reasoning if layout.starts_reasoning else self._at_start

    def feed(self, text: str) -> None:
        self._held += text
        while self._state():
            pass

    def take(self) -> tuple[str, str]:
        """The reasoning and the content that are new since the last call."""
        new, self.reasoning, self.content = (self.reasoning, self.content), "", ""
        return new

    def finish(self, *, complete: bool) -> list[Call]:
        """Release what is held. A call that was cut short or is malformed stays text."""
        held, self._held = self._held, ""
        syntax = self._layout.calls if complete and self._state == self._in_calls else None
        if syntax and (calls := syntax.parse(held, self._layout.tools)):
            return calls if self._layout.many_calls else calls[:1]
        if self._state == self._in_reasoning:
            self.reasoning += held
        elif not self.stopped:
            self.content += held
        return []

    def _at_start(self) -> bool:
        layout, text = self._layout, self._held.lstrip()
        openers: dict[str, Callable[[], bool]] = {}
        if layout.reasoning and not self._reasoned:
            openers[layout.reasoning.opens] = self._in_reasoning
        if layout.reasoning and layout.reasoning.answer:
            openers[layout.reasoning.answer] = self._in_content
        if layout.calls:
            openers[layout.calls.marker] = self._in_calls
        for opener, state in openers.items():
            if text.startswith(opener):
                self._held = text if state == self._in_calls else text.removeprefix(opener)
                self._trim = self._reasoned = True
                return self._enter(state)
        return not any(opener.startswith(text) for opener in openers) and self._enter(self._in_content)

    def _in_reasoning(self) -> bool:
        assert self._layout.reasoning
        text, marker = self._take_until([self._layout.reasoning.closes])
        self.reasoning += text
        if marker:
            self._held, self._trim = self._held.removeprefix(marker), True
        return bool(marker) and self._enter(self._at_start)

    def _in_content(self) -> bool:
        calls = self._layout.calls
        text, marker = self._take_until([*self._stops, *([calls.marker] if calls and not calls.only_first else [])])
        self.content += text
        self.stopped = marker in self._stops
        return bool(marker) and not self.stopped and self._enter(self._in_calls)

    def _in_calls(self) -> bool:
        return False

    def _enter(self, state: Callable[[], bool]) -> bool:
        self._state = state
        return True

    def _take_until(self, markers: Sequence[str]) -> tuple[str, str]:
        """Take the text before the first marker, and say which it was if all of it is there."""
        if self._trim:
            self._held = self._held.lstrip()
            self._trim = not self._held
        held = self._held
        whole = [(place, marker) for marker in markers if (place := held.find(marker)) >= 0]
        place, marker = min(whole) if whole else (min(_beginnings(held, markers), default=len(held)), "")
        self._held = held[place:]
        return held[:place], marker


def _beginnings(text: str, markers: Sequence[str]) -> Iterable[int]:
    for marker in markers:
        for place in range(max(0, len(text) - len(marker) + 1), len(text)):
            if marker.startswith(text[place:]):
                yield place
