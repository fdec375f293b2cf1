"""Browser's pages, as the managed server serves them: set up for this graph, and private.

Community Edition ignores Browser's setting against outside scripts, and no setting drops its web
fonts or crash reports. The server's security policy would block them all, but with a console
full of errors.
"""

import hashlib
import json
import shutil
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from markergraph.server.browser import style_command, style_sheet

FONTS = (
    "@import url(https://fonts.googleapis.com/css2?family=Fira+Code:wght@500"
    "&family=Nunito+Sans:wght@300;400;500;600;700&display=swap);"
)
SETTINGS = {
    # The welcome tour would push the user's first result off the screen.
    "initCmd": "",
    # Browser would add every weak interaction, thousands in a large complex, to each picture.
    "autoComplete": False,
    "initialNodeDisplay": 1000,
    "maxNeighbours": 500,
}


def _text(path: str) -> str:
    return files("markergraph").joinpath(path).read_text("utf-8")


def _script() -> str:
    names = sorted(file.name for file in files("markergraph").joinpath("queries/saved").iterdir())
    favourites = {Path(name).stem: _text(f"queries/saved/{name}") for name in names}
    favourites["restore-style"] = style_command()
    given = {"style": style_sheet(), "settings": SETTINGS, "favourites": favourites}
    return _text("server/pages.js").replace("GIVEN", json.dumps(given))


EDITS = {
    FONTS: "",
    "loadExternalScripts:!1!==": "loadExternalScripts:false&&!1!==",
    "Sentry=function(){c.init(": "Sentry=function(){false&&c.init(",
    # An advisory second probe of the Bolt port, sent on a connection that Neo4j is closing.
    'await _("//"+p.stripScheme(e))': "{}",
    # No setting chooses what a double-click adds, or colours a node by a relationship.
    r"RETURN path, allNeighboursCount\nORDER BY id(o)": (
        f"${{{json.dumps(_text('queries/double_click.cypher'))}}}"
    ),
    "t.findNode(e.endNodeId);": "t.findNode(e.endNodeId);markergraph.onLink(e,n,r);",
    # Browser drops words of a caption that fits if that leaves its last line empty.
    "t.some(e=>!e.text)": "n<d.length&&t.some(e=>!e.text)",
    '<div id="mount">': f'<script>{_script()}</script><div id="mount">',
}


def publish(jars: Path, folder: Path) -> None:
    """Put the pages where the server in `folder` prefers them to the ones in its jar."""
    edition = hashlib.sha256(json.dumps(EDITS).encode()).hexdigest()[:12]
    cached, served = jars / f"browser-{edition}.zip", folder / "web" / "neo4j-browser.zip"
    served.parent.mkdir(exist_ok=True)
    if cached.exists():
        shutil.copyfile(cached, served)
        return
    write_edited(next(jars.glob("neo4j-browser-*.jar")), served)
    # A cache that cannot be written to costs a second at each start.
    with suppress(OSError), TemporaryDirectory(dir=jars) as aside:
        Path(shutil.copy(served, aside)).replace(cached)


def write_edited(jar: Path, target: Path) -> None:
    with ZipFile(jar) as original, ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1) as edited:
        for name in original.namelist():
            # The preview is a second, larger application that nothing here links to.
            if name.startswith("browser/") and not name.startswith("browser/preview/"):
                content = original.read(name)
                for old, new in EDITS.items():
                    content = content.replace(old.encode(), new.encode())
                edited.writestr(name, content)
