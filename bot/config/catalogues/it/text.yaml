# Each English template and its Italian, by the file that first uses it. Model-translated.

# bot/text/period_words.py
"{start} to {end}": "{start} – {end}"
"“{words}” is {period}": "«{words}» indica: {period}"
"from {first_year} to {last_year}": "dal {first_year} al {last_year}"
"up to {day}": "fino al {day}"
"Q{quarter} {year}": "{quarter}º trimestre {year}"
"from {first_day} to {last_day}": "dal {first_day} al {last_day}"
"from {first_month} to {last_month}": "da {first_month} a {last_month}"
"in {year} and {next_year}": "nel {year} e nel {next_year}"
"since {day}": "dal {day}"
"before {year}": "prima del {year}"
"on {day}": "il {day}"
"in {year}": "nel {year}"
