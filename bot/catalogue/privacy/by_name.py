"""Whether the name of a column or of a JSON key says that it holds personal data.

Patterns are matched against a name's words, in lower case and with one space between them. A space
in a pattern is optional, so `last name` also finds `lastname` and `sbCustLastName`.
"""

import re
from functools import lru_cache

from bot.catalogue.profiles import Kind
from bot.text.tokens import name_words

NAME, CONTACT, IDENTIFIER = "people's names", "contact details", "identifiers"
HEALTH, BELIEFS, PAY = "health", "religion, origin or beliefs", "pay"
NOTES, SURNAMES = "notes on a person", "surnames"


def _any(choices: str, before: str = "", after: str = "") -> re.Pattern[str]:
    listed = (choice.strip().replace(" ", " ?") for choice in re.split(r"[,\n]", choices))
    return re.compile(f"{before}(?:{'|'.join(filter(None, listed))}){after}")


_PEOPLE = r"""
customer, cust, client, user, employee, \bemp, staff, person, people, patient, member, student
teacher, instructor, professor, doctor, physician, nurse, contact, guest, visitor, passenger, buyer
driver, rider, courier, subscriber, applicant, candidate, donor, voter, contestant, tenant, resident
owner, holder, manager, supervisor, \bagent, \brep, representative, author, composer, singer, player
winner, loser, coach, actor, director, recipient, sender, beneficiary, \blead, worker, reviewer
spouse, mother, father, guardian, assignee, attendee, participant, pupil, schooler, shopper, officer
volunteer, traveler, traveller, borrower, head of state, next of kin, commander
"""
_PERSONE = """
client[ei], utent[ei], dipendent[ei], person[ae], personale, pazient[ei], soci[oa]?, student[ei]
docent[ei], insegnant[ei], medic[oi], dottor[ei], contatt[oi], ospit[ei], passegger[oi], autist[ai]
iscritt[oi], abbonat[oi], candidat[oi], titolar[ei], responsabil[ei], agent[ei], autor[ei]
referent[ei], destinatari[o]?, mittent[ei], intestatari[o]?, beneficiari[o]?, assistit[oi]
impiegat[oi], collaborator[ei], operator[ei], alunn[oi], acquirent[ei], venditor[ei], anagrafica
"""
_PERSON_LAST = _any(_PEOPLE, after="s?$")
_PERSON_FIRST = _any(_PERSONE, before="^", after=r"\b")
_TABLE_FILLER = _any(
    r"""
    dim, fct, fact, stg, int, raw, src, tbl, tb, tab, vw, v, t, mart, old, new, legacy, backup, bak
    copy, history, hist, snapshots?, archive, details?, profiles?, info, data, master, list, current
    all, accounts?(?!$), \d+, storico, elenco, dati
    """,
    before=r"\b",
    after=r"\b",
)
_PLACES = _any(
    """
    store, shop, branch(e)?, warehouse, office, airport, restaurant, hotel, museum, school, station
    site, venue, depot, plant, facilit(y|ie), department, negozi[o]?, filial[ei], magazzin[oi]
    sed[ei], uffici[o]?, ristorant[ei]
    """,
    before=r"\b",
    after="s?$",
)
_THINGS = _any(
    """
    colou?r, color[ei], countr(y|ie), paes[ei], nazion[ei], cit(y|ie), citta, town, count(y|ie)
    comun[ei], localita, district, quartier[ei], provinc[ei]a?, region[ei]?, state, brand, make
    marc(a|he), marchi[o]?, manufacturer, produttor[ei], product, prodott[oi], model(l[oi])?
    compan(y|ie), aziend[ae], retailer, chain, insegn[ae], team, categor(y|ie|ia), universit(y|ie)
    """,
    before=r"\b",
    after="s?$",
)
_A_LABEL = re.compile(r"\b(?:name|nome|label|title|code|desc|description|descrizione)\b")
_MEDICAL = _any(
    """
    patient, pazient, diagnos[ei], prescri[pz], medication, treatment, allergi, admission, ricover
    refert[oi], terapi[ae], patologi, lab result, medical, clinic, \\bmeds\\b, adverse event
    """
)

_ALWAYS = {
    NAME: r"""
        first name, last name, (?<!product\s)family name, given name, middle name, maiden name
        sur name, fore name, nick name, \b[fl]name, cognom[ei], nominativ[oi], sopran nome
        \b(ship|shipping|bill|billing)( to)? name, name (first|last)$
        """,
    CONTACT: r"e mail, \bmail$, \bpec\b, posta elettronica, whatsapp, home address, residenza",
    IDENTIFIER: r"""
        \bssn\b, social security, passport, passaporto, national (id|insurance), \bnino\b
        tax (id|number), fiscal code, cod(ice)? fisc, ^cf$, \biban, \bcvv, card (number|no\b|num)
        credit card$, numero carta, carta (di |d )?identita, tessera sanitaria, id card, \bpatente
        driv(er|ers|ing) (s )?licen[cs]e, licen[cs]e plate, \btarga\b, bank account, routing number
        conto corrente, \bip addr, \bip$, indirizzo ip, mac address, user name, ^(user )?login$
        birth (date|day|place), (date|place) (of )?birth, \bdob\b, nascita, pass word, passwd, \bpwd
        nhs number, \bmrn\b, medical record, insurance (id|number|policy), nome utente
        policy (number|num\b|no\b), api key, (access|auth|refresh|session) token, \bsecret$
        """,
    HEALTH: r"""
        diagnos[ei], \bdiag\b, \bicd, allerg[yi], medication, medical, blood (type|group|pressure)
        disabilit, disease, illness, symptom, pregnan, \bbmi\b, \bhiv\b, diabet, mental health
        health (condition|status|notes?), \bsmoker, patologi, malatti, sintom, anamnesi, terapi[ae]
        gruppo sanguigno, invalidit, gravidanza, \breferto, stato (di )?salute
        """,
    BELIEFS: r"""
        religio, \bfaith\b, ethnic, \betnia, sexual orientation, orientamento (sessuale|politico)
        political (view|affiliation|opinion), trade union, sindaca[tl]
        """,
    PAY: r"""
        salar(y|ies|io|i\b), \bwages?\b, payroll, (gross|net|base|hourly|annual|monthly) pay\b
        pay rate, stipendi, retribuzion, \bral\b, \bpaga\b, (household|annual) income, \bisee\b
        """,
}
_UNLESS_OF_A_PLACE = {
    CONTACT: r"""
        (?<!smart)(?<!head)(?<!micro)(?<!\bi)phone, telefon[oi], cellulare, \btel\b, \bfax
        \b(mobile|cell)( (number|no))?$, (?<!web\s)address, \baddr\b, street, indirizzo, domicilio
        post(al)? code, \bzip\b, zip code, ^cap$, ^via$, recapito
        """
}
_OF_A_PERSON = {
    CONTACT: r"^(lat|latitude|lon|lng|longitude|extension)$, linkedin, twitter",
    IDENTIFIER: r"photo, \bfoto, tax code, \bvat\b, partita iva, birth, \bborn, account number",
    HEALTH: r"^(weight|height|peso|altezza)\b, health, salute",
    BELIEFS: r"^(race|razza|fede|confessione)$",
    PAY: r"""
        \bpay\b, bonus, income, earnings, compens, commission, hourly rate, net worth, reddito
        provvigion
        """,
    NOTES: r"^(notes?|comments?|remarks?|bio|biography|other( \w+)? details|annotazioni)$",
}
_OF_MEDICINE = {
    HEALTH: r"""
        condition, treatment$, therapy, drug(?! id), \bmed\b, farmac[oi], dos(e|age), result, esito
        ^(name|nome|code|codice|description|descrizione|notes?|reason|motivo)$
        """
}
_OF_AN_ADDRESS = {CONTACT: r"^(line|riga) \d$, ^(house|building) (number|no)$, civico"}
_ABOUT_IT = _any(
    """
    count, cnt, id, key, type, tipo, status, verified, confirmed, valid, sent, opened, opens, clicks
    opt, optin, consent, consenso, enabled, has, is, flag, template, campaign, subject, provider
    domain, brand, model, country, paese, currency, valuta, format, notifications?, at, length
    city, citta, state, region, regione, province, provincia
    """,
    before=r"\b",
    after=r"\b",
)
"""Words for a column that is about personal data but holds none, as in `email_verified`."""
_A_COUNT = re.compile(r"\b(count|cnt|conteggio)$|^(n|num|number of) .*s$")
_A_NAME = re.compile(r"(?:(?:full|display|legal|real|complete) ?)?name$|^nome(?: ?completo)?")
_SOFTWARE = re.compile(r"user ?agent$|^client$")
_BY_SOMEONE = re.compile(r"ed by$|^assigned to$|at[oa] da$")

_RULES = {
    scope: [(category, _any(choices)) for category, choices in rules.items()]
    for scope, rules in {
        "always": _ALWAYS,
        "no place": _UNLESS_OF_A_PLACE,
        "person": _OF_A_PERSON,
        "medicine": _OF_MEDICINE,
        "address": _OF_AN_ADDRESS,
    }.items()
}


@lru_cache(maxsize=100_000)
def category_by_name(owner: str, name: str, kind: Kind) -> str | None:
    """The category that a name implies. `owner` is its table, or the JSON key above it."""
    words, table = " ".join(name_words(name)), _subject(owner)
    if _A_COUNT.search(words):
        return None
    scopes = {
        "always": True,
        "no place": not (_PLACES.search(table) or _PLACES.search(words.partition(" ")[0])),
        "person": _is_person(table),
        "medicine": bool(_MEDICAL.search(table)),
        "address": "address" in table or "indirizz" in table,
    }
    for category, pattern in (rule for scope in scopes if scopes[scope] for rule in _RULES[scope]):
        if found := pattern.search(words):
            rest = f"{words[: found.start()]} {words[found.end() :]}"
            is_detail = _ABOUT_IT.search(rest) or kind == "boolean"
            if category in (HEALTH, BELIEFS) or not is_detail:
                return category
    return NAME if kind == "text" and _names_a_person(table, words) else None


def names_things(owner: str, name: str) -> bool:
    """Whether a column is of places, brands, colours or the like, which share people's surnames."""
    words = _A_LABEL.sub("", " ".join(name_words(name))).strip() or _subject(owner)
    return bool(_THINGS.search(words) or _PLACES.search(words))


def _names_a_person(table: str, words: str) -> bool:
    if _A_NAME.search(words):
        whose = _A_NAME.sub("", words).strip()
        return _is_person(whose or table)
    is_role = _PERSON_LAST.search(words) or _PERSON_FIRST.fullmatch(words)
    return bool(is_role or _BY_SOMEONE.search(words)) and not _SOFTWARE.search(words)


def _subject(table: str) -> str:
    """A table's name without words such as `dim` and `stg`."""
    words = " ".join(name_words(table))
    return " ".join(_TABLE_FILLER.sub("", words).split()) or words


def _is_person(words: str) -> bool:
    """Whether the head noun, which is last in English and first in Italian, is a person."""
    return bool(_PERSON_LAST.search(words) or _PERSON_FIRST.search(words))
