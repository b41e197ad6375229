"“{words}” is {period}": "«{words}» indica: {period}"
