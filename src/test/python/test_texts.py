"""Columns of text that stay in Arrow."""

import random

import pyarrow

from jetsnake._codec.columns import Columns, from_table
from jetsnake._codec.texts import Texts

LONG = [f"é{n}" for n in range(300)]


def columns(texts):
    return from_table(pyarrow.table({"text": pyarrow.array(texts, pyarrow.string())}))


def test_a_buffer_that_is_used_again_does_not_change_them():
    letters = bytearray(b"a" * 300)
    starts = pyarrow.array(range(301), pyarrow.int32()).buffers()[1]
    texts = Texts.of(pyarrow.StringArray.from_buffers(300, starts, pyarrow.py_buffer(letters)))
    letters[:] = b"b" * 300
    assert texts.tolist() == ["a"] * 300


def test_short_runs_before_and_after_a_long_one_leave_it_in_arrow():
    gathered = columns(["first"])
    assert gathered.extend(columns(LONG)) and gathered.extend(columns(["last"]))
    assert type(gathered.held["text"]) is Texts
    assert gathered.data == {"text": ["first", *LONG, "last"]}


def test_any_mix_of_runs_reads_as_a_list_would():
    dice = random.Random(0)
    for _ in range(100):
        runs = dice.choices([LONG, ["a"], [None], [1], ["\ud800"], [*LONG, None]], [8, 4, 1, 1, 1, 1], k=4)
        gathered, *others = (columns(run) if run is LONG else Columns(len(run), {"text": list(run)}) for run in runs)
        assert all(map(gathered.extend, others))
        rows = [{"text": text} for run in runs for text in run]
        start, end = sorted(dice.choices(range(len(rows)), k=2))
        assert gathered[start] == rows[start]
        assert list(gathered[start:end]) == rows[start:end]
        assert list(gathered) == rows
