"""English and Italian word lists for reading questions, written without accents."""

STOP_WORDS = """
a about above across after against all along also am among an and another any are around as at be
been before being below between both but by can could did do does doing done during each either
else ever every for from get give given got had has have having he her here him his how i if in
into is it its just know let like look me might more much must my neither no none nor not of off on
one ones only or other our out over own per please s same see shall she should show so some such
t tell than that the their them then there these they this those through to too under until up upon
us very via want was we were what when where whether which while who whom whose why will with within
without would you your many
abbiamo ad agli ai al all alla alle allo anche avere avuto c che chi ci ciascun ciascuna ciascuno
coi col come con cosa cui d da dagli dai dal dall dalla dalle dallo dammi degli dei del dell della
delle dello di dimmi dove durante e ed era erano essere fa fatto fatti fra gli ha hanno ho il l la
le lo loro ma mi mostra mostrami ne negli nei nel nell nella nelle nello noi non nostra nostre
nostri nostro o ogni oppure piu meno qual quale quali quando quanta quante quanti quanto quella
quelle quelli quello quest questa queste questi questo se senza si sia solo sono su sugli sui sul
sull sulla sulle sullo tra tutta tutte tutti tutto un una uno vorrei
"""

WEAK_WORDS = """
total sum average avg mean number count list find display top bottom best worst most least highest
lowest largest smallest biggest maximum minimum max min first last latest next previous past recent
current different distinct unique less fewer greater higher lower ascending descending sorted
alphabetical alphabetically corresponding respective information made make two three four five ten
today yesterday day daily week weekly month monthly quarter quarterly year yearly annual time
totale somma media medio numero elenca elenco migliori peggiori maggiore minore massimo minimo primi
ultimo ultimi ultima scorso scorsa prossimo due tre cinque dieci oggi ieri giorno giornaliero
settimana settimanale mese mensile trimestre anno annuale tempo
"""
"""Words that say what to compute, and only sometimes name a column."""

NAME_PARTS = """
bill ship start end first last full list postal hire sale key home work required modified updated
count rate group class sub
"""
"""With the English words below, the parts that run-together names are cut into."""

PREFIXES = "dim fact fct stg raw tbl tb d f t"

LABELS = "name title"
"""Words in the name of a column that labels its row."""

IRREGULAR = {
    "people": "person",
    "children": "child",
    "men": "man",
    "women": "woman",
    "sold": "sell",
    "bought": "buy",
    "paid": "pay",
    "spent": "spend",
    "sent": "send",
    "taught": "teach",
    "won": "win",
    "wrote": "write",
    "written": "write",
    "spoken": "speak",
    "statuses": "status",
    "addresses": "address",
    "series": "series",
    "news": "news",
}

SAME = """
revenue turnover takings
quantity qty
amount amt
number num nbr
description desc descr
department dept
organization organisation org
address addr
transaction txn tx
customer cust
product prod
category cat
ship shipment
deliver delivery
pay payment
cancel cancellation
create creation
birth born dob birthday
enrol enrolment enrollment enrolled
"""
"""Each line holds spellings of one idea."""

RELATED = """
revenue sales income earnings proceeds sell spend > amount total price invoice order payment
sell buy purchase > order sale invoice quantity transaction
customer client buyer shopper > user account
employee staff worker personnel
supplier vendor merchant seller
product item article goods
country nation
city town
price cost fee
profit margin
song track
film movie
paper publication article
author writer write
cite citation
teacher instructor professor teach
doctor physician
drug medication medicine
car vehicle automobile
airline carrier
gender sex
phone telephone mobile
salary wage earnings
ship deliver
bill invoice
refund return
category genre type kind
old young > age birth
speak > language
"""
"""Words before `>` suggest each other and those after it."""

ITALIAN = """
abbonamento=subscription acquisto=purchase,order acquistato=purchase,order aeroporto=airport
anno=year annullato=cancelled annullamento=cancelled articolo=item,product,article artista=artist
arrivo=arrival,destination attivo=active autore=author azienda=company brano=track,song
campagna=campaign canale=channel cancellato=cancelled cantante=singer canzone=song,track
categoria=category citta=city cliente=customer,client codice=code cognome=surname,name
comprato=purchase,order consegna=delivery,shipping consegnato=delivered contratto=contract
conto=account corriere=carrier,shipper corso=course costo=cost creato=created data=date
destinazione=destination dipendente=employee dipartimento=department durata=duration,length eta=age
fattura=invoice fatturato=revenue fatturazione=billing fornitore=supplier,vendor genere=genre,gender
giacenza=stock,inventory giorno=day guadagno=profit,earnings impiegato=employee importo=amount
incasso=revenue incassato=revenue indirizzo=address iscritto=signup,registered,created
iscrizione=signup,registration iva=tax,vat lingua=language lordo=gross magazzino=warehouse,stock
marca=brand marchio=brand margine=margin medico=doctor mese=month metodo=method motivo=reason
nascita=birth nazione=country negozio=store,shop netto=net nome=name numero=number ordine=order
ordinato=ordered paese=country pagamento=payment pagato=paid partenza=departure,origin
paziente=patient peso=weight pezzo=quantity,unit popolazione=population prenotazione=booking
prezzo=price prodotto=product profitto=profit progetto=project promozione=promotion
provincia=province quantita=quantity recensione=review regione=region reparto=department
reso=return,refund restituito=returned ricavo=revenue riga=line rimborso=refund rimborsato=refunded
saldo=balance scadenza=due,expiry sconto=discount scorta=stock segmento=segment settimana=week
societa=company spedito=shipped spedizione=shipping spesa=spend,expense speso=spend
stato=status,state stipendio=salary studente=student tassa=tax telefono=phone tipo=type
titolo=title totale=total traccia=track transazione=transaction trimestre=quarter unita=unit
utente=user valore=value,amount valuta=currency valutazione=rating vendita=sales venduto=sold
venditore=seller,salesperson volo=flight voto=rating,vote
"""

PLACES = """
usa, us, united states, united states of america, america, stati uniti
uk, gb, united kingdom, great britain, britain, regno unito, gran bretagna
germany, german, germania, tedeschi, deutschland, de
france, french, francia, francesi, fr
italy, italian, italia, italiani, it
spain, spanish, spagna, spagnoli, es
netherlands, dutch, holland, paesi bassi, olanda, nl
switzerland, swiss, svizzera, ch
sweden, swedish, svezia, se
norway, norwegian, norvegia
denmark, danish, danimarca, dk
finland, finnish, finlandia, fi
poland, polish, polonia, pl
portugal, portuguese, portogallo, pt
belgium, belgian, belgio, be
ireland, irish, irlanda, ie
greece, greek, grecia, gr
hungary, hungarian, ungheria, hu
czech republic, czechia, repubblica ceca, cz
austria, austrian, at
turkey, turkish, turchia, tr
japan, japanese, giappone, jp
china, chinese, cina, cn
brazil, brazilian, brasile, br
mexico, mexican, messico, mx
canada, canadian, canadesi, ca
chile, cile, cl
egypt, egitto, eg
south africa, sudafrica, za
south korea, corea del sud, kr
new zealand, nuova zelanda, nz
rome, roma
milan, milano
london, londra
paris, parigi
berlin, berlino
"""
"""Each line holds the names of one place, which fuzzy matching would not connect."""
