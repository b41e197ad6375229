# Each English template and its Italian, by the file that first uses it. Model-translated.

# bot/catalogue/descriptions.py
"The workspace describes “{name}”, which the warehouse does not have. Did you mean “{nearest}”?": "Il workspace descrive «{name}», che non esiste nel warehouse. Intendevi «{nearest}»?"

# bot/catalogue/index.py
"Reading the list of tables": "Lettura dell’elenco delle tabelle"
"Working out how the tables are linked": "Ricerca dei legami tra le tabelle"
"Looking at table {number} of {total}": "Esame della tabella {number} di {total}"
