# Each English template and its Italian, by the file that first uses it. Model-translated.

# bot/warehouse/adapters/generic.py
"A warehouse on another machine needs verified TLS. Either ask its driver for that in the URL, as with “{verified}”, or accept the risk with “{waiver}”.": "Un data warehouse su un'altra macchina richiede TLS verificato. Chiedilo al suo driver nell'URL, ad esempio con «{verified}», oppure accetta il rischio con «{waiver}»."

# bot/warehouse/adapters/mysql_tls.py
"{path} holds no certificate. Give the CA's, in PEM form.": "{path} non contiene certificati. Indica quello della CA, in formato PEM."
"The URL's ssl_cert, ssl_key or ssl_cipher cannot be used ({cause}). Correct it.": "Non è possibile usare ssl_cert, ssl_key o ssl_cipher dell'URL ({cause}). Correggilo."
"In the URL, {name} must be true or false.": "Nell'URL, {name} deve essere true o false."

# bot/warehouse/adapters/mysql_zones.py
"The database server does not know the time zone {zone}, so {name} could be an hour off and fall on the wrong day. Ask an admin to load the server's time zone tables (mysql_tzinfo_to_sql).": "Il server del database non conosce il fuso orario {zone}, quindi {name} potrebbe essere sfasato di un'ora e cadere nel giorno sbagliato. Chiedi a un amministratore di caricare sul server le tabelle dei fusi orari (mysql_tzinfo_to_sql)."
"The database server does not know the time zone {zone}. Correct the name, or ask an admin to load the server's time zone tables (mysql_tzinfo_to_sql).": "Il server del database non conosce il fuso orario {zone}. Correggi il nome, oppure chiedi a un amministratore di caricare sul server le tabelle dei fusi orari (mysql_tzinfo_to_sql)."

# bot/warehouse/adapters/pool.py
"The workspace's database.url cannot be read. Write it like {example}.": "Il valore database.url del workspace non è leggibile. Scrivilo come {example}."
"The workspace's database.ca_file is {path}, which does not exist. Correct the path.": "Il valore database.ca_file del workspace è {path}, che non esiste. Correggi il percorso."
"No driver for {kind} is installed. Install its SQLAlchemy package beside Thoth.": "Non è installato un driver per {kind}. Installa il suo pacchetto SQLAlchemy accanto a Thoth."

# bot/warehouse/adapters/registry.py
"The workspace's database.url begins with “{kind}”, which Thoth does not know. It knows {known}.": "Il valore database.url del workspace inizia con «{kind}», che Thoth non conosce. Conosce {known}."

# bot/warehouse/audit.py
"The audit log {path} cannot be written ({cause}). Ask an admin to check the disk and the folder's permissions.": "Non è possibile scrivere il registro di audit {path} ({cause}). Chiedi a un admin di controllare il disco e i permessi della cartella."

# bot/warehouse/failures.py
"The warehouse refused the query: {cause}": "Il warehouse ha rifiutato la query: {cause}"
"The warehouse is not available: {cause}. Try again, or ask an admin to run “tht doctor”.": "Il warehouse non è disponibile: {cause}. Riprova, o chiedi a un admin di eseguire «tht doctor»."
"The query was stopped at its time limit of {seconds} s. Ask for less data, or ask an admin to raise database.timeout_seconds.": "La query è stata interrotta al limite di {seconds} s. Chiedi meno dati, o chiedi a un admin di aumentare database.timeout_seconds."
"The warehouse did not answer within {seconds} s. Try again, or ask an admin to run “tht doctor”.": "Il warehouse non ha risposto entro {seconds} s. Riprova, o chiedi a un admin di eseguire «tht doctor»."

# bot/warehouse/fetch.py
"The result cannot be saved ({cause}). Ask an admin to check the disk and the folder's permissions.": "Il risultato non può essere salvato ({cause}). Chiedi a un admin di controllare il disco e i permessi della cartella."

# bot/warehouse/policy.py
"The workspace's database.{setting} names “{entry}”, which the warehouse does not have. {advice}": "Il valore database.{setting} del workspace indica «{entry}», che non esiste nel warehouse. {advice}"
"Did you mean “{nearest}”?": "Intendevi «{nearest}»?"
"Correct it or remove it.": "Correggilo o toglilo."

# bot/warehouse/tls.py
"The warehouse did not prove its identity over TLS: {cause}. Ask an admin either to give it a certificate for its host name, with a private authority's in database.ca_file, or to accept the risk with “{waiver}” in the URL and no ca_file.": "Il data warehouse non ha dimostrato la sua identità via TLS: {cause}. Chiedi a un amministratore di dargli un certificato per il suo nome host, indicando in database.ca_file quello di un'autorità privata, oppure di accettare il rischio con «{waiver}» nell'URL e senza ca_file."
