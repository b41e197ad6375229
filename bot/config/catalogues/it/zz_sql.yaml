# bot/sql/guard/sqlite_dates.py
"SQLite keeps dates as text, so {old} would not move the date. Write {new}.": "SQLite conserva le date come testo, quindi {old} non sposterebbe la data. Scrivi {new}."
"SQLite keeps dates as text, so {old} would use only the first number, such as the year. Write {days} to count in days, or {years} to count in calendar years.": "SQLite conserva le date come testo, quindi {old} userebbe solo il primo numero, ad esempio l’anno. Scrivi {days} per contare in giorni, oppure {years} per contare in anni di calendario."
