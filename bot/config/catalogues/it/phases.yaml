# Each English template and its Italian, by the file that first uses it. Model-translated.

# bot/small_model/rewrite/assumptions.py
"Made the query follow “{meaning}”, as agreed.":
  "La query è stata adeguata a «{meaning}», come concordato."

# bot/phases/context.py
"In this workspace no part of a query runs until its SQL is approved.":
  "In questo workspace nessuna parte di una query viene eseguita finché l’SQL non è approvato."
"First rows": "Prime righe"

# bot/drafting/candidate.py
"Checking the query": "Controllo della query"
"This query is heavy: the warehouse expects to handle about {rows} rows. No part of it runs until the SQL is approved.":
  "Questa query è pesante: il warehouse prevede di elaborare circa {rows} righe. Nessuna sua parte viene eseguita finché l’SQL non è approvato."
"Applied the fix “{fix}”.": "È stata applicata la correzione «{fix}»."

# bot/drafting/run_checks.py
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

# bot/drafting/definition_warnings.py
"“{meaning}” was agreed, but the query does not use {columns}.":
  "Era stato concordato «{meaning}», ma la query non usa {columns}."
"This is not the team's certified query for this question.":
  "Questa non è la query certificata dal team per questa domanda."
"This departs from the team's definition: {text}": "Si discosta dalla definizione del team: {text}"

# bot/drafting/draft.py
"The model did not keep to the chosen tables: {tables}.":
  "Il modello non si è attenuto alle tabelle scelte: {tables}."
"The model could not write a query that works. The last problem: {problem}":
  "Il modello non è riuscito a scrivere una query che funzioni. L’ultimo problema: {problem}"
"The definition of {views} has changed since this query was drafted, or was not recorded then. The query needs a new review.":
  "La definizione di {views} è cambiata da quando la query è stata scritta, o allora non fu registrata. La query va rivista."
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
"Stale: {names} cannot be read. {source}": "Superata: non è più possibile leggere {names}. {source}"
"“{one}” or “{other}”": "«{one}» oppure «{other}»"
"It holds someone's own corrections. {source}":
  "Contiene le correzioni personali di qualcuno. {source}"
"Conflicts with another memory. {source}": "In conflitto con un’altra memory. {source}"
"A ticked query serves as an example.": "Una query selezionata fa da esempio."
"part of its query": "parte della sua query"
"These conflict, so tick one at most": "Sono in conflitto: selezionane al massimo una"
"Sources": "Fonti"

# bot/phases/f3_rewrite.py
"Restating the question": "Riformulazione della domanda"

# bot/phases/f4_schema_linking.py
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
"The data in {table} runs from {first} to {last}.": "I dati di {table} vanno dal {first} al {last}."
"The last step": "L’ultimo passaggio"

# bot/phases/f8_datamart.py
"The dates are fixed, and will not follow the calendar: {periods}.":
  "Le date sono fisse e non seguiranno il calendario: {periods}."
"Query approved by {actor} on {day}, in Thoth's session {session}. Time zone: {zone}.":
  "Query approvata da {actor} il {day}, nella sessione {session} di Thoth. Fuso orario: {zone}."
"Writing the dbt models and trying their tests": "Scrittura dei modelli dbt e prova dei loro test"
"Verifying the datamart with dbt": "Verifica del datamart con dbt"
"Warnings": "Avvisi"
"The datamart was added to the dbt project “{project}”.":
  "Il datamart è stato aggiunto al progetto dbt «{project}»."
"Warning: {warning}": "Attenzione: {warning}"
"Asked as: {question}": "Domanda posta: {question}"
"The datamart did not pass its verification.": "Il datamart non ha superato la verifica."
"The workspace no longer names a dbt project. Go back to F8 and build the datamart again.":
  "Il workspace non indica più un progetto dbt. Torna a F8 e ricrea il datamart."

# bot/drafting/brief.py
"Looking through the tables": "Esame delle tabelle"

# bot/phases/registry.py
"The correction changed nothing in the proposal. Try other words.":
  "La correzione non ha cambiato nulla nella proposta. Prova con altre parole."
"The model has nothing new to offer. Say what should be different with “Other — specify”, or change the query yourself with “Edit SQL”.":
  "Il modello non ha nulla di nuovo da proporre. Spiega che cosa va cambiato con «Other — specify», o modifica tu la query con «Edit SQL»."
"The model has nothing new to offer. Say what should be different with “Other — specify”.":
  "Il modello non ha nulla di nuovo da proporre. Spiega che cosa va cambiato con «Other — specify»."

# bot/phases/memory_lookup.py
"Approved by {who} on {day}": "Approvata da {who} il {day}"
"Team definition": "Definizione del team"
"Written in the team's files": "Scritta nei file del team"
"Team definition, certified by {who} on {day}":
  "Definizione del team, certificata da {who} il {day}"
"Remembered. {source}": "Dalla memory. {source}"

# bot/drafting/check_report.py
"Checking the query against the data": "Controllo della query sui dati"
"Checks passed: {passed}. Warnings: {warnings}. Not run: {not_run}.":
  "Controlli superati: {passed}. Avvisi: {warnings}. Non eseguiti: {not_run}."
"Notes": "Note"
"Not run": "Non eseguiti"
"Looked for and not found": "Cercati e non trovati"
"Slips of the model that were repaired": "Sviste del modello che sono state corrette"

# bot/results/summary.py
"Of {count} rows, the highest {measure} is {value}, for {label}.":
  "Su {count} righe, il valore più alto di {measure} è {value}, per {label}."
"More than {count} rows; the rest were cut off.":
  "Più di {count} righe; le altre sono state tagliate."
"{measure} has no value in any row.": "{measure} non ha un valore in nessuna riga."
"{measure} goes from {first} in {start} to {last} in {end}.":
  "{measure} passa da {first} ({start}) a {last} ({end})."
"The highest {measure} is {value}, for {label}.":
  "Il valore più alto di {measure} è {value}, per {label}."
"Of {count} rows, the lowest {measure} is {value}, for {label}.":
  "Su {count} righe, il valore più basso di {measure} è {value}, per {label}."
"(empty)": "(vuoto)"
"{values}.": "{values}."
"The table also has {figures}.": "La tabella contiene anche {figures}."
"{measure} is {value} in {label}.": "{measure} è {value} in {label}."
"{count} rows": "{count} righe"
"The lowest {measure} is {value}, for {label}.":
  "Il valore più basso di {measure} è {value}, per {label}."
"One row.": "Una riga."
"{count} rows.": "{count} righe."

# bot/drafting/second_opinion.py
"The model is unsure: asked twice more, it did not arrive at this result.":
  "Il modello è incerto: interrogato altre due volte, non è arrivato a questo risultato."
"Asked twice, the model wrote two queries with different results. {difference}":
  "Interrogato due volte, il modello ha scritto due query con risultati diversi. {difference}"
"Only their SQL shows how they differ.": "Solo il loro SQL mostra in che cosa differiscono."
"Writing a second draft to compare": "Scrivo una seconda bozza da confrontare"
"Use the other query": "Usa l’altra query"
"The other: {lines}": "L’altra: {lines}"
"The other lacks this: {lines}": "All’altra manca questo: {lines}"
"No second draft was compared.": "Non è stata confrontata una seconda bozza."
