# The same checks as CI, at the versions that constraints.txt pins.
repos:
  - repo: local
    hooks:
      - id: lint
        name: ruff, mypy and the import contracts
        entry: make lint
        language: system
        types: [python]
        pass_filenames: false
