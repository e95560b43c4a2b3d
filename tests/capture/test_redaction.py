"""Every secret here is made up, and put together at run time so that scanners pass it by."""

import random
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_memory_hooks.capture import trimming
from ai_memory_hooks.capture.injected import delimit, without_injected
from ai_memory_hooks.capture.redaction import MARK, clean, redact, redact_between
from tests.support import redaction_tables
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
    ("CACHE_PASSWORD={}", "Swordfish"),
    ("GPG_PASSPHRASE={}", "Blue.Sky9"),
    ("the site password is {}", "walnut-harbor-falcon"),
    ("AZURE_STORAGE_KEY={}", BODY[:24]),
    ("token: fake-{}", BODY[:12]),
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


@pytest.mark.parametrize("table", sorted(file.stem for file in redaction_tables.TABLES.iterdir()))
def test_the_tables_meet_their_marks(table):
    cases = redaction_tables.cases(table)
    missed = [case.text for case in cases if not case.is_handled()]
    allowed = 0.05 if table.startswith("secrets") else 0.02
    assert len(missed) <= allowed * len(cases), missed


def mixed_texts(count):
    """Pieces of the tables' lines, cut and joined at random."""
    chance = random.Random(1)
    lines = [case.text for case in redaction_tables.cases("secrets-1")]
    lines += [case.text for case in redaction_tables.cases("ordinary-1")]
    for _ in range(count):
        pieces = []
        for line in chance.sample(lines, 4):
            start = chance.choice([0, chance.randrange(len(line))])
            end = chance.choice([len(line), chance.randrange(len(line))])
            pieces.append(line[start:end] + chance.choice(["", " ", "\n"]))
        yield "".join(pieces)


def test_redacting_again_changes_nothing():
    for text in mixed_texts(3000):
        once = redact(text)
        assert redact(once) == once, text


def characters_read(text):
    """Calls made, plus the length of the text that they return. Unlike time, it does not vary."""
    total = 0

    def count(frame, event, returned):
        nonlocal total
        total += 1
        if event == "return" and isinstance(returned, str):
            total += len(returned)

    sys.setprofile(count)
    try:
        redact(text)
    finally:
        sys.setprofile(None)
    return total


@pytest.mark.parametrize(
    "unit",
    [
        *("password=", "password: ", "key ", "token is ", 'pw="', "密码", "cookie: a=", "| pw "),
        *("://a:", "://a:b@", "curl -u ", " -u a -p ", "echo a | sudo -S ", "eyJa.", "sk-", BODY),
        *("-----BEGIN PRIVATE" + " KEY-----\n", f"PRIVATE KEY {BODY}\n", "| pw |\n|-|\n"),
        *("connect(", " admin/", "keys:\n ", "key: pw\n a: b\n", "echo a1 | secret ", BODY + "/"),
    ],
)
def test_work_grows_in_step_with_hostile_text(unit):
    repeats = 4000 // len(unit)
    assert characters_read(unit * repeats * 2) < 2.5 * characters_read(unit * repeats)


def modules_after_cleaning(text):
    program = (
        "import sys; sys.path[:0] = sys.argv[1:]\n"
        "from ai_memory_hooks.capture.redaction import clean\n"
        "clean(sys.stdin.buffer.read().decode())\n"
        "print(*sys.modules)"
    )
    hooks = redaction_tables.TABLES.parents[2] / "hooks"
    command = [sys.executable, "-I", "-S", "-c", program, str(hooks)]
    done = subprocess.run(command, input=text.encode(), capture_output=True, check=True)
    return set(done.stdout.decode().split())


def test_no_rule_imports_a_slow_module():
    cases = redaction_tables.cases("secrets-1") + redaction_tables.cases("secrets-5")
    modules = modules_after_cleaning("\n".join(case.text for case in cases))
    assert "ai_memory_hooks.capture.redaction.calls" in modules
    assert modules.isdisjoint({"re", "json", "typing", "pathlib"})


def test_text_with_no_clue_loads_no_rule():
    text = "Fix the account page in /srv/root/app.py\n$ pytest -q\n3 passed (see main())"
    modules = modules_after_cleaning(text)
    loaded = {module.rpartition(".")[2] for module in modules if ".redaction." in module}
    assert loaded == {"clues"}


def test_a_secret_of_any_length_goes_whole():
    assert redact(f"token={BODY * 200} next") == f"token={MARK} next"
    assert redact(f'password: "{BODY * 200}" next') == f'password: "{MARK}" next'


def test_the_text_after_a_key_with_no_last_line_stays():
    opening = "-----BEGIN PRIVATE" + " KEY-----"
    text = f"{opening}\n{BODY}{BODY}\n{BODY}\n\nThen restart the server."
    assert redact(text) == f"{opening}\n{MARK}\n\nThen restart the server."


def test_a_neighbour_lends_its_label_and_is_not_changed():
    assert redact_between("token=abc123def\npassword: ", "hunter22", "\n") == MARK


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


LABELLED = [
    *("my API key is {}", "the password is: {}", "password: `{}`", "**Password:** {}"),
    *("数据库密码是 {}", "密码：{}", "Passwort: {}", "- name: DB_PASSWORD\n  value: {}"),
    *("os.environ['API_KEY'] = '{}'", 'password: str = "{}"', 'STRIPE_KEY = "{}"', "DB_PW={}"),
    *("curl -su bo:{} x", "curl -H 'Authorization: {}' x", "mongosh -p {}", "tls.key: {}+/ab=="),
]
NEWER_PREFIXES = ["sbp_", "pplx-", "tvly-", "ntn_", "hvs.", "ATATT3", "dckr_pat_", "re_"]
TELEGRAM_PREFIX = "7012345678:" + "AA"


def stored_after_prompts(sandbox, prompts):
    """All that the data folder holds: first with the events in the spool, then in the wiki."""
    agent = HookPlayer(sandbox, sandbox.repo())
    agent.start()
    for prompt in prompts:
        agent.prompt(prompt)
    spooled = sandbox.stored_bytes()
    agent.end()
    sandbox.cli("hook-drain")
    history = sandbox.git(sandbox.folder.wiki, "log", "--all", "-p")
    return (spooled + sandbox.stored_bytes()).decode(errors="replace") + history


def test_labelled_secrets_are_in_no_file(sandbox):
    secret = BODY[:20]
    stored = stored_after_prompts(sandbox, [each.format(secret) for each in LABELLED])
    assert f"mongosh -p {MARK}" in stored
    assert secret.lower() not in stored.lower()


def test_newer_tokens_are_in_no_file(sandbox):
    # Too short to be caught for its look alone.
    body = BODY[:24]
    tokens = [prefix + body for prefix in (*NEWER_PREFIXES, TELEGRAM_PREFIX)]
    stored = stored_after_prompts(sandbox, [f"try {token} instead" for token in tokens])
    assert f"try {MARK} instead" in stored
    assert body.lower() not in stored.lower()


def test_prompts_that_only_look_like_secrets_are_stored_as_typed(sandbox):
    prompts = ["the token is 'undefined'", "git checkout -b sk-1234-fix-the-login-redirect"]
    stored = stored_after_prompts(sandbox, prompts)
    assert all(prompt in stored for prompt in prompts)
    assert MARK not in stored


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
