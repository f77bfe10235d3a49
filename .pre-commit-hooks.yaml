# One file can break another, so these check every project in the repository, or else all its Python, whatever changed.
- id: lakepact
  name: lakepact check
  description: Check data contracts. Builds Lakepact once, which needs Go and a C and C++ compiler.
  language: python
  entry: lakepact check
  pass_filenames: false
  always_run: true
- id: lakepact-system
  name: lakepact check
  description: Check data contracts with the lakepact that is on PATH.
  language: system
  entry: lakepact check
  pass_filenames: false
  always_run: true
