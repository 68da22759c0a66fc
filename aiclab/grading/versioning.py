"""Versioned JSON documents. One without a `schema_version` is version 1."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from aiclab.errors import AiclabError
from aiclab.grading.json_utils import Json


class SchemaVersionError(AiclabError):
    """A stored document has a schema version that this aiclab cannot read."""


class Schema:
    """`upgrades[0]` converts version 1 to version 2, `upgrades[1]` version 2 to 3, and so on."""

    def __init__(self, *upgrades: Callable[[Json], Json]) -> None:
        self.upgrades: Sequence[Callable[[Json], Json]] = upgrades
        self.version = len(upgrades) + 1

    def add_version(self, document: Json) -> Json:
        return {"schema_version": self.version} | document

    def check_version(self, version: object, source: str) -> int:
        if not isinstance(version, int) or not 1 <= version <= self.version:
            raise SchemaVersionError(
                f"{source} has schema_version {version!r:.20}, but this aiclab reads versions 1 to "
                f"{self.version}. Upgrade aiclab to open what a newer version wrote."
            )
        return version

    def upgrade_document(self, document: Json, source: str) -> Json:
        """Return `document` in the current version. `source` names it in an error message."""
        version = self.check_version(document.get("schema_version", 1), source)
        for upgrade in self.upgrades[version - 1 :]:
            document = upgrade(document)
        return document | {"schema_version": self.version}


class Codec[T]:
    """The stored fields of a class, as `json_key="attribute"`, so attributes can be renamed."""

    def __init__(self, cls: Callable[..., T], /, **attributes: str) -> None:
        self.cls, self.attributes = cls, attributes

    def encode(self, value: T, **converters: Callable[[Any], Any]) -> Json:
        """`converters` has a function for each JSON key whose value is not plain JSON."""
        document = {key: getattr(value, name) for key, name in self.attributes.items()}
        return _convert_values(document, converters)

    def decode(self, document: Json, **converters: Callable[[Any], Any]) -> T:
        """An attribute whose key is missing from `document` takes its default."""
        values = _convert_values(document, converters)
        return self.cls(**{name: values[k] for k, name in self.attributes.items() if k in values})

    def encode_list(self, values: Sequence[T]) -> list[Json]:
        return [self.encode(value) for value in values]

    def decode_list(self, documents: Sequence[Json]) -> list[T]:
        return [self.decode(document) for document in documents]


def _convert_values(document: Json, converters: Mapping[str, Callable[[Any], Any]]) -> Json:
    return {
        key: converters[key](value) if key in converters and value is not None else value
        for key, value in document.items()
    }
