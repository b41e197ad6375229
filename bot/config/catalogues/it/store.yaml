# Each English template and its Italian, by the file that first uses it. Model-translated.

# bot/store/folders.py
"Another Thoth process is holding this session. Try again shortly.": "Un altro processo di Thoth sta usando questa sessione. Riprova tra poco."
"There is no session “{id}”. The session list shows the ids.": "La sessione «{id}» non esiste. Gli id sono nell’elenco delle sessioni."

# bot/store/index.py
"The session index cannot be used: {cause}. Check the disk's free space and the folder's permissions, then try again.": "L’indice delle sessioni non è utilizzabile: {cause}. Controlla lo spazio sul disco e i permessi della cartella, poi riprova."
