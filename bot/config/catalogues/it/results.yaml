# Results, their warnings, and values that a workspace no longer shows. Model-translated.

"The highest {measure} is {value}, for {label}.": "Il valore più alto di {measure} è {value}, per {label}."
"The lowest {measure} is {value}, for {label}.": "Il valore più basso di {measure} è {value}, per {label}."
"{measure} has no value in any row.": "{measure} non ha un valore in nessuna riga."
"{measure} is {value} in {label}.": "{measure} è {value} in {label}."
"The table also has {figures}.": "La tabella contiene anche {figures}."
"Not shown: {columns}": "Non mostrate: {columns}"
"Further warnings: {count}.": "Altri avvisi: {count}."
"Approved by {person}, with a warning. Ran on {time}.":
  "Approvata da {person}, con un avviso. Eseguita il {time}."
