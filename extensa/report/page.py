"""One page that needs no other file, assembled from its template, styles, modules and findings.

A browser loads no module from disk, so each module goes into the page's import map as a ``data:``
address. The modules stay as they are written, but for the paths in their imports.
"""

import json
import posixpath
import re
from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from extensa.report.findings import gather_findings
from extensa.report.scope import Scope
from extensa.result import Result

_FOLDER = Path(__file__).parent
_STYLES = [
    f"static/styles/{name}.css" for name in ("base", "widgets", "table", "hierarchy", "views")
]
#: The file of each library, by the name under which it is imported.
_LIBRARIES = {
    "preact": "vendor/preact.module.js",
    "preact/hooks": "vendor/hooks.module.js",
    "htm": "vendor/htm.module.js",
    "dagre": "vendor/dagre.esm.js",
    "chart.js": "vendor/chart.umd.min.js",
}
#: Only the served page has a query editor.
_EDITOR_STYLES = ["vendor/editor/yasqe.min.css", "static/styles/query-editor.css"]
_EDITOR_LIBRARIES = {"yasqe": "vendor/editor/yasqe.min.js"}

_RELATIVE_IMPORT = re.compile(r'(?<=\bfrom ")\.[^"]+(?=";$)', re.MULTILINE)
_SOURCE_MAP = re.compile(r"^(//|/\*)# sourceMappingURL=.*$", re.MULTILINE)


def render_report(result: Result, scope: Scope | None = None) -> str:
    """Render a result as one HTML page.

    Its Content-Security-Policy lets the page run only the code that it was written with, and
    reach only the server that it came from, which it does under ``extensa serve`` alone. The
    policy's nonce is a digest of the findings, which no text within them can contain.

    :param scope: the part of the result to hold, if not the top of each list.
    """
    scope = scope or Scope()
    findings = gather_findings(result, scope)
    nonce = sha256(json.dumps(findings).encode()).hexdigest()
    # The query editor writes its own markup, with styles in it.
    markup = (
        "style-src-attr 'unsafe-inline'" if scope.served else "require-trusted-types-for 'script'"
    )
    policy = (
        f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; "
        f"img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; {markup}"
    )
    libraries = _LIBRARIES | (_EDITOR_LIBRARIES if scope.served else {})
    own = sorted(path.relative_to(_FOLDER).as_posix() for path in _FOLDER.glob("static/**/*.js"))
    modules = {name: _read(path) for name, path in libraries.items()}
    modules |= {name: _with_full_imports(name) for name in own}
    licences = sorted(_FOLDER.glob("vendor/**/*.LICENSE" if scope.served else "vendor/*.LICENSE"))

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment.from_string(_read("templates/report.html")).render(
        title=findings["title"],
        policy=policy,
        nonce=nonce,
        style="\n".join(map(_read, _STYLES + (_EDITOR_STYLES if scope.served else []))),
        findings=findings,
        import_map={"imports": {name: _address(name, code) for name, code in modules.items()}},
        licences="\n".join(f"{path.stem}\n\n{_read(path)}" for path in licences),
    )


def _with_full_imports(name: str) -> str:
    """Read a module, and import others by their names, since a ``data:`` address has no folder."""
    return _RELATIVE_IMPORT.sub(
        lambda path: posixpath.normpath(posixpath.join(posixpath.dirname(name), path[0])),
        _read(name),
    )


def _address(name: str, code: str) -> str:
    named = f"{code}\n//# sourceURL={name}"
    return f"data:text/javascript;base64,{b64encode(named.encode()).decode()}"


def _read(path: str | Path) -> str:
    return _SOURCE_MAP.sub("", (_FOLDER / path).read_text(encoding="utf-8"))
