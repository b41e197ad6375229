# Each English template and its Italian, by the file that first uses it. Model-translated.

# bot/cli/render.py
"Ran on {time}.": "Eseguita il {time}."
"Approved by {actor}, with a warning. Ran at {time}.": "Approvata da {actor}, con un avviso. Eseguita il {time}."
"Approved by {actor}. Ran at {time}.": "Approvata da {actor}. Eseguita il {time}."
"No rows match.": "Nessuna riga corrisponde."
"The first {shown} of {total} rows.": "Le prime {shown} righe di {total}."
"There are more rows.": "Ci sono altre righe."
"What changed": "Che cosa è cambiato"
