"""Expressions as they are parsed."""

from __future__ import annotations

import re
from collections.abc import Container
from dataclasses import dataclass

from .field import parse_integer

SELECTORS = ("is_first", "is_last", "is_transition")
ROW_INDEX = "(row index)"  # no identifier, as a declared name can be row_index
NEXT = "'"


@dataclass(frozen=True)
class Node:
    kind: str  # "integer", "name", "+", "-", "*", "negate" or "^"
    operands: tuple[Node, ...] = ()
    number: int = 0  # the integer, or the exponent
    name: str = ""  # a next-row column's ends in NEXT

    def names(self) -> list[str]:
        return [self.name] if self.name else [name for operand in self.operands for name in operand.names()]


class Parser:
    """One method for each rule of the grammar."""

    def __init__(self, source: str, declared: Container[str]) -> None:
        self.declared = declared
        self.tokens: list[str] = re.findall(r"\w+|\S", source)[::-1]

    def accept(self, *choices: str) -> str | None:
        return self.tokens.pop() if self.tokens and self.tokens[-1] in choices else None

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise ValueError(f"expected {token}")

    def sum(self) -> Node:
        node = self.product()
        while operator := self.accept("+", "-"):
            node = Node(operator, (node, self.product()))
        return node

    def product(self) -> Node:
        node = self.signed()
        while self.accept("*"):
            node = Node("*", (node, self.signed()))
        return node

    def signed(self) -> Node:
        if self.accept("-"):
            return Node("negate", (self.signed(),))
        node = self.atom()
        return Node("^", (node,), self.exponent()) if self.accept("^") else node

    def exponent(self) -> int:
        if self.accept("("):
            base = self.exponent()
            self.expect(")")
        else:
            base = parse_integer(self.tokens.pop())
        return int(base ** self.exponent()) if self.accept("^") else base

    def atom(self) -> Node:
        token = self.tokens.pop()
        if token == "(":
            node = self.sum()
            self.expect(")")
            return node
        if token[0].isdigit():
            return Node("integer", number=parse_integer(token))
        if self.accept("["):
            token += f"[{parse_integer(self.tokens.pop())}]"
            self.expect("]")
        if token == "row_index" and token not in self.declared:
            return Node("name", name=ROW_INDEX)
        return Node("name", name=token + (self.accept(NEXT) or ""))


def parse(source: str, declared: Container[str]) -> Node:
    parser = Parser(source, declared)
    node = parser.sum()
    if parser.tokens:
        raise ValueError(f"unexpected {parser.tokens[-1]}")
    return node
