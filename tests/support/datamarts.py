"""Datamarts straight from SQL, without a review around them."""

from contextlib import asynccontextmanager

from bot.datamart.design import DatamartRequest, design
from bot.datamart.verify import verify
from bot.sql.query import prepare
from bot.warehouse.adapters.registry import open_warehouse


class Workshop:
    def __init__(self, workspace, warehouse, catalogue):
        self.workspace, self.warehouse, self.catalogue = workspace, warehouse, catalogue

    async def design(self, sql, title="answer", description="", **brief):
        query = prepare(sql, self.catalogue, self.workspace.database.functions)
        return await design(
            query, DatamartRequest(title, description, **brief), self.warehouse, self.workspace
        )

    async def verify(self, datamarts, folder):
        return await verify(datamarts, self.warehouse, self.workspace, folder)


@asynccontextmanager
async def workshop(workspace):
    warehouse = open_warehouse(workspace)
    try:
        yield Workshop(workspace, warehouse, await warehouse.reflect())
    finally:
        await warehouse.close()


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def contents(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}
