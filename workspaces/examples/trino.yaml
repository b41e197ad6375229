# Trino, for data beyond one machine. Copy this file up into workspaces/ to use it.
name: lake
database:
  # The path is the Trino catalog, then the default schema.
  url: trino://thoth@localhost:8080/iceberg/analytics
  schemas: [analytics]
  timeout_seconds: 300
  max_concurrent_queries: 2
  cost_warning_rows: 1000000000   # a heavier plan waits for approval before anything runs
