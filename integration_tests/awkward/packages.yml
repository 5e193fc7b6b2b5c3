packages:
  - local: ../..
  - local: vendored
