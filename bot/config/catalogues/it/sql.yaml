# Each English template and its Italian, by the file that first uses it. Model-translated.

# bot/sql/checks/analysis/limits.py
"The number of rows to skip is not a plain number.": "Il numero di righe da saltare non è un numero semplice."

# bot/sql/checks/analysis/row_identity.py
"This part runs once for each row, so it cannot be tried alone.": "Questa parte viene eseguita per ogni riga, quindi non si può provare da sola."

# bot/sql/checks/findings.py
"Rows counted more than once": "Righe contate più di una volta"
"Tables combined without a link": "Tabelle combinate senza un legame"
"Tables linked by the wrong columns": "Tabelle collegate dalle colonne sbagliate"
"A value that is not in the data": "Un valore che non è nei dati"
"A comparison with a missing value": "Un confronto con un valore mancante"
"A missing value in an exclusion list": "Un valore mancante in un elenco di esclusioni"
"Rows with a missing value left out": "Righe con un valore mancante escluse"
"Numbers compared as text": "Numeri confrontati come testo"
"An incomplete period": "Un periodo incompleto"
"Rows without a match left out": "Righe senza corrispondenza escluse"
"Decimals lost in a division": "Decimali persi in una divisione"
"The last day cut short": "L’ultimo giorno troncato"
"An arbitrary value for a group": "Un valore arbitrario per un gruppo"
"First rows without an order": "Prime righe senza un ordine"
"A tie at the cut-off": "Un pari merito sul limite"
"No rows": "Nessuna riga"

# bot/sql/checks/format.py
"“{text}”": "«{text}»"
"no value": "nessun valore"
"more than {number} rows": "più di {number} righe"
"1 row": "1 riga"
"{number} rows": "{number} righe"

# bot/sql/checks/registry.py
"Only the first {most} places were checked.": "Sono stati controllati solo i primi {most} punti."

# bot/sql/checks/rules/bare_column.py
"The rows that are combined into one have up to {number} different values of {names}, and the database picks any one of them.": "Le righe riunite in una sola hanno fino a {number} valori diversi di {names}, e il database ne sceglie uno qualsiasi."
"The rows that are combined into one have up to {number} different values of {names}. The one shown is from a row that gives {extreme}.": "Le righe riunite in una sola hanno fino a {number} valori diversi di {names}. Quello mostrato viene da una riga che dà {extreme}."

# bot/sql/checks/rules/cartesian_join.py
"Nothing links {left} ({left_rows}) to {right} ({right_rows}), so every row of one is paired with every row of the other.": "Nulla collega {left} ({left_rows}) a {right} ({right_rows}), quindi ogni riga dell’una è abbinata a ogni riga dell’altra."
"Link the tables": "Collega le tabelle"

# bot/sql/checks/rules/date_range_edge.py
"The filter on {name} stops at the very start of {day}, leaving out {rows} of that day.": "Il filtro su {name} si ferma all’inizio del {day}, ed esclude {rows} di quel giorno."
"Include the whole day": "Includi tutto il giorno"

# bot/sql/checks/rules/empty_result.py
"No rows are left: the filter “{filter}” removed the last of them ({rows}).": "Non restano righe: il filtro «{filter}» ha tolto le ultime ({rows})."
"No rows are left once the two lists are compared with each other.": "Dopo il confronto tra i due elenchi non restano righe."
"There are no rows.": "Non ci sono righe."
"No rows are left: the join with {table} removed the last of them.": "Non restano righe: il join con {table} ha tolto le ultime."
"There are no rows: {table} is empty.": "Non ci sono righe: {table} è vuota."

# bot/sql/checks/rules/fan_out.py
"{evidence}, so the count of {name} counts the same one several times.": "{evidence}, quindi il conteggio di {name} conta più volte lo stesso elemento."
"{before} rows of {table} became {after} rows in a join": "{before} righe di {table} sono diventate {after} in un join"
"A join repeats a row of {table} {times} times": "Un join ripete {times} volte una riga di {table}"
"{evidence}, so the total of {name} counts the same amount several times.": "{evidence}, quindi il totale di {name} conta più volte lo stesso importo."
"{evidence}, so the figure worked out from {name} gives the repeated rows more weight.": "{evidence}, quindi il valore calcolato da {name} dà più peso alle righe ripetute."
"{evidence}, so the average of {name} gives the repeated rows more weight.": "{evidence}, quindi la media di {name} dà più peso alle righe ripetute."
"It is not known how the view {view} is built.": "Non si sa come è costruita la vista {view}."

# bot/sql/checks/rules/fan_out_count.py
"The count is of combinations of {tables}, not of any one of them: a join repeats a row {times} times.": "Il conteggio riguarda le combinazioni di {tables}, non una sola di esse: un join ripete una riga {times} volte."
"The count is of rows of {joined}, not of {table}: one row of {table} is counted {times} times.": "Il conteggio riguarda le righe di {joined}, non di {table}: una riga di {table} è contata {times} volte."

# bot/sql/checks/rules/fan_out_fixes.py
"Count each row once": "Conta ogni riga una volta"

# bot/sql/checks/rules/integer_division.py
"{name} divides whole numbers, and this database drops the decimals: {top} ÷ {bottom} gives {cut} instead of {exact}.": "{name} divide numeri interi, e questo database scarta i decimali: {top} ÷ {bottom} dà {cut} invece di {exact}."
"Keep the decimals": "Mantieni i decimali"

# bot/sql/checks/rules/join_off_key.py
"The query matches {left} with {right}, but the database links these tables by {key}. That misses rows that belong together.": "La query abbina {left} a {right}, ma il database collega queste tabelle con {key}. Così si perdono righe che vanno insieme."
"Link by the declared key": "Collega con la chiave dichiarata"
"The query matches {left} with {right}, but the first identifies {left_table} and the second {right_table}.": "La query abbina {left} a {right}, ma il primo identifica {left_table} e il secondo {right_table}."
"The query matches {left} with {right}, but the database links these tables by {key}. That gives {rows} pairing things that do not belong together.": "La query abbina {left} a {right}, ma il database collega queste tabelle con {key}. Il risultato: {rows} con abbinamenti sbagliati."

# bot/sql/checks/rules/not_in_null.py
"The list that {name} must not be in holds a missing value. That makes the test fail for every row, also for those that are not in the list.": "L’elenco in cui {name} non deve comparire contiene un valore mancante. Così il controllo fallisce per tutte le righe, anche per quelle che non sono nell’elenco."
"Ignore the missing values": "Ignora i valori mancanti"

# bot/sql/checks/rules/null_comparison.py
"{name} is compared with a missing value as if that were a value. Such a comparison never holds, not even where {name} is missing.": "{name} è confrontato con un valore mancante come se fosse un valore. Un confronto così non è mai vero, nemmeno dove {name} manca."
"Test for a missing value": "Verifica se il valore manca"

# bot/sql/checks/rules/null_excluded.py
"The filter “{filter}” also leaves out {rows} where {name} is missing.": "Il filtro «{filter}» esclude anche {rows} in cui manca {name}."
"Keep the rows with no value": "Tieni le righe senza valore"

# bot/sql/checks/rules/outer_join_filtered.py
"The join is meant to keep rows of {table} that have no match in {other}, but the filter “{filter}” removes them: {rows} in all.": "Il join dovrebbe tenere le righe di {table} senza corrispondenza in {other}, ma il filtro «{filter}» le toglie: {rows} in tutto."
"The join is meant to keep rows of {table} that have no match in {other}, but the later join with {later} removes them: {rows} in all.": "Il join dovrebbe tenere le righe di {table} senza corrispondenza in {other}, ma il join successivo con {later} le toglie: {rows} in tutto."
"Keep the rows without a match": "Tieni le righe senza corrispondenza"

# bot/sql/checks/rules/partial_period.py
"By {name}, the rows start on {day}, on day {number} of {days} of the first period.": "Secondo {name}, le righe iniziano il {day}, al giorno {number} su {days} del primo periodo."
"Show whole periods only": "Mostra solo i periodi interi"
"{edge} It cannot be compared with whole ones.": "{edge} Non è confrontabile con quelli interi."
"{first} {last} Neither can be compared with whole ones.": "{first} {last} Nessuno dei due è confrontabile con quelli interi."
"By {name}, the rows end on {day}, on day {number} of {days} of the last period.": "Secondo {name}, le righe finiscono il {day}, al giorno {number} su {days} dell’ultimo periodo."

# bot/sql/checks/rules/text_as_number.py
"{name} holds numbers stored as text, which are compared letter by letter: {evidence}.": "{name} contiene numeri salvati come testo, che vengono confrontati lettera per lettera: {evidence}."
"{low} counts as less than {high}": "{low} risulta minore di {high}"
"{name} is text but is compared with a number, so “{filter}” has the same outcome for every row.": "{name} è testo ma è confrontato con un numero, quindi «{filter}» dà lo stesso esito per ogni riga."
"Compare as numbers": "Confronta come numeri"

# bot/sql/checks/rules/tie_at_limit.py
"The last row kept ties on {name} ({value}) with {others}. Which of them are kept is arbitrary.": "L’ultima riga tenuta è a pari merito per {name} ({value}) con {others}. Quali restino è arbitrario."
"1 more row": "un’altra riga"
"{number} more rows": "altre {number} righe"
"over {number} more rows": "più di altre {number} righe"
"The order is not by columns of the result.": "L’ordinamento non usa colonne del risultato."

# bot/sql/checks/rules/unknown_value.py
"Use {value}": "Usa {value}"
"{absent} It holds values such as {values}.": "{absent} Contiene valori come {values}."
"No value of {name} matches {text}.": "Nessun valore di {name} corrisponde a {text}."
"{name} is never {text}.": "{name} non è mai {text}."
"{absent} Nearest in the data: {values}.": "{absent} I più simili nei dati: {values}."
"{absent} It holds only {values}.": "{absent} Contiene solo {values}."

# bot/sql/checks/rules/unordered_limit.py
"One row is kept out of several, with no order to say which, so it is arbitrary.": "Viene tenuta una riga tra tante, senza un ordine che dica quale, quindi è arbitraria."
"{number} rows are kept out of more, with no order to say which, so the choice is arbitrary.": "Vengono tenute {number} righe tra tante, senza un ordine che dica quali, quindi la scelta è arbitraria."

# bot/sql/describe/conditions.py
"{value} is missing": "manca {value}"
"{value} is from {low} to {high} inclusive": "{value} è tra {low} e {high}, estremi inclusi"
"{left} is {right}": "{left} è {right}"
"there is a row of {rows}": "esiste una riga di {rows}"
"it is false that {condition}": "è falso che {condition}"
"{left} is not {right}": "{left} non è {right}"
"{value} is not missing": "non manca {value}"
"{value} is outside {low} to {high}": "{value} non è tra {low} e {high}"
"{value} is found in {others}": "{value} si trova in {others}"
"there is no row of {rows}": "non esiste una riga di {rows}"
"{condition} (in any letter case)": "{condition} (senza distinguere le maiuscole)"
"{left} is more than {right}": "{left} è maggiore di {right}"
"{left} is at least {right}": "{left} è almeno {right}"
"{left} is less than {right}": "{left} è minore di {right}"
"{left} is at most {right}": "{left} è al massimo {right}"
"{value} is not found in {others}": "{value} non si trova in {others}"
"{value} contains “{text}”": "{value} contiene «{text}»"
"{value} does not contain “{text}”": "{value} non contiene «{text}»"
"{value} starts with “{text}”": "{value} inizia con «{text}»"
"{value} does not start with “{text}”": "{value} non inizia con «{text}»"
"{value} ends with “{text}”": "{value} finisce con «{text}»"
"{value} does not end with “{text}”": "{value} non finisce con «{text}»"
"{value} reads “{text}”": "{value} corrisponde a «{text}»"
"{value} does not read “{text}”": "{value} non corrisponde a «{text}»"
"{left} is after {right}": "{left} è dopo {right}"
"{left} is at or after {right}": "{left} è uguale o successivo a {right}"
"{left} is before {right}": "{left} è prima di {right}"
"{left} is at or before {right}": "{left} è uguale o precedente a {right}"

# bot/sql/describe/dates.py
"the start of {period}": "l’inizio di {period}"
"today": "oggi"
"now": "adesso"
"the year of {value}": "l’anno di {value}"
"the quarter of {value}": "il trimestre di {value}"
"the month of {value}": "il mese di {value}"
"the week of {value}": "la settimana di {value}"
"the day of {value}": "il giorno di {value}"
"the quarter number (1 to 4) of {value}": "il numero del trimestre (da 1 a 4) di {value}"
"the month number (1 to 12) of {value}": "il numero del mese (da 1 a 12) di {value}"
"1 day": "1 giorno"
"{number} days": "{number} giorni"
"1 week": "1 settimana"
"{number} weeks": "{number} settimane"
"1 month": "1 mese"
"{number} months": "{number} mesi"
"1 year": "1 anno"
"{number} years": "{number} anni"

# bot/sql/describe/labels.py
"{table} {column}": "{column} di {table}"
"{table} #{number}": "{table} n. {number}"
"{table} record": "record di {table}"
"rows of {table}": "righe di {table}"
"row of {table}": "riga di {table}"
"the {column} of that {row}": "{column} di tale {row}"
"{column} in {table}": "{column} in {table}"
"step “{name}”": "passaggio «{name}»"
"part {number}": "parte {number}"
"{table} records": "record di {table}"

# bot/sql/describe/query.py
"Shows {values}.": "Mostra {values}."
"{values} for each {unit}": "{values} per ogni {unit}"
"{values}, from {tables}": "{values}, da {tables}"
"{values}, with one filter": "{values}, con un filtro"
"Shows {values} (one row only).": "Mostra {values} (una sola riga)."
"Shows {values} (at most {number} rows).": "Mostra {values} (al massimo {number} righe)."
"In {part}: {line}": "In {part}: {line}"
"{number} more columns": "altre {number} colonne"
"{values}, with {number} filters": "{values}, con {number} filtri"
"Repeats on the rows it has just found until it finds no more.": "Si ripete sulle righe appena trovate finché non ne trova più."
"Reads {sources}.": "Legge {sources}."
"The query has no step named {name}.": "La query non ha un passaggio di nome {name}."

# bot/sql/describe/renderer.py
"({words})": "({words})"
"{most} or {last}": "{most} o {last}"
"{first}, {second}": "{first}, {second}"
"combination of {things} (or row kept without a match)": "combinazione di {things} (o riga tenuta senza corrispondenza)"
"combination of {things}": "combinazione di {things}"
"rows": "righe"
"combinations of {things} (and rows kept without a match)": "combinazioni di {things} (e righe tenute senza corrispondenza)"
"combinations of {things}": "combinazioni di {things}"
"value of {value}": "valore di {value}"

# bot/sql/describe/select.py
"The rows of {first}, less one for each equal row of {second}.": "Le righe di {first}, meno una per ogni riga uguale di {second}."
"Matches {left} with {right} {how}": "Abbina {left} a {right} {how}"
"{link}; rows without a match are left out.": "{link}; le righe senza corrispondenza sono escluse."
"by {keys}": "in base a {keys}"
"Keeps only the first {number} rows.": "Tiene solo le prime {number} righe."
"Also applies {sql}.": "Applica anche {sql}."
"The rows are reshaped, so one row is not one row of what is read.": "Le righe vengono riorganizzate, quindi una riga non corrisponde a una riga letta."
"Rows are grouped in a special way: {sql}.": "Le righe sono raggruppate in modo speciale: {sql}."
"One row for each {unit}, after grouping by {groups}.": "Una riga per ogni {unit}, dopo aver raggruppato per {groups}."
"One row for each {unit}.": "Una riga per ogni {unit}."
"One row in all.": "Una sola riga in tutto."
"The rows of {parts}.": "Le righe di {parts}."
"The rows of {parts} together, without repeats.": "Le righe di {parts} insieme, senza ripetizioni."
"The rows of {parts} together, repeats included.": "Le righe di {parts} insieme, ripetizioni comprese."
"The rows found in both {first} and {second}, without repeats.": "Le righe presenti sia in {first} sia in {second}, senza ripetizioni."
"The rows found in both {first} and {second}, repeats included.": "Le righe presenti sia in {first} sia in {second}, ripetizioni comprese."
"The rows of {first} that are not in {second}, without repeats.": "Le righe di {first} che non sono in {second}, senza ripetizioni."
"Every row of {left} is paired with every row of {right}.": "Ogni riga di {left} è abbinata a ogni riga di {right}."
"{link}; rows of either without a match are kept.": "{link}; le righe senza corrispondenza restano, da entrambe le parti."
"{link}; rows of {kept} without a match are kept.": "{link}; le righe di {kept} senza corrispondenza restano."
"where {condition}": "dove {condition}"
"The average ignores rows where {value} is missing.": "La media ignora le righe in cui manca {value}."
"Rows where {value} is missing are left out too.": "Sono escluse anche le righe in cui manca {value}."
"Keeps one row, and nothing decides which.": "Tiene una riga, e nulla decide quale."
"Keeps at most {number} rows, and nothing decides which.": "Tiene al massimo {number} righe, e nulla decide quali."
"Rows kept after those: at most {number}.": "Righe tenute dopo quelle: al massimo {number}."
"Keeps only the first row.": "Tiene solo la prima riga."
"Only groups where {condition}.": "Solo i gruppi in cui {condition}."
"Of the result, only rows where {condition}.": "Del risultato, solo le righe in cui {condition}."
"Sorted by {keys}.": "In ordine di {keys}."
"Rows skipped at the start: {number}.": "Righe saltate all’inizio: {number}."
"{left} = {right}": "{left} = {right}"
"Only rows where {condition}.": "Solo le righe in cui {condition}."
"{value} as “{name}”": "{value} come «{name}»"

# bot/sql/describe/sorting.py
"{key} with missing values last": "{key} con i valori mancanti in fondo"
"{first}, then by {rest}": "{first}, poi di {rest}"
"{value} (lowest first)": "{value} (dal più basso)"
"{key} with missing values first": "{key} con i valori mancanti in cima"
"{value} (latest first)": "{value} (dal più recente)"
"{value} (earliest first)": "{value} (dal meno recente)"
"{value} (Z to A)": "{value} (dalla Z alla A)"
"{value} (A to Z)": "{value} (dalla A alla Z)"
"{value} (highest first)": "{value} (dal più alto)"
"{value}, among the rows with the same {groups}": "{value}, tra le righe con lo stesso valore di {groups}"
"{value}, over all rows": "{value}, su tutte le righe"
"the position when sorted by {order}": "la posizione in ordine di {order}"
"the rank by {order}, with gaps after ties": "la posizione in classifica per {order}, con salti dopo i pari merito"
"the rank by {order}, without gaps after ties": "la posizione in classifica per {order}, senza salti dopo i pari merito"
"{value} in the previous row by {order}": "{value} nella riga precedente in ordine di {order}"
"{value} in the next row by {order}": "{value} nella riga successiva in ordine di {order}"
"the running total of {value} by {order}": "il totale progressivo di {value} in ordine di {order}"

# bot/sql/describe/values.py
"{left} {symbol} {right}": "{left} {symbol} {right}"
"the number of {rows} that have a value for {value}": "il numero di {rows} con un valore per {value}"
"the average of {value} per {unit}": "la media di {value} per {unit}"
"{value}, taking only rows where {condition}": "{value}, considerando solo le righe in cui {condition}"
"{value}, rounded to {places} decimals": "{value}, con arrotondamento a {places} decimali"
"the first of {values} that is not missing": "il primo valore non mancante tra {values}"
"{value}, unless that is {other}": "{value}, a meno che sia {other}"
"{cases}, otherwise {rest}": "{cases}, altrimenti {rest}"
"empty text": "testo vuoto"
"the whole part of ({left} ÷ {right})": "la parte intera di ({left} ÷ {right})"
"the number of different values of {values}": "il numero di valori diversi di {values}"
"the number of {rows}": "il numero di {rows}"
"the different values of {values}": "i valori diversi di {values}"
"the sum of {value}": "la somma di {value}"
"the average of {value}": "la media di {value}"
"the lowest {value}": "il minimo di {value}"
"{value}, rounded to a whole number": "{value}, con arrotondamento all’intero"
"{value}, rounded to one decimal": "{value}, con arrotondamento a un decimale"
"{value} as a decimal number": "{value} come numero decimale"
"{value} as a whole number": "{value} come numero intero"
"{value} as an exact number": "{value} come numero esatto"
"{value}, or {other} if that is missing": "{value}, oppure {other} se manca"
"{rows} where {conditions}": "{rows} in cui {conditions}"
"the result of {part}": "il risultato di {part}"
"−{value}": "−{value}"
"{value} in lower case": "{value} in minuscolo"
"{value} in capitals": "{value} in maiuscolo"
"the highest {value}": "il massimo di {value}"
"{value} if {condition}": "{value} se {condition}"
"{values} in {table}": "{values} in {table}"
"true": "vero"
"false": "falso"
"the earliest {value}": "il valore meno recente di {value}"
"the latest {value}": "il valore più recente di {value}"
"the alphabetically first {value}": "il primo valore di {value} in ordine alfabetico"
"the alphabetically last {value}": "l’ultimo valore di {value} in ordine alfabetico"

# bot/sql/dialects/duckdb.py
"With dbt-duckdb, this builds it in {file}:": "Con dbt-duckdb, questo lo crea in {file}:"

# bot/sql/dialects/postgres.py
"With dbt-postgres, and an account that may write to the schema:": "Con dbt-postgres e un account che può scrivere nello schema:"

# bot/sql/guard/expanded_size.py
"The SQL is too intricate to run: at {name} it grows too large for the database to plan, because each use of a step, a view or a computed column repeats all that is behind it. Use each fewer times, such as 2 * x for x + x.": "L’SQL è troppo intricato per essere eseguito: in {name} diventa troppo grande perché il database lo pianifichi, dato che ogni uso di un passaggio, di una vista o di una colonna calcolata ripete tutto ciò che c’è dietro. Usali meno volte, per esempio 2 * x al posto di x + x."

# bot/sql/guard/sqlite_casts.py
"SQLite lacks the type in {old}, and would make a number of the value. Cast to TEXT, INTEGER or REAL.": "SQLite non ha il tipo in {old} e trasformerebbe il valore in un numero. Converti in TEXT, INTEGER o REAL."
"SQLite has no types for dates and times, so {old} would keep only the first number, or fail. Write {new}, which reads text such as '2024-01-31 10:30'.": "SQLite non ha tipi per date e orari, quindi {old} terrebbe solo il primo numero, oppure fallirebbe. Scrivi {new}, che legge testi come '2024-01-31 10:30'."
"SQLite has no types for dates and times, so {old} would keep only the first number, or fail. Write a day as '2024-01-31' or DATE(x), a later day as DATE(x, '+1 day'), and the days between two as JULIANDAY(a) - JULIANDAY(b).": "SQLite non ha tipi per date e orari, quindi {old} terrebbe solo il primo numero, oppure fallirebbe. Scrivi un giorno come '2024-01-31' o DATE(x), un giorno successivo come DATE(x, '+1 day') e i giorni tra due date come JULIANDAY(a) - JULIANDAY(b)."
"SQLite has no type for true and false, so {old} would make 0 of any text and leave numbers as they are. Write a comparison, such as x <> 0 or x = 'true'.": "SQLite non ha un tipo per vero e falso, quindi {old} trasformerebbe ogni testo in 0 e lascerebbe i numeri come sono. Scrivi un confronto, come x <> 0 o x = 'true'."
"SQLite does not convert, round or cut {old} as other databases do. Write {new}.": "SQLite non converte, arrotonda o taglia {old} come gli altri database. Scrivi {new}."

# bot/sql/guard/sqlite_dates.py
"SQLite keeps dates as text, so {old} would use only the first number, such as the year. Write {days} to count in days, or {years} to count in calendar years.": "SQLite conserva le date come testo, quindi {old} userebbe solo il primo numero, ad esempio l’anno. Scrivi {days} per contare in giorni, oppure {years} per contare in anni di calendario."
"SQLite keeps dates as text, so {old} would not move the date. Write {new}.": "SQLite conserva le date come testo, quindi {old} non sposterebbe la data. Scrivi {new}."

# bot/sql/guard/statement.py
"Only a query that reads data can run. Write one SELECT.": "Può essere eseguita solo una query che legge dati. Scrivi una sola SELECT."
"SELECT INTO stores its rows. Remove INTO.": "SELECT INTO salva le sue righe. Togli INTO."
"The SQL would lock rows. Remove FOR UPDATE or FOR SHARE.": "L’SQL bloccherebbe delle righe. Togli FOR UPDATE o FOR SHARE."
"The SQL holds a variable or a placeholder. Write the value itself.": "L’SQL contiene una variabile o un segnaposto. Scrivi direttamente il valore."
"A SELECT names no columns. Say what it should show.": "Una SELECT non indica colonne. Specifica che cosa deve mostrare."
"IN needs a list or a SELECT in brackets. Add the brackets.": "IN richiede un elenco o una SELECT tra parentesi. Aggiungi le parentesi."
"The SQL uses {syntax}, which cannot be checked. Write it another way.": "L’SQL usa {syntax}, che non si può controllare. Scrivilo in un altro modo."
"The SQL holds a comment that the database would run. Remove it.": "L’SQL contiene un commento che il database eseguirebbe. Toglilo."
"TABLE() is allowed only around a function. Name the table directly.": "TABLE() è ammesso solo attorno a una funzione. Indica direttamente la tabella."
"The function {name} is not allowed, because {fault}. Use another, or ask an admin to add it to the workspace’s database.functions.": "La funzione {name} non è consentita, perché {fault}. Usane un’altra, oppure chiedi a un amministratore di aggiungerla a database.functions del workspace."
"The function {name} is not allowed on this database. Use another, or ask an admin to add it to the workspace’s database.functions.": "La funzione {name} non è ammessa su questo database. Usane un’altra, o chiedi a un admin di aggiungerla a database.functions del workspace."

# bot/sql/guard/user_functions.py
"it is not IMMUTABLE": "non è IMMUTABLE"
"it is SECURITY DEFINER": "è SECURITY DEFINER"
"it is written in {language}": "è scritta in {language}"
"its body cannot be checked": "il suo corpo non può essere controllato"
"it may read a table or run a statement": "potrebbe leggere una tabella o eseguire un’istruzione"
"it calls {name}": "chiama {name}"

# bot/sql/repair/aggregates.py
"Applied the condition on {total} after grouping.": "La condizione su {total} è stata applicata dopo il raggruppamento."
"Grouped the rows by {columns}.": "Le righe sono state raggruppate per {columns}."
"Worked out {total} over all rows before filtering.": "{total} è stato calcolato su tutte le righe prima di filtrare."

# bot/sql/repair/foreign_syntax.py
"Wrote {new} for {old}, as this database needs.": "Scritto {new} al posto di {old}, come richiede questo database."
"Changed the quotation marks to those of this database.": "Le virgolette sono state adattate a questo database."

# bot/sql/repair/missing_joins.py
"Joined {table} by the database’s keys: {keys}.": "Collegata {table} con le chiavi del database: {keys}."

# bot/sql/repair/names.py
"Changed {old} to {new}.": "Sostituito {old} con {new}."
"Marked the step {name} as RECURSIVE.": "Il passaggio {name} è stato segnato come RECURSIVE."

# bot/sql/repair/pipeline.py
"Left out the text around the SQL.": "Tolto il testo attorno all’SQL."

# bot/sql/resolve/output_references.py
"This ORDER BY can only use the columns of the result. Add it to them.": "Questo ORDER BY può usare solo le colonne del risultato. Aggiungila a quelle."

# bot/sql/resolve/resolver.py
"The SQL uses {table} in a way that cannot be checked. Read it with a plain FROM or JOIN.": "L’SQL usa {table} in un modo che non si può controllare. Leggila con un semplice FROM o JOIN."
"Two tables go by the name {name}. Give each its own name with AS.": "Due tabelle si chiamano {name}. Dai a ciascuna il suo nome con AS."
"Two steps are named {name}. Rename one.": "Due passaggi si chiamano {name}. Rinominane uno."

# bot/sql/resolve/scope.py
"There is no column {name} that can be read here. Check its name and its table.": "Qui non c’è una colonna {name} che si possa leggere. Controlla il nome e la tabella."
"The SQL could read columns of {table} that are not available here. Name each column that you need, with its table.": "L’SQL potrebbe leggere colonne di {table} che qui non sono disponibili. Indica ogni colonna che ti serve, con la sua tabella."
"There is no table {name} that can be read here. Nearest: {nearest}.": "Qui non c’è una tabella {name} che si possa leggere. Le più simili: {nearest}."
"There is no table {name} that can be read here. Check its name.": "Qui non c’è una tabella {name} che si possa leggere. Controlla il nome."
"There is no column {name} that can be read here. Nearest: {nearest}.": "Qui non c’è una colonna {name} che si possa leggere. Le più simili: {nearest}."
"The column {name} is ambiguous: there are {candidates}. Write which one is meant.": "La colonna {name} è ambigua: esistono {candidates}. Scrivi quale si intende."

# bot/sql/syntax/ctes.py
"A step cannot be built from its own result: {steps}. If it means a table of the same name, rename the step.": "Un passaggio non può basarsi sul proprio risultato: {steps}. Se si intende una tabella con lo stesso nome, rinomina il passaggio."

# bot/sql/syntax/generate.py
"The SQL uses something that this database lacks ({cause}). Write it another way.": "L’SQL usa qualcosa che questo database non ha ({cause}). Scrivilo in un altro modo."

# bot/sql/syntax/parse.py
"The SQL is too intricate to check. Split it into steps.": "L’SQL è troppo intricato da controllare. Dividilo in passaggi."
"The SQL is nested too deeply. Split it into steps with WITH.": "L’SQL è troppo annidato. Dividilo in passaggi con WITH."
"The SQL cannot be read on line {line}, at the end of “{near}”. Check its syntax.": "L’SQL non è leggibile alla riga {line}, alla fine di «{near}». Controlla la sintassi."
"The SQL has more than {most} steps. Merge some.": "L’SQL ha più di {most} passaggi. Uniscine alcuni."
"The SQL is longer than {most} characters. Shorten it.": "L’SQL supera i {most} caratteri. Accorcialo."
"The SQL holds characters that are not text. Save it as UTF-8.": "L’SQL contiene caratteri che non sono testo. Salvalo in UTF-8."
"There is no SQL here. Write one SELECT.": "Qui non c’è SQL. Scrivi una SELECT."
"The SQL holds several statements. Write exactly one SELECT.": "L’SQL contiene più istruzioni. Scrivi una sola SELECT."
"The SQL cannot be read. Check its syntax and the arguments of its functions.": "L’SQL non è leggibile. Controlla la sintassi e gli argomenti delle funzioni."
"The SQL cannot be read: a quote or a comment is never closed. Close it.": "L’SQL non è leggibile: una virgoletta o un commento non viene mai chiuso. Chiudilo."
"The SQL chains more than {most} terms with OR, AND, UNION or another operator. Shorten the chain, for example with IN (…) or VALUES.": "L’SQL concatena più di {most} termini con OR, AND, UNION o un altro operatore. Accorcia la catena, per esempio con IN (…) o VALUES."

# bot/sql/syntax/typography.py
"The SQL has curly quotes, and the meaning of the quote at {near} is unclear. Put straight quotes (') around each text, and write an apostrophe inside it as ''.": "L’SQL contiene virgolette curve, e il significato di quella in {near} non è chiaro. Racchiudi ogni testo tra apici dritti (') e scrivi un apostrofo al suo interno come ''."
