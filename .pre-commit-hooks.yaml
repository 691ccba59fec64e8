# Both use the assay on the PATH. They take folders, not the files that changed: a change to the
# catalog or the configuration can break any definition.
- id: assay-check
  name: assay check
  description: Checks data transforms against the columns of their sources.
  entry: assay check
  args: [.]
  language: system
  files: (?i)\.(ya?ml|json)$
  pass_filenames: false
- id: assay-test
  name: assay test
  description: Runs the cases in *.test.yaml.
  entry: assay test
  language: system
  files: (?i)\.(ya?ml|json)$
  pass_filenames: false
