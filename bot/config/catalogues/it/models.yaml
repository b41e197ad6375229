"{message} The server said: {said}.":
  "{message} Il server ha risposto: {said}."
"{message} On offer: {models}.":
  "{message} Disponibili: {models}."
"The question and its background are too long for the model. Ask a shorter question, or have an admin give the model a larger window and set `context_tokens` to it.":
  "La domanda e il suo contesto sono troppo lunghi per il modello. Fai una domanda più breve, o chiedi a un admin di ampliare la finestra del modello e di indicarla in `context_tokens`."
"The model at {host} read only {count} tokens of a longer prompt, so its reply was not used. An admin should raise OLLAMA_CONTEXT_LENGTH on that server, and set `context_tokens` to the same number.":
  "Il modello su {host} ha letto solo {count} token di un prompt più lungo, quindi la risposta non è stata usata. Un admin deve aumentare OLLAMA_CONTEXT_LENGTH su quel server e impostare `context_tokens` allo stesso valore."
"{model} could not be asked with `thinking: {level}`. An admin should unset `thinking`, or check the `model` and `provider` settings.":
  "Non è stato possibile interrogare {model} con `thinking: {level}`. Un admin deve togliere `thinking`, o controllare le impostazioni `model` e `provider`."
"{model} refuses `thinking: off`, so it may reason.":
  "{model} rifiuta `thinking: off`, quindi potrebbe ragionare."
"The model at {host} did not finish its reply ({reason}), so none of it was used. Try again.":
  "Il modello su {host} non ha completato la risposta ({reason}), che quindi non è stata usata. Riprova."
"Today's quota at {host} is used up. Tell an admin.":
  "La quota di oggi su {host} è esaurita. Avvisa un admin."
"The model at {host} is busy. Try again in {seconds} seconds.":
  "Il modello su {host} è occupato. Riprova tra {seconds} secondi."
