"""Objects as `kubectl get -o json` and `-o yaml` print the items of a List, quickly."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, TextIO

# A string may hold `%(name)s`, to be filled in after printing. A TIME or VERSION needs quotes.
TIME, VERSION = "%(time)s", "%(version)s"
PLAIN = re.compile(r"(?:[\w/]|--|%\()(?:[\w./@=+,()%-]|:(?=\S)| (?=\w))*")
NOT_A_STRING = re.compile(r"[\d_.e]+|\d{4}-\d\d-\d\dT.*|true|false|yes|no|on|off|null|y|n")


def json_item(item: object) -> str:
    indent = " " * 8
    return indent + json.dumps(item, indent=4, sort_keys=True).replace("\n", "\n" + indent)


@cache
def yaml_string(text: str) -> str:
    plain = PLAIN.fullmatch(text) and not NOT_A_STRING.fullmatch(text.lower())
    return text if plain and text not in (TIME, VERSION) else json.dumps(text)


def yaml_block(value: Any, indent: str) -> str:
    """The first line comes without its indent, so that it can follow a dash."""
    if isinstance(value, str):
        return yaml_string(value)
    if not value or not isinstance(value, dict | list):
        return json.dumps(value)
    if isinstance(value, list):
        return f"\n{indent}".join("- " + yaml_block(item, indent + "  ") for item in value)
    lines = []
    for key, item in sorted(value.items()):
        inner = indent if isinstance(item, list) else indent + "  "
        if isinstance(item, str) and item.endswith("\n"):
            lines.append(f"{key}: |\n{inner}{item[:-1]}")
        else:
            gap = f"\n{inner}" if item and isinstance(item, dict | list) else " "
            lines.append(f"{key}:{gap}{yaml_block(item, inner)}")
    return f"\n{indent}".join(lines)


@dataclass(frozen=True)
class Format:
    item: Callable[[object], str]
    head: str
    between: str
    tail: str

    def write(self, items: Iterable[str], out: TextIO) -> None:
        out.write(self.head)
        out.writelines(self.between + item if index else item for index, item in enumerate(items))
        out.write(self.tail)


FORMATS = {
    "json": Format(
        json_item,
        head='{\n    "apiVersion": "v1",\n    "items": [\n',
        between=",\n",
        tail='\n    ],\n    "kind": "List",\n'
        '    "metadata": {\n        "resourceVersion": ""\n    }\n}\n',
    ),
    "yaml": Format(
        lambda item: yaml_block([item], ""),
        head="apiVersion: v1\nitems:\n",
        between="\n",
        tail='\nkind: List\nmetadata:\n  resourceVersion: ""\n',
    ),
}
