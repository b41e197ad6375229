SQL = (
    "SELECT SUM(b.price) AS total FROM book b JOIN genre g ON g.id = b.genre_id "
    "WHERE g.name = 'Poetry'"
)


async def test_a_reviewer_opens_a_value_and_the_next_asker_needs_one_tap(team):
    await team.start(review={"route": "quick"}, slack={"reviewers": [team.cy.id]})
    first, card = await team.ask(text=f"What do Poetry books cost in all?\n```{SQL}```")
    await team.cy.click(card, "choice:approve")
    await team.ada.sees("Approved by Cy Young. Ran", thread=first)
    second, card = await team.ask(team.bob, "What do Crime books cost in all?")
    await team.bob.sees("“Crime” instead of “Poetry”", thread=second)
    await team.bob.click(card, "choice:approve")
    await team.bob.sees("Only a reviewer", ephemeral=True)
    await team.cy.click(card, "choice:open")
    await team.bob.sees("Approved by Cy Young. Ran", thread=second)
    third, card = await team.ask(team.bob, "What do crime books cost in all?")
    await team.bob.click(card, "choice:approve")
    await team.bob.sees("Approved by Cy Young. Ran", thread=third)
    assert (team.sessions()[-1].result.rows, team.model.requests) == (((30,),), [])
