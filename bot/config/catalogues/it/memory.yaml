# Each English template and its Italian, by the file that first uses it. Model-translated.

# bot/memory/rule_book.py
"An admin must correct it under `rules` in the workspace file.": "Un amministratore deve correggerla sotto `rules` nel file del workspace."
"An admin must correct or remove the rule {id}.": "Un amministratore deve correggere o rimuovere la regola {id}."
"The team's rule on {table} cannot be applied. {cause} {remedy}": "La regola del team su {table} non può essere applicata. {cause} {remedy}"

# bot/memory/rule_store.py
"{path} cannot be removed: {cause}. Check its folder's permissions.": "Impossibile rimuovere {path}: {cause}. Controlla i permessi della cartella."

# bot/memory/store.py
"Another Thoth process is changing the memories. Try again shortly.": "Un altro processo di Thoth sta modificando le memory. Riprova tra poco."
"There is no memory “{id}”. The list of memories shows the ids.": "La memory «{id}» non esiste. Gli id sono nell’elenco delle memory."
"The memories in {folder} cannot be used: {cause}. Check the disk's free space and the folder's permissions, then try again.": "Le memory in {folder} non sono utilizzabili: {cause}. Controlla lo spazio sul disco e i permessi della cartella, poi riprova."
