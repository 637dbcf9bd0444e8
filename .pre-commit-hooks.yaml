- id: nxm-doc
  name: regenerate NEXUS_MEMORY.md
  description: Brings NEXUS_MEMORY.md up to date, and fails if it then needs staging.
  entry: nxs hooks run pre-commit
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit]
- id: nxm-doc-check
  name: check NEXUS_MEMORY.md
  description: Fails if the staged NEXUS_MEMORY.md differs from the store. Changes nothing.
  entry: nxs hooks run pre-commit --check
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit]
- id: nxm-check
  name: check the project's guards
  description: Fails if a staged line adds a text that a memory forbids.
  entry: nxm check --staged
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit]
