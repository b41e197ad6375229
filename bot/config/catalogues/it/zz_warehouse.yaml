# bot/warehouse/adapters/mysql_zones.py
"The database server does not know the time zone {zone}, so {name} could be an hour off and fall on the wrong day. Ask an admin to load the server's time zone tables (mysql_tzinfo_to_sql).": "Il server del database non conosce il fuso orario {zone}, quindi {name} potrebbe essere sfasato di un'ora e cadere nel giorno sbagliato. Chiedi a un amministratore di caricare sul server le tabelle dei fusi orari (mysql_tzinfo_to_sql)."
"The database server does not know the time zone {zone}. Correct the name, or ask an admin to load the server's time zone tables (mysql_tzinfo_to_sql).": "Il server del database non conosce il fuso orario {zone}. Correggi il nome, oppure chiedi a un amministratore di caricare sul server le tabelle dei fusi orari (mysql_tzinfo_to_sql)."

# bot/warehouse/policy.py
"The workspace's database.{setting} names “{entry}”, which the warehouse does not have. {advice}": "Il valore database.{setting} del workspace indica «{entry}», che non esiste nel warehouse. {advice}"
"Did you mean “{nearest}”?": "Intendevi «{nearest}»?"
"Correct it or remove it.": "Correggilo o toglilo."

# bot/drafting/view_fingerprints.py
"Thoth cannot read the definition of {views}, so it would not notice a change after the approval. Ask an admin to let its account read view definitions (on MySQL and MariaDB, GRANT SHOW VIEW).": "Thoth non può leggere la definizione di {views}, quindi non noterebbe una modifica dopo l'approvazione. Chiedi a un amministratore di permettere al suo account di leggere le definizioni delle viste (su MySQL e MariaDB, GRANT SHOW VIEW)."
