# Each English template and its Italian, by the file that first uses it. Model-translated.

# bot/catalogue/descriptions.py
"The workspace describes “{name}”, which the warehouse does not have. Did you mean “{nearest}”?": "Il workspace descrive «{name}», che non esiste nel warehouse. Intendevi «{nearest}»?"

# bot/catalogue/index.py
"Reading the list of tables": "Lettura dell’elenco delle tabelle"
"Working out how the tables are linked": "Ricerca dei legami tra le tabelle"
"Measuring what the tables hold": "Misura del contenuto delle tabelle"
"Looking at table {number} of {total}": "Esame della tabella {number} di {total}"

# bot/catalogue/privacy/lookup_filter.py
"Thoth cannot tell where its values come from. Write a plainer query.": "Thoth non riesce a stabilire da dove vengono i suoi valori. Scrivi una query più semplice."
"It failed on a stored value, perhaps in a cast. The warehouse’s message is withheld, since it may quote that value.": "È fallita su un valore memorizzato, forse in una conversione. Il messaggio del warehouse è omesso, perché potrebbe citare quel valore."

# bot/catalogue/privacy/personal_uses.py
"The values of {column} are withheld, so a look-up cannot sort by it. Sort by another column or by a count.": "I valori di {column} sono riservati, quindi una consultazione non può ordinare per questa colonna. Ordina per un’altra colonna o per un conteggio."
"The values of {column} are withheld, so a look-up can group by it only to count duplicates. Select nothing but counts, or group by its table’s primary key first.": "I valori di {column} sono riservati, quindi una consultazione può raggruppare per questa colonna solo per contare i duplicati. Seleziona solo conteggi, oppure raggruppa prima per la chiave primaria della sua tabella."
"The values of {column} are withheld, so a look-up can compare it only with NULL, a blank, another withheld column, or a value that the question or the team’s notes spell out.": "I valori di {column} sono riservati, quindi una consultazione può confrontarla solo con NULL, un testo vuoto, un’altra colonna riservata o un valore scritto nella domanda o nelle note del team."
"The values of {column} are withheld, so a look-up cannot compute with it, beyond LOWER, UPPER and TRIM. It can count its values, NULLs and duplicates, compare it with a value from the question or the team’s notes, and read other JSON keys by a fixed path.": "I valori di {column} sono riservati, quindi una consultazione non può usarla nei calcoli, a parte LOWER, UPPER e TRIM. Può contarne i valori, i NULL e i duplicati, confrontarla con un valore della domanda o delle note del team e leggere altre chiavi JSON con un percorso fisso."
