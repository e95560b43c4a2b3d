"""What a hit shows of its page."""

import pytest

from tests.search.conftest import send_session

TOPICS = ["tulips", "hedges", "ponds", "gravel", "benches", "compost", "ivy", "gates"]
OTHER_WORK = "\n\n".join(
    f"The report on {topic} for plot {plot} was filed with the garden office on time."
    for plot in range(12)
    for topic in TOPICS
)


def marked(hit):
    return [hit.snippet[start:end] for start, end in hit.highlights]


def test_the_reason_is_shown_though_it_shares_no_word_with_the_question(sandbox):
    repo = sandbox.repo()
    sandbox.serve()
    reason = "It takes 400 ms to import, and the command runs once for each file."
    reply = f"I would keep the standard library here. {reason}\n\n{OTHER_WORK}"
    request = f"Could we use dateparser for the invoices?\n\n{OTHER_WORK[:700]}"
    send_session(
        sandbox,
        repo,
        ("UserPromptSubmit", {"prompt": "File the garden reports"}),
        ("Stop", {"last_assistant_message": OTHER_WORK}),
        ("UserPromptSubmit", {"prompt": request}),
        ("Stop", {"last_assistant_message": reply}),
    )

    (hit,) = sandbox.json("search", "Why not dateparser?", cwd=repo)["hits"]
    assert "Could we use dateparser for the invoices?" in hit["snippet"]
    assert reason in hit["snippet"]
    assert "The agent" not in hit["snippet"]

    (listed,) = sandbox.json("search", "--kind", "session", cwd=repo)["hits"]
    assert listed["snippet"].startswith("File the garden reports")


def test_the_three_best_hits_share_their_room_and_later_ones_are_short(library):
    for number in range(5):
        library.write(f"{number}.md", OTHER_WORK.replace("plot", f"field {number} plot"))
    hits = library.hits("compost report")
    sizes = [len(hit.snippet.encode()) for hit in hits]
    assert 1_300 < sum(sizes[:3]) <= 1_498
    assert sizes[0] == max(sizes) and max(sizes[3:]) < 300
    assert all("compost" in marked(hit) for hit in hits)
    assert all(hit.snippet.startswith("The") and hit.snippet.endswith("time.") for hit in hits)


def test_a_sentence_that_two_pages_hold_is_shown_once(library):
    quoted = "The queue stays on Redis, since we run it already."
    library.write("decisions/queue.md", quoted)
    library.write("notes/monday.md", f"{quoted} Kafka was the other queue on the list.")
    snippets = [hit.snippet for hit in library.hits("queue redis")]
    assert snippets == [quoted, "… Kafka was the other queue on the list."]


def test_a_page_with_nothing_new_still_shows_its_words(library):
    for path in ("one.md", "two.md"):
        library.write(path, "The queue stays on Redis.")
    assert [hit.snippet for hit in library.hits("queue")] == ["The queue stays on Redis."] * 2


def test_a_quoted_phrase_is_shown_rather_than_its_words_apart(library):
    apart = "They refused to pay for the connection. " * 3
    library.write("log.md", f"{apart}\n\n{OTHER_WORK}\n\nThe proxy said connection refused.")
    (hit,) = library.hits('"connection refused"')
    assert "The proxy said connection refused." in hit.snippet


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        ("A [walrus](https://example.com/a) at [[zoo|home]].", "A walrus at home."),
        ("## Walrus\n\n- **eats** clams\n- sleeps", "Walrus · eats clams · sleeps"),
        ("The walrus was\nwrapped by\nAlice here.", "The walrus was wrapped by Alice here."),
        ("> The walrus was\n> quoted.", "The walrus was quoted."),
        ("`walrus(**kwargs)` if &lt;b> or \\#tag.", "walrus(**kwargs) if <b> or #tag."),
        ("Feed the walrus:\n\n```sh\nfeed --all\n```", "Feed the walrus: feed --all"),
        ("| Animal | Food |\n|---|---|\n| walrus | clams |", "Animal | Food · walrus | clams"),
    ],
)
def test_markup_is_left_out(library, body, shown):
    library.write("page.md", body)
    (hit,) = library.hits("walrus")
    assert hit.snippet == shown
    assert [word.lower() for word in marked(hit)] == ["walrus"]


def test_chinese_is_cut_into_sentences_within_a_paragraph(library):
    weather = "".join(f"第{day}天的天气很好，大家都出去散步了。" for day in range(200))
    answer = "我们放弃了数据库迁移。因为新集群太贵。"
    library.write("page.md", weather + answer + weather.replace("散步", "跑步"))
    (hit,) = library.hits("为什么放弃迁移")
    assert answer in hit.snippet and len(hit.snippet.encode()) <= 1_500
    assert {"放弃", "迁移"} <= set(marked(hit))


def test_a_decision_ranks_above_its_session_and_is_shown_without_its_credits(library):
    said = "Keep the queue on Redis. We run it already. It costs nothing more."
    library.write("sessions/monday.md", f"> {said}\n\nThe queue on Redis is set up.")
    credit = "From [[default/shop/sessions/monday|2026-03-02, Codex]]."
    library.write("decisions/staying.md", f"The user said:\n\n> {said}\n\n{credit}")
    decision, session = library.hits("why is the queue on redis")
    assert (decision.path, decision.snippet) == ("decisions/staying.md", said)
    assert session.snippet == "The queue on Redis is set up."
