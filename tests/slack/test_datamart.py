import io
import zipfile

from tests.support.slack import EXPRESS


async def test_a_datamart_reaches_the_thread_as_a_zip(team):
    await team.start(review=EXPRESS)
    question, card = await team.to_result()
    card = await team.click(card, "choice:build")
    (shared,) = (await team.ada.sees(thread=question, file=".zip")).files
    names = zipfile.ZipFile(io.BytesIO(shared.content)).namelist()
    assert any(name.endswith("dbt_project.yml") for name in names)
    assert "nothing was verified" in card.content, "dbt is not run on SQLite"
    await team.ada.click(card, "choice:approve")
    await team.ada.sees("Finished", thread=question)
    assert team.session.status == "finalized"
