"""Confluent's serializers, each with a pallet schema that has two levels of references.

Subjects and type names start with `space`, so that tests can share a registry.
"""

import json

from confluent_kafka.schema_registry import Schema, SchemaReference, SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from confluent_kafka.serialization import SerializationContext
from google.protobuf import json_format

from harness.kafka import Record, unique
from localregistry import Reference, message_classes


def framed(schema_id, payload=b""):
    """With Confluent's magic byte and the id in front."""
    return b"\0" + schema_id.to_bytes(4) + payload


def pallet(number):
    """Data that fits each of the schemas, as Sluice shows it."""
    size = {"width": -number, "unit": {"name": "cm", "rest": "1.500s"}}
    return {"id": number, "tags": ["oak", "gr\u00f6\u00dfe \U0001f4e6"], "size": size}


class Peer:
    """The library's serializers for one schema type. `conf` goes to the one that writes."""

    def __init__(self, registry, **conf):
        self.registry = registry
        self.client = SchemaRegistryClient({"url": registry.url})
        self.space = unique("depot").replace("-", "_")
        self.conf = {name.replace("_", "."): value for name, value in conf.items()}

    def record(self, topic, value, key=None, partition=0):
        """A Record as the library writes it. It registers the schema under the topic's subjects."""
        headers = []
        key_bytes = key and self.write(key, SerializationContext(str(topic), "key", headers))
        value_bytes = self.write(value, SerializationContext(str(topic), "value", headers))
        return Record(value_bytes, key_bytes, partition, headers=headers)

    def register(self, subject):
        """Register the schema from its text, and return its id."""
        text, references = self._register_references()
        return self.registry.register(subject, text, self.kind, references)

    def _register_references(self):
        *referred, (_, own) = self.texts().items()
        references = []
        for name, text in referred:
            self.registry.register(name, text, self.kind, references)
            references = [Reference(name, name)]
        return own, references

    def schema(self):
        text, references = self._register_references()
        return Schema(text, self.kind, [SchemaReference(*each) for each in references])


class AvroPeer(Peer):
    kind = "AVRO"

    def texts(self):
        tags = {"type": "array", "items": "string"}
        records = {
            f"{self.space}.Unit": {"name": "string", "rest": ["null", "string"]},
            f"{self.space}.Size": {"width": "int", "unit": f"{self.space}.Unit"},
            f"{self.space}.Pallet": {"id": "long", "tags": tags, "size": f"{self.space}.Size"},
        }
        return {name: avro_record(name, **fields) for name, fields in records.items()}

    def write(self, data, context):
        return AvroSerializer(self.client, self.schema(), conf=self.conf)(data, context)

    def read(self, payload, context):
        return AvroDeserializer(self.client)(payload, context)


def avro_record(name, /, **fields):
    listed = [{"name": field, "type": kind} for field, kind in fields.items()]
    return json.dumps({"type": "record", "name": name, "fields": listed})


class JsonPeer(Peer):
    kind = "JSON"

    def texts(self):
        unit, size = f"{self.space}-unit.json", f"{self.space}-size.json"
        objects = {
            unit: {"name": {"type": "string"}, "rest": {"type": "string"}},
            size: {"width": {"type": "integer"}, "unit": {"$ref": unit}},
            "pallet": {"id": {"type": "integer"}, "size": {"$ref": size}},
        }
        head = {"$schema": "http://json-schema.org/draft-07/schema#", "title": self.space}
        return {name: json.dumps(head | {"properties": each}) for name, each in objects.items()}

    def write(self, data, context):
        return JSONSerializer(self.schema(), self.client, conf=self.conf)(data, context)

    def read(self, payload, context):
        return JSONDeserializer(None, schema_registry_client=self.client)(payload, context)


class ProtobufPeer(Peer):
    """`message` is the type that it writes and reads: Pallet, or the file's second, Crate."""

    kind = "PROTOBUF"
    message = "Pallet"

    def __init__(self, registry, **conf):
        super().__init__(registry, **conf)
        self._classes = message_classes(self.texts())

    def texts(self):
        fields = "{ int32 id = 1; repeated string tags = 2; Size size = 3; }"
        bodies = {
            "unit": "message Unit { string name = 1; google.protobuf.Duration rest = 2; }",
            "size": "message Size { sint32 width = 1; Unit unit = 2; }",
            "pallet": f"message Pallet {fields} message Crate {{ string label = 1; }}",
        }
        files, imported = {}, "google/protobuf/duration.proto"
        for name, body in bodies.items():
            text = f'syntax = "proto3"; package {self.space}; import "{imported}"; {body}'
            imported = f"{self.space}/{name}.proto"
            files[imported] = text
        return files

    def write(self, data, context):
        made = self._classes[f"{self.space}.{self.message}"]
        message = json_format.ParseDict(data, made())
        return ProtobufSerializer(made, self.client, self.conf)(message, context)

    def read(self, payload, context):
        made = self._classes[f"{self.space}.{self.message}"]
        return json_format.MessageToDict(ProtobufDeserializer(made)(payload, context))


PEERS = [AvroPeer, ProtobufPeer, JsonPeer]
