# Each English template and its Italian, by the file that first uses it. Model-translated.

# bot/dbt/descriptions.py
"The dbt project's {file} has changed since its metrics were last parsed. Ask an admin to run “dbt parse”.": "Il file {file} del progetto dbt è cambiato dall’ultima lettura delle metriche. Chiedi a un amministratore di eseguire «dbt parse»."
"The dbt project has no readable semantic_manifest.json with its metrics. Ask an admin to run “dbt parse”.": "Il progetto dbt non ha un semantic_manifest.json leggibile con le sue metriche. Chiedi a un amministratore di eseguire «dbt parse»."

# bot/dbt/files.py
"The team's dbt project has a file that is not valid YAML: {path}. “dbt parse” gives details.": "Il progetto dbt del team ha un file che non è YAML valido: {path}. «dbt parse» dà i dettagli."

# bot/dbt/metric_compiler.py
"MetricFlow cannot write SQL for {engine}. The model is given the metrics' definitions instead.": "MetricFlow non sa scrivere SQL per {engine}. Al modello vengono date le definizioni delle metriche."
"MetricFlow is not installed. Ask an admin to install thoth-bot[metrics].": "MetricFlow non è installato. Chiedi a un amministratore di installare thoth-bot[metrics]."
"MetricFlow cannot read {path} ({cause}). Ask an admin to run “dbt parse”.": "MetricFlow non riesce a leggere {path} ({cause}). Chiedi a un amministratore di eseguire «dbt parse»."
"MetricFlow refuses the request: {cause}": "MetricFlow rifiuta la richiesta: {cause}"

# bot/dbt/project.py
"The team's dbt project has no plain folder of its own under {setting}. Ask an admin to add one to dbt_project.yml.": "Il progetto dbt del team non ha una cartella propria sotto {setting}. Chiedi a un admin di aggiungerne una in dbt_project.yml."
"The workspace's datamart.project is {path}, which has no dbt_project.yml. Ask an admin to correct the path.": "Il valore datamart.project del workspace è {path}, dove manca dbt_project.yml. Chiedi a un admin di correggere il percorso."
