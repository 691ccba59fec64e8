connections:
  exports: {path: data/}
