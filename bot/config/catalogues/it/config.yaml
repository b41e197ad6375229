# Each English template and its Italian, by the file that first uses it. Model-translated.

# bot/dbt/files.py
"The team's dbt project has a file that is not valid YAML: {path}. “dbt parse” gives details.":
  "Il progetto dbt del team ha un file che non è YAML valido: {path}. «dbt parse» dà i dettagli."
