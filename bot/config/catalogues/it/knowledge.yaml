# Each English template and its Italian, by the file that first uses it. Model-translated.

# bot/clarify/questions.py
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

# bot/small_model/comparison.py
"The question says “{words}”, but the query does not follow that.":
  "La domanda dice «{words}», ma la query non ne tiene conto."
"The query uses {what}, but the question does not ask for that.":
  "La query usa {what}, ma la domanda non lo chiede."
"Made the query follow “{words}” in the question.":
  "La query è stata adeguata a «{words}» nella domanda."

# bot/small_model/rewrite/counts.py
"The query groups by the key of {table}, so each group has a single row.":
  "La query raggruppa per la chiave di {table}, quindi ogni gruppo ha una sola riga."
"Made the query count the rows of {table}.": "La query ora conta le righe di {table}."

# bot/small_model/rewrite/filters.py
"Looked for {value} in {column}, where it is stored.":
  "{value} è stato cercato in {column}, dove si trova."

# bot/small_model/rewrite/find.py
"Left out {name}, which the question does not ask for.":
  "È stato tolto {name}, che la domanda non chiede."
"Kept rows of {table} that share a name apart.":
  "Le righe di {table} con lo stesso nome sono state tenute distinte."

# bot/catalogue/index.py
"Reading the list of tables": "Lettura dell’elenco delle tabelle"
"Working out how the tables are linked": "Ricerca dei legami tra le tabelle"
"Looking at table {number} of {total}": "Esame della tabella {number} di {total}"

# bot/memory/store.py
"Another Thoth process is changing the memories. Try again shortly.":
  "Un altro processo di Thoth sta modificando le memory. Riprova tra poco."
"There is no memory “{id}”. The list of memories shows the ids.":
  "La memory «{id}» non esiste. Gli id sono nell’elenco delle memory."
"The memories in {folder} cannot be used: {cause}. Check the disk's free space and the folder's permissions, then try again.":
  "Le memory in {folder} non sono utilizzabili: {cause}. Controlla lo spazio sul disco e i permessi della cartella, poi riprova."

# bot/catalogue/descriptions.py
"The workspace describes “{name}”, which the warehouse does not have. Did you mean “{nearest}”?":
  "Il workspace descrive «{name}», che non esiste nel warehouse. Intendevi «{nearest}»?"
