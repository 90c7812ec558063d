"""Long work on the page: it shows how far it has come, and can be cancelled."""

import time
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass

REDRAW_SECONDS = 0.7


@dataclass
class Job:
    total: float
    done: float = 0
    running: bool = True  # set it to False, from any handler, to cancel
    finished: bool = False

    @property
    def share(self) -> float:
        return self.done / self.total

    def follow(self, steps: Generator[float, None, None]) -> Iterator[None]:
        """Run steps that each say how much is done. Yields when the page should be drawn: first, at times, and last."""
        try:
            yield
            drawn_at = time.monotonic()
            with closing(steps):
                for self.done in steps:
                    if not self.running:
                        break
                    if time.monotonic() - drawn_at > REDRAW_SECONDS:
                        yield
                        drawn_at = time.monotonic()
                else:
                    self.finished = True
        finally:
            self.running = False
        yield
