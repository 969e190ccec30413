"""The handlers that run a Python program's stateful functions and folds."""

from __future__ import annotations

import math
from typing import Any

from jetsnake._codec.copies import copied, copies
from jetsnake._handler.current import context
from jetsnake._handler.state import Call, Stage, State, States, Timer
from jetsnake._operators import builtins, description, inputs, parcels
from jetsnake._operators.batch import NO_TAG
from jetsnake._operators.failures import Policy, shown
from jetsnake._operators.keyed_base import KeyedHandler
from jetsnake._operators.keyed_source import SourceHandler
from jetsnake._operators.keyed_windows import WindowHandler
from jetsnake._operators.negotiation import agreed
from jetsnake._operators.specs import StageSpec
from jetsnake._operators.step_function import handler_of
from jetsnake._operators.strays import Strays
from jetsnake._state.functions import Functions

_TIME_FORM = "time form"


def handler_class(spec: StageSpec, targets: list[Any], module: object) -> type:
    """The module is that of a project's handler."""
    kinds = {"source": SourceHandler, "window": WindowHandler, "fold": _Folding}
    base = kinds.get(spec.steps[0].kind, _Stateful)
    return type("Steps", (base,), {"_spec": spec, "_step": spec.steps[0], "_target": targets, "_module": [module]})


class _Stateful(KeyedHandler):
    """The user's function of items and states."""

    def __init__(self) -> None:
        super().__init__()
        step = self._step
        self._handler = handler = handler_of(0, step, self._function(), self._spec)
        module = self._module[0]
        if step.options.get("on_timer") is not None:
            module = _Beside(description.unpickled(step.options["on_timer"], "on_timer", self._spec), module)
        takes_one = not step.kind.endswith("_batches") and step.handler is None
        self._functions = functions = Functions(handler, module, step.name, self._is_flat(), takes_one)
        self.STATE_VERSION, self.migrate = functions.version, functions.migrate and self._migrate
        self.DISTINCT_KEYS = functions.distinct_keys
        self.on_timers = self._on_timers if functions.has_timers else None
        self._jetsnake_has_close = handler.has_close
        self._jetsnake_isolates = self._policy.mode != "fail"
        self._strays = Strays()
        self._form: int | None = None

    def __call__(self, given: list[Any], states: States) -> list[list[Any]]:
        self._strays.check()
        Policy.runs_samples = type(given[0]) is dict
        soundness = states._call.stage.soundness
        opened = parcels.unpack_each(
            [parcels.pack(None, [inputs.sample_of(each, "")]) if type(each) is dict else each for each in given]
        )
        # The others only carry a position.
        real = [index for index, (_, items, _) in enumerate(opened) if items]
        items = [items[0] for _, items, _ in opened if items]
        tags = [tags[0] if tags else NO_TAG for _, items, tags in opened if items]
        context()._metrics.correct_items(len(real) - len(given))
        if soundness is not None and real[:1] != [0]:
            soundness.events += 1  # The first is no item, so it can neither show a success nor be an example.
        if tags and self._functions.has_timers:
            self._form_of_times(tags[0][3])
        results, letters = self._apply(items, tags, self._narrowed(states._call, real, tags), len(given) == 1)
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
        return self._step.kind.startswith("flat_")

    def _migrate(self, value: Any, version: int) -> Any:
        assert self._functions.migrate is not None
        return self._functions.settle(self._functions.migrate(value, version))

    def _form_of_times(self, seen: int | None) -> int | None:
        """A timer's outputs get that of the items, which after a restart this worker may not have seen."""
        if self._form is None and self._spec.is_timed:
            answer = agreed(_TIME_FORM, None if seen is None else str(seen))
            self._form = None if answer is None else int(answer)
        return self._form

    def _narrowed(self, whole: Call, real: list[int], tags: list[Any]) -> Call:
        """The call as the user's function sees it. In a bounded job, Jet does not know the items' times."""

        def moment(position: int) -> Any:
            return whole.moment(real[position])._replace(timestamp=tags[position][2] if is_timed else None)

        is_timed = self._spec.is_timed
        return Call(whole.stage, [whole.states[index] for index in real], moment, whole.repeats)

    def _apply(self, items: list[Any], tags: list[Any], call: Call, is_alone: bool) -> tuple[list[Any], list[Any]]:
        """Each item's outputs, and the dead letter of one that has failed alone."""
        if not items:
            return [], []
        functions, whole = self._functions, call.stage.call
        assert whole is not None
        before = copied(items[0]) if is_alone and self._jetsnake_isolates else None
        call.stage.call = call
        try:
            results = list(functions.on_items(items, States(call)))
            for call.position, result in enumerate(results) if _has_error(results) else ():
                if _is_error(result):
                    raise result
        except Exception as error:
            index = call.position if len(items) > 1 else 0
            if is_alone and self._blames(error, call.stage):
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

    def _blames(self, error: Exception, stage: Stage) -> bool:
        """Whether the one item or timer of a failed call is to become a dead letter."""
        if not self._policy.takes(error) or stage.soundness is None or stage.soundness.is_probing:
            return False
        stage.soundness.failed(error)
        stage.soundness.insist()
        self._policy.expect(stage.soundness.fruitless)
        return True

    def _on_timers(self, timers: list[Timer], states: States) -> list[list[Any]]:
        try:
            results = self._functions.on_timers(timers, states)
            for error in filter(_is_error, results):
                raise error
        except Exception as error:
            if len(timers) == 1 and self._blames(error, states._call.stage):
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
        fold, is_stream = builtins.make("fold", self._target[0], {}), self._spec.is_stream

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


def _is_error(result: Any) -> bool:
    return isinstance(result, BaseException)


def _has_error(results: list[Any]) -> bool:
    return any(issubclass(kind, BaseException) for kind in set(map(type, results)))
