- id: olmlabel-check
  name: olmlabel check
  description: Check that OLM bundles carry their labels, and that their stand-ins match the CSV.
  language: golang
  entry: olmlabel check
  args: [./...]
  # A deleted stand-in is no changed file, so the hook cannot go by names.
  pass_filenames: false
  always_run: true
