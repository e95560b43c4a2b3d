"""An invented, messy session: 30 prompts, 300 tool calls, several failures, a change of mind."""

GOAL = (
    "Can you add retries to the payment webhook sender? Deliveries to slow merchants get dropped "
    "today. Keep the public send_webhook() signature as it is."
)
CHANGE_OF_MIND = "Actually, forget the Redis queue. Ops won't run it. Use a Postgres table instead."
LAST_PROMPT = "Now cap the backoff at one hour and get the whole suite green."


def pytest_output(test, message, passed):
    file, _, name = test.partition("::")
    return (
        f"{'.' * passed}F\n=== FAILURES ===\n___ {name} ___\n\n    def {name}():\n>       check()\n"
        f"E       {message}\n\n{file}:41: {message.split(':')[0]}\n"
        f"=== short test summary info ===\nFAILED {test} - {message}\n"
        f"1 failed, {passed} passed in 2.31s"
    )


def play(agent):
    """Everything but the ending, which is left to the caller."""
    prompts = iter(_PROMPTS)

    def turn(*steps, reply="Done."):
        agent.prompt(next(prompts))
        for number in range(8):
            agent.tool("Read", file_path=str(agent.cwd / f"shop/module_{number}.py"))
        agent.run("grep -rn retry_count shop/", "", 1)
        for step in steps:
            agent.edit(step) if isinstance(step, str) else agent.run(*step)
        if reply:
            agent.reply(reply)

    refused = "ConnectionRefusedError: [Errno 111] connecting to localhost:6379"
    twice = "AssertionError: merchant got 2 deliveries, expected 1"
    capped = "AssertionError: assert 7680 <= 3600"
    sender, queue = "shop/webhooks/sender.py", "shop/webhooks/queue.py"
    agent.start()
    turn(("pytest -q", "84 passed in 2.1s"), reply="send_webhook() posts once, with no retry.")
    turn(queue, sender, ("pip install redis", "Successfully installed redis-5.2.0"))
    turn(("pytest -q", pytest_output("tests/test_queue.py::test_enqueue", refused, 84), 1))
    turn(("redis-servr --daemonize yes", "bash: redis-servr: command not found", 127))
    turn(queue, "migrations/0042_deliveries.sql", ("pytest -q", "85 passed in 2.4s"))
    for _ in range(5):
        turn(queue, ("pytest tests/test_queue.py -q", "6 passed in 0.4s"))
    turn(("mypy shop", f'{queue}:58: error: Name "Delivery" is not defined\nFound 1 error', 1))
    turn(queue, ("mypy shop", "Success: no issues found in 31 source files"))
    duplicate = (
        "pytest -q 2>&1 | tail -20",
        pytest_output("tests/test_sender.py::test_once", twice, 90),
    )
    turn(duplicate, reply="The cache is broken: it returns stale delivery rows.")
    turn(duplicate, sender, duplicate, sender, ("pytest -q", "91 passed in 2.6s"))
    for number in range(14):
        turn(("docs/webhooks.md", sender)[number % 2])
    turn(("ruff check .", f"{sender}:3:8: F401 `redis` imported but unused\nFound 1 error.", 1))
    agent.plan(
        ("Move the queue to Postgres", "completed"),
        ("Cap the backoff at one hour", "in_progress"),
        ("Remove redis from requirements.txt", "pending"),
    )
    turn(
        "shop/webhooks/backoff.py",
        ("pytest -q", pytest_output("tests/test_backoff.py::test_cap", capped, 93), 1),
        ("pytest tests/test_queue.py", "6 passed in 0.4s"),
        "shop/webhooks/backoff.py",
        reply=None,
    )


_PROMPTS = [
    GOAL,
    "Let's queue failed deliveries in Redis and retry with exponential backoff.",
    "run the tests",
    "start redis then",
    CHANGE_OF_MIND,
    "Add an index on next_attempt_at.",
    "ok",
    "Claim rows with FOR UPDATE SKIP LOCKED so two workers can run.",
    "continue",
    "Give up after 12 attempts and mark the row dead.",
    "does it type check?",
    "fix that",
    "Why does test_once fail?",
    "No, the cache is fine. The sender retries on a 200 with an empty body.",
    *(f"In the docs and the sender, {what}." for what in (
        "describe the retry schedule",
        "log the merchant id with each attempt",
        "add an example payload",
        "rename attempt_no to attempt",
        "mention the dead state",
        "add jitter of ten percent",
        "link to the migration",
        "time out after ten seconds",
        "fix the typo in the heading",
        "treat 410 as permanent",
        "add a table of status codes",
        "honour Retry-After",
        "say that order is not guaranteed",
        "never log the signing secret",
    )),
    "lint it",
    LAST_PROMPT,
]  # fmt: skip
