"""Copilot CLI keeps its plan in a `todos` table, and changes it with SQL. Loaded only for that."""

import re

_TEXT = r"'(?:[^']|'')*+'"
_STATEMENT = re.compile(rf"(?:{_TEXT}|[^;'])++")
_INSERT = re.compile(r"(?is)\s*insert\s+(?:or\s+\w+\s+)?into\s+todos\s*\(([^)]*)\)\s*values(.*)")
_ROW = re.compile(rf"\(((?:{_TEXT}|[^()'])*+)\)")
_VALUE = re.compile(rf"{_TEXT}|[^,\s']+")
_UPDATE = re.compile(r"(?is)\s*update\s+todos\s+set\b")
_STATUS = re.compile(r"(?i)\bstatus\s*=\s*'(\w+)'")
_IDS = re.compile(rf"(?i)\bwhere\s+id\s*(?:=\s*({_TEXT}|\d+)|in\s*{_ROW.pattern})")
_LONGEST_QUERY = 50_000


def changed_todos(query: str) -> list[dict[str, str]]:
    """The items that a query adds, or whose status it sets by id."""
    items = []
    for statement in _STATEMENT.findall(query[:_LONGEST_QUERY]):
        if insert := _INSERT.match(statement):
            columns = [name.strip().lower() for name in insert[1].split(",")]
            for row in map(_values, _ROW.findall(insert[2])):
                if len(row) == len(columns):
                    items.append(dict(zip(columns, row, strict=True)))
        elif _UPDATE.match(statement) and (ids := _IDS.search(statement)):
            statuses = _STATUS.findall(statement, 0, ids.start())
            for todo_id in _values(ids[1] or ids[2]):
                items += [{"id": todo_id, "status": status} for status in statuses]
    return items


def _values(listed: str) -> list[str]:
    return [_unquoted(value) for value in _VALUE.findall(listed)]


def _unquoted(value: str) -> str:
    if value.startswith("'"):
        return value[1:-1].replace("''", "'")
    return value
