"This channel is shared with another organisation, so Thoth shows no data here.": "Questo canale è condiviso con un'altra organizzazione, quindi Thoth non mostra dati qui."
"This channel has guests, so Thoth shows no data here.": "In questo canale ci sono ospiti, quindi Thoth non mostra dati qui."
"Slack does not tell who can read this channel, so Thoth shows no data here.": "Slack non dice chi può leggere questo canale, quindi Thoth non mostra dati qui."
