"""Plain records for the hot path, which cannot afford to import `dataclasses`."""

from __future__ import annotations

__all__ = ["TYPE_CHECKING", "Value"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, dataclass_transform
else:

    def dataclass_transform():
        return lambda base: base


@dataclass_transform()
class Value:
    """Its fields are its annotations. A default is shared, so replace it and never mutate it."""

    def __init__(self, *values: Any, **named: Any) -> None:
        self.__dict__.update(zip(type(self).__annotations__, values, strict=False), **named)

    def fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in type(self).__annotations__}

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other.fields() == self.fields()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"
