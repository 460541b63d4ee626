# Used only when the machine has no JDK 17 or later with Maven.
channels: [conda-forge]
dependencies:
  - openjdk=21
  - maven
