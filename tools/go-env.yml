# Builds and checks the Go clients of tests/clients/.
channels: [conda-forge]
dependencies:
  - go-nocgo=1.26
