"""Secrets in a program's arguments and metadata reach no file. tests/base/test_secrets.c has their many forms."""
import pytest

SECRET = "hunter2hunter2"
LIMIT = 16 << 10


@pytest.fixture
def program(built):
    return built("cli/shows_its_spool.c")


def files_with_the_secret(folder, secret=SECRET):
    return [path.name for path in folder.rglob("*") if path.is_file() and secret.encode() in path.read_bytes()]


def test_no_file_has_them(work, program):
    pairs = f"<case=melt:db=postgres://me:{SECRET}@host:api_key={SECRET}:password=a:{SECRET}:size=32>"
    result = work.run("tarry", "run", "--format", "profile", "--trace", "--metadata", pairs,
                      "sh", "-c", f"{program} --token {SECRET} -np 4; true", f"--password={SECRET}")
    assert "-np 4" in (work.path / "shared-memory").read_text(errors="replace")
    assert "part 5 of TAU_METADATA is ignored" in result.stderr
    work.run("tarry", "html", "-o", "page.html")
    assert files_with_the_secret(work.path) == []


def test_the_rest_is_kept(work, program):
    work.run(program, "--max-tokens", "512", "--token", SECRET, "--author", "me",
             env={"TAU_METADATA": f"<db=postgres://me:{SECRET}@host:url=http://host/a:api_key={SECRET}:size=32>"})
    expected = {"Command Line": f"{program} --max-tokens 512 --token *** --author me", "db": "postgres://me:***@host",
                "url": "http://host/a", "api_key": "***", "size": "32", "Database Password": "***"}
    assert expected.items() <= work.profile().metadata.items()


@pytest.mark.parametrize("before, after", [("postgres://me:", "@host"), ("ghp_", "0" * 22), ("--password=", "")])
def test_the_limit_cuts_a_secret(work, program, before, after):
    filler = "x" * (LIMIT - len(f"{program}  {before}") - 10)
    work.run(program, filler, before + SECRET + after)
    assert work.profile().metadata["Command Line"] == f"{program} {filler}"
    assert files_with_the_secret(work.path, SECRET[:7]) == []


def test_views_hide_what_an_older_profile_has(work):
    (work.path / "old").mkdir()
    (work.path / "old/profile.0.0.0").write_text(
        "1 templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls # <metadata><attribute>"
        f"<name>Command Line</name><value>./app --token {SECRET} -n 4</value></attribute></metadata>\n"
        '"main" 1 0 5 5 0 GROUP="TAU_DEFAULT" \n0 aggregates\n')
    (work.path / "new").mkdir()
    for view in ("report",), ("report", "--json"), ("runs",):
        assert "./app --token *** -n 4" in work.run("tarry", *view, "old").stdout
    work.run("tarry", "html", "old", "-o", "new/page.html")
    work.run("tarry", "export", "--format", "tau", "old", "-o", "new/text")
    assert files_with_the_secret(work.path / "new") == []
