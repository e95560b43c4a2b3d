"""What people and agents type is read as they mean it, or refused in one clear line."""

import pytest

from ai_memory.storage.desktop_settings import DesktopSettings
from ai_memory_hooks.errors import UserError


@pytest.mark.parametrize("title", ["--data-dir=scratch is ignored", "--data-dir", "--help"])
def test_an_options_value_is_never_taken_for_a_flag(sandbox, repo, title):
    elsewhere = sandbox.folder.root
    arguments = ["--title", title, "--path", "a", "--body", "text", "--data-dir", elsewhere]
    assert sandbox.json("write-page", *arguments, cwd=repo)["title"] == title
    assert sandbox.git(repo, "status", "--porcelain", "--ignored") == ""


def test_data_dir_does_not_take_the_next_option_for_its_folder(sandbox, repo):
    done = sandbox.cli("recent", "--data-dir", "--json", cwd=repo, check=False)
    assert "--data-dir has no value" in done.stderr


def test_a_write_reads_a_list_of_tags_and_names_redacted_lines(sandbox, repo):
    write = ["write-page", "--path", "a", "--body", "one\nDB_PW=hunter22"]
    assert "Redacted line 6: DB_PW=[REDACTED]" in sandbox.cli(*write, cwd=repo).stdout
    assert sandbox.json(*write, "-t", '["x","y"]', "-t", "z", cwd=repo)["tags"] == ["x", "y", "z"]


def test_search_takes_ages_whole_paths_and_other_programs_flags(sandbox, repo):
    for name in ("src", "lib"):
        (repo / name).mkdir()
        body = f"---\nsource_files: [{name}/app.py]\n---\nBuilt in {name} with -Wunused."
        sandbox.cli("write-page", "--path", name, "--body", body, cwd=repo)

    def paths(*arguments, cwd=repo):
        return sorted(hit["path"] for hit in sandbox.json("search", *arguments, cwd=cwd)["hits"])

    assert paths("-Wunused", "-n5", "--since", "7d", "--until", "") == ["lib.md", "src.md"]
    assert paths("--file", repo / "src/app.py") == ["src.md"]
    assert paths("--file", "../src/app.py", cwd=repo / "lib") == ["src.md"]
    assert paths("--file", ".", cwd=repo / "lib") == ["lib.md"]
    assert paths("--file", repo / "src", "--global", cwd=sandbox.root) == ["src.md"]


@pytest.mark.parametrize("depth", [300, 100_000])
def test_deeply_nested_arguments_are_refused_in_one_line(sandbox, repo, depth):
    nested = '{"query": ' + "[" * depth + "]" * depth + "}"
    done = sandbox.cli("call", "query", "-", stdin=nested, cwd=repo, check=False)
    assert done.returncode == 1
    assert done.stderr.startswith("The arguments are nested") and done.stderr.count("\n") == 1


def test_variables_override_the_desktops_settings(sandbox, monkeypatch):
    monkeypatch.setenv("AI_MEMORY_DESKTOP__THEME", "dark")
    monkeypatch.setenv("AI_MEMORY_DESKTOP__NOTIFY_READY", "false")
    assert DesktopSettings.load(sandbox.folder) == DesktopSettings(theme="dark", notify_ready=False)
    monkeypatch.setenv("AI_MEMORY_DESKTOP__NOTIFY_READY", "maybe")
    with pytest.raises(UserError, match="AI_MEMORY_DESKTOP__NOTIFY_READY is 'maybe'"):
        DesktopSettings.load(sandbox.folder)
