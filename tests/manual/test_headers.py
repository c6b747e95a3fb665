"""Every public function has a comment that says what goes in, what comes out and what is returned."""

import re
from pathlib import Path

import pytest

from support import ROOT

DECLARATION = re.compile(
    r"(?:/\*(?P<comment>(?:(?!\*/).)*)\*/\n)?"
    r"^CUBESUM_API (?P<result>[^;(]*?)(?P<name>cubesum_\w+)\((?P<parameters>[^;]*)\);",
    re.DOTALL | re.MULTILINE,
)
# cubesum.h describes these once: the object that a call works on, and the error.
UNLISTED = re.compile(
    r"^(const )?cubesum_(context|builder|commitment|key|program|session|statement|transcript) \*\w+"
    r"|cubesum_error \*error$"
)


def omissions(comment: str, result: str, parameters: str) -> list[str]:
    _, *labelled = re.split(r"^ \* (In|Out|Returns): ", comment, flags=re.MULTILINE)
    sections = dict(zip(labelled[::2], labelled[1::2], strict=True))
    listed = sections.get("In", "") + sections.get("Out", "")
    names = re.findall(r"(\w+)(?:,|$)", UNLISTED.sub("", parameters))
    missing = [name for name in names if name != "void" and f"`{name}`" not in listed]
    if result.strip() != "void" and "Returns" not in sections:
        missing.append("what it returns")
    return missing if comment else ["a comment"]


@pytest.mark.parametrize("header", sorted(ROOT.glob("include/cubesum/*.h")), ids=lambda path: path.name)
def test_every_function_is_described(header: Path) -> None:
    text = header.read_text()
    functions = list(DECLARATION.finditer(text))
    assert len(functions) == len(re.findall(r"(?<!#define )CUBESUM_API", text))
    lacking = {
        function["name"]: missing
        for function in functions
        if (missing := omissions(function["comment"] or "", function["result"], function["parameters"]))
    }
    assert lacking == {}


def test_omissions_are_found() -> None:
    parameters = "cubesum_session *session, size_t *count, size_t claim, cubesum_error *error"
    assert omissions(" Counts.\n * In: `claim`. ", "cubesum_status ", parameters) == [
        "count",
        "what it returns",
    ]
    assert omissions("", "void ", "cubesum_session *session") == ["a comment"]
