"""How much work a server takes on."""

from dataclasses import dataclass, field

from quantgate_runtime import cpu, memory
from quantgate_runtime.errors import OverloadedError

MAX_INPUTS = 2048
MAX_BODY_MB = 16


@dataclass(frozen=True)
class Limits:
    threads: int = field(default_factory=cpu.usable_cores)
    max_inputs: int = MAX_INPUTS
    """Inputs in one request."""
    max_queue: int | None = None
    """Inputs accepted and not yet answered. Each engine has a default of its own."""
    max_body_mb: int = MAX_BODY_MB
    slots: int | None = None
    """Answers generated at once."""
    context: int | None = None
    cache: int | None = None
    """Tokens that all slots share, if that is more than one context."""
    memory: int = field(default_factory=memory.limit)

    @property
    def max_body_bytes(self) -> int:
        return self.max_body_mb << 20


class Capacity:
    """A bounded amount that requests hold while they run.

    Large requests may fill only three quarters, so that they cannot lock small ones out.
    Not thread-safe: it belongs to the event loop.
    """

    def __init__(self, total: int) -> None:
        self._total = total
        self.held = 0

    def admits(self, amount: int, *, already: int = 0) -> bool:
        """Whether a request that holds `already` may take `amount` more. One alone always may."""
        small = already + amount <= max(1, self._total // 128)
        return self.held == already or self.held + amount <= (self._total if small else self._total * 3 // 4)

    def check_room(self, amount: int) -> None:
        if not self.admits(amount):
            raise OverloadedError("The queue is full: retry shortly, or add replicas.")
