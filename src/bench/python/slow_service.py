"""Answers each line in capitals after 20 ms, on loopback: ``slow_service.py PORT``. It ends with its standard input."""

import asyncio
import contextlib
import sys


async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.suppress(ConnectionError), contextlib.closing(writer):
        async for line in reader:
            await asyncio.sleep(0.02)
            writer.write(line.upper())


async def serve(port: int) -> None:
    await asyncio.start_server(answer, "127.0.0.1", port)
    print("{}", flush=True)
    await asyncio.get_running_loop().run_in_executor(None, sys.stdin.read)


if __name__ == "__main__":
    asyncio.run(serve(int(sys.argv[1])))
