"""Has what a program may pickle go under its public name, since a suspended job keeps its pickles across releases."""

from __future__ import annotations

from typing import Any, Callable, TypeVar

T = TypeVar("T")

_RECIPE = "_jetsnake_recipe"


def public(definition: T) -> T:
    definition.__module__ = "jetsnake"
    return definition


def made_by(decorator: str, options: dict[str, Any], function: Callable[..., Any], wrapper: T) -> T:
    """Notes how to make the wrapper again, so that a pickle needs none of its code."""
    setattr(wrapper, _RECIPE, (id(wrapper), decorator, options, function))
    return wrapper


def recipe_of(function: Any) -> tuple[str, dict[str, Any], Callable[..., Any]] | None:
    """A decorator's public name, its options, and what it was applied to."""
    owner, *recipe = vars(function).get(_RECIPE, [None])
    return tuple(recipe) if owner == id(function) else None  # functools.wraps copies it to the next wrapper.
