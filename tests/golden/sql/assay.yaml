catalog: ../../../docs/examples/reference/catalog.yaml
connections:
  reference: {schema: ../../../docs/examples/reference/reference.schema.json}
