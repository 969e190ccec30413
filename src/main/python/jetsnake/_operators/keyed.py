"""The handlers of a Python program's stateful stages. Each answers with what Java is to pass on.

Only a step of ours for a sink may follow the stateful one in its stage.
"""

from __future__ import annotations

import inspect
import math
from typing import Any, List, Mapping, Tuple

from jetsnake._codec.copies import copied, copies
from jetsnake._codec.errors import UsageError
from jetsnake._handler.current import context
from jetsnake._handler.items import per_item
from jetsnake._handler.outages import Fatal
from jetsnake._handler.state import Call, State, States, Timer
from jetsnake._handler.weights import weight_of_each
from jetsnake._operators import builtins, clock, description, inputs, parcels, windows
from jetsnake._operators.batch import NO_TAG, Batch
from jetsnake._operators.failures import Policy, located, shown
from jetsnake._operators.generators import PATIENCE, Feed
from jetsnake._operators.outputs import Outputs, aside
from jetsnake._operators.step import Step, handler_of
from jetsnake._operators.strays import Strays
from jetsnake._operators.writers import agreed
from jetsnake._state.aliases import has_alias
from jetsnake._state.functions import Functions
from jetsnake._worker import logs

LATE = "pythonLateRecords"

_WAITS_PER_TICK = 10
_TIME_FORM = "time form"

_Answer = Tuple[List[Any], List[Any]]
"""Rows, each with its tag, and what goes to the sinks for bad and late items."""


def handler_class(plan: Mapping[str, Any], targets: list[Any], module: object) -> type:
    """The module is that of a project's handler."""
    kinds = {"source": _Source, "window": _Windows, "fold": _Folding}
    base = kinds.get(plan["steps"][0]["kind"], _Stateful)
    return type("Steps", (base,), {"_plan": plan, "_step": plan["steps"][0], "_target": targets, "_module": [module]})


class _Keyed:
    _plan: Mapping[str, Any]
    _step: Mapping[str, Any]
    _target: list[Any]  # In lists, so that a function does not become a method.
    _module: list[Any]

    def __init__(self) -> None:
        # A call may have items that are no neighbours, so none shares a parcel.
        self._outputs = Outputs({**self._plan, "parcel_size": 1})
        self._later = [
            Step(1, step, target, self._plan) for step, target in zip(self._plan["steps"][1:], self._target[1:])
        ]
        self._policy = Policy(self._step, self._plan["max_failures"])
        self._jetsnake_has_close = False
        self._jetsnake_isolates = False
        """Whether the engine is to undo and halve a call that raises."""

    def _give(self, runs: list[list[Any]], tags: list[Any] | None, positions: list[Any] | None = None) -> list[Any]:
        """The answer for each run of outputs. There is a tag for each output."""
        batch = Batch.of_runs(runs, tags, positions or [None] * len(runs))
        for step in self._later:
            step(batch)
        return self._outputs(batch, weight_of_each(batch.items) if max(map(len, runs)) > 1 else 1)

    def _after_all(self) -> parcels.Position:
        return parcels.LAST if self._plan["has_positions"] else None

    def _letter(self, error: BaseException, item: Any, tag: Any) -> list[Any]:
        try:
            letter = self._policy.letter(error, item, tag)
        except UsageError as limit:
            raise Fatal(str(limit)) from None
        return [] if self._policy.side is None else [aside(self._policy.side, letter)]


class _Stateful(_Keyed):
    """The user's function of items and states."""

    def __init__(self) -> None:
        super().__init__()
        step = self._step
        self._handler = handler = handler_of(0, step, self._function(), self._plan)
        module = self._module[0]
        if step["options"].get("on_timer") is not None:
            module = _Beside(description.unpickled(step["options"]["on_timer"], "on_timer", self._plan), module)
        self._functions = functions = Functions(handler, module, step["name"], self._is_flat())
        if not (step["kind"].endswith("_batches") or step["handler"] is not None or handler.takes_batches):
            target = handler.target
            each = per_item(target.__call__ if inspect.ismethod(target.__call__) else target)
            functions.call = lambda items, states: handler.settle(each(items, states))
        self.STATE_VERSION, self.migrate = functions.version, functions.migrate and self._migrate
        self.DISTINCT_KEYS = functions.distinct_keys
        self.on_timers = self._on_timers if functions.has_timers else None
        self._jetsnake_has_close = handler.has_close
        self._jetsnake_isolates = self._policy.mode != "fail"
        self._strays = Strays()
        self._form: int | None = None

    def __call__(self, given: list[Any], states: States) -> list[list[Any]]:
        self._strays.check()
        opened = parcels.unpack_each(
            [parcels.pack(None, [inputs.sample_of(each, "")]) if type(each) is dict else each for each in given]
        )
        # The others only carry a position.
        real = [index for index, (_, items, _) in enumerate(opened) if items]
        items = [items[0] for _, items, _ in opened if items]
        tags = [tags[0] if tags else NO_TAG for _, items, tags in opened if items]
        context()._metrics.correct_items(len(real) - len(given))
        if tags and self._functions.has_timers:
            self._form_of_times(tags[0][3])
        results, letters = self._apply(items, tags, self._narrowed(states._call, real, tags), len(given) == 1)
        states._call.position = 0  # Our own results are bytes, which the engine need not search for parts of a state.
        tags = [tag for tag, own in zip(tags, results) for _ in own]
        if len(real) < len(given):
            found = dict(zip(real, results))
            results = [found.get(index, []) for index in range(len(given))]
        answers = self._give(results, tags, [position for position, _, _ in opened])
        answers[0] += letters
        return answers

    def close(self) -> None:
        self._handler.close()
        self._strays.check(at_end=True)

    def _function(self) -> Any:
        return self._target[0]

    def _is_flat(self) -> bool:
        return bool(self._step["kind"].startswith("flat_"))

    def _migrate(self, value: Any, version: int) -> Any:
        assert self._functions.migrate is not None
        return self._functions.settle(self._functions.migrate(value, version))

    def _form_of_times(self, seen: int | None) -> int | None:
        """A timer's outputs get that of the items, which after a restart this worker may not have seen."""
        if self._form is None and self._plan["is_timed"]:
            answer = agreed(_TIME_FORM, None if seen is None else str(seen))
            self._form = None if answer is None else int(answer)
        return self._form

    def _narrowed(self, whole: Call, real: list[int], tags: list[Any]) -> Call:
        """The call as the user's function sees it. In a bounded job, Jet does not know the items' times."""

        def moment(position: int) -> Any:
            return whole.moment(real[position])._replace(timestamp=tags[position][2] if is_timed else None)

        is_timed = self._plan["is_timed"]
        return Call(whole.stage, [whole.states[index] for index in real], moment, whole.repeats)

    def _apply(self, items: list[Any], tags: list[Any], call: Call, is_alone: bool) -> tuple[list[Any], list[Any]]:
        """Each item's outputs, and the dead letter of one that has failed alone."""
        if not items:
            return [], []
        functions, whole = self._functions, call.stage.call
        assert whole is not None
        before = copied(items[0]) if is_alone and self._jetsnake_isolates else None
        earlier = [(state, state.value) for state in dict.fromkeys(call.states)] if call.repeats else []
        call.stage.call = call
        try:
            results = list(functions.on_items(items, States(call)))
            for call.position, result in enumerate(results) if _has_error(results) else ():
                if _is_error(result):
                    raise result
            if call.repeats and call.position is None and has_alias(results, call, earlier, functions.flat):
                call.require_distinct_keys()
        except Exception as error:
            index = call.position if len(items) > 1 else 0
            if self._policy.takes(error) and is_alone:
                call.stage.undo(call.states)
                return [[]], self._letter(error, before, tags[0])
            if index is None:
                self._policy.blame_batch(error, len(items), items[0], tags[0])
            else:
                self._policy.blame_item(error, items[index], tags[index])
            raise
        finally:
            call.stage.call, whole.is_void = whole, call.is_void
        self._policy.succeeded()
        return list(map(list, results if functions.flat else zip(results))), []

    def _on_timers(self, timers: list[Timer], states: States) -> list[list[Any]]:
        try:
            results = self._functions.on_timers(timers, states)
            for error in filter(_is_error, results):
                raise error
        except Exception as error:
            if self._policy.takes(error) and len(timers) == 1:
                states._call.stage.undo(states)
                return [self._letter(error, {"key": states[0].key, "timer": timers[0].time}, NO_TAG)]
            index = 0 if len(timers) == 1 else states._call.position
            self._policy.blame(error, "a timer" + ("" if index is None else f" of the key {shown(states[index].key)}"))
            raise
        tags = []
        for timer, state, own in zip(timers, states, results):
            time = timer.time if timer.is_event_time else states._call.moment_of(state, exact=False).watermark
            tags += [(None, None, int(time) if math.isfinite(time) else 0, self._form_of_times(None))] * len(own)
        runs = [copies(list(own)) for own in results]
        return self._give(runs, tags, [self._after_all() if own else None for own in runs])


class _Beside:
    """A timer function that was given as an argument, in the place where a module would have it."""

    def __init__(self, on_timer: Any, module: object) -> None:
        vars(self).update(vars(module) if module is not None else {}, on_timer=on_timer)


class _Folding(_Stateful):
    """A fold without a window. It has a row for each item of a stream, and for each key of a bounded input."""

    def _function(self) -> Any:
        fold, is_stream = builtins.make("fold", self._target[0], {}), self._plan["is_stream"]

        class Folding:
            def __call__(self, item: Any, state: State) -> list[Any]:
                if state.value is None and not is_stream:
                    state.set_timer(0)
                state.value = [fold.function(fold.initial() if state.value is None else state.value[0], item)]
                return self.on_timer(None, state) if is_stream else []

            def on_timer(self, timer: Timer | None, state: State) -> list[Any]:
                return [{"key": state.key, "value": state.value[0]}]

        return Folding

    def _is_flat(self) -> bool:
        return True


class _Windows(_Keyed):
    """Adds parts to their key's windows. The key's one timer is for the window that ends first."""

    def __init__(self) -> None:
        super().__init__()
        self._window = self._step["options"]["window"]
        self._accumulator = builtins.make(self._step["builtin"], self._target[0], self._step["options"]["accumulator"])
        self._has_warned = False

    def __call__(self, given: list[bytes], states: States) -> list[list[Any]]:
        call, answers = states._call, []
        parts = [windows.Part(*items[0]) for _, items, _ in parcels.unpack_each(given)]
        context()._metrics.correct_items(sum(part.size for part in parts) - len(parts))
        for call.position, (part, state) in enumerate(zip(parts, states)):
            answers.append(self._add(part, state, call.moment(call.position).watermark))
        return self._answers(answers)

    def on_timers(self, timers: list[Timer], states: States) -> list[list[Any]]:
        call, answers = states._call, []
        for call.position, state in enumerate(states):
            opened, watermark = state.value, call.moment(call.position).watermark
            count = next((index for index, each in enumerate(opened) if each[1] > watermark), len(opened))
            answers.append(self._rows(state, opened[:count]))
            state.value = opened[count:] or None
            if state.value:
                state.set_timer(state.value[0][1], "end")
        return self._answers(answers)

    def _add(self, part: windows.Part, state: State, watermark: float) -> _Answer:
        window = self._window
        if windows.is_late(window, part, watermark):
            if part.pieces is None:
                return [], self._late(part, state)
            for single in windows.singles(window, part, self._accumulator):
                self._add(single, state, watermark)
            return [], []
        state.value = opened = state.value or []
        due = opened[0][1] if opened else None
        windows.add(window, opened, part, self._accumulator)
        if window["kind"] == "all" and window["is_stream"]:
            rows, letters = self._rows(state, opened)
            return [(row, part.first[1]) for row, _ in rows], letters
        if opened[0][1] != due:
            state.set_timer(opened[0][1], "end")
        return [], []

    def _answers(self, answers: list[_Answer]) -> list[list[Any]]:
        runs = [[row for row, _ in rows] for rows, _ in answers]
        given = self._give(runs, [tag for rows, _ in answers for _, tag in rows])
        return [own + letters for own, (_, letters) in zip(given, answers)]

    def _rows(self, state: State, closed: list[Any]) -> _Answer:
        letters: list[Any] = []

        def on_error(error: Exception, item: Any, own: Any) -> None:
            if not self._policy.takes(error):
                self._policy.blame_item(error, item, own)
                raise error
            letters.extend(self._letter(error, item, own))

        rows = []
        for each in closed:
            rows.append(windows.row_of(self._window, state.key, each, self._accumulator.finish(each[3], on_error)))
            self._policy.succeeded()
        return rows, letters

    def _late(self, part: windows.Part, state: State) -> list[Any]:
        late, (item, tag) = self._window["late"], part.first
        passed = clock.time_of(int(state.watermark), part.form)
        problem = f"has the time {clock.time_of(tag[2], part.form)}, and the watermark is at {passed}"
        if late == "fail":
            raise UsageError(f"the item {located(item, tag)} is late: it {problem}. Raise lag=, or give late= a sink")
        context()._metrics.add_own(LATE, part.size)
        if late != "drop":
            return [aside(late, item)]
        if not self._has_warned:
            self._has_warned = True
            logs.report(
                f"{self._step['name']} has dropped a late item of the key {shown(state.key)}: it {problem}. The "
                f"counter {LATE} has all such items. Raise lag=, or give late= a sink"
            )
        return []


class _Source(_Keyed):
    """A generator's stream. Its one key has the number of items, the position, and a timer that asks for more."""

    def __init__(self) -> None:
        super().__init__()
        self._feed: Feed | None = None
        self._count = self._waits = 0

    def __call__(self, given: list[Any], states: States) -> list[list[Any]]:
        context()._metrics.correct_items(-len(given))
        states._call.position = 0
        states[0].set_processing_timer(seconds=0, name="more")
        return [[] for _ in given]

    def on_timers(self, timers: list[Timer], states: States) -> list[list[Any]]:
        state = states[0]
        count, position = state.value or (0, None)
        if self._feed is None or self._count != count:  # It is new, or a call was undone.
            self.close()
            self._feed, self._count = Feed(self._target[0], copied(position)), count
        try:
            pairs = self._feed.take()
        except BaseException as error:
            self._feed = None
            self._policy.blame(error, f"the items after the position {shown(position)}")
            raise
        if pairs:
            self._count += len(pairs)
            state.value = self._count, pairs[-1][1]
        state.set_processing_timer(seconds=0, name="more")
        context()._metrics.correct_items(len(pairs))
        return self._give([[item for item, _ in pairs]], None) if pairs else [self._ticks()]

    def _ticks(self) -> list[Any]:
        """Tells Java's ``Watermarks`` for how long the generator has kept us waiting."""
        self._waits += 1
        is_due = self._step["options"]["ticks"] and self._waits % _WAITS_PER_TICK == 0
        return [["", round(self._waits * PATIENCE * 1000)]] if is_due else []

    def close(self) -> None:
        if self._feed is not None:
            self._feed.stop()


def _is_error(result: Any) -> bool:
    return isinstance(result, BaseException)


def _has_error(results: list[Any]) -> bool:
    return any(issubclass(kind, BaseException) for kind in set(map(type, results)))
