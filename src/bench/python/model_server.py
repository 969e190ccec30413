"""Serves a handler as model servers commonly do: FastAPI on uvicorn, one item in each request."""

from __future__ import annotations

import importlib
import json
import socket
import sys
import threading
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel

sys.path.insert(0, str(Path(__file__).parent / "handlers"))
handler = importlib.import_module(sys.argv[1])
app = FastAPI()


class Request(BaseModel):
    item: str


@app.post("/")  # type: ignore[untyped-decorator,unused-ignore]
async def predict(request: Request) -> str:
    """A coroutine, since FastAPI would hand a plain function to a thread, which is slower."""
    result: str = handler.transform_list([request.item])[0]
    return result


def main() -> None:
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(app, log_level="error", access_log=False, timeout_keep_alive=3600)
    threading.Thread(target=uvicorn.Server(config).run, args=([listener],), daemon=True).start()
    print(json.dumps({"port": listener.getsockname()[1]}), flush=True)
    sys.stdin.read()


main()
