"""A type and an accessor for JSON whose structure has not been validated."""

from typing import Any

type Json = dict[str, Any]


def get_dict(parent: Json, key: str) -> Json:
    """Return `parent[key]` if it is a dict, and otherwise an empty dict."""
    return child if isinstance(child := parent.get(key), dict) else {}
