# Each English template and its Italian, by the file that first uses it. Model-translated.

# bot/phrases.py
"{most} and {last}": "{most} e {last}"
