"""Every public name has an example, and that runs."""

import datetime
import doctest
import inspect
import itertools
import pathlib

import pytest

import jetsnake
import jetsnake.testing

MODULES = jetsnake, jetsnake.agg, jetsnake.sinks, jetsnake.testing
WITH_METHODS = jetsnake.Jet, jetsnake.Stage, jetsnake.KeyedStage, jetsnake.Job, jetsnake.Context


def public_names():
    found = {f"{module.__name__}.{name}": getattr(module, name) for module in MODULES for name in module.__all__}
    for kind in WITH_METHODS:
        for name, member in inspect.getmembers(kind, lambda each: inspect.isfunction(each) or type(each) is property):
            found.update({} if name.startswith("_") else {f"{kind.__name__}.{name}": member})
    return {name: value for name, value in found.items() if not inspect.ismodule(value)}


def is_slow(value):
    return "servers" in (value.__doc__ or "") or "jetsnake.connect(" in (value.__doc__ or "")


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * is_slow(value)) for name, value in public_names().items()]
)
def test_the_example_of(name, jet, tmp_path, monkeypatch, request):
    text = public_names()[name].__doc__ or ""
    names = {"jetsnake": jetsnake, "jet": jet, "pathlib": pathlib, "datetime": datetime, "itertools": itertools}
    if "servers" in text:
        names["servers"] = request.getfixturevalue("broker").address
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(text, {**names, "__name__": "__main__"}, name, name, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert outcome.attempted > 0
    assert outcome.failed == 0
