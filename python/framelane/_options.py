"""From keywords to the options of a run. The table of options says which there are."""

import difflib
import os
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import TypeAlias

from framelane._load import native

Name: TypeAlias = str | os.PathLike[str]
Names: TypeAlias = Name | Sequence[Name]
Value: TypeAlias = bool | float | Name | Sequence[float] | Sequence[str]
Table: TypeAlias = Mapping[str, Value] | Sequence[str] | str
Arguments: TypeAlias = list[tuple[str, bytes]]


def text_of(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, list | tuple | set | frozenset):
        # A space parts the members, so a class of two words is written with `_`.
        return " ".join(each.replace(" ", "_") if isinstance(each, str) else text_of(each) for each in value)
    if value is None:
        raise TypeError("None is no value here")
    if hasattr(value, "tolist"):
        return text_of(value.tolist())
    return os.fsdecode(value) if isinstance(value, os.PathLike | bytes) else str(value)


def _texts_of(value: object) -> Iterator[str]:
    if isinstance(value, Mapping):
        yield from (f"{key}={text_of(each)}" for key, each in value.items())
    elif isinstance(value, list | tuple) and value and all(hasattr(each, "__index__") for each in value):
        yield "x".join(map(str, value))
    elif isinstance(value, list | tuple):
        yield from (text for each in value for text in _texts_of(each))
    elif value is not None and (text := text_of(value)):
        yield text


def _is_given(value: object, kind: str | None) -> bool:
    """False leaves an option out, except where it is the choice `off`."""
    return bool(value) if kind == "flag" else value is not False or kind == "choice"


def arguments_of(frontend: str, keywords: Mapping[str, object], **given: object) -> Arguments:
    """Only `keywords` come unchecked from the caller, and have to be those that the class `frontend` takes."""
    kinds = native.keywords_of(frontend)
    for name in keywords:
        if name not in kinds:
            hint = "".join(f"; did you mean '{near}'?" for near in difflib.get_close_matches(name, kinds, 1))
            raise TypeError(f"unexpected keyword argument '{name}'{hint}")
        if kinds[name] == "flag" and keywords[name] not in (True, False, None):
            raise TypeError(f"{name} takes True or False")
    wanted = {name: value for name, value in {**keywords, **given}.items() if _is_given(value, kinds.get(name))}
    arguments = [(name, os.fsencode(text)) for name, value in wanted.items() for text in _texts_of(value)]
    if any(b"\0" in text for _, text in arguments):
        raise ValueError("embedded null byte")
    return arguments
