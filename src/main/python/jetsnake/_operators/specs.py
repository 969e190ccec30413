"""What a Python program tells a stage's workers: the stage's steps, and the form in which items come and go."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Mapping


@dataclass
class StepSpec:
    """A step runs a pickled function, a project's handler, or one of ``builtins``, which may wrap a function."""

    kind: str
    name: str
    function: bytes | None = None
    handler: tuple[str, str] | None = None
    """The module, and the name in it."""
    builtin: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    arguments: bytes | None = None
    """The pickled arguments of a class's ``__init__``."""
    on_error: str | int = "fail"
    """Or "skip", or "keep" for ``try_map``, or the number of a side output."""
    columns: Mapping[Any, Any] | None = None
    """The types of the columns, if the step gets the program's own rows."""


@dataclass
class StageSpec:
    """The layout of a job sets where the stage stands in it, and the plan then adds the steps and the limits."""

    takes: str
    """One of the forms that ``inputs`` opens, or "state" for a keyed stage."""
    gives: str = "batches"
    """One of the forms that ``outputs`` makes."""
    is_stream: bool = False
    is_timed: bool = False
    from_program: bool = False
    """Whether the items are the program's own, which may share objects."""

    has_positions: bool = False
    """Whether the inputs say where they stand in the source's order."""
    keeps_positions: bool = False
    """Whether the outputs do."""
    passes_positions: bool = False
    """Whether each item takes its position through a shuffle."""
    restores_order: bool = False
    """Whether Java sorts the outputs by their positions."""
    keeps_metadata: bool = True
    """Whether a later stage needs the items' origins and times."""

    timed_after: int | None = None
    """The number of steps after which the items have their times, if more steps follow before the watermarks."""
    window: Mapping[str, Any] | None = None
    """The window that the stage combines its items for."""
    map: dict[str, Any] = field(default_factory=dict)
    """How entries are written to a map."""
    join: str | None = None
    """The id of the join whose matches the stage takes."""
    right_of: str | None = None
    """The id of the join whose right side the stage gives."""
    is_left_join: bool = False

    head: StepSpec | None = None
    """A step that reads the items, where the inputs only say what to read."""
    steps: list[StepSpec] = field(default_factory=list)
    interpreter: str = ""
    main: Mapping[str, Any] = field(default_factory=dict)
    """The classes of the program's ``__main__``."""
    sys_path: list[str] = field(default_factory=list)
    parameters: bytes = b""

    max_batch_size: int = 2**31
    inputs_per_envelope: int = 1
    """The most inputs whose outputs share an envelope."""
    max_envelope_bytes: int = 4 << 20
    alone: bool = False
    """Whether each output has an envelope of its own."""
    may_merge: bool = True
    """Whether the inputs of a call are neighbours, so that their outputs may be mixed."""

    items_file: str | None = field(default=None, init=False)
    """Set in the worker: the file that the head reads the program's items from."""
    stored_format: int | None = field(default=None, init=False)
    """Set in the worker, if an earlier release has stored the stage."""
