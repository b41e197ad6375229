"""Common given names and surnames, in lower case and without accents, spaces or apostrophes."""

_GIVEN = """
aaron adam adrian ahmed aisha alan albert alberto alessandra alessandro alessia alex alexander ali
alice amanda amy ana andrea andrew angela angelo ann anna anne anthony antonella antonio arthur
ashley barbara beatrice ben benjamin betty bob brian bruno camilla carl carla carlo carlos carmen
carol caroline caterina catherine charles charlie chiara chloe chris christine christopher claire
clara claudia claudio cristina daniel daniela daniele dario dave david davide deborah dennis diana
diego domenico donald donna dorothy edoardo edward elena eleonora elisa elisabetta elizabeth
emanuele emily emma enrico eric eva eve fabio fatima federica federico filippo francesca francesco
franco frank gabriel gabriele gary george giacomo gianni giorgia giorgio giovanna giovanni giulia
giulio giuseppe grace greg hannah hans harry helen henry hugo ian ilaria irene isabel isabella ivan
jack jacob james jan jane janet jason jean jeff jennifer jessica jim joao joe john jonathan jorge
jose joseph joshua juan julia julie karen kate katherine kelly kenneth kevin kimberly larry laura
lauren leo leonardo liam linda lisa lorenzo luca lucas lucia lucy luigi luis luisa luke manuel marco
margaret maria marie mario mark marta martha martin martina mary massimo matteo matthew mattia
maurizio melissa mia michael michele michelle miguel mike mohamed mohammed monica muhammad nancy
natalia nicholas nicola nicole nina noah olga oliver olivia omar oscar pablo paola paolo patricia
patrick patrizia paul pedro peter philip pierre pietro priya rachel raj rebecca riccardo richard
rita robert roberta roberto ronald rosa ruth ryan salvatore sam samantha samuel sandra sara sarah
scott sean sergio sharon silvia simon simona simone sofia sophia sophie stefania stefano stephanie
stephen steve steven susan teresa thomas tim timothy tom tommaso tony valentina valeria victor
vincenzo walter wei william yuki zoe
"""
_FAMILY = """
adams aiello allen alvarez amato anderson antonelli bailey barbieri barker barnes barone basile
battaglia benedetti bennett bernardi bianchini boyd brambilla bruni bryant byrne caputo carter
caruso castelli castillo catalano cattaneo chapman chavez chen cirillo clarke collins conte cooper
coppola costantini cox crawford cruz cunningham damico dangelo daniels davies davis deangelis deluca
derosa desantis diaz dixon donati dunn edwards ellis esposito evans fabbri ferguson ferrante ferraro
ferretti ferri fisher fletcher flores foster fumagalli galli garcia gargiulo gentile giordano
giuliani gomez gonzalez gordon griffin griffiths grimaldi gutierrez hansen harris harrison harvey
hawkins hayes henderson hernandez hicks hoffman holmes howard hughes jenkins jimenez johnston jones
kennedy khan kim lewis liu locatelli lombardi lombardo longo lopez macdonald mancini mantovani
marchese marchetti mariani marini marshall martinelli martinez mazza mcdonald melis meyer milani
mills mitchell montanari moore morales morelli moretti morris muller murphy murray myers negri
nguyen obrien oconnor orlandi ortiz osullivan owens pagano palmer palmieri palumbo parisi patel
patterson pearson pellegrini pellegrino perez perkins peterson phillips pierce pinna piras poli
powell proietti pugliese ramirez ramos reed reid reyes ricci richardson rinaldi rivera rizzi rizzo
roberts robertson robinson rodriguez rogers rossetti ruggiero ruiz russo sanchez sanders sanna
santini santoro sartori saunders schmidt schneider shaw silvestri simmons simpson singh smith
sorrentino spencer stephens stevens stewart sullivan taylor thompson torres tucker turner valente
valentini villani vitale vitali wagner wallace walsh wang watson webb wilkinson williams wright
zanetti zhang
"""
_ALSO_THINGS = """
baker bell bellini bianchi bianco black brooks brown burns butler campbell carbone clark cocco
coleman colombo conti cook costa farina ferrara ferrari ferrero fiore fontana ford gallo gatti gatto
gibson grassi grasso gray greco green grey guerra hall hamilton hill hudson hunt jackson johnson
jordan king knight lee leone lloyd marchi marino martini messina miller monti morgan nelson neri
orlando pace parker price riva romano ross rossi sala serra testa verdi villa walker ward warren
white wilson wood young
"""

GIVEN_NAMES = frozenset(_GIVEN.split())
FAMILY_NAMES = frozenset(_FAMILY.split())
ALSO_THINGS = frozenset(_ALSO_THINGS.split())
"""Surnames that are also colours, places, brands, trades or ordinary words."""
