# Each English template and its Italian, by the file that first uses it. Model-translated.

# bot/files/atomic.py
"The session store cannot be used: {cause}. Check the disk's free space and the folder's permissions, then try again.": "L’archivio delle sessioni non è utilizzabile: {cause}. Controlla lo spazio sul disco e i permessi della cartella, poi riprova."
