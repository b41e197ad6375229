"Measuring what the tables hold": "Misura del contenuto delle tabelle"
