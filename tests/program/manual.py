"""Reading the manual's pages."""

import re

from support import ROOT


def page(name: str) -> str:
    return (ROOT / name).read_text()


def snippets(name: str, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", page(name), re.DOTALL | re.MULTILINE)
