"""Calls the function of one step of a Python program, and finds the items that it fails on."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import partial
from itertools import chain, compress, islice
from types import AsyncGeneratorType, GeneratorType
from typing import Any, Callable, NamedTuple

from jetsnake._codec.columns import Columns, as_sequence
from jetsnake._codec.copies import copied, copies
from jetsnake._codec.errors import UsageError
from jetsnake._handler import results
from jetsnake._handler.calling import Handler
from jetsnake._handler.contexts import WORKER_VARIABLE
from jetsnake._handler.items import per_item
from jetsnake._handler.outages import CULPRIT, Fatal, refuse_used_up, repeating, repeating_each, unless_outage
from jetsnake._handler.soundness import Soundness
from jetsnake._handler.weights import drain, drain_async
from jetsnake._operators import builtins, description
from jetsnake._operators.batch import Batch
from jetsnake._operators.failures import Rejected, StepPolicy
from jetsnake._operators.specs import StageSpec, StepSpec
from jetsnake._worker import logs
from jetsnake._worker.imports import Imports


class Signature(NamedTuple):
    """What a kind of step expects of its function."""

    takes_batches: bool = False
    """If not, a decorator may still have it take them. It then has a result for each item."""
    flattens: bool = False
    """Whether a result is an iterable of outputs."""
    is_sink: bool = False
    """Whether it is called for its effect alone."""


def handler_of(index: int, step: StepSpec, target: Any, stage: StageSpec, any_length: bool = False) -> Handler:
    arguments = step.arguments and description.unpickled(step.arguments, step.name, stage)
    if arguments and not isinstance(target, type):
        raise UsageError(f"args= and kwargs= are for a class's __init__, and {step.name} is no class")
    return Handler(target, step.options.get("scope", index), step.columns, arguments, any_length)


class StepFunction:
    """A ``Retry`` repeats this step's call alone, and not those of the steps that it is fused with."""

    def __init__(self, index: int, step: StepSpec, target: Any, stage: StageSpec, signature: Signature) -> None:
        self._name, self._is_sink = step.name, signature.is_sink
        self._max_batch_size, self._may_merge = stage.max_batch_size, stage.may_merge
        self._any_length = signature.takes_batches and (signature.flattens or signature.is_sink)
        self._flattens_each = signature.flattens and not signature.takes_batches
        self._is_builtin = step.builtin is not None
        if step.builtin is not None:
            target = builtins.make(step.builtin, target, step.options)
        self.handler = handler_of(index, step, target, stage, self._any_length)
        self._close: Callable[[], None] = self.handler.close
        self.has_close = self.handler.has_close
        if self._is_builtin and hasattr(target, "close"):
            self._close, self.has_close = target.close, True
        self.policy = StepPolicy(index, step)
        # That way does the work in another order, and may repeat it, which the user's code must not see.
        self._of_all = getattr(target, "of_all", None) if self._is_builtin and step.function is None else None
        self.takes_batches = signature.takes_batches or step.handler is not None or self.handler.takes_batches
        self.takes_columns = hasattr(target, "takes_columns")
        if self.policy.mode != "fail" and (not self._is_builtin or step.function is not None):
            self.policy.soundness = Soundness(self._probe, f"{os.environ.get(WORKER_VARIABLE)}.doubts.{index}")
        self._part = index, stage
        self._understudy: Any = None
        self._is_broken = False

    def close(self) -> None:
        close, self._close = self._close, lambda: None
        try:
            self._dismiss_understudy()
        finally:
            close()

    def values_of(self, batch: Batch) -> list[Any]:
        """What the function makes of each item, or its ``Rejected``. A new process decides where this one cannot."""
        if self._is_broken:
            return [value for run in self._runs(batch) for value in self._ask(batch.items[run.start : run.stop])]
        values, are_sure = self.values_here(batch)
        if are_sure:
            if values and type(values[-1]) is not Rejected:
                self._dismiss_understudy()
            return values
        for index in [index for index, value in enumerate(values) if type(value) is Rejected]:
            [values[index]] = self._ask([batch.items[index]])
            if type(values[index]) is not Rejected and not self._is_broken:
                self._is_broken = True
                logs.report(f"an error has left {self._name} broken in its worker, so it goes on in a new process")
        return values

    def values_here(self, batch: Batch) -> tuple[list[Any], bool]:
        """The same in this process, and whether the failures are known to be their items' own."""
        soundness = self.policy.soundness
        if soundness is None:
            return self._of_batches(batch) if self.takes_batches else self._of_each(batch), True
        soundness.begin()
        if self.takes_batches:
            values = self._of_batches(batch)
        else:
            values = self._of_each(batch)
            if not self._review(values) and values:
                soundness.succeeded()
        if soundness.wants_example and not self._is_sink:  # That would have its effect again.
            for item in islice(compress(batch.items, (type(value) is not Rejected for value in values)), 1):
                soundness.keep_example(item)
        if Rejected not in set(map(type, values)) or soundness.confirm():
            return values, True
        soundness.hand_over()
        return values, False

    def each(self, function: Callable[[Any], Any], values: list[Any], batch: Batch) -> list[Any]:
        """For a function of ours, which neither changes its item nor shares its results."""
        outputs: list[Any] = []
        while len(outputs) < len(values):
            try:
                for value in values[len(outputs) :]:
                    outputs.append(value if type(value) is Rejected else function(value))
            except Exception as error:
                if not self.policy.takes(error):
                    self.policy.blame_item(error, batch.items[len(outputs)], batch.metadata_of(len(outputs)))
                    raise
                outputs.append(Rejected(error))
        return outputs

    def _ask(self, items: list[Any]) -> list[Any]:
        if self._understudy is None:
            with Imports.current.standard_library_first():
                from jetsnake._operators.understudy import Understudy
            self._understudy = Understudy(*self._part)
        return self._understudy.values_of(items)  # type: ignore[no-any-return]

    def _review(self, values: list[Any]) -> bool:
        """Has the failures among them noted, and returns whether there are any."""
        if self.policy.soundness is None or Rejected not in set(map(type, values)):
            return False
        self.policy.soundness.review([value.error if type(value) is Rejected else None for value in values])
        return True

    def _probe(self, item: Any) -> None:
        alone = Batch.of(None, [item], None)
        [value] = self._of_batch(alone, 0, 1) if self.takes_batches else self._of_each(alone)
        if type(value) is Rejected:
            raise value.error

    def _dismiss_understudy(self) -> None:
        understudy, self._understudy = self._understudy, None
        if understudy is not None:
            understudy.close()

    def _runs(self, batch: Batch) -> list[range]:
        mixes_outputs = self._any_length and not self._is_sink
        return batch.runs(self._may_merge) if mixes_outputs else [range(len(batch.items))]

    def _of_batches(self, batch: Batch) -> list[Any]:
        pieces: list[Any] = []

        def attempt(part: range) -> None:
            try:
                pieces.append(repeating(partial(self._of_batch, batch, part.start, part.stop)))
            except BaseException as error:
                if not self.policy.takes(error) and CULPRIT not in error.__dict__:
                    self.policy.blame_batch(error, len(part), batch.items[part.start], batch.metadata_of(part.start))
                raise
            self._review(pieces[-1])

        is_one_table = isinstance(batch.items, Columns) and len(batch.items) <= self._max_batch_size
        for run in [range(len(batch.items))] if is_one_table else self._runs(batch):
            for start in run[:: self._max_batch_size]:
                part = range(start, min(start + self._max_batch_size, run.stop))
                self.policy.isolate(part, attempt, lambda _, error: pieces.append([Rejected(error)]))
        return pieces[0] if is_one_table and len(pieces) == 1 else list(chain.from_iterable(pieces))

    def _of_batch(self, batch: Batch, start: int, end: int) -> list[Any]:
        items, count = batch.items[start:end], end - start
        given = items if self.policy.mode == "fail" else copies(items)
        try:
            returned = self.handler.process(given)
            if self._any_length and self._is_sink:
                self._refuse_generators([returned])
            if self._any_length:
                return [[] if self._is_sink else self._flattened(returned), *[[]] * (count - 1)]
            if self._is_sink and returned is None:
                return items
            values = results.as_list(as_sequence(returned), count, self._name)
            if isinstance(values, Columns) and isinstance(items, Columns) and values.held:
                return values.widened(copies)
            values = copies(values)
        except Exception as error:
            refuse_used_up(error, batch.items[start:end])
            seen, index = error.__dict__.pop(CULPRIT, (None, 0))
            if seen is given:
                error.__dict__[CULPRIT] = batch.items, start + index
            raise
        if results.has_exceptions(values):
            results.raise_outage_among(values)
            for index, value in enumerate(values):
                if isinstance(value, BaseException):
                    if not self.policy.takes(value):
                        value.__dict__[CULPRIT] = batch.items, start + index
                        raise value
                    values[index] = Rejected(value)
        return list(map(self._flattened, values)) if self._flattens_each else values

    def _of_each(self, batch: Batch) -> list[Any]:
        function = self.handler.target
        if self._is_builtin:
            return at_once(self._of_all, batch.items) or self.each(function, batch.items, batch)

        def flat(item: Any) -> Any:  # A generator's body runs only as it is read, and may raise Retry then.
            value = unless_outage(function(item))
            return value if hasattr(value, "__await__") else self._flattened(value)

        call = flat if self._flattens_each else function
        values = repeating_each(call if self.policy.mode == "fail" else partial(self._attempt, call), batch.items)
        if any(hasattr(kind, "__await__") for kind in set(map(type, values))):
            values = self._awaited(batch.items, values)
        if self._is_sink:
            self._refuse_generators(values)
        return values

    def _refuse_generators(self, values: list[Any]) -> None:
        if not {GeneratorType, AsyncGeneratorType}.isdisjoint(map(type, values)):
            raise Fatal(f"{self._name} has returned a generator, which nobody would run. Take its yield out")

    def _attempt(self, function: Callable[[Any], Any], item: Any) -> Any:
        try:
            return function(copied(item))  # A bad item is set aside as it came.
        except Exception as error:
            if not self.policy.takes(error):
                raise
            return Rejected(error)

    def _awaited(self, items: list[Any], values: list[Any]) -> list[Any]:
        unawaited = dict(enumerate(values))

        async def awaited(index: int) -> Any:
            try:
                value = unawaited.pop(index) if index in unawaited else self.handler.target(copied(items[index]))
                value = await value if hasattr(value, "__await__") else value
                if self._flattens_each and isinstance(value, AsyncGeneratorType):
                    value = await drain_async(value, self._name)
                return self._flattened(value) if self._flattens_each else value
            except Exception as error:
                if self.policy.takes(error):
                    return Rejected(error)
                error.__dict__[CULPRIT] = items, index
                raise

        return self.handler.settle(per_item(awaited)(range(len(items))))  # type: ignore[no-any-return]

    def _flattened(self, value: Any) -> Any:
        if type(value) is Rejected:
            return value
        outputs = value if type(value) is list else self._listed(value)
        for output in outputs:
            if isinstance(output, BaseException):
                unless_outage(output)
        return outputs

    def _listed(self, value: Any) -> list[Any]:
        if isinstance(value, AsyncGeneratorType):
            value = drain_async(value, self._name)
        value = as_sequence(self.handler.settle(value))
        if isinstance(value, (str, bytes, Mapping)) or not hasattr(value, "__iter__"):
            raise UsageError(
                f"{self._name} returned {results.type_name(value)}. It must return an iterable of outputs, "
                "such as [] to drop the item or [output] to keep one"
            )
        return value if type(value) is list else drain(value, self._name)


def at_once(of_all: Callable[[list[Any]], list[Any] | None] | None, values: list[Any]) -> list[Any] | None:
    """A quicker way for the usual values. None if there is another among them, which the way for one then meets."""
    try:
        return None if of_all is None else of_all(values)
    except Exception as error:
        unless_outage(error)
        return None
