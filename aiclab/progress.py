"""Batches for long computations, and a progress bar that appears only when one is slow."""

import time
from collections.abc import Iterable, Iterator, Sized

lazy from tqdm.auto import tqdm

DISPLAY_DELAY_SECONDS = 2.0


def track_progress[Item](items: Iterable[Item], label: str) -> Iterator[Item]:
    """Yield `items`, showing a bar once the loop has run for `DISPLAY_DELAY_SECONDS`."""
    start_time, remaining = time.monotonic(), iter(items)
    total = len(items) if isinstance(items, Sized) else None
    for done_count, item in enumerate(remaining, 1):
        yield item
        if time.monotonic() - start_time > DISPLAY_DELAY_SECONDS and done_count != total:
            yield from tqdm(remaining, label, total=total, initial=done_count, leave=False)


def split_batches(item_count: int, batch_size: int) -> list[slice]:
    """Split `item_count` items into slices of `batch_size`, which is raised to at least 1."""
    batch_size = max(1, batch_size)
    return [slice(start, start + batch_size) for start in range(0, item_count, batch_size)]
