# The hooks use the locked tools in .venv (`make install-dev`), so that they agree with `make test`.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix --force-exclude
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format --force-exclude
        language: system
        types: [python]
      - id: import-directions
        name: import directions
        entry: .venv/bin/lint-imports
        language: system
        types: [python]
        pass_filenames: false
