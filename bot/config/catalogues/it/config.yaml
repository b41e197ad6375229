# Each English template and its Italian, by the file that first uses it. Model-translated.

# bot/config/default_workspace.py
"There are several workspaces, so direct messages would stop working without one. Choose one of them.": "I workspace sono più di uno: senza sceglierne uno, i messaggi diretti smetterebbero di funzionare. Scegline uno."
"Channels that no workspace lists would stop working. Choose one of: {names}.": "I canali non indicati in nessun workspace smetterebbero di funzionare. Scegli tra: {names}."
