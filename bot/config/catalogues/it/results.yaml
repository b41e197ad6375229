# Each English template and its Italian, by the file that first uses it. Model-translated.

# bot/results/summary.py
"Of {count} rows, the highest {measure} is {value}, for {label}.": "Su {count} righe, il valore più alto di {measure} è {value}, per {label}."
"More than {count} rows; the rest were cut off.": "Più di {count} righe; le altre sono state tagliate."
"{measure} has no value in any row.": "{measure} non ha un valore in nessuna riga."
"{measure} goes from {first} in {start} to {last} in {end}.": "{measure} passa da {first} ({start}) a {last} ({end})."
"The highest {measure} is {value}, for {label}.": "Il valore più alto di {measure} è {value}, per {label}."
"Of {count} rows, the lowest {measure} is {value}, for {label}.": "Su {count} righe, il valore più basso di {measure} è {value}, per {label}."
"(empty)": "(vuoto)"
"{values}.": "{values}."
"The table also has {figures}.": "La tabella contiene anche {figures}."
"{measure} is {value} in {label}.": "{measure} è {value} in {label}."
"{count} rows": "{count} righe"
"The lowest {measure} is {value}, for {label}.": "Il valore più basso di {measure} è {value}, per {label}."
"One row.": "Una riga."
"{count} rows.": "{count} righe."
