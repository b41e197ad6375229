# Each English template and its Italian, by the file that first uses it. Model-translated.

"{warning} That is right only if “{words}” in the question asks for those rows.": "{warning} È corretto solo se «{words}» nella domanda chiede proprio quelle righe."
"{rows}, going by {keys}": "{rows}, in base a {keys}"
