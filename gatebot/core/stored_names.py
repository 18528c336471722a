"""Fields keep the names that they are stored under, whatever the code calls them."""

from typing import Any


def stored_as(**names: str) -> dict[str, Any]:
    """For a dataclass's `__pydantic_config__`."""
    return {"alias_generator": lambda name: names.get(name, name), "serialize_by_alias": True}
