"You edited this SQL, so someone else must approve it.": "Hai modificato questo SQL, quindi deve approvarlo qualcun altro."
"Only whoever approved this query, or an admin, can keep it.": "Solo chi ha approvato questa query, o un amministratore, può mantenerla."
"This result was replaced, and its approval no longer counts.": "Questo risultato è stato sostituito e la sua approvazione non vale più."
