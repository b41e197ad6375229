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
"Values are left out: the query reads data that this workspace no longer shows.":
  "I valori sono omessi: la query legge dati che questo workspace non mostra più."
"Values are left out until the warehouse can say what this workspace hides. An admin finds the cause with “tht doctor”.":
  "I valori sono omessi finché il warehouse non può dire che cosa nasconde questo workspace. Un amministratore trova la causa con “tht doctor”."
"A doubt about the query": "Un dubbio sulla query"
"{kind}. The details are left out.": "{kind}. I dettagli sono omessi."
"Finished, with a warning.": "Conclusa, con un avviso."
"Finished, but in doubt.": "Conclusa, ma in dubbio."
"Approved by {actor}, with a warning. Ran at {time}.":
  "Approvata da {actor}, con un avviso. Eseguita il {time}."
"Answer put in doubt": "Risposta messa in dubbio"
"Answer kept": "Risposta confermata"
"Every reviewer asked for or edited this SQL. An admin must name another, or approve it in the terminal.":
  "Ogni revisore ha chiesto o modificato questo SQL. Un amministratore deve nominarne un altro, o approvarlo dal terminale."
"Finished, with a warning": "Conclusa, con un avviso"
