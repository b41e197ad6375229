"""Model-labelled questions about a shop: in English, in Italian, and reworded in Italian."""

TRIPLES = (
    (
        "What was our revenue last year?",
        "Qual è stato il fatturato dell'anno scorso?",
        "Quanto abbiamo incassato lo scorso anno?",
    ),
    (
        "How many customers are in each segment?",
        "Quanti clienti ci sono in ogni segmento?",
        "Dammi il numero di clienti per segmento",
    ),
    (
        "Which 5 products sold the most units?",
        "Quali sono i 5 prodotti con più pezzi venduti?",
        "I 5 articoli più venduti per quantità",
    ),
    (
        "How many orders did we get per country?",
        "Quanti ordini abbiamo ricevuto per paese?",
        "Numero degli ordini in ciascuna nazione",
    ),
    (
        "What are the most common reasons for refunds?",
        "Quali sono i motivi di rimborso più frequenti?",
        "Perché rimborsiamo più spesso?",
    ),
    (
        "What is the average order value by month?",
        "Qual è il valore medio degli ordini per mese?",
        "Quanto vale in media un ordine, mese per mese?",
    ),
    (
        "Which suppliers have no products?",
        "Quali fornitori non hanno prodotti?",
        "Elenca i fornitori senza alcun articolo",
    ),
    (
        "How long does each carrier take to deliver?",
        "Quanto impiega ogni corriere a consegnare?",
        "Tempi di consegna dei corrieri",
    ),
    (
        "How many orders were cancelled this month?",
        "Quanti ordini sono stati annullati questo mese?",
        "Numero di ordini cancellati nel mese corrente",
    ),
    (
        "Which category has the highest margin?",
        "Quale categoria ha il margine più alto?",
        "La categoria su cui guadagniamo di più",
    ),
    (
        "Who are our ten best customers by spend?",
        "Chi sono i dieci clienti che hanno speso di più?",
        "I migliori dieci clienti per spesa",
    ),
    (
        "What is the total discount given per product?",
        "Qual è lo sconto totale concesso per prodotto?",
        "Somma degli sconti di ogni articolo",
    ),
    (
        "How many new customers signed up each week?",
        "Quanti nuovi clienti si sono iscritti ogni settimana?",
        "Iscrizioni settimanali di nuovi clienti",
    ),
    (
        "Which products are out of stock?",
        "Quali prodotti sono esauriti?",
        "Articoli senza giacenza in magazzino",
    ),
    (
        "What share of orders is paid by card?",
        "Quale quota degli ordini è pagata con carta?",
        "Percentuale di pagamenti con carta sugli ordini",
    ),
    (
        "What do we spend on shipping per carrier?",
        "Quanto spendiamo di spedizione per corriere?",
        "Costi di spedizione di ciascun corriere",
    ),
    (
        "Which customers have never placed an order?",
        "Quali clienti non hanno mai fatto un ordine?",
        "Clienti senza acquisti",
    ),
    (
        "What is the most expensive product?",
        "Qual è il prodotto più caro?",
        "L'articolo con il prezzo massimo",
    ),
    (
        "How much did we refund last quarter?",
        "Quanto abbiamo rimborsato lo scorso trimestre?",
        "Importo dei rimborsi del trimestre passato",
    ),
    (
        "Which city has the most customers?",
        "Quale città ha più clienti?",
        "La città con il maggior numero di clienti",
    ),
    (
        "What is the average rating of each brand?",
        "Qual è la valutazione media di ogni marca?",
        "Voto medio per marchio",
    ),
    (
        "How many invoices are overdue?",
        "Quante fatture sono scadute?",
        "Numero di fatture oltre la scadenza",
    ),
    (
        "Which employees sold the most this year?",
        "Quali dipendenti hanno venduto di più quest'anno?",
        "I venditori migliori dell'anno in corso",
    ),
    (
        "How many subscriptions are active?",
        "Quanti abbonamenti sono attivi?",
        "Conta gli abbonati attivi",
    ),
    (
        "What are the sales of each store?",
        "Quali sono le vendite di ogni negozio?",
        "Quanto vende ciascun punto vendita?",
    ),
    (
        "Which campaigns brought the most orders?",
        "Quali campagne hanno portato più ordini?",
        "Le promozioni che hanno generato più acquisti",
    ),
    (
        "How much tax did we collect by region?",
        "Quanta IVA abbiamo riscosso per regione?",
        "Tasse incassate in ogni regione",
    ),
    (
        "Which products are returned most often?",
        "Quali prodotti vengono restituiti più spesso?",
        "Gli articoli con più resi",
    ),
    (
        "How many orders are still waiting to be shipped?",
        "Quanti ordini devono ancora essere spediti?",
        "Ordini in attesa di spedizione",
    ),
    (
        "On which weekday do we sell the most?",
        "In quale giorno della settimana vendiamo di più?",
        "Il giorno della settimana con le vendite maggiori",
    ),
)
