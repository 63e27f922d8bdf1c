- id: deadgate
  name: deadgate
  description: Find GitHub Actions checks that cannot fail
  entry: deadgate
  language: python
  # The whole repository is checked, since a change to one file can break the workflow that calls it.
  pass_filenames: false
  files: (^|/)action\.ya?ml$|^\.github/.*\.(ya?ml|json|sh)$|^\.asf\.yaml$
