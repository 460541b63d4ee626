"""The stand-in's schemas, and the part of Confluent's REST API that serializers use."""

import json
import uuid
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from localregistry.protobuf import is_serialized, to_serialized, to_text

MEDIA_TYPE = "application/vnd.schemaregistry.v1+json"

Json = dict[str, Any]


class Reference(NamedTuple):
    """Another subject's schema, and the name that the referring one knows it by."""

    name: str
    subject: str
    version: int = 1


@dataclass(frozen=True)
class Schema:
    text: str
    kind: str
    references: tuple[Reference, ...]

    @staticmethod
    def from_json(body: Json) -> "Schema":
        """As Confluent's registry does, it keeps a Protobuf descriptor as text."""
        text, kind = body["schema"], body.get("schemaType") or "AVRO"
        if kind == "PROTOBUF" and is_serialized(text):
            text = to_text(text)
        return Schema(text, kind, tuple(Reference(**each) for each in body.get("references") or ()))

    def to_json(self) -> Json:
        body: Json = {"schema": self.text}
        if self.kind != "AVRO":
            body["schemaType"] = self.kind
        if self.references:
            body["references"] = [reference._asdict() for reference in self.references]
        return body

    @property
    def guid(self) -> str:
        return str(uuid.uuid5(uuid.NAMESPACE_OID, json.dumps(self.to_json())))


class Refusal(Exception):
    """An error of the API. The first three digits of its code are the HTTP status."""

    def __init__(self, code: int, message: str) -> None:
        self.status = int(str(code)[:3])
        self.body = {"error_code": code, "message": message}


@dataclass
class Subject:
    """`ids` has the id of each version, from version 1."""

    ids: list[int] = field(default_factory=list)
    deleted: set[int] = field(default_factory=set)

    def versions(self, deleted: bool = False) -> list[int]:
        return [n for n in range(1, len(self.ids) + 1) if deleted or n not in self.deleted]


class Store:
    """For one thread at a time. It checks neither syntax nor compatibility."""

    def __init__(self) -> None:
        self.schemas: list[Schema] = []
        self._subjects: dict[str, Subject] = {}

    def register(self, name: str, schema: Schema) -> int:
        if schema not in self.schemas:
            self.schemas.append(schema)
        schema_id = self.schemas.index(schema) + 1
        subject = self._subjects.setdefault(name, Subject())
        if all(subject.ids[n - 1] != schema_id for n in subject.versions()):
            subject.ids.append(schema_id)
        return schema_id

    def answer(self, method: str, path: list[str], query: dict[str, str], body: bytes) -> Any:
        """The JSON that answers a request. `path` is its decoded segments."""
        deleted = query.get("deleted", "").lower() == "true"
        match method, path:
            case "GET", ["schemas", "types"]:
                return ["JSON", "PROTOBUF", "AVRO"]
            case "GET", ["schemas", "ids" | "guids" as by, wanted]:
                for schema_id, schema in enumerate(self.schemas, 1):
                    if wanted == (str(schema_id) if by == "ids" else schema.guid):
                        return self._show(schema, query)
                raise Refusal(40403, f"Schema {wanted} not found")
            case "GET", ["subjects"]:
                return [name for name, each in self._subjects.items() if each.versions(deleted)]
            case "GET", ["subjects", name, "versions"]:
                return self._versions(name, deleted)
            case "GET", ["subjects", name, "versions", version]:
                return self._show_version(name, self._version(name, version, deleted), query)
            case "DELETE", ["subjects", name, "versions", version]:
                number = self._version(name, version, deleted=False)
                self._subjects[name].deleted.add(number)
                return number
            case "POST", ["subjects", name, "versions"]:
                self.register(name, Schema.from_json(json.loads(body)))
                return self.answer(method, path[:2], query, body)
            case "POST", ["subjects", name]:
                schema = Schema.from_json(json.loads(body))
                for number in self._versions(name, deleted):
                    if self._schema(name, number) == schema:
                        return self._show_version(name, number, query)
                raise Refusal(40403, "Schema not found")
        raise Refusal(404, "HTTP 404 Not Found")

    def _versions(self, name: str, deleted: bool) -> list[int]:
        if versions := self._subjects.get(name, Subject()).versions(deleted):
            return versions
        raise Refusal(40401, f"Subject '{name}' not found.")

    def _version(self, name: str, version: str, deleted: bool) -> int:
        versions = self._versions(name, deleted)
        if version == "latest":
            return versions[-1]
        if not version.isdigit() or int(version) < 1:
            raise Refusal(42202, f"The specified version '{version}' is not a valid version id.")
        if int(version) not in versions:
            raise Refusal(40402, f"Version {version} not found.")
        return int(version)

    def _schema(self, name: str, version: int) -> Schema:
        return self.schemas[self._subjects[name].ids[version - 1] - 1]

    def _imports(self, schema: Schema) -> dict[str, str]:
        files: dict[str, str] = {}
        for name, subject, version in schema.references:
            imported = self._schema(subject, version)
            files |= {name: imported.text} | self._imports(imported)
        return files

    def _show(self, schema: Schema, query: dict[str, str]) -> Json:
        body = schema.to_json() | {"guid": schema.guid}
        if schema.kind == "PROTOBUF" and query.get("format") == "serialized":
            body["schema"] = to_serialized(schema.text, self._imports(schema))
        return body

    def _show_version(self, name: str, version: int, query: dict[str, str]) -> Json:
        place = {"subject": name, "version": version, "id": self._subjects[name].ids[version - 1]}
        return place | self._show(self._schema(name, version), query)
