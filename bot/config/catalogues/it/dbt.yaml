# Each English template and its Italian, by the file that first uses it. Model-translated.

# bot/dbt/files.py
"The team's dbt project has a file that is not valid YAML: {path}. “dbt parse” gives details.": "Il progetto dbt del team ha un file che non è YAML valido: {path}. «dbt parse» dà i dettagli."

# bot/dbt/project.py
"The team's dbt project has no plain folder of its own under {setting}. Ask an admin to add one to dbt_project.yml.": "Il progetto dbt del team non ha una cartella propria sotto {setting}. Chiedi a un admin di aggiungerne una in dbt_project.yml."
"The workspace's datamart.project is {path}, which has no dbt_project.yml. Ask an admin to correct the path.": "Il valore datamart.project del workspace è {path}, dove manca dbt_project.yml. Chiedi a un admin di correggere il percorso."
