"""A sweep file: which models to try, and which values of their settings."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from pydantic import TypeAdapter, ValidationError

from deepform_dagster.errors import DeepformError
from deepform_dagster.tables.read import read_text
from deepform_dagster.workshop.recipe import settings_of

MOST_CHARACTERS = 100_000
_OPTIONS = {"trials": 10, "seed": 0, "metric": "five_fields"}
_WORDING = {int: "a whole number", float: "a number", bool: "true or false", str: "text"}


@dataclass(frozen=True)
class SearchSpace:
    models: dict[str, dict[str, BaseDistribution]]
    trials: int
    seed: int
    metric: str  # one of a report's scores


def read_search_space(path: Path) -> SearchSpace:
    text = read_text(path).replace("\N{NO-BREAK SPACE}", " ").expandtabs(4)
    try:
        if len(text) > MOST_CHARACTERS:
            raise ValueError(f"it is longer than {MOST_CHARACTERS:,} characters")
        # Scalars stay text until their setting's type is known: YAML itself misreads 1e-3 and 010.
        return _search_space(yaml.compose(text, yaml.BaseLoader))
    except (yaml.YAMLError, ValueError, RecursionError, DeepformError) as error:
        raise DeepformError(f"Cannot read {path}: {' '.join(str(error).split())}") from error


def _search_space(root: yaml.Node | None) -> SearchSpace:
    entries = _entries(root, "the file", [*_OPTIONS, "models"])
    options = _OPTIONS | {
        name: _value(node, name, _OPTIONS[name])
        for name, node in entries.items()
        if name in _OPTIONS
    }
    models = {}
    for model, node in _entries(entries.get("models"), "models").items():
        defaults = settings_of(model)
        models[model] = {
            name: _distribution(values, name, defaults[name])
            for name, values in _entries(node, model, list(defaults)).items()
        }
    space = SearchSpace(models, **options)  # type: ignore[arg-type]
    if not models or space.trials < 1 or not 0 <= space.seed < 2**32:
        raise ValueError("it needs a model under `models`, a trial or more, and a seed from 0")
    return space


def _distribution(node: yaml.Node, name: str, default: Any) -> BaseDistribution:
    """One value, a list to choose from, or a range."""
    if not isinstance(node, yaml.MappingNode):
        choices = node.value if isinstance(node, yaml.SequenceNode) else [node]
        if not choices:
            raise ValueError(f"{_line(node)}the list for {name} is empty")
        return CategoricalDistribution([_value(choice, name, default) for choice in choices])
    bounds = _entries(node, name, ["low", "high", "log"])
    if type(default) not in (int, float) or not {"low", "high"} <= bounds.keys():
        raise ValueError(f"{_line(node)}a range is for a number, and has a low and a high")
    low, high = (_value(bounds[end], name, default) for end in ("low", "high"))
    is_log = "log" in bounds and _value(bounds["log"], "log", False)
    if not low <= high or (is_log and low <= 0):
        raise ValueError(f"{_line(node)}{name} cannot range from {low} to {high}")
    return (IntDistribution if type(default) is int else FloatDistribution)(low, high, is_log)


def _entries(
    node: yaml.Node | None, name: str, known: list[str] | None = None
) -> dict[str, yaml.Node]:
    if node is None or node.value in ("", "null", "~"):
        return {}
    if not isinstance(node, yaml.MappingNode):
        raise ValueError(f"{_line(node)}{name} must hold lines of the form `name: value`")
    entries = {}
    for key_node, value in node.value:
        key = _value(key_node, "a name", "").lower()
        if known and key not in known:
            raise ValueError(f"{_line(key_node)}{name} has no {key!r}; it has {', '.join(known)}")
        if key in entries:
            raise ValueError(f"{_line(key_node)}{key} is given twice")
        entries[key] = value
    return entries


def _value(node: yaml.Node, name: str, default: Any) -> Any:
    text = node.value.strip() if isinstance(node, yaml.ScalarNode) else None
    try:
        return TypeAdapter(type(default)).validate_python(text)
    except ValidationError:
        given = "a collection" if text is None else repr(text)
        raise ValueError(
            f"{_line(node)}{name} takes {_WORDING[type(default)]}, not {given}"
        ) from None


def _line(node: yaml.Node) -> str:
    return f"line {node.start_mark.line + 1}: "
