"""Every secret here is made up, and put together at run time so that scanners pass it by."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_memory_hooks.capture import trimming
from ai_memory_hooks.capture.injected import delimit, without_injected
from ai_memory_hooks.capture.redaction import MARK, clean, redact
from tests.support.agents import HookPlayer

BODY = "Zq7Lm2Xv9Rt4Kp8Wn3Bc6Yd1Hf5Js0Ga4Ue7"
TOKENS = [
    *(prefix + BODY for prefix in ("ghp_", "github_pat_", "sk-", "sk-ant-api03-", "sk_live_")),
    *(prefix + BODY for prefix in ("AIza", "xoxb-", "glpat-", "npm_", "hf_", "aim_", "pypi-Ag")),
    "AKIA" + BODY[:16].upper(),
    f"eyJ{BODY}.eyJ{BODY}.{BODY}",
    f"SG.{BODY}.{BODY}",
]
IN_CONTEXT = [
    ("postgres://u:{}@db.invalid/x", "pw"),
    ("redis://:{}@db.invalid", "p@ss"),
    ("https://{}@git.invalid/a.git", BODY),
    ("curl -H 'Authorization: Bearer {}' x", "abcdef"),
    ('{{"Authorization": "Basic {}"}}', "dTpwdw=="),
    ("Cookie: {}", "sid=abc; b=c"),
    ("curl -s -u admin:{} x", "hunter"),
    ("mysql -u root -p{} shop", "hunter"),
    ("export DB_PASSWORD={}", "hunter"),
    ("AWS_SECRET_ACCESS_KEY = {}", "wJal/K7MDENG+bPxRfiCY"),
    ('{{"api_key": "{}"}}', "plain words"),
    ("client_secret: '{}'", "swordfish"),
    ("password: {}", "swordfish"),
    ("the password is {} for now", "hunter22"),
    ("login --password {} --user a", "hunter"),
    ("STRIPE_KEY={}", "9fceb02d0ae598e9"),
    ("SECRET_KEY_PROD={}", "swordfish"),
    ("PGPASSWORD=Xk9({} psql", "mP2;qL7"),
    ("DB_PASS=ab&{}", "cdEf9xyz"),
    ("Server=db;Pwd={};", "S3cret99"),
    ("curl -X POST \\\n  -u bob:{} x", "hunter"),
    ("postgres://u:{}@db.invalid/x", "ab/cd+Ef9"),
    ("aws configure set aws_secret_access_key {}", BODY),
    ("docker login -u me -p {}", "hunter"),
    ("redis-cli -a {} ping", "hunter"),
    ("CREATE USER a WITH PASSWORD '{}';", "hunter"),
    ("https://blob.invalid/a?sv=1&sig={}", BODY),
    ("client-key-data: {}", BODY),
    ("<password>{}</password>", "hunter"),
    ("GET /x?token={}&page=2", "abcdef"),
    ("-----BEGIN RSA PRIVATE" + " KEY-----\n{}\n-----END RSA PRIVATE KEY-----", BODY),
    ("[…]\n{}\n-----END PRIVATE" + " KEY-----", BODY),
]


@pytest.mark.parametrize("token", TOKENS)
def test_a_known_token_is_redacted(token):
    assert redact(f"use {token} here") == f"use {MARK} here"


@pytest.mark.parametrize(("template", "secret"), IN_CONTEXT)
def test_a_secret_is_known_by_its_context(template, secret):
    redacted = redact(template.format(secret))
    assert MARK in redacted
    assert secret not in redacted
    assert redact(redacted) == redacted


@pytest.mark.parametrize(
    "text",
    [
        "token = get_token(user)",
        "SyntaxError: Unexpected token: identifier",
        "max_tokens=4096 MAX_TOKENS=4096 TOKEN_FILE=/run/token",
        "Unexpected token: 'export'",
        "login(password=password)",
        "mysql --version && mkdir -pv x",
        "docker run --name mysql -p3306:3306 mysql",
        "http://localhost:8080/users/a@b",
        "FAILED tests/test_token.py::test_password - assert False",
        "tests/test_secret.py:12: AssertionError",
        "export API_KEY=$OTHER",
        "def login(password: str, token=None):",
        "the token is expired",
        "pip install scikit-learn task-runner-for-big-projects-2",
        "git@github.com:acme/api.git http://localhost:8080/a@b",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "if token == expected_value_1:",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


def test_colour_codes_do_not_hide_a_secret():
    assert clean(f"\x1b[31mghp_{BODY[:5]}\x1b[0m{BODY[5:]}") == MARK


@given(st.sampled_from(TOKENS), st.integers(0, 400), st.integers(0, 400), st.sampled_from(" \n"))
def test_no_part_of_a_secret_survives_wherever_a_cut_falls(token, before, after, space):
    text = f"a{space}" * before + token + f"{space}b" * after
    assert BODY[8:16].lower() not in clean(trimming.trim(text, 300)).lower()


@given(st.text())
def test_no_content_can_close_the_delimiter(text):
    inner = delimit(text)
    outer = delimit(f"{text}\n{inner}")
    assert outer.count("=== ai-memory history ") == 2
    assert without_injected(f"{outer}\ngo on") == "go on"


def test_secrets_reach_no_file_name_log_or_commit(sandbox):
    secrets = [TOKENS[0], "postgres://u:" + "pw9secret@db.invalid/x"]
    text = " and ".join(secrets)
    repo = sandbox.repo(remote=f"https://me:{BODY}@git.invalid/acme/shop.git")
    agent = HookPlayer(sandbox, repo)
    agent.start()
    agent.prompt(f"{text} do not work")
    agent.run(f"deploy {text}", f"error: {text} refused", 1)
    agent.plan((f"rotate {text}", "pending"))
    agent.edit(f"{TOKENS[0]}.txt")
    agent.reply(text)
    agent.end()
    greeting = HookPlayer(sandbox, repo, "codex").start()
    sandbox.cli("hook-drain")
    history = sandbox.git(sandbox.folder.wiki, "log", "--all", "-p")
    assert f"postgres://u:{MARK}@db.invalid/x" in history
    everything = (sandbox.stored_bytes() + (history + greeting).encode()).lower()
    assert BODY.lower().encode() not in everything
    assert b"pw9secret" not in everything
