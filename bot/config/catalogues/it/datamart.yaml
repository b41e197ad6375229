"The dates are fixed, and will not follow the calendar: {periods}.":
  "Le date sono fisse e non seguiranno il calendario: {periods}."
"Warning: {warning}": "Attenzione: {warning}"
"Asked as: {question}": "Domanda posta: {question}"
"Approve with fixed dates": "Conferma con date fisse"
"Redraft to follow the calendar": "Riscrivi per seguire il calendario"
