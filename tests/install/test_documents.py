import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_memory_hooks.errors import UserError
from ai_memory_hooks.install.documents import parse

JSON = Path("settings.json")
LAYOUTS = [
    b"{}",
    b"{ }\n",
    b"{\n}\n",
    b'{"a":1}',
    b'{\n  "a": 1\n}',
    b'{\r\n\t"a": 1\r\n}\r\n',
    b'\xef\xbb\xbf{\n    "a": "gr\xc3\xb6\xc3\x9fe"\n}\n',
    b'// top\n{\n  "a": 1, // beside\n  /* below */\n}\n',
    b'{\n  "a": "http://x /* no comment */" // beside, with a comma\n}\n// end',
    b"{\n  // nothing yet\n}\n",
    b'{ "a": [1, 2,], }',
    b'{\n  "a": 1,\r\n  "a": 2\n}\n',
]


@pytest.mark.parametrize("content", LAYOUTS)
def test_removing_undoes_adding(content):
    document = parse(JSON, content)
    before = document.data
    document.append(("hooks", "Stop"), {"command": "缓存"})
    document.append(("hooks", "Stop"), 2)
    document.set(("other",), True)

    document = parse(JSON, document.to_bytes())
    assert document.data == before | {"hooks": {"Stop": [{"command": "缓存"}, 2]}, "other": True}
    document.remove(("hooks",))
    document.remove(("other",))
    assert document.to_bytes() == content


values = st.recursive(
    st.none() | st.integers() | st.text(alphabet='a/*,"\\]}缓 \n'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("a/,"), inner, max_size=3),
    max_leaves=8,
)


@given(
    st.dictionaries(st.text("ab/"), values, min_size=1), st.sampled_from([None, 2, "\t"]), st.data()
)
def test_any_member_can_be_removed(data, indent, draw):
    document = parse(JSON, json.dumps(data, indent=indent).encode())
    key = draw.draw(st.sampled_from(sorted(data)))
    document.remove((key,))
    assert json.loads(document.to_bytes()) == {k: v for k, v in data.items() if k != key}


def test_a_comment_before_a_removed_member_swallows_nothing():
    document = parse(JSON, b'{"a": 1, // mine\n"b": 2, "c": 3}')
    document.remove(("b",))
    assert parse(JSON, document.to_bytes()).data == {"a": 1, "c": 3}
    assert b"// mine" in document.to_bytes()


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("a.json", b'{\n  // fine\n  "a": oops\n}', 3),
        ("a.json", b'{\n  "a": 1\n}\n/* open', 4),
        ("a.json", b'{\n"a": "gr\xf6\xdfe"}', 2),
        ("a.json", '{"a": 1}'.encode("utf-16"), 1),
        ("a.toml", b"a = 1\n\nb = \n", 3),
        ("a.toml", b"a = 1\na = 2\n", 2),
        ("a.yaml", b"a: 1\nb: [\nc: d: e\n", 3),
    ],
)
def test_a_broken_file_is_named_with_its_line(name, content, line):
    with pytest.raises(UserError, match=f"{name}, line {line}:"):
        parse(Path(name), content)


@pytest.mark.parametrize(
    "content", [b"[]", b"null", b'{"hooks": "off"}', b'{"hooks": {"Stop": {}}}']
)
def test_a_value_of_another_shape_is_never_replaced(content):
    with pytest.raises(UserError, match="left untouched"):
        parse(JSON, content).append(("hooks", "Stop"), 1)


@pytest.mark.parametrize(
    "content",
    [
        'model = "x" # mine\n',
        'model = "x" # mine',
        '[servers.a] # mine\ncommand = "a"\n\n[other]\nb = 1\n\n[servers.c]\ncommand = "c"\n',
        'servers = { a = { command = "a" } } # mine\n',
        'servers.a.command = "a" # mine\nmodel = "x"\n[other]\nb = 1\n',
    ],
)
def test_toml_takes_a_table_however_its_parent_is_written(content):
    document = parse(Path("a.toml"), content.encode())
    before = document.data
    entry = {"args": ["a\\b", 'c"'], "tools": {"x": {"y": 1}}}
    document.set(("servers", "ours"), entry)
    assert document.data == before | {"servers": before.get("servers", {}) | {"ours": entry}}
    assert b"# mine" in document.to_bytes()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.toml", "[servers.ours]\na = 1\n\n[servers.ours.x]\nb = 2\n\n# mine\n[other]\nc = 3\n"),
        ("a.toml", "[other]\nc = 3\n\n[servers.ours]\na = 1\n\n# mine\n"),
        ("a.yaml", "servers:\n  ours:\n    a: 1\n# mine\nother:\n  c: 3\n"),
    ],
)
def test_a_comment_after_our_entry_outlives_it(name, content):
    document = parse(Path(name), content.encode())
    document.remove(("servers", "ours"))
    assert document.to_bytes().count(b"# mine") == 1
    assert parse(Path(name), document.to_bytes()).data["other"] == {"c": 3}


@pytest.mark.parametrize(
    "content",
    [
        "# mine\nmodel: 'x'  # beside\ntools:\n- a\n- b\n",
        "---\nmodel:\n    name: x\ntools:\n  - a\nflag: yes\n",
        "# only a comment\n",
    ],
)
def test_yaml_keeps_its_lines(content):
    document = parse(Path("a.yaml"), content.encode())
    document.append(("hooks", "stop"), {"command": "x " * 100})
    assert document.to_bytes().decode().startswith(content)
