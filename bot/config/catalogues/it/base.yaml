# Each English template and its Italian, by the file that first uses it. Model-translated.

# bot/cli/showing.py
"Approved by {actor}. Ran at {time}.": "Approvata da {actor}. Eseguita il {time}."
"No rows match.": "Nessuna riga corrisponde."
"The first {shown} of {total} rows.": "Le prime {shown} righe di {total}."
"There are more rows.": "Ci sono altre righe."
"What changed": "Che cosa è cambiato"

# bot/config/dbtfiles.py
"The team's dbt project has a file that is not valid YAML: {path}. “dbt parse” gives details.":
  "Il progetto dbt del team ha un file che non è YAML valido: {path}. «dbt parse» dà i dettagli."

# bot/datamart/adding.py
"The team's dbt project now has something else called {name}, so nothing was added. Go back to F8 and build the datamart again: it will get a free name.":
  "Il progetto dbt del team ora contiene altro con il nome {name}, quindi non è stato aggiunto nulla. Torna a F8 e ricrea il datamart: avrà un nome libero."
"The datamart could not be added to the team's dbt project ({cause}). Ask an admin to check the folder {path}, then try again.":
  "Non è stato possibile aggiungere il datamart al progetto dbt del team ({cause}). Chiedi a un admin di controllare la cartella {path}, poi riprova."

# bot/datamart/descriptions.py
"From {column} of {table}.": "Da {column} di {table}."
"“{name}” is {value}.": "«{name}» è {value}."

# bot/datamart/report.py
"{model}: every {column} is found in {table}": "{model}: ogni {column} si trova in {table}"
"{table}, as {call}": "{table}, come {call}"
"Approving adds these files to the dbt project “{project}”. Nothing there is overwritten.":
  "Se confermi, questi file vengono aggiunti al progetto dbt «{project}». Nulla viene sovrascritto."
"{model}: one row for each {columns}": "{model}: una riga per ogni {columns}"
"{model}: {column} is never empty": "{model}: {column} non è mai vuoto"
"Verified: dbt built {mart} in a scratch area, and it holds exactly the approved query's rows ({rows}).":
  "Verificato: dbt ha creato {mart} in un’area di prova, e contiene esattamente le righe della query approvata ({rows})."
"Partly verified: dbt built {mart} in a scratch area, with as many rows as the approved query ({rows}). It is too large to compare row by row.":
  "Verificato in parte: dbt ha creato {mart} in un’area di prova, con tante righe quante la query approvata ({rows}). È troppo grande per un confronto riga per riga."
"Partly verified: dbt compiled {mart}. It was not built and its rows were not compared, because the workspace has no datamart.scratch_url.":
  "Verificato in parte: dbt ha compilato {mart}. Non è stato creato e le righe non sono state confrontate, perché il workspace non ha datamart.scratch_url."
"Verification failed: dbt built {mart}, but its rows differ from the approved query's. Likely causes: a row limit that cuts through a tie, a query that reads the clock, or data that changed meanwhile.":
  "Verifica fallita: dbt ha creato {mart}, ma le righe sono diverse da quelle della query approvata. Cause probabili: un limite di righe che cade su un pari merito, una query che legge l’orologio, o dati cambiati nel frattempo."
"Verification of {mart} failed. {reason}": "La verifica di {mart} è fallita. {reason}"
"{mart} was made, but nothing was verified with dbt. {reason}":
  "{mart} è stato generato, ma nulla è stato verificato con dbt. {reason}"
"It is a dbt project of its own. Approving it changes nothing elsewhere.":
  "È un progetto dbt a sé. Confermarlo non cambia nulla altrove."
"The verification read the warehouse's tables as they stand, and ran none of that project's own models, macros or hooks.":
  "La verifica ha letto le tabelle del warehouse così come sono, senza eseguire modelli, macro o hook di quel progetto."
"Files": "File"
"Taken from the team's project": "Presi dal progetto del team"
"Tests, each true of today's data": "Test, tutti veri sui dati di oggi"
"No test, because the data contradicts it": "Nessun test, perché i dati lo smentiscono"
"No test, because it could not be tried on data":
  "Nessun test, perché non si è potuto provarlo sui dati"
"Steps left out, because nothing reads them": "Passaggi omessi, perché nulla li legge"

# bot/datamart/standalone.py
"A dbt project made by Thoth from a reviewed query. The result is the table {mart}. The query was reviewed in the time zone {zone}.":
  "Un progetto dbt generato da Thoth a partire da una query revisionata. Il risultato è la tabella {mart}. La query è stata revisionata nel fuso orario {zone}."
"Install dbt's adapter for your database, give it a profile named {name}, and run:":
  "Installa l’adapter dbt del tuo database, crea un profilo di nome {name} ed esegui:"
"With dbt-duckdb, this builds it in {file}:": "Con dbt-duckdb, questo lo crea in {file}:"
"With dbt-postgres, and an account that may write to the schema:":
  "Con dbt-postgres e un account che può scrivere nello schema:"

# bot/datamart/targets.py
"The workspace's datamart.scratch_url cannot be read. Write it like {example}.":
  "Il valore datamart.scratch_url del workspace non è leggibile. Scrivilo come {example}."
"The workspace's datamart.scratch_url names the account that Thoth reads with, which must never write. Ask an admin to give it an account of its own.":
  "Il valore datamart.scratch_url del workspace indica l’account con cui Thoth legge, che non deve mai scrivere. Chiedi a un admin un account dedicato."

# bot/datamart/team.py
"The team's dbt project has no plain folder of its own under {setting}. Ask an admin to add one to dbt_project.yml.":
  "Il progetto dbt del team non ha una cartella propria sotto {setting}. Chiedi a un admin di aggiungerne una in dbt_project.yml."
"The workspace's datamart.project is {path}, which has no dbt_project.yml. Ask an admin to correct the path.":
  "Il valore datamart.project del workspace è {path}, dove manca dbt_project.yml. Chiedi a un admin di correggere il percorso."

# bot/datamart/verifying.py
"Thoth can run dbt only on DuckDB and PostgreSQL.":
  "Thoth può eseguire dbt solo su DuckDB e PostgreSQL."
"{package} is not installed. An admin can add it with Thoth's “dbt” extra.":
  "{package} non è installato. Un admin può aggiungerlo con l’extra «dbt» di Thoth."
"dbt failed at {name}: {cause}": "dbt si è fermato su {name}: {cause}"
"dbt failed: {cause}": "dbt ha dato errore: {cause}"
"dbt was stopped at its time limit of {seconds} s. An admin can raise datamart.timeout_seconds.":
  "dbt è stato interrotto al limite di {seconds} s. Un admin può aumentare datamart.timeout_seconds."

# bot/knowledge/doubts/wording.py
"What do you mean by “{term}”?": "Che cosa intendi con «{term}»?"
"Leave them out": "Escludile"
"Rows that {column} marks this way do not count.": "Le righe che {column} segna così non contano."
"Rows of {table} where it differs from “{other}”: {count} of {total}":
  "Righe di {table} in cui è diverso da «{other}»: {count} su {total}"
"Every row counts, whatever {column} says.": "Contano tutte le righe, qualunque sia {column}."
"Leave out {values}": "Escludi {values}"
"Average in all the data: {amount}": "Media su tutti i dati: {amount}"
"Rows: {count}": "Righe: {count}"
"Rows of {table} in the period: {count}": "Righe di {table} nel periodo: {count}"
"Rows of {table} in all the data: {count}": "Righe di {table} in tutti i dati: {count}"
"Some rows of {table} were called off. Should they count?":
  "Alcune righe di {table} sono state annullate. Devono contare?"
"Which date should “{term}” go by?": "A quale data si riferisce «{term}»?"
"“{term}” appears in several places. Which do you mean?":
  "«{term}» compare in più punti. Quale intendi?"
"Several tables fit “{term}”. Which should count?":
  "Più tabelle corrispondono a «{term}». Quali devono contare?"
"Count them all": "Contale tutte"
"Total in all the data: {amount}": "Totale su tutti i dati: {amount}"
"Leave them out, and those that were given back": "Escludile, insieme ai resi"

# bot/knowledge/fit/case.py
"Made the query follow “{words}” in the question.":
  "La query è stata adeguata a «{words}» nella domanda."
"The question says “{words}”, but the query does not follow that.":
  "La domanda dice «{words}», ma la query non ne tiene conto."
"The query uses {what}, but the question does not ask for that.":
  "La query usa {what}, ma la domanda non lo chiede."

# bot/knowledge/fit/criteria.py
"Looked for {value} in {column}, where it is stored.":
  "{value} è stato cercato in {column}, dove si trova."

# bot/knowledge/fit/counting.py
"The query groups by the key of {table}, so each group has a single row.":
  "La query raggruppa per la chiave di {table}, quindi ogni gruppo ha una sola riga."
"Made the query count the rows of {table}.":
  "La query ora conta le righe di {table}."

# bot/knowledge/fit/mends.py
"Left out {name}, which the question does not ask for.":
  "È stato tolto {name}, che la domanda non chiede."
"Kept rows of {table} that share a name apart.":
  "Le righe di {table} con lo stesso nome sono state tenute distinte."

# bot/knowledge/index.py
"Reading the list of tables": "Lettura dell’elenco delle tabelle"
"Working out how the tables are linked": "Ricerca dei legami tra le tabelle"
"Looking at table {number} of {total}": "Esame della tabella {number} di {total}"

# bot/knowledge/memory/store.py
"There is no memory “{id}”. The list of memories shows the ids.":
  "La memory «{id}» non esiste. Gli id sono nell’elenco delle memory."
"The memories in {folder} cannot be used: {cause}. Check the disk's free space and the folder's permissions, then try again.":
  "Le memory in {folder} non sono utilizzabili: {cause}. Controlla lo spazio sul disco e i permessi della cartella, poi riprova."
"Another Thoth process is changing the memories. Try again shortly.":
  "Un altro processo di Thoth sta modificando le memory. Riprova tra poco."

# bot/knowledge/notes.py
"The workspace describes “{name}”, which the warehouse does not have. Did you mean “{nearest}”?":
  "Il workspace descrive «{name}», che non esiste nel warehouse. Intendevi «{nearest}»?"

# bot/model/embedded.py
"The built-in model stopped, perhaps for lack of memory. Try again to restart it.":
  "Il modello integrato si è fermato, forse per mancanza di memoria. Riprova per riavviarlo."

# bot/model/endpoint.py
"The model's replies could not be understood. Try again, or use other words.":
  "Le risposte del modello non erano comprensibili. Riprova, o usa altre parole."
"The model's reply ran too long and was cut off. Try again, or ask for less.":
  "La risposta del modello era troppo lunga ed è stata troncata. Riprova, o chiedi meno cose."
"{path} is missing or is not a PEM certificate. An admin should check `ca_file` in the settings.":
  "{path} manca o non è un certificato PEM. Un admin deve controllare `ca_file` nelle impostazioni."
"No model is chosen. An admin should set `model` or THT_MODEL to one that {host} offers ({models}).":
  "Non è stato scelto un modello. Un admin deve impostare `model` o THT_MODEL su uno di quelli offerti da {host} ({models})."
"The model did not finish within {seconds} seconds. Try again.":
  "Il modello non ha finito entro {seconds} secondi. Riprova."

# bot/model/failures.py
"The question and its background are too long for the model. Ask a shorter question, or have an admin give the model more room.":
  "La domanda e il suo contesto sono troppo lunghi per il modello. Fai una domanda più breve, o chiedi a un admin di dare più spazio al modello."
"The model was changed or shut down in the meantime. Try again.":
  "Nel frattempo il modello è stato cambiato o spento. Riprova."
"The model's provider declined to answer. Try other words.":
  "Il fornitore del modello si è rifiutato di rispondere. Prova con altre parole."
"The model at {host} cannot be reached ({reason}). Try again, or have an admin check that it is running.":
  "Il modello su {host} non è raggiungibile ({reason}). Riprova, o chiedi a un admin di controllare che sia attivo."
"The account at {host} is out of credit. Tell an admin.":
  "L’account su {host} ha esaurito il credito. Avvisa un admin."
"What answers at {host} is not a model. An admin should check the model's address, which usually ends in /v1.":
  "Ciò che risponde su {host} non è un modello. Un admin deve controllarne l’indirizzo, che di solito finisce con /v1."
"The certificate of the model at {host} is not trusted ({reason}). For a private authority, an admin can set `ca_file` in the settings.":
  "Il certificato del modello su {host} non è attendibile ({reason}). Per un’autorità privata, un admin può indicare `ca_file` nelle impostazioni."
"The model at {host} is busy. Try again in a moment.":
  "Il modello su {host} è occupato. Riprova tra un momento."
"The model at {host} refused access. An admin should check THT_MODEL_API_KEY.":
  "Il modello su {host} ha negato l’accesso. Un admin deve controllare THT_MODEL_API_KEY."
"There is no model {model} at {host}. An admin should check the `model` setting.":
  "Su {host} non esiste il modello {model}. Un admin deve controllare l’impostazione `model`."
"The model at {host} failed ({reason}). Try again in a moment.":
  "Il modello su {host} ha dato errore ({reason}). Riprova tra un momento."
"The model at {host} refused the request ({reason}). An admin should check the `provider` setting.":
  "Il modello su {host} ha rifiutato la richiesta ({reason}). Un admin deve controllare l’impostazione `provider`."

# bot/model/opening.py
"Models are switched off. Supply the SQL, or ask an admin to choose a model.":
  "I modelli sono disattivati. Fornisci l’SQL, o chiedi a un admin di scegliere un modello."
"THT_MODEL_API_KEY holds a character that no key has. Paste it again.":
  "THT_MODEL_API_KEY contiene un carattere che nessuna chiave ha. Incollala di nuovo."
"There is no address for {name}. An admin should set THT_MODEL_URL or `model_url`, or choose the provider `embedded`.":
  "Manca l’indirizzo di {name}. Un admin deve impostare THT_MODEL_URL o `model_url`, oppure scegliere il provider `embedded`."
"THT_MODEL_URL is wrong: {reason}.": "THT_MODEL_URL non è corretto: {reason}."

# bot/model/supervision.py
"No built-in model could be fetched ({reasons}). An admin can check the connection, set `embedded.path` to a GGUF file, or set THT_MODEL_URL to another model.":
  "Non è stato possibile scaricare un modello integrato ({reasons}). Un admin può controllare la connessione, indicare un file GGUF in `embedded.path` o un altro modello in THT_MODEL_URL."
"The built-in model could not start ({reason}). An admin should check that there is enough memory and that the model's file is sound: {path}":
  "Il modello integrato non è partito ({reason}). Un admin deve controllare che la memoria basti e che il file del modello sia integro: {path}"
"The built-in model is not installed. An admin can install Thoth with its `embedded` extra, as `thoth-bot[embedded]`, or set THT_MODEL_URL to another model.":
  "Il modello integrato non è installato. Un admin può installare Thoth con l’extra `embedded`, cioè `thoth-bot[embedded]`, o indicare un altro modello in THT_MODEL_URL."
"The model file {path} does not exist. An admin should check `embedded.path` in the settings.":
  "Il file del modello {path} non esiste. Un admin deve controllare `embedded.path` nelle impostazioni."

# bot/phases/agreed_mends.py
"Made the query follow “{meaning}”, as agreed.":
  "La query è stata adeguata a «{meaning}», come concordato."

# bot/phases/bench.py
"In this workspace no part of a query runs until its SQL is approved.":
  "In questo workspace nessuna parte di una query viene eseguita finché l’SQL non è approvato."
"First rows": "Prime righe"

# bot/phases/candidates.py
"Checking the query": "Controllo della query"
"This query is heavy: the warehouse expects to handle about {rows} rows. No part of it runs until the SQL is approved.":
  "Questa query è pesante: il warehouse prevede di elaborare circa {rows} righe. Nessuna sua parte viene eseguita finché l’SQL non è approvato."
"Applied the fix “{fix}”.": "È stata applicata la correzione «{fix}»."

# bot/phases/checking.py
"Thoth could not follow this part of the query.":
  "Thoth non è riuscito a seguire questa parte della query."
"It needs the data, which is not read before approval.":
  "Servono i dati, che non vengono letti prima dell’approvazione."
"The values that it needs are too large to read.":
  "I valori necessari sono troppo grandi da leggere."
"It did not finish in the time allowed for checks.":
  "Non è terminato nel tempo concesso ai controlli."
"The warehouse refused the query that would test it.":
  "Il warehouse ha rifiutato la query di controllo."
"The warehouse was not available.": "Il warehouse non era disponibile."

# bot/phases/departures.py
"“{meaning}” was agreed, but the query does not use {columns}.":
  "Era stato concordato «{meaning}», ma la query non usa {columns}."
"This is not the team's certified query for this question.":
  "Questa non è la query certificata dal team per questa domanda."
"This departs from the team's definition: {text}":
  "Si discosta dalla definizione del team: {text}"

# bot/phases/drafting.py
"The model did not keep to the chosen tables: {tables}.":
  "Il modello non si è attenuto alle tabelle scelte: {tables}."
"The model could not write a query that works. The last problem: {problem}":
  "Il modello non è riuscito a scrivere una query che funzioni. L’ultimo problema: {problem}"
"Correcting the query": "Correzione della query"
"Writing the query": "Scrittura della query"

# bot/phases/f1_clarify.py
"Looking for words that could mean several things": "Ricerca delle parole con più significati"
"Checking that the data can answer this": "Verifica che i dati possano rispondere"
"What does “{term}” mean here?": "Che cosa significa qui «{term}»?"
"Nothing in this data covers “{what}”.": "In questi dati non c’è nulla su «{what}»."
"Nothing in this data matches the question.": "In questi dati nulla corrisponde alla domanda."
"{reason} The nearest that it can answer: “{question}”":
  "{reason} La domanda più vicina a cui possono rispondere: «{question}»"
"Agreed meanings": "Significati concordati"
"Corrections": "Correzioni"
"Nothing in it needs clarifying.": "Non c’è nulla da chiarire."

# bot/phases/f2_memory.py
"Some memory files cannot be read. `tht memory list` tells an admin which.":
  "Alcuni file delle memory non sono leggibili. `tht memory list` indica a un admin quali."
"Looking for earlier decisions": "Ricerca delle decisioni precedenti"
"A query was approved for “{question}”": "È stata approvata una query per «{question}»"
"Stale: {names} cannot be read. {source}":
  "Superata: non è più possibile leggere {names}. {source}"
"“{one}” or “{other}”": "«{one}» oppure «{other}»"
"Conflicts with another memory. {source}": "In conflitto con un’altra memory. {source}"
"A ticked query serves as an example.": "Una query selezionata fa da esempio."
"part of its query": "parte della sua query"
"These conflict, so tick one at most": "Sono in conflitto: selezionane al massimo una"
"Sources": "Fonti"

# bot/phases/f3_rewrite.py
"“{words}” is {first} to {last}": "«{words}» va dal {first} al {last}"
"Restating the question": "Riformulazione della domanda"
"“{words}” is {day}": "«{words}» è il {day}"

# bot/phases/f4_linking.py
"Similar, but not used: {tables}": "Simili, ma non usate: {tables}"
"Tables and columns": "Tabelle e colonne"
"Linked by": "Collegate da"
"Filters": "Filtri"

# bot/phases/f5_synthesis.py
"From {tables}": "Da {tables}"
"Figures": "Misure"
"Order": "Ordinamento"
"Assumptions": "Ipotesi"

# bot/phases/f6_steps.py
"Every step has been reviewed. The final query comes next.":
  "Tutti i passaggi sono stati revisionati. Segue la query finale."
"Running the step “{name}”": "Esecuzione del passaggio «{name}»"
"{name}: rows {rows}, findings {findings}": "{name}: righe {rows}, rilievi {findings}"
"{name}: not run": "{name}: non eseguito"
"Nothing uses the step “{name}”.": "Nulla usa il passaggio «{name}»."
"result": "risultato"
"Steps": "Passaggi"

# bot/phases/f7_final.py
"Fetching the first rows": "Lettura delle prime righe"
"Running the query": "Esecuzione della query"
"The data in {table} runs from {first} to {last}.":
  "I dati di {table} vanno dal {first} al {last}."
"The last step": "L’ultimo passaggio"

# bot/phases/f8_datamart.py
"Query approved by {actor} on {day}, in Thoth's session {session}. Time zone: {zone}.":
  "Query approvata da {actor} il {day}, nella sessione {session} di Thoth. Fuso orario: {zone}."
"Writing the dbt models and trying their tests": "Scrittura dei modelli dbt e prova dei loro test"
"Verifying the datamart with dbt": "Verifica del datamart con dbt"
"The datamart was added to the dbt project “{project}”.":
  "Il datamart è stato aggiunto al progetto dbt «{project}»."
"The workspace no longer names a dbt project. Go back to F8 and build the datamart again.":
  "Il workspace non indica più un progetto dbt. Torna a F8 e ricrea il datamart."
"The datamart did not pass its verification.": "Il datamart non ha superato la verifica."

# bot/phases/prompts.py
"Looking through the tables": "Esame delle tabelle"

# bot/phases/registry.py
"The correction changed nothing in the proposal. Try other words.":
  "La correzione non ha cambiato nulla nella proposta. Prova con altre parole."
"The model has nothing new to offer. Say what should be different with “Other — specify”, or change the query yourself with “Edit SQL”.":
  "Il modello non ha nulla di nuovo da proporre. Spiega che cosa va cambiato con «Other — specify», o modifica tu la query con «Edit SQL»."
"The model has nothing new to offer. Say what should be different with “Other — specify”.":
  "Il modello non ha nulla di nuovo da proporre. Spiega che cosa va cambiato con «Other — specify»."

# bot/phases/remembering.py
"Approved by {who} on {day}": "Approvata da {who} il {day}"
"Written in the team's files": "Scritta nei file del team"
"Team definition, certified by {who} on {day}":
  "Definizione del team, certificata da {who} il {day}"
"Remembered. {source}": "Dalla memory. {source}"

# bot/phases/reporting.py
"Checking the query against the data": "Controllo della query sui dati"
"Checks passed: {passed}. Warnings: {warnings}. Not run: {not_run}.":
  "Controlli superati: {passed}. Avvisi: {warnings}. Non eseguiti: {not_run}."
"Warnings": "Avvisi"
"Notes": "Note"
"Not run": "Non eseguiti"
"Looked for and not found": "Cercati e non trovati"
"Slips of the model that were repaired": "Sviste del modello che sono state corrette"

# bot/phases/results.py
"Of {count} rows, the highest {measure} is {value}, for {label}.":
  "Su {count} righe, il valore più alto di {measure} è {value}, per {label}."
"More than {count} rows; the rest were cut off.":
  "Più di {count} righe; le altre sono state tagliate."
"{values}.": "{values}."
"{measure} goes from {first} in {start} to {last} in {end}.":
  "{measure} passa da {first} ({start}) a {last} ({end})."
"Of {count} rows, the lowest {measure} is {value}, for {label}.":
  "Su {count} righe, il valore più basso di {measure} è {value}, per {label}."
"(empty)": "(vuoto)"
"One row.": "Una riga."
"{count} rows.": "{count} righe."
"{count} rows": "{count} righe"

# bot/phases/second_draft.py
"Writing a second draft to compare": "Scrivo una seconda bozza da confrontare"
"Asked twice, the model wrote two queries with different results. {difference}":
  "Interrogato due volte, il modello ha scritto due query con risultati diversi. {difference}"
"The other: {lines}": "L’altra: {lines}"
"The other lacks this: {lines}": "All’altra manca questo: {lines}"
"Only their SQL shows how they differ.": "Solo il loro SQL mostra in che cosa differiscono."
"Use the other query": "Usa l’altra query"
"No second draft was compared.": "Non è stata confrontata una seconda bozza."
"The model is unsure: asked twice more, it did not arrive at this result.":
  "Il modello è incerto: interrogato altre due volte, non è arrivato a questo risultato."

# bot/phrases.py
"{most} and {last}": "{most} e {last}"

# bot/review/allowance.py
"You have reached the limit of {limit} questions an hour. Ask again in {minutes} min.":
  "Hai raggiunto il limite di {limit} domande all’ora. Riprova tra {minutes} min."
"You have reached the limit of {limit} corrections and retries an hour. Try again in {minutes} min, or edit the SQL yourself.":
  "Hai raggiunto il limite di {limit} correzioni e nuovi tentativi all’ora. Riprova tra {minutes} min, oppure modifica tu l’SQL."

# bot/review/engine.py
"The question is empty. Write what you want to know.":
  "La domanda è vuota. Scrivi che cosa vuoi sapere."
"That answer was retracted, so nothing can build on it.":
  "Quella risposta è stata ritrattata, quindi non può fare da base ad altro."
"A follow-up needs a result to build on. Finish this review first.":
  "Un approfondimento parte da un risultato. Prima completa questa revisione."
"Thoth ran into a fault of its own ({kind}). Please tell its admin.":
  "Thoth ha incontrato un errore interno ({kind}). Avvisa il suo admin."

# bot/review/exporting.py
"Under review": "In revisione"
"Paused": "In pausa"
"Finished": "Conclusa"
"Ended without an answer": "Conclusa senza risposta"
"Question asked": "Domanda posta"
"Document proposed": "Documento proposto"
"Something failed": "Qualcosa non è riuscito"
"Phase skipped": "Fase saltata"
"Question to the asker": "Domanda a chi ha chiesto"
"Shared with the team": "Condivisa con il team"
"This session is damaged, so this page may be incomplete: {faults}.":
  "Questa sessione è danneggiata, quindi la pagina potrebbe essere incompleta: {faults}."
"Ran on {time}.": "Eseguita il {time}."
"When": "Quando"
"Who": "Chi"
"Phase": "Fase"
"What": "Che cosa"
"Shown with the warning: {text}": "Mostrato con l’avviso: {text}"
"Result": "Risultato"
"SQL": "SQL"
"Checks": "Controlli"
"Decisions": "Decisioni"
"Documents": "Documenti"
"Earlier versions of the SQL": "Versioni precedenti dell’SQL"
"Everything on record": "Tutto ciò che è agli atti"
"Asked by": "Chiesto da"
"SQL approved by": "SQL approvato da"
"Repeats the session": "Ripete la sessione"
"Follows the session": "Segue la sessione"
"Status": "Stato"
"Why there is no answer": "Perché non c’è risposta"
"Session": "Sessione"
"Exported": "Esportata"
"Retracted": "Ritrattata"
"Hash: {hash}": "Hash: {hash}"
"The record and its documents were intact at the time of this export. Its last hash is {hash}.":
  "Al momento dell’esportazione il registro e i suoi documenti erano integri. Il suo ultimo hash è {hash}."
"Passed: {checks}": "Superati: {checks}"
"This query is not approved.": "Questa query non è approvata."
"The checks that ran found nothing.": "I controlli eseguiti non hanno trovato nulla."
"No longer counts.": "Non vale più."

# bot/review/memories.py
"The memory is empty. Write it as a fact, in one sentence.":
  "La memory è vuota. Scrivila come un fatto, in una frase."
"That names a hidden column, so it cannot be remembered.":
  "Cita una colonna nascosta, quindi non può essere ricordata."
"Only an admin can certify a memory.": "Solo un admin può certificare una memory."
"That memory is retired, so it cannot be certified.":
  "Quella memory è stata ritirata, quindi non può essere certificata."
"That memory is private. Its owner must share it first.":
  "Quella memory è privata. Prima deve condividerla chi l’ha creata."
"Only the person who asked can share this with the team.":
  "Solo chi ha fatto la domanda può condividerla con il team."
"It conflicts with the team definition {id}: {text}. Retire that first.":
  "È in conflitto con la definizione del team {id}: {text}. Prima ritira quella."
"Only an admin can retire a team definition.":
  "Solo un admin può ritirare una definizione del team."
"Only whoever settled it, a reviewer or an admin can retire this.":
  "Può ritirarla solo chi l’ha stabilita, un revisore o un admin."

# bot/review/messages.py
"The question came with its SQL, so the review starts with the query.":
  "La domanda include il suo SQL, quindi la revisione parte dalla query."
"No earlier decision bears on this question.":
  "Nessuna decisione precedente riguarda questa domanda."
"This query needs no separate steps.": "Questa query non richiede passaggi separati."
"Finished. The answer and who approved it are on record.":
  "Fatto. La risposta e chi l’ha approvata sono agli atti."
"Ended without an answer: this data does not hold it.":
  "Conclusa senza risposta: questi dati non la contengono."
"This answer was retracted. Do not rely on it. The reason: {reason}":
  "Questa risposta è stata ritrattata. Non farci affidamento. Il motivo: {reason}"
"This answer was retracted. Do not rely on it.":
  "Questa risposta è stata ritrattata. Non farci affidamento."
"Running the approved query again": "Nuova esecuzione della query approvata"
"Applied: {memories}": "Applicate: {memories}"
"Meaning approved": "Significato approvato"
"Approved": "Approvato"
"{phase} {title}": "{phase} {title}"
"{phase}: approved": "{phase}: fase approvata"
"Rejected: {reason}": "Rifiutato: {reason}"
"Rejected": "Rifiutato"
"Steps agreed": "Passaggi concordati"
"Step “{name}” approved": "Passaggio «{name}» approvato"
"Query approved": "Query approvata"
"Datamart requested": "Datamart richiesto"
"Another meaning: {text}": "Un altro significato: {text}"
"Correction: {text}": "Correzione: {text}"
"Reviewing it afresh": "Revisione da capo"
"Fix taken: {text}": "Rimedio applicato: {text}"
"SQL edited": "SQL modificato"
"Tried again": "Nuovo tentativo"
"Nothing changed": "Nessuna modifica"
"Reviewing step by step": "Revisione passo per passo"
"Handed over": "Passata a un’altra persona"
"Resumed": "Ripresa"
"Went back to {phase}": "Ritorno a {phase}"
"Confirmed as correct": "Confermato come corretto"
"Going back": "Ritorno indietro"
"Changing the tables": "Cambio delle tabelle"
"Stopped": "Interrotta"
"Exited": "Uscita"
"Paused. Nothing is lost: resume whenever you like.":
  "In pausa. Nulla è perso: riprendi quando vuoi."

# bot/review/repeats.py
"In the query, {old} became {new}": "Nella query, {old} è diventato {new}"
"Nothing else in the query has changed.": "Nella query non è cambiato altro."
"Dates": "Date"

# bot/review/retracting.py
"The answer that it repeated was retracted.": "La risposta che ripeteva è stata ritrattata."
"That earlier answer has been withdrawn since. Choose “Review it afresh”.":
  "Quella risposta nel frattempo è stata ritirata. Scegli «Rivedi da capo»."
"This session has given no answer, so none can be retracted.":
  "Questa sessione non ha dato risposte, quindi non c’è nulla da ritrattare."

# bot/review/session.py
"This session is damaged, and so read-only: {damage}. Restore its folder from a backup, or ask the question again.":
  "Questa sessione è danneggiata, quindi è in sola lettura: {damage}. Ripristina la sua cartella da un backup, o rifai la domanda."
"This answer was retracted, and so is read-only. Ask a new question.":
  "Questa risposta è stata ritrattata, quindi è in sola lettura. Fai una nuova domanda."
"This session is archived, and so read-only. Unarchive it first.":
  "Questa sessione è archiviata, quindi è in sola lettura. Prima ripristinala dall’archivio."
"This session is finalized, and so read-only. Ask a new question.":
  "Questa sessione è conclusa, quindi è in sola lettura. Fai una nuova domanda."
"This session was declined, and so is read-only. Ask a new question.":
  "Questa sessione si è conclusa senza risposta, quindi è in sola lettura. Fai una nuova domanda."

# bot/review/sessions.py
"This session is closed. Resume it first.": "Questa sessione è chiusa. Prima riprendila."
"There is no query yet. Agree on the question first.":
  "Non c’è ancora una query. Prima va concordata la domanda."
"The name is empty. Give the session a few words.":
  "Il nome è vuoto. Descrivi la sessione in poche parole."
"Go back to one of the phases so far: {phases}.":
  "Torna a una delle fasi già raggiunte: {phases}."
"The query changed meanwhile. Look at it again first.":
  "Nel frattempo la query è cambiata. Prima riguardala."
"Only an admin can delete a damaged session.":
  "Solo un admin può eliminare una sessione danneggiata."
"That person cannot approve this. Pick a reviewer.":
  "Quella persona non può approvare. Scegli un revisore."

# bot/schedules/book.py
"Its session was deleted.": "La sua sessione è stata eliminata."
"Its answer was retracted.": "La sua risposta è stata ritrattata."
"This answer was retracted, so it cannot be scheduled.":
  "Questa risposta è stata ritrattata, quindi non può essere pianificata."
"The approval of this query no longer counts: its review was reopened or the query was changed. Approve it again, or schedule the newer result.":
  "L’approvazione di questa query non vale più: la revisione è stata riaperta o la query è cambiata. Approvala di nuovo, o pianifica il risultato più recente."
"What was asked in a private conversation is sent only there.":
  "Ciò che è stato chiesto in una conversazione privata viene inviato solo lì."
"The workspace {name} does not serve the channel {channel}. Ask an admin to add it, or choose another.":
  "Il workspace {name} non serve il canale {channel}. Chiedi a un admin di aggiungerlo, o scegline un altro."
"Only the schedule's owner or an admin can do that.":
  "Può farlo solo chi ha creato la pianificazione o un admin."

# bot/schedules/changes.py
"Rows that are new or different: {came}. Rows that no longer appear: {went}.":
  "Righe nuove o diverse: {came}. Righe che non compaiono più: {went}."
"{what}: from {old} to {new} ({by})": "{what}: da {old} a {new} ({by})"
"The columns are different, so the results were not compared.":
  "Le colonne sono diverse, quindi i risultati non sono stati confrontati."
"Rows: from {old} to {new}": "Righe: da {old} a {new}"
"There are too many rows to compare them one by one.":
  "Le righe sono troppe per confrontarle una a una."
"New: {rows}": "Nuove: {rows}"
"No longer there: {rows}": "Non più presenti: {rows}"
"{what}: from {old} to {new}": "{what}: da {old} a {new}"
"{count} more": "altre {count}"
"Further figures that changed: {count}": "Altri valori cambiati: {count}"

# bot/schedules/conditions.py
"Always": "Sempre"
"Only if the result has changed": "Solo se il risultato è cambiato"
"Only if there are rows": "Solo se ci sono righe"
"Only if there are no rows": "Solo se non ci sono righe"
"The result has no column “{column}”. It has {columns}.":
  "Il risultato non ha la colonna «{column}». Ha {columns}."
"Only if some row has {column} {sign} {number}":
  "Solo se in qualche riga {column} {sign} {number}"
"“{text}” is not a condition. Write a column, a sign and a number, such as “total > 1000”, or one of: changed, rows, empty.":
  "«{text}» non è una condizione. Scrivi una colonna, un segno e un numero, come «totale > 1000», oppure una tra: changed, rows, empty."
"“{column}” does not hold numbers. Pick another.":
  "«{column}» non contiene numeri. Scegline un’altra."
"Write the number without units or thousands separators, like 1500 or {example}.":
  "Scrivi il numero senza unità né separatori delle migliaia, come 1500 o {example}."

# bot/schedules/planning.py
"Only an approved query with a result can be scheduled.":
  "Si può pianificare solo una query approvata che ha un risultato."
"This schedule is withdrawn for good. {reason}":
  "Questa pianificazione è ritirata per sempre. {reason}"

# bot/schedules/running.py
"There is no earlier result to compare with.":
  "Non c’è un risultato precedente con cui confrontarlo."
"No change since {time}.": "Nessun cambiamento dal {time}."
"Changes since {time}": "Cambiamenti dal {time}"
"This is late: it was due on {time}. It stands for every run missed since then.":
  "È in ritardo: era previsto per il {time}. Vale per tutte le esecuzioni saltate da allora."
"There were too many rows to check the condition on all, so this was sent.":
  "Le righe erano troppe per controllare la condizione su tutte, quindi è stato inviato."
"The query no longer fits the warehouse or its rules: {cause}":
  "La query non è più adatta al warehouse o alle sue regole: {cause}"

# bot/schedules/statement.py
"The dates written in this query will not move with the calendar.":
  "Le date scritte in questa query non seguiranno il calendario."
"The warehouse has changed under this query: {names}. Check that the query still means the same.":
  "Il warehouse è cambiato nelle parti che questa query legge: {names}. Controlla che la query significhi ancora la stessa cosa."
"The dates in this query are fixed: {periods}. They will not move with the calendar. For dates that move, ask again and say that the query must work them out from the current date.":
  "Le date di questa query sono fisse: {periods}. Non seguiranno il calendario. Per date mobili, rifai la domanda chiedendo che la query le calcoli dalla data corrente."
"“{words}” will always mean {first} to {last}": "«{words}» andrà sempre dal {first} al {last}"

# bot/schedules/store.py
"There is no schedule “{id}”. The list of schedules shows the ids.":
  "La pianificazione «{id}» non esiste. Gli id sono nell’elenco delle pianificazioni."
"Another Thoth process is holding the schedules. Try again shortly.":
  "Un altro processo di Thoth sta usando le pianificazioni. Riprova tra poco."

# bot/schedules/timing.py
"Monday": "lunedì"
"Tuesday": "martedì"
"Wednesday": "mercoledì"
"Thursday": "giovedì"
"Friday": "venerdì"
"Saturday": "sabato"
"Sunday": "domenica"
"“{text}” is not a time of day. Write it like 09:00.":
  "«{text}» non è un orario. Scrivilo come 09:00."
"Monday to Friday at {time}": "da lunedì a venerdì alle {time}"
"on day {day} of every month at {time}": "il giorno {day} di ogni mese alle {time}"
"every {days} at {time}": "ogni {days} alle {time}"
"by the crontab line “{text}”": "secondo la riga crontab «{text}»"
"“{field}” does not fit its place in the crontab line, which takes {least} to {most}.":
  "«{field}» non va bene in quel punto della riga crontab, che accetta valori da {least} a {most}."
"“{text}” does not say when. Write “every monday at 9”, “every day at 17:30”, “every month on day 1 at 9”, or a crontab line such as “0 9 * * 1”.":
  "«{text}» non dice quando. Scrivi «every monday at 9», «every day at 17:30», «every month on day 1 at 9», oppure una riga crontab come «0 9 * * 1»."
"every day at {time}": "ogni giorno alle {time}"
"on the last day of every month at {time}": "l’ultimo giorno di ogni mese alle {time}"
"No month has a day {day}. Choose from 1 to 31.":
  "Nessun mese ha un giorno {day}. Scegli da 1 a 31."
"“{text}” names a date that never comes.": "«{text}» indica una data che non arriva mai."

# bot/slack/api.py
"Slack answered {method} with {code}. Try again.":
  "Slack ha risposto a {method} con {code}. Riprova."

# bot/slack/delivery/files.py
"Chart of {title}": "Grafico di {title}"

# bot/slack/delivery/telling.py
"{asker}, {person} has a question for you:": "{asker}, {person} ha una domanda per te:"
"Follow-up: {question}": "Approfondimento: {question}"
"{people}, this is still waiting for you:": "{people}, questo è ancora in attesa:"
"{people}, nobody has taken this. Hand it to someone:":
  "{people}, nessuno se n’è occupato. Passalo a qualcuno:"
"Still waiting: {title}": "Ancora in attesa: {title}"
"This needs a reviewer, who cannot see this conversation. To move it, send “/thoth resume {id}” in a channel that they are in.":
  "Serve un revisore, che però non può vedere questa conversazione. Per spostarla, invia «/thoth resume {id}» in un canale di cui fa parte."
"The result cannot be shown: {damage}.": "Il risultato non può essere mostrato: {damage}."
"{person} asked:": "{person} ha chiesto:"
"Asked in the terminal:": "Chiesto dal terminale:"
"No longer open.": "Non più aperto."
"Follows an earlier question": "Segue una domanda precedente"
"Someone other than the asker must approve this.":
  "Deve approvare una persona diversa da chi ha fatto la domanda."
"{people}, this is for you.": "{people}, serve una tua decisione."

# bot/slack/delivery/uploads.py
"The files could not be shared here ({code}). An admin finds them in session {id}.":
  "Non è stato possibile condividere qui i file ({code}). Un admin li trova nella sessione {id}."

# bot/slack/delivery/worker.py
"Thoth can no longer post in the thread of “{name}” ({code}). Send “/thoth resume {id}” wherever you want to go on.":
  "Thoth non può più scrivere nella conversazione di «{name}» ({code}). Invia «/thoth resume {id}» dove vuoi proseguire."
"This review goes on in another thread.": "Questa revisione prosegue in un’altra conversazione."

# bot/slack/dispatch.py
"{actor} already answered this on {time}, so nothing was changed.":
  "{actor} ha già risposto il {time}, quindi non è cambiato nulla."

# bot/slack/drawing/brief.py
"… and {count} more": "… e altre {count}"

# bot/slack/drawing/cards.py
"Question: {question}": "Domanda: {question}"
"Suggested: {ticked} / {count} {label}": "Suggerite: {ticked} / {count} {label}"
"Not shown, and left as suggested: {count}.": "Non mostrate, e lasciate come suggerito: {count}."
"SQL and details": "SQL e dettagli"
"Show SQL": "Mostra l’SQL"
"What changed in the SQL": "Che cosa è cambiato nell’SQL"
"Resume": "Riprendi"
"Hand to someone else": "Passa a un’altra persona"
"Documents so far": "Documenti finora"
"The SQL changed.": "L’SQL è cambiato."
"Choose": "Scegli"
"Ask the asker": "Scrivi a chi ha chiesto"
"Details": "Dettagli"
"Options": "Opzioni"

# bot/slack/drawing/charts.py
"{measure}: first {shown} of {count}": "{measure}: prime {shown} di {count}"

# bot/slack/drawing/lists.py
"🔴 Damaged": "🔴 Danneggiata"
"🔴 Retracted": "🔴 Ritrattata"
"📦 Archived": "📦 Archiviata"
"🟢 Finished": "🟢 Conclusa"
"Rename or group": "Rinomina o raggruppa"
"Delete": "Elimina"
"🟠 Working": "🟠 In corso"
"⏸️ Paused": "⏸️ In pausa"
"⚪ Ended without an answer": "⚪ Conclusa senza risposta"
"Unarchive": "Ripristina"
"Archive": "Archivia"

# bot/slack/drawing/parts.py
"Too long for Slack. The session's files hold all of it.":
  "Troppo lungo per Slack. I file della sessione contengono tutto."
"Now: {text}": "Ora: {text}"
"Further findings: {count}.": "Altri rilievi: {count}."
"Was: {text}": "Prima: {text}"

# bot/slack/drawing/results.py
"Approved by {person}. Ran on {time}.": "Approvata da {person}. Eseguita il {time}."
"The CSV stops after {count} rows as well.": "Anche il CSV si ferma dopo {count} righe."

# bot/slack/drawing/status.py
"Waiting for an answer below.": "In attesa di una risposta qui sotto."
"Waiting for the model: number {place} in line.": "In attesa del modello: numero {place} in coda."
"Working on it…": "Al lavoro…"
"Finished.": "Conclusa."
"Ended without an answer.": "Conclusa senza risposta."
"Archived.": "Archiviata."
"Paused.": "In pausa."
"Something went wrong. See below.": "Qualcosa è andato storto. Vedi sotto."
"Done: {phases}.": "Fatte: {phases}."
"Now: {phases}.": "Ora: {phases}."
"Failed: {phases}.": "Non riuscite: {phases}."
"To come: {phases}.": "Da fare: {phases}."
"Waiting for {people}.": "In attesa di {people}."
"Session {id}": "Sessione {id}"
"Show all output": "Mostra tutto l’output"

# bot/slack/drawing/tables.py
"Rows shown: {count}. There are more.": "Righe mostrate: {count}. Ce ne sono altre."
"Columns shown: {count} of {total}.": "Colonne mostrate: {count} di {total}."
"Column": "Colonna"
"Value": "Valore"
"Rows shown: {count} of {total}.": "Righe mostrate: {count} di {total}."
"No rows.": "Nessuna riga."

# bot/slack/features/answering.py
"Thoth works this in and asks again. Nothing is approved yet.":
  "Thoth ne tiene conto e chiede di nuovo. Non viene ancora approvato nulla."
"What do you mean by it?": "Che cosa intendi?"
"What should be different?": "Che cosa va cambiato?"
"What is wrong with it?": "Che cosa non va?"
"Send": "Invia"
"Tick at least one of: {choices}.": "Seleziona almeno una tra: {choices}."
"Thoth will propose something else. A reason helps it.":
  "Thoth farà un’altra proposta. Un motivo lo aiuta."

# bot/slack/features/asking.py
"Review this query.": "Revisiona questa query."
"Thoth is not in this channel. Add it with “/invite @Thoth”.":
  "Thoth non è in questo canale. Aggiungilo con «/invite @Thoth»."
"Ask it as a question": "Inviala come domanda"
"Did you mean “/thoth {usage}”?": "Intendevi «/thoth {usage}»?"
"What should be different this time?": "Che cosa cambia questa volta?"
"Ask a follow-up": "Approfondisci"
"Ask": "Chiedi"
"For example: now by country. What was agreed here carries over.":
  "Per esempio: ora per paese. Quanto concordato qui resta valido."

# bot/slack/features/editing.py
"SQL, part {number} of {count}": "SQL, parte {number} di {count}"
"The rest, if it does not fit above": "Il resto, se non entra qui sopra"
"This SQL is too long to edit in Slack. Use “tht session set-sql {id}”.":
  "Questo SQL è troppo lungo da modificare in Slack. Usa «tht session set-sql {id}»."
"Use this SQL": "Usa questo SQL"
"Your SQL replaces the query, and is reviewed like any other.":
  "Il tuo SQL sostituisce la query e viene revisionato come ogni altro."

# bot/slack/features/exporting.py
"Get a session's full record as a page.":
  "Ottieni in una pagina tutto il registro di una sessione."
"This session has no thread. An admin can run “tht session export {id}”.":
  "Questa sessione non ha una conversazione. Un admin può eseguire «tht session export {id}»."
"Export": "Esporta"
"The page is in the thread of session {id}.":
  "La pagina è nella conversazione della sessione {id}."

# bot/slack/features/guiding.py
"See what you can ask about.": "Scopri che cosa puoi chiedere."
"Mention Thoth, write to it directly, or send “/thoth” and your question. It answers in a thread, after you have checked what it understood. To have your own SQL reviewed, add it in a code block.":
  "Menziona Thoth, scrivigli direttamente, o invia «/thoth» seguito dalla domanda. Risponde in una conversazione, dopo che hai controllato che cosa ha capito. Per far revisionare un tuo SQL, aggiungilo in un blocco di codice."
"Show this.": "Mostra questo aiuto."
"Ask about your data in plain words.": "Fai domande sui tuoi dati in parole semplici."
"{table}: {first} to {last}": "{table}: dal {first} al {last}"
"Subjects": "Argomenti"
"Dates covered": "Date coperte"
"For example": "Per esempio"

# bot/slack/features/handing.py
"Who should decide this?": "Chi deve decidere?"
"Hand over": "Passa"
"Pick a person.": "Scegli una persona."
"That person cannot see this conversation. Pick someone in it.":
  "Quella persona non può vedere questa conversazione. Scegli qualcuno che ne fa parte."
"What do you need to know?": "Che cosa ti serve sapere?"
"They are notified in the thread.": "Riceverà una notifica nella conversazione."
"The asker is notified in the thread. The card stays open.":
  "Chi ha fatto la domanda riceve una notifica nella conversazione. La scheda resta aperta."

# bot/slack/features/home.py
"More is waiting: “/thoth list waiting” shows all of it.":
  "C’è altro in attesa: «/thoth list waiting» mostra tutto."
"To ask, mention Thoth in a channel or write to it under Messages.":
  "Per fare una domanda, menziona Thoth in un canale o scrivigli in Messaggi."
"All of them are above.": "Sono tutte qui sopra."
"There are none.": "Non ce ne sono."
"Your sessions": "Le tue sessioni"
"Archived": "Archiviate"
"Waiting for you": "In attesa di te"
"Newer": "Più recenti"
"Older": "Meno recenti"
"Nothing needs you now.": "Per ora non c’è nulla per te."

# bot/slack/features/listing.py
"All sessions": "Tutte le sessioni"
"Find sessions.": "Cerca sessioni."
"In the group “{group}”": "Nel gruppo «{group}»"
"Sessions that mention “{words}”": "Sessioni che citano «{words}»"

# bot/slack/features/managing.py
"Give a session another name.": "Cambia il nome di una sessione."
"Put a session in a group, or in none.": "Metti una sessione in un gruppo, o in nessuno."
"Put a session away, read-only.": "Archivia una sessione, in sola lettura."
"Bring it back.": "Ripristinala dall’archivio."
"Its documents, decisions and result are removed for good. What was posted in Slack stays there.":
  "Documenti, decisioni e risultato vengono eliminati per sempre. Ciò che è stato pubblicato in Slack resta lì."
"Delete a session for good, after asking.": "Elimina per sempre una sessione, dopo una conferma."
"Delete “{name}”?": "Eliminare «{name}»?"
"Renamed to “{name}”.": "Rinominata in «{name}»."
"Save": "Salva"
"Saved.": "Salvato."
"“{name}” is archived.": "«{name}» è archiviata."
"“{name}” is no longer archived.": "«{name}» non è più archiviata."
"“{name}” is deleted.": "«{name}» è stata eliminata."
"Session deleted": "Sessione eliminata"
"Moved to the group “{group}”.": "Spostata nel gruppo «{group}»."
"It is in no group now.": "Ora non è in nessun gruppo."
"Name": "Nome"
"Group": "Gruppo"

# bot/slack/features/reading.py
"Read a session's documents.": "Leggi i documenti di una sessione."
"That document has been withdrawn since.": "Quel documento nel frattempo è stato ritirato."
"That card is no longer open. See the latest one.":
  "Quella scheda non è più aperta. Guarda l’ultima."
"The model's output": "L’output del modello"
"Read": "Leggi"
"The model has finished. See the latest card.": "Il modello ha finito. Guarda l’ultima scheda."
"There are no documents yet.": "Non ci sono ancora documenti."
"Open the thread": "Apri la conversazione"

# bot/slack/features/remembering.py
"Team definition": "Definizione del team"
"Add a fact to the team's memory": "Aggiungi un fatto alle memory del team"
"List what the team has settled": "Elenca ciò che il team ha stabilito"
"Withdraw a memory": "Ritira una memory"
"Make a memory the team's definition": "Rendi una memory la definizione del team"
"Once this review is finished, your question, its meanings and corrections, its query and who approved it will be offered to colleagues who ask something like it. The rows and the rest of this conversation stay here.":
  "Al termine di questa revisione, la tua domanda, i significati e le correzioni, la query e chi l’ha approvata saranno proposti ai colleghi che chiedono qualcosa di simile. Le righe e il resto di questa conversazione restano qui."
"Remembered.": "Memorizzato."
"That is remembered already.": "È già tra le memory."
"It stays in this conversation unless you share it.":
  "Resta in questa conversazione, a meno che tu non la condivida."
"It conflicts with what follows it here. Retire whichever is wrong.":
  "È in conflitto con quanto segue. Ritira quella sbagliata."
"Retired: {text}": "Ritirata: {text}"
"Now the team's definition: {text}": "Ora è la definizione del team: {text}"
"Shared with the team: {text}": "Condivisa con il team: {text}"
"Share with the team": "Condividi con il team"
"Share": "Condividi"
"What this review settles is shared with the team.":
  "Ciò che questa revisione stabilisce è condiviso con il team."
"Memories {first} to {last} of {count}": "Memory da {first} a {last} di {count}"
"No memories. Finish a review, or send “/thoth remember” with a fact.":
  "Nessuna memory. Concludi una revisione, o invia «/thoth remember» seguito da un fatto."
"Approved query": "Query approvata"
"Private: only you see it": "Privata: la vedi solo tu"
"Certify": "Certifica"
"Retire": "Ritira"
"Previous": "Precedenti"
"Next": "Successive"
"Thread": "Conversazione"

# bot/slack/features/resuming.py
"Go on with a session, also one begun in the terminal.":
  "Prosegui una sessione, anche se iniziata dal terminale."
"This channel is not connected to that session's data.":
  "Questo canale non è collegato ai dati di quella sessione."
"“{name}” goes on in its thread.": "«{name}» prosegue nella sua conversazione."

# bot/slack/features/retracting.py
"This marks the answer as wrong in its thread, and withdraws its memories, repeats and schedules. It cannot be undone.":
  "La risposta viene segnata come errata nella sua conversazione, e ne vengono ritirate memory, ripetizioni e pianificazioni. Non si può annullare."
"A newer result has replaced this one. Use that one's button.":
  "Un risultato più recente ha sostituito questo. Usa il pulsante di quello."
"This answer is retracted already.": "Questa risposta è già stata ritrattata."
"Retract this answer": "Ritratta la risposta"
"Retract": "Ritratta"

# bot/slack/features/schedules/drawing.py
"An admin finds the reason with “tht schedule list”.":
  "Un admin trova il motivo con «tht schedule list»."
"Next run: {time}.": "Prossima esecuzione: {time}."
"Sent {when} ({zone}). {condition}.": "Invio: {when} ({zone}). {condition}."
"Scheduled by {person}.": "Pianificata da {person}."
"⚪ Withdrawn: {reason}": "⚪ Ritirata: {reason}"
"Sent {when} ({zone}).": "Invio: {when} ({zone})."
"The schedule “{name}” is paused.": "La pianificazione «{name}» è in pausa."
"The schedule “{name}” has ended.": "La pianificazione «{name}» è terminata."
"The schedule “{name}” has ended. Do not rely on the results that it sent.":
  "La pianificazione «{name}» è terminata. Non fare affidamento sui risultati che ha inviato."
"⏸️ Paused: {reason}": "⏸️ In pausa: {reason}"
"Remove": "Rimuovi"

# bot/slack/features/schedules/form.py
"In this conversation": "In questa conversazione"
"To me, as a direct message": "A me, con un messaggio diretto"
"Monday to Friday": "Da lunedì a venerdì"
"Every day": "Ogni giorno"
"The last day of every month": "L’ultimo giorno di ogni mese"
"Thoth runs this approved query again, unchanged, and posts the fresh result.":
  "Thoth riesegue questa query approvata, senza modifiche, e pubblica il nuovo risultato."
"Every {day}": "Ogni {day}"
"Day {day} of every month": "Il giorno {day} di ogni mese"
"Only if {column} is above the number": "Solo se {column} supera il numero"
"Only if {column} is below the number": "Solo se {column} è sotto il numero"
"Time zone: {zone}": "Fuso orario: {zone}"
"This review has moved to another conversation. Continue there.":
  "Questa revisione è stata spostata in un’altra conversazione. Prosegui lì."
"On which days": "In quali giorni"
"Send it": "Invialo"
"Only for “above” and “below”.": "Solo per «supera» e «è sotto»."
"Send this regularly": "Invio periodico"
"Schedule": "Pianifica"
"Scheduled.": "Pianificato."
"That is scheduled already.": "È già pianificato."
"At": "Alle"
"Where": "Dove"
"Give a time of day, like 09:00.": "Indica un orario, come 09:00."
"Choose “above” or “below”, or leave the number empty.":
  "Scegli «supera» o «è sotto», oppure lascia vuoto il numero."
"The number": "Il numero"

# bot/slack/features/schedules/managing.py
"See, resume and remove what is sent regularly.": "Vedi, riprendi e rimuovi gli invii periodici."
"Nothing is scheduled. Choose “Schedule” on a result to have it sent.":
  "Non c’è nulla di pianificato. Scegli «Pianifica» su un risultato per riceverlo."
"Schedules: {count}": "Pianificazioni: {count}"
"The schedule is removed. Nothing more will be sent.":
  "La pianificazione è stata rimossa. Non verrà inviato altro."
"Resumed. {standing}": "Ripresa. {standing}"
"Your direct messages": "I tuoi messaggi diretti"

# bot/slack/features/schedules/posting.py
"Slack would not take its result ({code}). Check that the channel is still open and that Thoth is in it.":
  "Slack non ha accettato il risultato ({code}). Controlla che il canale sia ancora aperto e che Thoth ne faccia parte."
"The chart and the CSV could not be shared ({code}).":
  "Non è stato possibile condividere il grafico e il CSV ({code})."
"Its owner may no longer use this workspace.":
  "Chi l’ha creata non può più usare questo workspace."
"Its stored result was lost before it could be posted.":
  "Il risultato salvato è andato perso prima della pubblicazione."

# bot/slack/features/settings.py
"Admins: choose the workspace and the model.": "Per gli admin: scegli il workspace e il modello."
"Only an admin can change the settings. The workspace files name the admins.":
  "Solo un admin può cambiare le impostazioni. Gli admin sono indicati nei file dei workspace."
"Workspace for direct messages": "Workspace dei messaggi diretti"
"Provider": "Provider"
"Thinking": "Ragionamento"
"Settings": "Impostazioni"
"Saved. The settings hold from the next question on.":
  "Salvato. Le impostazioni valgono dalla prossima domanda."
"Model": "Modello"
"Default": "Predefinito"
"THT_MODEL is set, and overrides the model named here.":
  "THT_MODEL è impostata e prevale sul modello indicato qui."

# bot/slack/features/talking.py
"Was this meant for Thoth? A reply by itself changes nothing.":
  "Era per Thoth? Una risposta da sola non cambia nulla."
"That reply is no longer there. Write it again.": "Quella risposta non c’è più. Riscrivila."
"Done.": "Fatto."
"Ask as a follow-up": "Chiedi come approfondimento"
"Use the buttons of the latest card. If Thoth is still working, it comes soon.":
  "Usa i pulsanti dell’ultima scheda. Se Thoth sta ancora lavorando, arriva a breve."
"Use as a correction": "Usa come correzione"

# bot/slack/finding.py
"Add the id of a session. “/thoth list” shows the ids.":
  "Aggiungi l’id di una sessione. «/thoth list» mostra gli id."

# bot/slack/people.py
"Only people of this organisation can use Thoth.":
  "Solo le persone di questa organizzazione possono usare Thoth."
"Slack did not let Thoth check who you are ({code}), so nothing was done. Try again, or tell an admin.":
  "Slack non ha permesso a Thoth di verificare chi sei ({code}), quindi non è stato fatto nulla. Riprova, o avvisa un admin."

# bot/slack/requests.py
"No data is connected to this conversation. Ask an admin which channel to use.":
  "A questa conversazione non sono collegati dati. Chiedi a un admin quale canale usare."
"That belongs to a workspace that Thoth no longer serves.":
  "Appartiene a un workspace che Thoth non serve più."
"Cancel": "Annulla"
"Slack did not open the window ({code}). Try again.":
  "Slack non ha aperto la finestra ({code}). Riprova."
"Close": "Chiudi"

# bot/sql/account.py
"The rows of {first}, less one for each equal row of {second}.":
  "Le righe di {first}, meno una per ogni riga uguale di {second}."
"Matches {left} with {right} {how}": "Abbina {left} a {right} {how}"
"{link}; rows without a match are left out.":
  "{link}; le righe senza corrispondenza sono escluse."
"by {keys}": "in base a {keys}"
"Keeps only the first {number} rows.": "Tiene solo le prime {number} righe."
"Also applies {sql}.": "Applica anche {sql}."
"The rows are reshaped, so one row is not one row of what is read.":
  "Le righe vengono riorganizzate, quindi una riga non corrisponde a una riga letta."
"Rows are grouped in a special way: {sql}.": "Le righe sono raggruppate in modo speciale: {sql}."
"One row for each {unit}, after grouping by {groups}.":
  "Una riga per ogni {unit}, dopo aver raggruppato per {groups}."
"One row for each {unit}.": "Una riga per ogni {unit}."
"One row in all.": "Una sola riga in tutto."
"The rows of {parts}.": "Le righe di {parts}."
"The rows of {parts} together, without repeats.":
  "Le righe di {parts} insieme, senza ripetizioni."
"The rows of {parts} together, repeats included.":
  "Le righe di {parts} insieme, ripetizioni comprese."
"The rows found in both {first} and {second}, without repeats.":
  "Le righe presenti sia in {first} sia in {second}, senza ripetizioni."
"The rows found in both {first} and {second}, repeats included.":
  "Le righe presenti sia in {first} sia in {second}, ripetizioni comprese."
"The rows of {first} that are not in {second}, without repeats.":
  "Le righe di {first} che non sono in {second}, senza ripetizioni."
"Every row of {left} is paired with every row of {right}.":
  "Ogni riga di {left} è abbinata a ogni riga di {right}."
"{link}; rows of either without a match are kept.":
  "{link}; le righe senza corrispondenza restano, da entrambe le parti."
"{link}; rows of {kept} without a match are kept.":
  "{link}; le righe di {kept} senza corrispondenza restano."
"where {condition}": "dove {condition}"
"The average ignores rows where {value} is missing.":
  "La media ignora le righe in cui manca {value}."
"Rows where {value} is missing are left out too.":
  "Sono escluse anche le righe in cui manca {value}."
"Keeps one row, and nothing decides which.": "Tiene una riga, e nulla decide quale."
"Keeps at most {number} rows, and nothing decides which.":
  "Tiene al massimo {number} righe, e nulla decide quali."
"Rows kept after those: at most {number}.": "Righe tenute dopo quelle: al massimo {number}."
"Keeps only the first row.": "Tiene solo la prima riga."
"Shows {values}.": "Mostra {values}."
"Only groups where {condition}.": "Solo i gruppi in cui {condition}."
"Of the result, only rows where {condition}.": "Del risultato, solo le righe in cui {condition}."
"Sorted by {keys}.": "In ordine di {keys}."
"Rows skipped at the start: {number}.": "Righe saltate all’inizio: {number}."
"{left} = {right}": "{left} = {right}"
"Only rows where {condition}.": "Solo le righe in cui {condition}."
"{value} as “{name}”": "{value} come «{name}»"
"“{text}”": "«{text}»"

# bot/sql/checks/cartesian.py
"Nothing links {left} ({left_rows}) to {right} ({right_rows}), so every row of one is paired with every row of the other.":
  "Nulla collega {left} ({left_rows}) a {right} ({right_rows}), quindi ogni riga dell’una è abbinata a ogni riga dell’altra."
"Link the tables": "Collega le tabelle"

# bot/sql/checks/date_edges.py
"The filter on {name} stops at the very start of {day}, leaving out {rows} of that day.":
  "Il filtro su {name} si ferma all’inizio del {day}, ed esclude {rows} di quel giorno."
"Include the whole day": "Includi tutto il giorno"

# bot/sql/checks/division.py
"{name} divides whole numbers, and this database drops the decimals: {top} ÷ {bottom} gives {cut} instead of {exact}.":
  "{name} divide numeri interi, e questo database scarta i decimali: {top} ÷ {bottom} dà {cut} invece di {exact}."
"Keep the decimals": "Mantieni i decimali"

# bot/sql/checks/emptiness.py
"No rows are left: the filter “{filter}” removed the last of them ({rows}).":
  "Non restano righe: il filtro «{filter}» ha tolto le ultime ({rows})."
"No rows are left once the two lists are compared with each other.":
  "Dopo il confronto tra i due elenchi non restano righe."
"There are no rows.": "Non ci sono righe."
"No rows are left: the join with {table} removed the last of them.":
  "Non restano righe: il join con {table} ha tolto le ultime."
"There are no rows: {table} is empty.": "Non ci sono righe: {table} è vuota."

# bot/sql/checks/fan_out.py
"{evidence}, so the count of {name} counts the same one several times.":
  "{evidence}, quindi il conteggio di {name} conta più volte lo stesso elemento."
"{before} rows of {table} became {after} rows in a join":
  "{before} righe di {table} sono diventate {after} in un join"
"A join repeats a row of {table} {times} times":
  "Un join ripete {times} volte una riga di {table}"
"{evidence}, so the total of {name} counts the same amount several times.":
  "{evidence}, quindi il totale di {name} conta più volte lo stesso importo."
"{evidence}, so the figure worked out from {name} gives the repeated rows more weight.":
  "{evidence}, quindi il valore calcolato da {name} dà più peso alle righe ripetute."
"{evidence}, so the average of {name} gives the repeated rows more weight.":
  "{evidence}, quindi la media di {name} dà più peso alle righe ripetute."
"It is not known how the view {view} is built.": "Non si sa come è costruita la vista {view}."

# bot/sql/checks/fan_out_fixes.py
"Count each row once": "Conta ogni riga una volta"

# bot/sql/checks/findings.py
"Rows counted more than once": "Righe contate più di una volta"
"Tables combined without a link": "Tabelle combinate senza un legame"
"Tables linked by the wrong columns": "Tabelle collegate dalle colonne sbagliate"
"A value that is not in the data": "Un valore che non è nei dati"
"A comparison with a missing value": "Un confronto con un valore mancante"
"A missing value in an exclusion list": "Un valore mancante in un elenco di esclusioni"
"Rows with a missing value left out": "Righe con un valore mancante escluse"
"Numbers compared as text": "Numeri confrontati come testo"
"An incomplete period": "Un periodo incompleto"
"Rows without a match left out": "Righe senza corrispondenza escluse"
"Decimals lost in a division": "Decimali persi in una divisione"
"The last day cut short": "L’ultimo giorno troncato"
"An arbitrary value for a group": "Un valore arbitrario per un gruppo"
"First rows without an order": "Prime righe senza un ordine"
"A tie at the cut-off": "Un pari merito sul limite"
"No rows": "Nessuna riga"

# bot/sql/checks/grouping.py
"The rows that are combined into one have up to {number} different values of {names}, and the database picks any one of them.":
  "Le righe riunite in una sola hanno fino a {number} valori diversi di {names}, e il database ne sceglie uno qualsiasi."
"The rows that are combined into one have up to {number} different values of {names}. The one shown is from a row that gives {extreme}.":
  "Le righe riunite in una sola hanno fino a {number} valori diversi di {names}. Quello mostrato viene da una riga che dà {extreme}."

# bot/sql/checks/identities.py
"This part runs once for each row, so it cannot be tried alone.":
  "Questa parte viene eseguita per ogni riga, quindi non si può provare da sola."

# bot/sql/checks/limits.py
"The last row kept ties on {name} ({value}) with {others}. Which of them are kept is arbitrary.":
  "L’ultima riga tenuta è a pari merito per {name} ({value}) con {others}. Quali restino è arbitrario."
"One row is kept out of several, with no order to say which, so it is arbitrary.":
  "Viene tenuta una riga tra tante, senza un ordine che dica quale, quindi è arbitraria."
"{number} rows are kept out of more, with no order to say which, so the choice is arbitrary.":
  "Vengono tenute {number} righe tra tante, senza un ordine che dica quali, quindi la scelta è arbitraria."
"1 more row": "un’altra riga"
"The number of rows to skip is not a plain number.":
  "Il numero di righe da saltare non è un numero semplice."
"{number} more rows": "altre {number} righe"
"over {number} more rows": "più di altre {number} righe"
"The order is not by columns of the result.": "L’ordinamento non usa colonne del risultato."

# bot/sql/checks/nulls.py
"{name} is compared with a missing value as if that were a value. Such a comparison never holds, not even where {name} is missing.":
  "{name} è confrontato con un valore mancante come se fosse un valore. Un confronto così non è mai vero, nemmeno dove {name} manca."
"The list that {name} must not be in holds a missing value. That makes the test fail for every row, also for those that are not in the list.":
  "L’elenco in cui {name} non deve comparire contiene un valore mancante. Così il controllo fallisce per tutte le righe, anche per quelle che non sono nell’elenco."
"The filter “{filter}” also leaves out {rows} where {name} is missing.":
  "Il filtro «{filter}» esclude anche {rows} in cui manca {name}."
"Test for a missing value": "Verifica se il valore manca"
"Ignore the missing values": "Ignora i valori mancanti"
"Keep the rows with no value": "Tieni le righe senza valore"

# bot/sql/checks/off_key.py
"The query matches {left} with {right}, but the database links these tables by {key}. That misses rows that belong together.":
  "La query abbina {left} a {right}, ma il database collega queste tabelle con {key}. Così si perdono righe che vanno insieme."
"Link by the declared key": "Collega con la chiave dichiarata"
"The query matches {left} with {right}, but the first identifies {left_table} and the second {right_table}.":
  "La query abbina {left} a {right}, ma il primo identifica {left_table} e il secondo {right_table}."
"The query matches {left} with {right}, but the database links these tables by {key}. That gives {rows} pairing things that do not belong together.":
  "La query abbina {left} a {right}, ma il database collega queste tabelle con {key}. Il risultato: {rows} con abbinamenti sbagliati."

# bot/sql/checks/outer_joins.py
"The join is meant to keep rows of {table} that have no match in {other}, but the filter “{filter}” removes them: {rows} in all.":
  "Il join dovrebbe tenere le righe di {table} senza corrispondenza in {other}, ma il filtro «{filter}» le toglie: {rows} in tutto."
"The join is meant to keep rows of {table} that have no match in {other}, but the later join with {later} removes them: {rows} in all.":
  "Il join dovrebbe tenere le righe di {table} senza corrispondenza in {other}, ma il join successivo con {later} le toglie: {rows} in tutto."
"Keep the rows without a match": "Tieni le righe senza corrispondenza"

# bot/sql/checks/periods.py
"By {name}, the rows start on {day}, on day {number} of {days} of the first period.":
  "Secondo {name}, le righe iniziano il {day}, al giorno {number} su {days} del primo periodo."
"Show whole periods only": "Mostra solo i periodi interi"
"{edge} It cannot be compared with whole ones.": "{edge} Non è confrontabile con quelli interi."
"{first} {last} Neither can be compared with whole ones.":
  "{first} {last} Nessuno dei due è confrontabile con quelli interi."
"By {name}, the rows end on {day}, on day {number} of {days} of the last period.":
  "Secondo {name}, le righe finiscono il {day}, al giorno {number} su {days} dell’ultimo periodo."

# bot/sql/checks/row_counts.py
"The count is of combinations of {tables}, not of any one of them: a join repeats a row {times} times.":
  "Il conteggio riguarda le combinazioni di {tables}, non una sola di esse: un join ripete una riga {times} volte."
"The count is of rows of {joined}, not of {table}: one row of {table} is counted {times} times.":
  "Il conteggio riguarda le righe di {joined}, non di {table}: una riga di {table} è contata {times} volte."

# bot/sql/checks/text_numbers.py
"{name} holds numbers stored as text, which are compared letter by letter: {evidence}.":
  "{name} contiene numeri salvati come testo, che vengono confrontati lettera per lettera: {evidence}."
"{low} counts as less than {high}": "{low} risulta minore di {high}"
"{name} is text but is compared with a number, so “{filter}” has the same outcome for every row.":
  "{name} è testo ma è confrontato con un numero, quindi «{filter}» dà lo stesso esito per ogni riga."
"Compare as numbers": "Confronta come numeri"

# bot/sql/checks/values.py
"Use {value}": "Usa {value}"
"{absent} It holds values such as {values}.": "{absent} Contiene valori come {values}."
"No value of {name} matches {text}.": "Nessun valore di {name} corrisponde a {text}."
"{name} is never {text}.": "{name} non è mai {text}."
"{absent} Nearest in the data: {values}.": "{absent} I più simili nei dati: {values}."
"{absent} It holds only {values}.": "{absent} Contiene solo {values}."

# bot/sql/checks/wording.py
"no value": "nessun valore"
"more than {number} rows": "più di {number} righe"
"1 row": "1 riga"
"{number} rows": "{number} righe"

# bot/sql/condition_words.py
"{value} is missing": "manca {value}"
"{value} is from {low} to {high} inclusive": "{value} è tra {low} e {high}, estremi inclusi"
"{left} is {right}": "{left} è {right}"
"there is a row of {rows}": "esiste una riga di {rows}"
"it is false that {condition}": "è falso che {condition}"
"{left} is not {right}": "{left} non è {right}"
"{value} is not missing": "non manca {value}"
"{value} is outside {low} to {high}": "{value} non è tra {low} e {high}"
"{value} is found in {others}": "{value} si trova in {others}"
"there is no row of {rows}": "non esiste una riga di {rows}"
"{condition} (in any letter case)": "{condition} (senza distinguere le maiuscole)"
"{left} is more than {right}": "{left} è maggiore di {right}"
"{left} is at least {right}": "{left} è almeno {right}"
"{left} is less than {right}": "{left} è minore di {right}"
"{left} is at most {right}": "{left} è al massimo {right}"
"{value} is not found in {others}": "{value} non si trova in {others}"
"{value} contains “{text}”": "{value} contiene «{text}»"
"{value} does not contain “{text}”": "{value} non contiene «{text}»"
"{value} starts with “{text}”": "{value} inizia con «{text}»"
"{value} does not start with “{text}”": "{value} non inizia con «{text}»"
"{value} ends with “{text}”": "{value} finisce con «{text}»"
"{value} does not end with “{text}”": "{value} non finisce con «{text}»"
"{value} reads “{text}”": "{value} corrisponde a «{text}»"
"{value} does not read “{text}”": "{value} non corrisponde a «{text}»"
"{left} is after {right}": "{left} è dopo {right}"
"{left} is at or after {right}": "{left} è uguale o successivo a {right}"
"{left} is before {right}": "{left} è prima di {right}"
"{left} is at or before {right}": "{left} è uguale o precedente a {right}"

# bot/sql/ctes.py
"A step cannot be built from its own result: {steps}. If it means a table of the same name, rename the step.":
  "Un passaggio non può basarsi sul proprio risultato: {steps}. Se si intende una tabella con lo stesso nome, rinomina il passaggio."

# bot/sql/date_words.py
"the start of {period}": "l’inizio di {period}"
"today": "oggi"
"now": "adesso"
"the year of {value}": "l’anno di {value}"
"the quarter of {value}": "il trimestre di {value}"
"the month of {value}": "il mese di {value}"
"the week of {value}": "la settimana di {value}"
"the quarter number (1 to 4) of {value}": "il numero del trimestre (da 1 a 4) di {value}"
"the month number (1 to 12) of {value}": "il numero del mese (da 1 a 12) di {value}"
"1 day": "1 giorno"
"{number} days": "{number} giorni"
"1 week": "1 settimana"
"{number} weeks": "{number} settimane"
"1 month": "1 mese"
"{number} months": "{number} mesi"
"1 year": "1 anno"
"{number} years": "{number} anni"

# bot/sql/describe.py
"{values} for each {unit}": "{values} per ogni {unit}"
"{values}, from {tables}": "{values}, da {tables}"
"{values}, with one filter": "{values}, con un filtro"
"Shows {values} (one row only).": "Mostra {values} (una sola riga)."
"Shows {values} (at most {number} rows).": "Mostra {values} (al massimo {number} righe)."
"In {part}: {line}": "In {part}: {line}"
"{number} more columns": "altre {number} colonne"
"{values}, with {number} filters": "{values}, con {number} filtri"
"Repeats on the rows it has just found until it finds no more.":
  "Si ripete sulle righe appena trovate finché non ne trova più."
"Reads {sources}.": "Legge {sources}."
"The query has no step named {name}.": "La query non ha un passaggio di nome {name}."

# bot/sql/guard.py
"Only a query that reads data can run. Write one SELECT.":
  "Può essere eseguita solo una query che legge dati. Scrivi una sola SELECT."
"SELECT INTO stores its rows. Remove INTO.": "SELECT INTO salva le sue righe. Togli INTO."
"The SQL would lock rows. Remove FOR UPDATE or FOR SHARE.":
  "L’SQL bloccherebbe delle righe. Togli FOR UPDATE o FOR SHARE."
"The SQL holds a variable or a placeholder. Write the value itself.":
  "L’SQL contiene una variabile o un segnaposto. Scrivi direttamente il valore."
"A SELECT names no columns. Say what it should show.":
  "Una SELECT non indica colonne. Specifica che cosa deve mostrare."
"IN needs a list or a SELECT in brackets. Add the brackets.":
  "IN richiede un elenco o una SELECT tra parentesi. Aggiungi le parentesi."
"The SQL uses {syntax}, which cannot be checked. Write it another way.":
  "L’SQL usa {syntax}, che non si può controllare. Scrivilo in un altro modo."
"The function {name} is not allowed on this database. Use another, or ask an admin to add it to the workspace’s database.functions.":
  "La funzione {name} non è ammessa su questo database. Usane un’altra, o chiedi a un admin di aggiungerla a database.functions del workspace."
"The SQL holds a comment that the database would run. Remove it.":
  "L’SQL contiene un commento che il database eseguirebbe. Toglilo."
"TABLE() is allowed only around a function. Name the table directly.":
  "TABLE() è ammesso solo attorno a una funzione. Indica direttamente la tabella."

# bot/sql/naming.py
"{table} {column}": "{column} di {table}"
"{table} #{number}": "{table} n. {number}"
"{table} record": "record di {table}"
"rows of {table}": "righe di {table}"
"row of {table}": "riga di {table}"
"the {column} of that {row}": "{column} di tale {row}"
"{column} in {table}": "{column} in {table}"
"step “{name}”": "passaggio «{name}»"
"part {number}": "parte {number}"
"{table} records": "record di {table}"

# bot/sql/order_words.py
"{key} with missing values last": "{key} con i valori mancanti in fondo"
"{first}, then by {rest}": "{first}, poi di {rest}"
"{value} (lowest first)": "{value} (dal più basso)"
"{key} with missing values first": "{key} con i valori mancanti in cima"
"{value} (latest first)": "{value} (dal più recente)"
"{value} (earliest first)": "{value} (dal meno recente)"
"{value} (Z to A)": "{value} (dalla Z alla A)"
"{value} (A to Z)": "{value} (dalla A alla Z)"
"{value} (highest first)": "{value} (dal più alto)"
"{value}, among the rows with the same {groups}":
  "{value}, tra le righe con lo stesso valore di {groups}"
"{value}, over all rows": "{value}, su tutte le righe"
"the position when sorted by {order}": "la posizione in ordine di {order}"
"the rank by {order}, with gaps after ties":
  "la posizione in classifica per {order}, con salti dopo i pari merito"
"the rank by {order}, without gaps after ties":
  "la posizione in classifica per {order}, senza salti dopo i pari merito"
"{value} in the previous row by {order}": "{value} nella riga precedente in ordine di {order}"
"{value} in the next row by {order}": "{value} nella riga successiva in ordine di {order}"
"the running total of {value} by {order}": "il totale progressivo di {value} in ordine di {order}"

# bot/sql/ordering.py
"This ORDER BY can only use the columns of the result. Add it to them.":
  "Questo ORDER BY può usare solo le colonne del risultato. Aggiungila a quelle."

# bot/sql/parsing.py
"The SQL is nested too deeply. Split it into steps with WITH.":
  "L’SQL è troppo annidato. Dividilo in passaggi con WITH."
"The SQL cannot be read on line {line}, at the end of “{near}”. Check its syntax.":
  "L’SQL non è leggibile alla riga {line}, alla fine di «{near}». Controlla la sintassi."
"The SQL has more than {most} steps. Merge some.":
  "L’SQL ha più di {most} passaggi. Uniscine alcuni."
"The SQL is longer than {most} characters. Shorten it.":
  "L’SQL supera i {most} caratteri. Accorcialo."
"The SQL holds characters that are not text. Save it as UTF-8.":
  "L’SQL contiene caratteri che non sono testo. Salvalo in UTF-8."
"There is no SQL here. Write one SELECT.": "Qui non c’è SQL. Scrivi una SELECT."
"The SQL holds several statements. Write exactly one SELECT.":
  "L’SQL contiene più istruzioni. Scrivi una sola SELECT."
"The SQL cannot be read. Check its syntax and the arguments of its functions.":
  "L’SQL non è leggibile. Controlla la sintassi e gli argomenti delle funzioni."
"The SQL cannot be read: a quote or a comment is never closed. Close it.":
  "L’SQL non è leggibile: una virgoletta o un commento non viene mai chiuso. Chiudilo."

# bot/sql/query.py
"The SQL is too intricate to check. Split it into steps.":
  "L’SQL è troppo intricato da controllare. Dividilo in passaggi."

# bot/sql/regrouping.py
"Applied the condition on {total} after grouping.":
  "La condizione su {total} è stata applicata dopo il raggruppamento."
"Worked out {total} over all rows before filtering.":
  "{total} è stato calcolato su tutte le righe prima di filtrare."
"Grouped the rows by {columns}.": "Le righe sono state raggruppate per {columns}."

# bot/sql/rejoining.py
"Joined {table} by the database’s keys: {keys}.":
  "Collegata {table} con le chiavi del database: {keys}."

# bot/sql/relinking.py
"Read every column from {table}.": "Tutte le colonne sono state lette da {table}."
"Joined the tables afresh by the database’s keys: {keys}.":
  "Le tabelle sono state ricollegate con le chiavi del database: {keys}."

# bot/sql/renaming.py
"Changed {old} to {new}.": "Sostituito {old} con {new}."
"Marked the step {name} as RECURSIVE.": "Il passaggio {name} è stato segnato come RECURSIVE."

# bot/sql/repair.py
"Left out the text around the SQL.": "Tolto il testo attorno all’SQL."

# bot/sql/resolving.py
"The SQL uses {table} in a way that cannot be checked. Read it with a plain FROM or JOIN.":
  "L’SQL usa {table} in un modo che non si può controllare. Leggila con un semplice FROM o JOIN."
"Two tables go by the name {name}. Give each its own name with AS.":
  "Due tabelle si chiamano {name}. Dai a ciascuna il suo nome con AS."
"Two steps are named {name}. Rename one.": "Due passaggi si chiamano {name}. Rinominane uno."

# bot/sql/sources.py
"There is no column {name} that can be read here. Check its name and its table.":
  "Qui non c’è una colonna {name} che si possa leggere. Controlla il nome e la tabella."
"The SQL could read columns of {table} that are not available here. Name each column that you need, with its table.":
  "L’SQL potrebbe leggere colonne di {table} che qui non sono disponibili. Indica ogni colonna che ti serve, con la sua tabella."
"There is no table {name} that can be read here. Nearest: {nearest}.":
  "Qui non c’è una tabella {name} che si possa leggere. Le più simili: {nearest}."
"There is no table {name} that can be read here. Check its name.":
  "Qui non c’è una tabella {name} che si possa leggere. Controlla il nome."
"There is no column {name} that can be read here. Nearest: {nearest}.":
  "Qui non c’è una colonna {name} che si possa leggere. Le più simili: {nearest}."
"The column {name} is ambiguous: there are {candidates}. Write which one is meant.":
  "La colonna {name} è ambigua: esistono {candidates}. Scrivi quale si intende."

# bot/sql/translating.py
"Wrote {new} for {old}, as this database needs.":
  "Scritto {new} al posto di {old}, come richiede questo database."
"Changed the quotation marks to those of this database.":
  "Le virgolette sono state adattate a questo database."

# bot/sql/value_words.py
"{left} {symbol} {right}": "{left} {symbol} {right}"
"the number of {rows} that have a value for {value}":
  "il numero di {rows} con un valore per {value}"
"the average of {value} per {unit}": "la media di {value} per {unit}"
"{value}, taking only rows where {condition}":
  "{value}, considerando solo le righe in cui {condition}"
"{value}, rounded to {places} decimals": "{value}, con arrotondamento a {places} decimali"
"the first of {values} that is not missing": "il primo valore non mancante tra {values}"
"{value}, unless that is {other}": "{value}, a meno che sia {other}"
"{cases}, otherwise {rest}": "{cases}, altrimenti {rest}"
"empty text": "testo vuoto"
"the whole part of ({left} ÷ {right})": "la parte intera di ({left} ÷ {right})"
"the number of different values of {values}": "il numero di valori diversi di {values}"
"the number of {rows}": "il numero di {rows}"
"the different values of {values}": "i valori diversi di {values}"
"the sum of {value}": "la somma di {value}"
"the average of {value}": "la media di {value}"
"value of {value}": "valore di {value}"
"the highest {value}": "il massimo di {value}"
"the lowest {value}": "il minimo di {value}"
"{value}, rounded to a whole number": "{value}, con arrotondamento all’intero"
"{value}, rounded to one decimal": "{value}, con arrotondamento a un decimale"
"{value} as a decimal number": "{value} come numero decimale"
"{value} as a whole number": "{value} come numero intero"
"{value} as an exact number": "{value} come numero esatto"
"{value}, or {other} if that is missing": "{value}, oppure {other} se manca"
"{rows} where {conditions}": "{rows} in cui {conditions}"
"the result of {part}": "il risultato di {part}"
"−{value}": "−{value}"
"{value} in lower case": "{value} in minuscolo"
"{value} in capitals": "{value} in maiuscolo"
"the latest {value}": "il valore più recente di {value}"
"the earliest {value}": "il valore meno recente di {value}"
"the alphabetically last {value}": "l’ultimo valore di {value} in ordine alfabetico"
"the alphabetically first {value}": "il primo valore di {value} in ordine alfabetico"
"the day of {value}": "il giorno di {value}"
"{value} if {condition}": "{value} se {condition}"
"{values} in {table}": "{values} in {table}"
"true": "vero"
"false": "falso"

# bot/sql/wording.py
"({words})": "({words})"
"{most} or {last}": "{most} o {last}"
"{first}, {second}": "{first}, {second}"
"combination of {things} (or row kept without a match)":
  "combinazione di {things} (o riga tenuta senza corrispondenza)"
"combination of {things}": "combinazione di {things}"
"rows": "righe"
"combinations of {things} (and rows kept without a match)":
  "combinazioni di {things} (e righe tenute senza corrispondenza)"
"combinations of {things}": "combinazioni di {things}"

# bot/sql/writing.py
"The SQL uses something that this database lacks ({cause}). Write it another way.":
  "L’SQL usa qualcosa che questo database non ha ({cause}). Scrivilo in un altro modo."

# bot/store/disk.py
"The session store cannot be used: {cause}. Check the disk's free space and the folder's permissions, then try again.":
  "L’archivio delle sessioni non è utilizzabile: {cause}. Controlla lo spazio sul disco e i permessi della cartella, poi riprova."

# bot/store/folders.py
"There is no session “{id}”. The session list shows the ids.":
  "La sessione «{id}» non esiste. Gli id sono nell’elenco delle sessioni."
"Another Thoth process is holding this session. Try again shortly.":
  "Un altro processo di Thoth sta usando questa sessione. Riprova tra poco."

# bot/store/index.py
"The session index cannot be used: {cause}. Check the disk's free space and the folder's permissions, then try again.":
  "L’indice delle sessioni non è utilizzabile: {cause}. Controlla lo spazio sul disco e i permessi della cartella, poi riprova."

# bot/warehouse/audit.py
"The audit log {path} cannot be written ({cause}). Ask an admin to check the disk and the folder's permissions.":
  "Non è possibile scrivere il registro di audit {path} ({cause}). Chiedi a un admin di controllare il disco e i permessi della cartella."

# bot/warehouse/engines/mysql.py
"{path} holds no certificate. Give the CA's, in PEM form.":
  "{path} non contiene certificati. Indica quello della CA, in formato PEM."

# bot/warehouse/engines/pooled.py
"The workspace's database.ca_file is {path}, which does not exist. Correct the path.":
  "Il valore database.ca_file del workspace è {path}, che non esiste. Correggi il percorso."
"The workspace's database.url cannot be read. Write it like {example}.":
  "Il valore database.url del workspace non è leggibile. Scrivilo come {example}."
"No driver for {kind} is installed. Install its SQLAlchemy package beside Thoth.":
  "Non è installato un driver per {kind}. Installa il suo pacchetto SQLAlchemy accanto a Thoth."

# bot/warehouse/failures.py
"The warehouse refused the query: {cause}": "Il warehouse ha rifiutato la query: {cause}"
"The warehouse is not available: {cause}. Try again, or ask an admin to run “tht doctor”.":
  "Il warehouse non è disponibile: {cause}. Riprova, o chiedi a un admin di eseguire «tht doctor»."
"The query was stopped at its time limit of {seconds} s. Ask for less data, or ask an admin to raise database.timeout_seconds.":
  "La query è stata interrotta al limite di {seconds} s. Chiedi meno dati, o chiedi a un admin di aumentare database.timeout_seconds."
"The warehouse did not answer within {seconds} s. Try again, or ask an admin to run “tht doctor”.":
  "Il warehouse non ha risposto entro {seconds} s. Riprova, o chiedi a un admin di eseguire «tht doctor»."

# bot/warehouse/fetching.py
"The result cannot be saved ({cause}). Ask an admin to check the disk and the folder's permissions.":
  "Il risultato non può essere salvato ({cause}). Chiedi a un admin di controllare il disco e i permessi della cartella."

# bot/warehouse/opening.py
"The workspace's database.url begins with “{kind}”, which Thoth does not know. It knows {known}.":
  "Il valore database.url del workspace inizia con «{kind}», che Thoth non conosce. Conosce {known}."

# bot/warehouse/policy.py
"The workspace's database.{setting} names “{entry}”, which the warehouse does not have. Correct it or remove it.":
  "Il valore database.{setting} del workspace indica «{entry}», che non esiste nel warehouse. Correggilo o toglilo."
"The workspace's database.{setting} names “{entry}”, which the warehouse does not have. Did you mean “{nearest}”?":
  "Il valore database.{setting} del workspace indica «{entry}», che non esiste nel warehouse. Intendevi «{nearest}»?"

# bot/workflow/answers.py
"That is no answer to this gate. Choose at least one of: {choices}.":
  "Questa non è una risposta valida. Scegli almeno una tra: {choices}."
"That is not the open gate, so nothing was changed.":
  "Quella scheda non è quella aperta, quindi non è cambiato nulla."
"That is no answer to this gate. Choose one of: {choices}.":
  "Questa non è una risposta valida. Scegli una tra: {choices}."
"That is no answer to this gate. Choose any of: {choices}.":
  "Questa non è una risposta valida. Scegli liberamente tra: {choices}."
"{actor} already answered that gate at {time}, so nothing was changed.":
  "{actor} ha già risposto a quella scheda il {time}, quindi non è cambiato nulla."
"That text has {length} characters, and the limit is {limit}. Shorten it.":
  "Quel testo ha {length} caratteri, e il limite è {limit}. Accorcialo."
"Only a rejection takes a text. Send a correction by itself.":
  "Solo un rifiuto può avere un testo. Invia la correzione da sola."
"These conflict, so tick only one: {rows}":
  "Sono in conflitto, quindi selezionane solo una: {rows}"
"The text is empty. Write what should be different.":
  "Il testo è vuoto. Scrivi che cosa va cambiato."

# bot/workflow/gates.py
"selected": "selezionate"
"Confirm": "Conferma"

# bot/workflow/meanings.py
"“{term}” means: {meaning}": "«{term}» significa: {meaning}"
"For {table} that were called off: {choice}": "Per le righe annullate di {table}: {choice}"
"The dates of {table} go by: {choice}": "Per le date di {table} vale: {choice}"

# bot/workflow/offers.py
"This did not work. What next?": "Non ha funzionato. Come procedere?"
"Go back to which phase? What was decided from there on is asked again.":
  "A quale fase vuoi tornare? Ciò che è stato deciso da lì in poi viene chiesto di nuovo."
"Which tables should the query use?": "Quali tabelle deve usare la query?"
"Is step {number} of {count}, “{name}”, right?":
  "Il passaggio {number} di {count}, «{name}», è corretto?"
"This data does not seem to hold the answer. End here?":
  "Questi dati non sembrano contenere la risposta. Chiudere qui?"
"Retry": "Riprova"
"memories to apply": "memory da applicare"
"Apply the selected memories": "Applica le memory selezionate"
"Approve": "Conferma e prosegui"
"Reject": "Rifiuta"
"Correct, finish": "È corretto, concludi"
"Stay here": "Resta qui"
"Agree and end": "D’accordo, chiudi"
"Try anyway": "Prova comunque"
"Change tables": "Cambia tabelle"
"Review step by step": "Rivedi passo per passo"
"Build a datamart": "Crea un datamart"

# bot/workflow/permissions.py
"Only the person who asked and the reviewers can answer here.":
  "Qui possono rispondere solo chi ha fatto la domanda e i revisori."
"Guests can use Thoth only if an admin has named them.":
  "Gli ospiti possono usare Thoth solo se un admin li ha indicati."
"You are not among those who may ask here. Ask an admin.":
  "Non sei tra le persone che possono fare domande qui. Rivolgiti a un admin."
"Someone other than the asker must approve the SQL.":
  "L’SQL deve essere approvato da una persona diversa da chi ha fatto la domanda."
"Only the person who asked or an admin can delete a session.":
  "Solo chi ha fatto la domanda o un admin può eliminare una sessione."
"Someone else has approved part of this, so only an admin can delete it.":
  "Un’altra persona ne ha approvato una parte, quindi può eliminarla solo un admin."
"Only a reviewer of {phase} can approve it.":
  "Solo un revisore di {phase} può approvare questa fase."
"{phase} has other reviewers. Choose “Review step by step”.":
  "{phase} ha altri revisori. Scegli «Rivedi passo per passo»."

# bot/workflow/repeats.py
"Run it again": "Eseguila di nuovo"
"Review it afresh": "Rivedi da capo"

# workflow.yaml
"This question was answered before. Run the same query again?":
  "Questa domanda ha già avuto risposta. Eseguire di nuovo la stessa query?"
"Clarify": "Chiarimento"
"Has the question been understood?": "La domanda è stata capita?"
"Memory": "Memory"
"Which of these earlier decisions apply here?":
  "Quali di queste decisioni precedenti valgono qui?"
"Rewrite": "Riformulazione"
"Is this exactly what you want to know?": "È proprio questo che vuoi sapere?"
"Schema linking": "Scelta dei dati"
"Is this the right data to use?": "Sono questi i dati giusti da usare?"
"Synthesis": "Sintesi"
"Is this the right calculation?": "È questo il calcolo giusto?"
"Are these the right steps?": "Sono questi i passaggi giusti?"
"Do the steps add up?": "I passaggi tornano?"
"Final SQL": "SQL finale"
"May this query run in full?": "Si può eseguire questa query per intero?"
"Does the result answer the question?": "Il risultato risponde alla domanda?"
"Datamart": "Datamart"
"Is the result correct?": "Il risultato è corretto?"
"Is this datamart ready to keep?": "Questo datamart è pronto per essere tenuto?"
"Is this the right way to answer it?": "È questo il modo giusto di rispondere?"
