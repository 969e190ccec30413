"""Fetches ``$JETSNAKE_URL`` into a file, and checks it against ``$JETSNAKE_SHA256`` if that is not empty."""

from __future__ import annotations

import base64
import hashlib
import http.client
import os
import sys
import time
from urllib.parse import unquote, urlsplit
from urllib.request import Request, urlopen

_SILENCE_SECONDS = 60
_REPORT_SECONDS = 2


def download(target: str) -> None:
    try:
        digest = _fetch(_request(os.environ["JETSNAKE_URL"]), target)
    except (ValueError, http.client.InvalidURL):
        sys.exit("the URL is malformed")  # The exception would quote it, secrets and all.
    except (OSError, http.client.HTTPException) as error:
        sys.exit(str(error))
    expected = os.environ["JETSNAKE_SHA256"]
    if expected and digest != expected:
        sys.exit(f"wrong checksum: the SHA-256 is {digest}, but {expected} was expected")
    os.chmod(target, 0o400)  # Other jobs get the same file.


def _request(url: str) -> Request:
    parts = urlsplit(url)
    credentials, _, host = parts.netloc.rpartition("@")
    request = Request(parts._replace(netloc=host).geturl())
    if credentials:
        pair = unquote(credentials if ":" in credentials else credentials + ":")
        request.add_unredirected_header("Authorization", "Basic " + base64.b64encode(pair.encode()).decode())
    return request


def _fetch(request: Request, target: str) -> str:
    digest = hashlib.sha256()
    reported = time.monotonic()
    with urlopen(request, timeout=_SILENCE_SECONDS) as response, open(target, "wb") as file:
        for chunk in iter(lambda: response.read(1 << 20), b""):
            digest.update(chunk)
            file.write(chunk)
            if time.monotonic() - reported > _REPORT_SECONDS:
                reported = time.monotonic()
                print(f"{file.tell() >> 20} MiB so far", flush=True)
        if response.length:
            raise OSError(f"the connection ended {response.length} bytes early")
    return digest.hexdigest()
