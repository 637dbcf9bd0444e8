"""The JSON form of the library's results, which the commands and the MCP tools print alike."""

import json
import re
from typing import Any

# What JSON allows raw, though it would end the line for some readers or is not UTF-8.
_UNSAFE = "[\x7f-\x9f\u2028\u2029\ud800-\udfff]"


def json_form(result: Any) -> Any:
    """A result's `as_json()` where it has one, and otherwise its fields by name."""
    if result is None or isinstance(result, str | int):
        return result
    if hasattr(result, "as_json"):
        return result.as_json()
    if hasattr(result, "__dataclass_fields__"):
        return json_form(vars(result))
    if hasattr(result, "_asdict"):
        return json_form(result._asdict())
    if isinstance(result, dict):
        return {name: json_form(value) for name, value in result.items()}
    if isinstance(result, list | tuple):
        return [json_form(value) for value in result]
    return result


def text_or_json(value: object) -> str:
    """A register's value for people to read."""
    return value if isinstance(value, str) else json_line(value)


def json_line(result: object) -> str:
    """One compact line, without its newline."""
    line = json.dumps(json_form(result), ensure_ascii=False, separators=(",", ":"))
    if line.isascii() and "\x7f" not in line:
        return line
    return re.sub(_UNSAFE, lambda found: f"\\u{ord(found[0]):04x}", line)
