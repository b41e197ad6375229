# Each English template and its Italian, by the file that first uses it. Model-translated.

# bot/drafting/assessment.py
"Checking that the data can answer this": "Verifica che i dati possano rispondere"

# bot/drafting/attempts.py
"The model could not write a query that works. The last problem: {problem}": "Il modello non è riuscito a scrivere una query che funzioni. L’ultimo problema: {problem}"
"Checking the query": "Controllo della query"
"Correcting the query": "Correzione della query"
"Writing the query": "Scrittura della query"

# bot/drafting/brief.py
"Looking through the tables": "Esame delle tabelle"

# bot/drafting/candidate.py
"This query is heavy: the warehouse expects to handle about {rows} rows. No part of it runs until the SQL is approved.": "Questa query è pesante: il warehouse prevede di elaborare circa {rows} righe. Nessuna sua parte viene eseguita finché l’SQL non è approvato."

# bot/drafting/check_report.py
"Checking the query against the data": "Controllo della query sui dati"

# bot/drafting/context.py
"In this workspace no part of a query runs until its SQL is approved.": "In questo workspace nessuna parte di una query viene eseguita finché l’SQL non è approvato."

# bot/drafting/definition_warnings.py
"“{meaning}” was agreed, but the query does not use {columns}.": "Era stato concordato «{meaning}», ma la query non usa {columns}."
"This is not the team's certified query for this question.": "Questa non è la query certificata dal team per questa domanda."
"This departs from the team's definition: {text}": "Si discosta dalla definizione del team: {text}"

# bot/drafting/restatement.py
"Restating the question": "Riformulazione della domanda"

# bot/drafting/run_checks.py
"Thoth could not follow this part of the query.": "Thoth non è riuscito a seguire questa parte della query."
"It needs the data, which is not read before approval.": "Servono i dati, che non vengono letti prima dell’approvazione."
"The values that it needs are too large to read.": "I valori necessari sono troppo grandi da leggere."
"It did not finish in the time allowed for checks.": "Non è terminato nel tempo concesso ai controlli."
"The warehouse refused the query that would test it.": "Il warehouse ha rifiutato la query di controllo."
"The warehouse was not available.": "Il warehouse non era disponibile."

# bot/drafting/second_draft.py
"The model is unsure: asked twice more, it did not arrive at this result.": "Il modello è incerto: interrogato altre due volte, non è arrivato a questo risultato."
"Asked twice, the model wrote two queries with different results. {difference}": "Interrogato due volte, il modello ha scritto due query con risultati diversi. {difference}"
"Only their SQL shows how they differ.": "Solo il loro SQL mostra in che cosa differiscono."
"Writing a second draft to compare": "Scrivo una seconda bozza da confrontare"
"Use the other query": "Usa l’altra query"
"The other: {lines}": "L’altra: {lines}"
"The other lacks this: {lines}": "All’altra manca questo: {lines}"
"No second draft was compared.": "Non è stata confrontata una seconda bozza."

# bot/drafting/view_fingerprints.py
"Thoth cannot read the definition of {views}, so it would not notice a change after the approval. Ask an admin to let its account read view definitions (on MySQL and MariaDB, GRANT SHOW VIEW).": "Thoth non può leggere la definizione di {views}, quindi non noterebbe una modifica dopo l'approvazione. Chiedi a un amministratore di permettere al suo account di leggere le definizioni delle viste (su MySQL e MariaDB, GRANT SHOW VIEW)."
