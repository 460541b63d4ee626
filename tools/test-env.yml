channels: [conda-forge]
dependencies:
  - python=3.12
  - pytest>=8
  - python-confluent-kafka>=2.8
  - jq=1.8
  - openssl=3
  - time
