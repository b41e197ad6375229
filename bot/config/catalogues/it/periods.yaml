"Its owner paused it.": "L’ha sospesa chi l’ha creata."
"An admin paused it.": "L’ha sospesa un admin."
"The same, but work out the dates from the current date, so that the query stays right whenever it runs.":
  "Lo stesso, ma calcola le date dalla data corrente, così che la query resti giusta a ogni esecuzione."
"Period: {periods}.": "Periodo: {periods}."
"Each run works out {words} again, and says which days it covers.":
  "Ogni esecuzione ricalcola {words} e dice quali giorni copre."
"The dates in this query cannot be moved with the calendar. Keep them fixed, or have the query redrafted.":
  "Le date di questa query non possono seguire il calendario. Tienile fisse, o fai riscrivere la query."
"The dates in this query cannot be moved with the calendar: {periods}. Keep them fixed, or have the query redrafted.":
  "Le date di questa query non possono seguire il calendario: {periods}. Tienile fisse, o fai riscrivere la query."
"The query works out its dates from the day on which it runs.":
  "La query calcola le date dal giorno in cui viene eseguita."
"{first} to {last}": "il periodo dal {first} al {last}"
"“{words}”": "“{words}”"
"This query works out its dates from the clock, so they cannot be fixed.":
  "Questa query calcola le date dall’orologio, quindi non si possono tenere fisse."
"Pause the schedule before you fix its dates.": "Sospendi la pianificazione prima di fissarne le date."
"The same as for {days}.": "Nessuna differenza con {days}."
"Compared with {days}": "A confronto con {days}"
"This is late: it was due on {time}. Earlier periods that were missed are not in it.":
  "È in ritardo: era previsto per il {time}. I periodi precedenti che sono stati saltati non sono inclusi."
"A follow-up with a new query is on its way. Schedule its result once approved.":
  "Sta arrivando un seguito con una nuova query. Pianifica il suo risultato dopo l’approvazione."
"⏳ Delayed, and tried again at {time}. {cause}": "⏳ In ritardo; prossimo tentativo: {time}. {cause}"
"Keep the dates fixed": "Tieni le date fisse"
"Redraft the query": "Riscrivi la query"
"The schedule “{name}” is delayed. Thoth keeps trying.":
  "La pianificazione “{name}” è in ritardo. Thoth continua a provare."
"The schedule “{name}” is running again.": "La pianificazione “{name}” funziona di nuovo."
"Pause": "Sospendi"
"Thoth runs this approved query again, and posts the fresh result.":
  "Thoth esegue di nuovo questa query approvata e pubblica il risultato aggiornato."
"See, pause, resume and remove what is sent regularly.":
  "Vedi, sospendi, riprendi e rimuovi ciò che viene inviato regolarmente."
"The approval does not cover these views as they are defined now: {names}. Ask the question again, and schedule the new result.":
  "L’approvazione non copre queste viste come sono definite ora: {names}. Rifai la domanda e pianifica il nuovo risultato."
