"""Factories that stress one dimension each. `SIZE` in the environment sets that dimension."""

from pathlib import Path

_OPENING = """
import os
import adfgen as adf

size = int(os.environ["SIZE"])
sql = adf.AzureSql("ls_sql", "sql.database.windows.net", "erp")
lake = adf.DataLake("ls_lake", "https://lake.dfs.core.windows.net")
"""

_BODIES = {
    # Each activity waits for all those before it, and reads the first.
    "dense": """
@adf.pipeline
def pl_main(p):
    steps = [p.web("Step 0", "https://example.com")]
    for n in range(1, size):
        steps.append(p.web(f"Step {n}", "https://example.com", body=steps[0].status, after=steps))
""",
    "chain": """
def link(name, child):
    body = lambda p: p.execute("Next", child) if child else p.wait("End", 1)
    return adf.pipeline(body, name=name)

child = None
for n in range(1, size):
    child = link(f"pl_{n}", child)
pl_main = link("pl_main", child)
""",
    "tables": """
from pathlib import Path

rows = "".join(f"s{n % 40},Table {n},ModifiedAt,Id\\n" for n in range(size))
Path("tables.csv").write_text("schema,table,watermark,keys\\n" + rows)
sink = adf.LakeSink(lake, "raw")
listed = Path("tables.csv").resolve()
pl_main = adf.metadata_copy("pl_main", listed, source=sql, sink=sink, control=sql)
""",
}


def write_input(name: str, folder: Path) -> Path:
    file = folder / f"{name}.py"
    file.write_text(f'{_OPENING}{_BODIES[name]}\nfactory = adf.Factory("adf-large", pl_main)\n')
    return file
