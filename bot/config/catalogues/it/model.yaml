# Each English template and its Italian, by the file that first uses it. Model-translated.

# bot/model/embedded/model.py
"The built-in model stopped, perhaps for lack of memory. Try again to restart it.": "Il modello integrato si è fermato, forse per mancanza di memoria. Riprova per riavviarlo."

# bot/model/embedded/process.py
"No built-in model could be fetched ({reasons}). An admin can check the connection, set `embedded.path` to a GGUF file, or set THT_MODEL_URL to another model.": "Non è stato possibile scaricare un modello integrato ({reasons}). Un admin può controllare la connessione, indicare un file GGUF in `embedded.path` o un altro modello in THT_MODEL_URL."
"The built-in model could not start ({reason}). An admin should check that there is enough memory and that the model's file is sound: {path}": "Il modello integrato non è partito ({reason}). Un admin deve controllare che la memoria basti e che il file del modello sia integro: {path}"
"The built-in model is not installed. An admin can install Thoth with its `embedded` extra, as `thoth-bot[embedded]`, or set THT_MODEL_URL to another model.": "Il modello integrato non è installato. Un admin può installare Thoth con l’extra `embedded`, cioè `thoth-bot[embedded]`, o indicare un altro modello in THT_MODEL_URL."
"The model file {path} does not exist. An admin should check `embedded.path` in the settings.": "Il file del modello {path} non esiste. Un admin deve controllare `embedded.path` nelle impostazioni."

# bot/model/factory.py
"Models are switched off. Supply the SQL, or ask an admin to choose a model.": "I modelli sono disattivati. Fornisci l’SQL, o chiedi a un admin di scegliere un modello."
"THT_MODEL_API_KEY holds a character that no key has. Paste it again.": "THT_MODEL_API_KEY contiene un carattere che nessuna chiave ha. Incollala di nuovo."
"There is no address for {name}. An admin should set THT_MODEL_URL or `model_url`, or choose the provider `embedded`.": "Manca l’indirizzo di {name}. Un admin deve impostare THT_MODEL_URL o `model_url`, oppure scegliere il provider `embedded`."
"THT_MODEL_URL is wrong: {reason}.": "THT_MODEL_URL non è corretto: {reason}."

# bot/model/openai/client.py
"{model} refuses `thinking: off`, so it may reason.": "{model} rifiuta `thinking: off`, quindi potrebbe ragionare."
"The model's replies could not be understood. Try again, or use other words.": "Le risposte del modello non erano comprensibili. Riprova, o usa altre parole."
"The model's reply ran too long and was cut off. Try again, or ask for less.": "La risposta del modello era troppo lunga ed è stata troncata. Riprova, o chiedi meno cose."
"{path} is missing or is not a PEM certificate. An admin should check `ca_file` in the settings.": "{path} manca o non è un certificato PEM. Un admin deve controllare `ca_file` nelle impostazioni."
"No model is chosen. An admin should set `model` or THT_MODEL to one that {host} offers ({models}).": "Non è stato scelto un modello. Un admin deve impostare `model` o THT_MODEL su uno di quelli offerti da {host} ({models})."
"The model did not finish within {seconds} seconds. Try again.": "Il modello non ha finito entro {seconds} secondi. Riprova."

# bot/model/openai/errors.py
"{message} The server said: {said}.": "{message} Il server ha risposto: {said}."
"The question and its background are too long for the model. Ask a shorter question, or have an admin give the model a larger window and set `context_tokens` to it.": "La domanda e il suo contesto sono troppo lunghi per il modello. Fai una domanda più breve, o chiedi a un admin di ampliare la finestra del modello e di indicarla in `context_tokens`."
"The model's provider declined to answer. Try other words.": "Il fornitore del modello si è rifiutato di rispondere. Prova con altre parole."
"{model} could not be asked with `thinking: {level}`. An admin should unset `thinking`, or check the `model` and `provider` settings.": "Non è stato possibile interrogare {model} con `thinking: {level}`. Un admin deve togliere `thinking`, o controllare le impostazioni `model` e `provider`."
"There is no model {model} at {host}. An admin should check the `model` setting.": "Su {host} non esiste il modello {model}. Un admin deve controllare l’impostazione `model`."
"The model at {host} is busy. Try again in a moment.": "Il modello su {host} è occupato. Riprova tra un momento."
"What answers at {host} is not a model. An admin should check the model's address, which usually ends in /v1.": "Ciò che risponde su {host} non è un modello. Un admin deve controllarne l’indirizzo, che di solito finisce con /v1."
"The model at {host} read only {count} tokens of a longer prompt, so its reply was not used. An admin should raise OLLAMA_CONTEXT_LENGTH on that server, and set `context_tokens` to the same number.": "Il modello su {host} ha letto solo {count} token di un prompt più lungo, quindi la risposta non è stata usata. Un admin deve aumentare OLLAMA_CONTEXT_LENGTH su quel server e impostare `context_tokens` allo stesso valore."
"The model was changed or shut down in the meantime. Try again.": "Nel frattempo il modello è stato cambiato o spento. Riprova."
"{message} On offer: {models}.": "{message} Disponibili: {models}."
"Today's quota at {host} is used up. Tell an admin.": "La quota di oggi su {host} è esaurita. Avvisa un admin."
"The model at {host} is busy. Try again in {seconds} seconds.": "Il modello su {host} è occupato. Riprova tra {seconds} secondi."
"The model at {host} did not finish its reply ({reason}), so none of it was used. Try again.": "Il modello su {host} non ha completato la risposta ({reason}), che quindi non è stata usata. Riprova."
"The account at {host} is out of credit. Tell an admin.": "L’account su {host} ha esaurito il credito. Avvisa un admin."
"The model at {host} refused access. An admin should check THT_MODEL_API_KEY.": "Il modello su {host} ha negato l’accesso. Un admin deve controllare THT_MODEL_API_KEY."
"The certificate of the model at {host} is not trusted ({reason}). For a private authority, an admin can set `ca_file` in the settings.": "Il certificato del modello su {host} non è attendibile ({reason}). Per un’autorità privata, un admin può indicare `ca_file` nelle impostazioni."
"The model at {host} cannot be reached ({reason}). Try again, or have an admin check that it is running.": "Il modello su {host} non è raggiungibile ({reason}). Riprova, o chiedi a un admin di controllare che sia attivo."
"The model at {host} failed ({reason}). Try again in a moment.": "Il modello su {host} ha dato errore ({reason}). Riprova tra un momento."
"The model at {host} refused the request ({reason}). An admin should check the `provider` setting.": "Il modello su {host} ha rifiutato la richiesta ({reason}). Un admin deve controllare l’impostazione `provider`."
