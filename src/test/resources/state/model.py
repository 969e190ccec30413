"""The handler of the model-based test. Java's ``Reference`` says the same in plain steps."""

import math
import os

import jetsnake

FLAT = os.environ["FLAT"] == "true"


def total_of(state):
    return state.value["total"] if isinstance(state.value, dict) else state.value or 0


def add(state, amount):
    """Even totals are changed in place, and odd ones are plain numbers."""
    total = total_of(state) + amount
    if total % 2:
        state.value = total
    elif isinstance(state.value, dict):
        state.value["total"] = total
    else:
        state.value = {"total": total}
    return total


def poison(action):
    if action == "raise":
        raise ValueError(action)
    if action == "crash":
        os._exit(1)
    return {"mistyped": 7, "unpicklable": object()}.get(action)


def handle(item, state, timestamp):
    _, amount, action, name, _is_late = item
    total = add(state, amount)
    state.set_timer(timestamp + 20, "gap")
    if action == "timer":
        state.set_timer(timestamp + amount, name)
    elif action == "later":
        state.set_processing_timer(seconds=0.004, name="later")
    elif action == "cancel":
        state.cancel_timer("gap")
    elif action == "clear":
        state.clear()
    output = poison(action) or f"{state.key} {total} {len(state.timers)}"
    return [output] * (1 + amount % 2) if FLAT else output


def on_list(items, states):
    return list(map(handle, items, states, states.timestamps))


@jetsnake.per_item
def on_item(item, state):
    return handle(item, state, state.timestamp)


def on_timer(timer, state):
    total = add(state, 1000)
    if timer.name == "gap" and total % 3 == 0:
        state.value = None
    if timer.name is None and total % 50 != 0 and state.watermark < math.inf:
        add(state, 1)
        state.set_timer(timer.time + 1)
    return [poison(timer.name) or f"{state.key} {timer.name} {total}"]
