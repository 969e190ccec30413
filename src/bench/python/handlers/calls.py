"""Asks the slow service about each item, over 32 connections."""

from __future__ import annotations

import asyncio
import os

_CONNECTIONS = 32
_idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []
_loop = asyncio.new_event_loop()


async def transform_list(items: list[str]) -> list[str]:
    results, waiting = list(items), enumerate(items)

    async def drain() -> None:
        port = int(os.environ["BENCHMARK_SERVICE_PORT"])
        reader, writer = _idle.pop() if _idle else await asyncio.open_connection("127.0.0.1", port)
        for index, item in waiting:
            writer.write(item.encode() + b"\n")
            results[index] = (await reader.readline()).decode().strip()
        _idle.append((reader, writer))

    await asyncio.gather(*(drain() for _ in range(min(_CONNECTIONS, len(items)))))
    return results


def blocking(items: list[str]) -> list[str]:
    """For engines that cannot call a coroutine."""
    return _loop.run_until_complete(transform_list(items))
