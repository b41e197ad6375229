# Each English template and its Italian, by the file that first uses it. Model-translated.

# bot/small_model/comparison.py
"The question says “{words}”, but the query does not follow that.": "La domanda dice «{words}», ma la query non ne tiene conto."
"The query uses {what}, but the question does not ask for that.": "La query usa {what}, ma la domanda non lo chiede."
"Made the query follow “{words}” in the question.": "La query è stata adeguata a «{words}» nella domanda."

# bot/small_model/drafter.py
"Looking for words that could mean several things": "Ricerca delle parole con più significati"

# bot/small_model/improve.py
"Applied the fix “{fix}”.": "È stata applicata la correzione «{fix}»."

# bot/small_model/rebuild_joins.py
"Joined the tables afresh by the database’s keys: {keys}.": "Le tabelle sono state ricollegate con le chiavi del database: {keys}."
"Read every column from {table}.": "Tutte le colonne sono state lette da {table}."

# bot/small_model/rewrite/assumptions.py
"Made the query follow “{meaning}”, as agreed.": "La query è stata adeguata a «{meaning}», come concordato."

# bot/small_model/rewrite/counts.py
"The query groups by the key of {table}, so each group has a single row.": "La query raggruppa per la chiave di {table}, quindi ogni gruppo ha una sola riga."
"Made the query count the rows of {table}.": "La query ora conta le righe di {table}."

# bot/small_model/rewrite/filters.py
"Looked for {value} in {column}, where it is stored.": "{value} è stato cercato in {column}, dove si trova."

# bot/small_model/rewrite/find.py
"Left out {name}, which the question does not ask for.": "È stato tolto {name}, che la domanda non chiede."
"Kept rows of {table} that share a name apart.": "Le righe di {table} con lo stesso nome sono state tenute distinte."

# bot/small_model/second_draft.py
"The model is unsure: asked twice more, it did not arrive at this result.": "Il modello è incerto: interrogato altre due volte, non è arrivato a questo risultato."
"Asked twice, the model wrote two queries with different results. {difference}": "Interrogato due volte, il modello ha scritto due query con risultati diversi. {difference}"
"Only their SQL shows how they differ.": "Solo il loro SQL mostra in che cosa differiscono."
"Writing a second draft to compare": "Scrivo una seconda bozza da confrontare"
"The other: {lines}": "L’altra: {lines}"
"The other lacks this: {lines}": "All’altra manca questo: {lines}"
"No second draft was compared.": "Non è stata confrontata una seconda bozza."
