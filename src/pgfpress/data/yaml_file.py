"""Read a YAML file of settings with PyYAML, within the limits for settings."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from yaml import events
from yaml.constructor import ConstructorError
from yaml.reader import Reader

from pgfpress import limits
from pgfpress.decoding import excerpt, given_twice, read_small, too_deep
from pgfpress.errors import PressError

_TAG = "tag:yaml.org,2002:"
_MOST_VALUES = limits.SETTINGS_BYTES // 2  # what the largest file could hold without aliases
# PyYAML follows YAML 1.1, in which 1e-3 is text, 010 is eight and 1:30 is ninety.
_AS_IT_SEEMS = re.compile(
    r"""(?P<int> [-+]?\d+ )
    | (?P<float> [-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)? )
    | (?P<str> = | [-+]?0\d*_[\d_]* | [-+]?[\d_]+(:\d+)+(\.[\d_]*)? )""",
    re.VERBOSE | re.ASCII,
)


class _Loader(yaml.CSafeLoader):
    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        is_unquoted = kind is yaml.ScalarNode and implicit[0]
        found = _AS_IT_SEEMS.fullmatch(value) if is_unquoted else None
        return f"{_TAG}{found.lastgroup}" if found else super().resolve(kind, value, implicit)

    def construct_object(self, node: Any, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError) as error:  # such as the date 2026-13-01
            raise ConstructorError(None, None, str(error), node.start_mark) from error

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        """A list is no key in Python, so it becomes a tuple."""
        if isinstance(node, yaml.MappingNode):
            for key, _ in node.value:
                if isinstance(key, yaml.SequenceNode):
                    key.tag = "!key"
        return super().construct_mapping(node, deep)

    def as_integer(self, node: Any) -> int:
        is_decimal = node.value.lstrip("+-").isdigit()
        return int(node.value) if is_decimal else int(self.construct_yaml_int(node))

    def as_tuple(self, node: Any) -> tuple[Any, ...]:
        return tuple(self.construct_sequence(node))

    def as_plain_data(self, _name: str, node: Any) -> object:
        """yaml.dump tags tuples, paths and the like. Nothing that a tag names is run."""
        if isinstance(node, yaml.MappingNode):
            return self.construct_mapping(node)
        return self.construct_sequence(node) if isinstance(node, yaml.SequenceNode) else node.value


_Loader.add_constructor(f"{_TAG}int", _Loader.as_integer)
_Loader.add_constructor("!key", _Loader.as_tuple)
_Loader.add_multi_constructor(f"{_TAG}python/", _Loader.as_plain_data)


def read_yaml(path: Path) -> object:
    # Text pasted from a web page is indented with no-break spaces, which YAML takes for letters.
    text = re.sub(r"(?m)^[ \xa0]+|:\xa0", lambda m: m[0].replace("\xa0", " "), read_small(path))
    try:
        _check(yaml.parse(text, _Loader), path)
        documents = [values for values in yaml.load_all(text, _Loader) if values is not None]
    except yaml.YAMLError as error:
        raise _invalid(error, text, path) from error
    if len(documents) > 1:
        raise PressError("holds more than one YAML document", "Remove the `---`.", file=path)
    return documents[0] if documents else None


def _invalid(error: yaml.YAMLError, text: str, path: Path) -> PressError:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        problem, line = error.problem, error.problem_mark.line + 1
        if error.context_mark and error.context_mark.line + 1 != line:
            problem = f"{problem} ({error.context} from line {error.context_mark.line + 1})"
    else:
        problem = "it holds a control character"
        found = Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, found.start() if found else 0) + 1
    remedy = "Indent with spaces, not tabs, and put quotes round text that holds : or #."
    cause = f"is not valid YAML: {problem}{excerpt(text, line)}"
    return PressError(cause, remedy, file=path, line=line)


@dataclass
class _Extent:
    """How large a value is once its aliases are expanded."""

    anchor: str | None = None
    keys: set[str] | None = None  # for a mapping, those seen so far
    children: int = 0
    values: int = 1
    depth: int = 0


def _check(parsed: Iterable[Any], path: Path) -> None:
    """Refuse repeated keys, deep nesting and alias bombs before anything is built from them."""
    stack, anchors = [_Extent()], dict[str | None, _Extent]()
    for event in parsed:
        line = event.start_mark.line + 1
        if isinstance(event, events.CollectionStartEvent):
            is_mapping = isinstance(event, events.MappingStartEvent)
            stack.append(_Extent(event.anchor, set() if is_mapping else None, depth=1))
            # Until it closes, an alias to it is a loop.
            anchors[event.anchor] = _Extent(depth=limits.SETTINGS_NESTING + 1)
            if len(stack) - 1 > limits.SETTINGS_NESTING:
                raise too_deep(path, line)
            continue
        if isinstance(event, events.CollectionEndEvent):
            done = stack.pop()
            anchors[done.anchor] = done
        elif isinstance(event, events.AliasEvent):
            done = anchors.get(event.anchor, _Extent())
        elif isinstance(event, events.ScalarEvent):
            done = anchors[event.anchor] = _Extent()
            _check_key(stack[-1], event.value, path, line)
        else:
            continue
        _add(stack, done, path, line)


def _check_key(parent: _Extent, key: str, path: Path, line: int) -> None:
    if parent.keys is not None and parent.children % 2 == 0 and key != "<<":
        if key in parent.keys:
            raise given_twice(key, path, line)
        parent.keys.add(key)


def _add(stack: list[_Extent], child: _Extent, path: Path, line: int) -> None:
    parent = stack[-1]
    parent.children += 1
    parent.values += child.values
    parent.depth = max(parent.depth, child.depth + 1)
    if len(stack) - 1 + child.depth > limits.SETTINGS_NESTING:
        raise too_deep(path, line)
    if parent.values > _MOST_VALUES:
        cause = f"has aliases that expand beyond the limit of {_MOST_VALUES:,} values"
        raise PressError(cause, "Keep bulk data in a table.", file=path, line=line)
