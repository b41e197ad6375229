# DuckDB, described by a dbt project. Copy this file up into workspaces/ to use it.
name: analytics
database:
  # Opened read-only. DuckDB cannot read a file while another process has it open for writing.
  url: duckdb:///../data/analytics.duckdb
dbt_project: ../analytics   # or its target/manifest.json
