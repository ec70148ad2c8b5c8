"""The base of all plain data that users get."""

from typing import Any

import msgspec


class Record(msgspec.Struct, frozen=True):
    """Typed fields that read as attributes or by name, and convert to JSON and back."""

    def __getitem__(self, field: str) -> Any:
        if field not in self.__struct_encode_fields__:
            raise KeyError(field)
        return getattr(self, self.__struct_fields__[self.__struct_encode_fields__.index(field)])

    def to_dict(self) -> dict[str, Any]:
        """Return the fields as plain JSON data."""
        return msgspec.json.decode(msgspec.json.encode(self), type=dict[str, Any])
