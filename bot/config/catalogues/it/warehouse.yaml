# Connections to a warehouse. Model-translated.
? "The warehouse did not prove its identity over TLS: {cause}. Ask an admin either to give it a certificate for its host name, with a private authority's in database.ca_file, or to accept the risk with “{waiver}” in the URL and no ca_file."
: "Il data warehouse non ha dimostrato la sua identità via TLS: {cause}. Chiedi a un amministratore di dargli un certificato per il suo nome host, indicando in database.ca_file quello di un'autorità privata, oppure di accettare il rischio con «{waiver}» nell'URL e senza ca_file."
? "A warehouse on another machine needs verified TLS. Either ask its driver for that in the URL, as with “{verified}”, or accept the risk with “{waiver}”."
: "Un data warehouse su un'altra macchina richiede TLS verificato. Chiedilo al suo driver nell'URL, ad esempio con «{verified}», oppure accetta il rischio con «{waiver}»."
"The URL's ssl_cert, ssl_key or ssl_cipher cannot be used ({cause}). Correct it.": "Non è possibile usare ssl_cert, ssl_key o ssl_cipher dell'URL ({cause}). Correggilo."
"In the URL, {name} must be true or false.": "Nell'URL, {name} deve essere true o false."
