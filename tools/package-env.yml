channels: [conda-forge]
dependencies:
  - patchelf
