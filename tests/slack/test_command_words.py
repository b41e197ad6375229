"""Subcommands that are mistyped or Italian, and questions that begin like one."""

import pytest

from bot.slack.command_words import ITALIAN, meant_command
from bot.slack.handlers.registry import all_routes
from bot.workflow.permissions import Actor
from tests.support.slack import Thinking

ROUTES = all_routes()
NO_QUESTIONS = """
pause | Pause! | stop | pause s0123456789 | pause the weekly report | pause for now
pause my schedule | cancel it | aiutami | aiuto per favore | help me | help with schedules
--version | ? | versione | lsit | lsit waiting for me | lsit revenue by month | lst finance
hlep | setings now | shedules | archvie s0123456789 | archive s012345678
renmae s0123456789 Sales by year | rename Sales to Sales by year
remeber revenue means net sales | ricroda che il fatturato è netto | certfy m0123456789 --undo
certify m0123456789 --force | uncertify m0123456789 | delete everything now
delete my last session | delete the session about revenue by country
elimina la sessione di ieri | sospendi la pianificazione | annulla | show my sessions
mostra le mie sessioni | show revenue | search città | cerca fatturato | s0123456789
frobnicate s0123456789 | approve | settings model gpt | schedules all | thoth help
retire m0123456789 it is wrong | status | undo certify | riprendi la revisione
"""
QUESTIONS = """
list the top customers | list all customers in Rome | list of orders from March | list customers?
resume rates by month | elenco dei clienti | lista delle fatture scadute
mostra il fatturato del 2025 | show me revenue by month | show sessions by country
sessions by browser | sessions in 2025 | help desk tickets last week
help me find the top customers | pause rates by plan | stop times per route | cancel rate in 2025
delete requests per month | archive size by department | export revenue last year
keep rate among new subscribers | group revenue by country | data usage per customer
status of orders | data di nascita dei clienti | dati di vendita per regione | stato degli ordini
memory usage by host | last month revenue | lost customers | how many orders | deleted accounts
retired staff by year | december revenue | members by club | shop sales | revenue? | 去年的收入
find customers without orders | remember how many orders we had? | schedules per driver
shoe sales by month | open tickets by agent
"""


def lines(text):
    return [line.strip() for row in text.strip().splitlines() for line in row.split("|")]


def is_asked(line):
    return not (ROUTES.command_for(line) or meant_command(line, ROUTES.commands))


def test_lines_are_told_apart():
    assert [line for line in lines(NO_QUESTIONS) if is_asked(line)] == []
    assert [line for line in lines(QUESTIONS) if not is_asked(line)] == []


def test_no_slip_of_one_key_makes_a_subcommand_a_question():
    for name in (*ROUTES.commands, *ITALIAN):
        for i in range(len(name)):
            start, rest = name[:i], name[i + 1 :]
            for slip in (start + rest, f"{start}x{rest}", start + rest[:1] + name[i] + rest[1:]):
                assert not any(
                    map(is_asked, (slip, f"{slip} s0123456789", f"{slip} `m0123456789` x"))
                )


def test_every_subcommand_has_an_italian_word():
    assert set(ITALIAN.values()) == set(ROUTES.commands)


async def reply_to(team, line):
    seen = len(team.slack.messages)
    await team.ada.command(team.channel, f"/thoth {line}")
    return await team.ada.sees(ephemeral=True, where=lambda m: m in team.slack.messages[seen:])


async def test_they_are_answered_in_private(team, slack, ada):
    await team.start(language="it")
    session = await team.service.start("Quanti libri ci sono?", Actor(ada.id))
    for line, said in {
        "pause": "Per mettere in pausa una revisione",
        "Aiuto?": "/thoth archive ID (archivia)",
        "boh": "Questo comando non esiste",
        f"rinomina {session.id} Libri per genere": "Rinominata in «Libri per genere»",
        "riprendi libri per genere": f"Intendevi «/thoth resume {session.id}»?",
        "elenco in attesa": "In attesa di te",
        "elenco delle mie sessioni": session.id,
        "elenco libri per genere": session.id,
        'elenco "clienti senza ordini"': "Non ce ne sono",
        f"archivai {session.id}": "Intendevi «/thoth archive ID»?",
    }.items():
        assert said in (await reply_to(team, line)).content
    assert (len(team.sessions()), [m for m in slack.messages if not m.only_for]) == (1, [])


async def test_a_message_is_no_question_either(team, ada):
    await team.start()
    await ada.dm("aiuto")
    await ada.sees("Ask about your data in plain words", channel=ada.direct)
    await ada.dm("elenco")
    await ada.sees("Your sessions", channel=ada.direct)
    await ada.mention(team.channel, "archive s0123456789")
    await ada.sees("Did you mean “/thoth archive ID”?", ephemeral=True)
    question, _ = await team.review()
    await ada.mention(team.channel, "pause", thread=question)
    await ada.sees("To pause a review", thread=question, ephemeral=True)
    assert len(team.sessions()) == 1


@pytest.mark.parametrize("tap", [False, True])
async def test_a_question_may_begin_like_a_subcommand(team, ada, tap):
    asked = ["list the top customers", "resume rates by month", "elenco dei clienti"]
    asked = ["show revenue", "list authors"] if tap else [*asked, "list books with no reviews"]
    await team.start(*(Thinking() for _ in range(2 * len(asked))))
    for line in asked:
        if tap:
            await ada.click(await reply_to(team, line), "ask", times=2)
        else:
            await ada.command(team.channel, f"/thoth {line}")
        await ada.sees(f"asked:\n{line}", ephemeral=False)
    assert len(team.sessions()) == len(asked)
