# Each English template and its Italian, by the file that first uses it. Model-translated.

# bot/text/periods.py
"“{words}” is {first} to {last}": "«{words}» va dal {first} al {last}"
"“{words}” is {day}": "«{words}» è il {day}"
