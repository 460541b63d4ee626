channels: [conda-forge]
dependencies:
  - clang-tools=22
  - clang-22  # for the compiler's own headers
  - ruff
  - mypy
  - shellcheck
