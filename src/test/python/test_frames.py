import os
import pickle
import threading
from pathlib import Path

import pytest

from jetsnake._codec import frames

FIXTURES = Path(__file__).parents[1] / "resources" / "wire" / "strings.txt"


@pytest.fixture
def pipe():
    ends = os.pipe()
    yield ends
    os.close(ends[0])


@pytest.mark.parametrize("line", [line for line in FIXTURES.read_text().splitlines() if not line.startswith("#")])
def test_agrees_with_java_on_the_shared_fixtures(line, pipe):
    units, from_java, to_java = line.split()
    strings = [bytes.fromhex(text.strip("-")).decode("utf-16-be", "surrogatepass") for text in units.split(",")]
    os.write(pipe[1], bytes.fromhex(from_java))
    os.close(pipe[1])

    kind, payload = frames.Channel(*pipe).receive()

    assert (kind, pickle.loads(payload)) == (frames.BATCH, strings)
    assert b"".join(frames.encode(strings)).hex() == to_java


@pytest.mark.parametrize("buffer_size", [0, 8192])
def test_a_frame_of_more_chunks_than_one_write_takes_arrives_whole(pipe, buffer_size):
    channel = frames.Channel(*pipe, buffer_size=buffer_size)
    chunks = [b"%200d" % number for number in range(3000)]
    sender = threading.Thread(target=channel.send, args=(frames.RESULTS, chunks))
    sender.start()

    assert channel.receive() == (frames.RESULTS, b"".join(chunks))

    sender.join(10)
    os.close(pipe[1])


@pytest.mark.parametrize("length", [0, 3, 7])
def test_a_truncated_frame_is_a_disconnection(pipe, length):
    os.write(pipe[1], (frames.HEADER.pack(4, frames.BATCH) + b"abcd")[:length])
    os.close(pipe[1])

    with pytest.raises(frames.Disconnected):
        frames.Channel(*pipe).receive()
