channels: [conda-forge]
dependencies:
  - clangxx=22
  - compiler-rt=22  # libFuzzer and the sanitizers
  - llvm-tools=22  # names the functions in a finding's stack
