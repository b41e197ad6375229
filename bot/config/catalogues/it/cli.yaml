# Each English template and its Italian, by the file that first uses it. Model-translated.

# bot/cli/ask.py
"Questions to try": "Domande da provare"

# bot/cli/render.py
"Assumed": "Ipotesi"
"Earlier decisions not applied": "Decisioni precedenti non applicate"
"Meanings that can be switched": "Significati che si possono cambiare"
"Leave out: {label}": "Togli: {label}"
"What changed": "Che cosa è cambiato"

# bot/cli/results.py
"No rows match.": "Nessuna riga corrisponde."
"The first {shown} of {total} rows.": "Le prime {shown} righe di {total}."
"There are more rows.": "Ci sono altre righe."
