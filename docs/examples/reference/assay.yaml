# What the examples in functions.md and errors.md are checked against.
catalog: catalog.yaml
connections:
  reference: {schema: reference.schema.json}
