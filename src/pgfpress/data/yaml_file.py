"""YAML as people mean it: 1e-3 is a number, 010 is ten, and a key is given once."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml
from yaml.constructor import ConstructorError

from pgfpress import limits
from pgfpress.decoding import excerpt, read_small, too_deep
from pgfpress.errors import PressError

if TYPE_CHECKING or not yaml.__with_libyaml__:
    from yaml import SafeLoader
else:
    from yaml import CSafeLoader as SafeLoader

_TAG = "tag:yaml.org,2002:"
_MOST_VALUES = limits.SETTINGS_BYTES // 2  # what the largest file could hold without aliases
_DECIMAL = re.compile(r"[-+]?\d+$")
_FLOAT = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$")


class _Loader(SafeLoader):
    def resolve(self, kind: type, value: str | None, implicit: Any) -> Any:
        if kind is yaml.ScalarNode and implicit[0] and value:
            if _DECIMAL.match(value):
                return f"{_TAG}int"
            if _FLOAT.match(value):
                return f"{_TAG}float"
            if value == "=" or re.fullmatch(r"[-+]?\d[\d_.]*:[\d:.]+", value):
                return f"{_TAG}str"  # YAML 1.1 reads 1:30 in base 60
        return super().resolve(kind, value, implicit)

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            if node.tag == f"{_TAG}int" and _DECIMAL.match(str(node.value)):
                return int(node.value)
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError) as error:  # such as the date 2026-13-01
            raise ConstructorError(None, None, str(error), node.start_mark) from error


def _as_plain_data(loader: _Loader, _name: str, node: yaml.Node) -> object:
    """yaml.dump tags tuples, paths and the like. Nothing that a tag names is imported or run."""
    if isinstance(node, yaml.MappingNode):
        return loader.construct_mapping(node)
    return loader.construct_sequence(node) if isinstance(node, yaml.SequenceNode) else node.value


_Loader.add_multi_constructor(f"{_TAG}python/", _as_plain_data)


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
        found = yaml.reader.Reader.NON_PRINTABLE.search(text)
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


def _check(events: Iterator[Any], path: Path) -> None:
    """Refuse repeated keys, deep nesting and alias bombs before anything is built from them."""
    stack, anchors = [_Extent()], dict[str | None, _Extent]()
    for event in events:
        line = event.start_mark.line + 1
        if isinstance(event, yaml.CollectionStartEvent):
            is_mapping = isinstance(event, yaml.MappingStartEvent)
            stack.append(_Extent(event.anchor, set() if is_mapping else None, depth=1))
            # Until it closes, an alias to it is a loop.
            anchors[event.anchor] = _Extent(depth=limits.SETTINGS_NESTING + 1)
            if len(stack) - 1 > limits.SETTINGS_NESTING:
                raise too_deep(path, line)
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            done = stack.pop()
            anchors[done.anchor] = done
        elif isinstance(event, yaml.AliasEvent):
            done = anchors.get(event.anchor, _Extent())
        elif isinstance(event, yaml.ScalarEvent):
            done = anchors[event.anchor] = _Extent()
            _check_key(stack[-1], event.value, path, line)
        else:
            continue
        _add(stack, done, path, line)


def _check_key(parent: _Extent, key: str, path: Path, line: int) -> None:
    if parent.keys is not None and parent.children % 2 == 0 and key != "<<":
        if key in parent.keys:
            raise PressError(f"`{key}` is given twice", "Remove one of them.", file=path, line=line)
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
