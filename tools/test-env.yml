channels: [conda-forge]
dependencies:
  - python=3.12
  - pytest>=8
  - pytest-xdist>=3.8
  - python-confluent-kafka>=2.11
  - curl
  - jq=1.8
  - openssl=3
  - time
  # These drive Chromium. The client only works with a driver of its own version.
  - playwright-python=1.58
  - playwright=1.58
  - nodejs=22
  # These check the OpenAPI file, and every answer against it.
  - openapi-spec-validator
  - pyyaml
  # Independent implementations that Sluice's codecs are compared with.
  - fastavro
  - protobuf
  - libprotobuf  # for protoc
  - jsonschema>=4.18
  - msgpack-python
  - lz4-c
  - zstd
  # Summaries are compared with DuckDB's.
  - python-duckdb
  # The official client of the Model Context Protocol.
  - mcp>=1.28,<2
  # What confluent_kafka.schema_registry imports.
  - attrs
  - authlib
  - cachetools
  - certifi
  - googleapis-common-protos
  - httpx
  - orjson
