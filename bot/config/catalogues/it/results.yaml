# Each English template and its Italian, by the file that first uses it. Model-translated.

# bot/results/answer.py
"more than {count} rows": "più di {count} righe"
"no rows": "nessuna riga"
"no value": "nessun valore"
"number of {things}": "numero di {things}"

# bot/results/cells.py
"Q{quarter}": "{quarter}º trimestre"

# bot/results/chart_data.py
"{measures} by {dimensions} {scope}": "{measures} per {dimensions} {scope}"
"The largest {shown} of {count}": "I {shown} maggiori su {count}"
"The first {shown} of {count}": "I primi {shown} su {count}"

# bot/results/headings.py
"Count": "Conteggio"
"Amount": "Importo"
"Value": "Valore"
"{name} records": "record di {name}"
"Percentage": "Percentuale"
"Ratio": "Rapporto"
"average {measure}": "media di {measure}"
"minimum {measure}": "minimo di {measure}"
"maximum {measure}": "massimo di {measure}"
"Median": "Mediana"
"total {measure}": "totale di {measure}"

# bot/results/no_rows.py
"Nothing meets all the conditions.": "Nessun dato soddisfa tutte le condizioni."
"{measure} has no value: no matching row has one.": "{measure}: nessun valore, perché nessuna riga selezionata ne ha uno."
"No {things} {period}; the data starts on {day}.": "Non risultano {things} {period}; i dati iniziano il {day}."
"No {things} {period}; the data ends on {day}.": "Non risultano {things} {period}; i dati finiscono il {day}."
"Nothing {scope} meets all the conditions.": "Nessun dato {scope} soddisfa tutte le condizioni."
"{measure} has no value: no matching row has one, or there is nothing to divide by.": "{measure}: nessun valore, perché nessuna riga selezionata ne ha uno o perché il divisore è zero."
"There are no {things} at all.": "Non risultano {things}: la tabella è vuota."
"No {things} {period}.": "Non risultano {things} {period}."

# bot/results/origin.py
"Ran on {day} at {clock}.": "Eseguita il {day} alle {clock}."
"Approved by {person}. {when}": "Approvata da {person}. {when}"
"Verified by the workspace. {when}": "Verificata dal workspace. {when}"
"Approved by {person}, with a warning. {when}": "Approvata da {person}, con un avviso. {when}"

# bot/results/sentence.py
"{measure} are {value}": "{measure}: {value}"
"{measure} is {value}": "{measure}: {value}"
"{rows}, among them {names}": "{rows}, tra cui {names}"
"{measure} were {value}": "{measure}: {value}"
"{measure} was {value}": "{measure}: {value}"
"{measure} has no value in any row.": "{measure}: nessun valore in nessuna riga."
"More than {count} {things}.": "Più di {count} {things}."
"{measure}: {value} in every row.": "{measure}: {value} in ogni riga."
"{value}, shared by {count} rows": "{value}, in {count} righe a pari merito"
"{measure}, among these rows": "{measure}, tra queste righe"
"{rows} The values are personal, so they are masked here.": "{rows} I valori sono personali, quindi qui sono nascosti."
"One row.": "Una riga."
"A selection of {count} {things}.": "Una selezione di {count} {things}."
"{measure} went from {first} to {last}.": "{measure}: da {first} a {last}."
"{measure} went from {first} to {last}, with a high of {peak}.": "{measure}: da {first} a {last}, con un massimo di {peak}."
"{who}, with {value}": "{who}, con {value}"
"Highest {measure}: {found}.": "Al primo posto per {measure}: {found}."
"{measure}: no value": "{measure}: nessun valore"
"Lowest {measure}: {found}.": "Valore più basso di {measure}: {found}."
"rows": "righe"

# bot/results/shape.py
"in the week of {day}": "nella settimana del {day}"
"in {month}": "a {month}"

# bot/results/units.py
"cents": "centesimi"
"minor units": "unità frazionarie"
