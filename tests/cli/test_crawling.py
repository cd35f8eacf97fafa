import os
import subprocess
import sys

import pytest

from lagotto.cli import COMMANDS
from tests.support.running import LAGOTTO, rows_of, run, tree_site
from tests.support.server import page, text


def test_a_crawl_prints_its_summary_on_standard_error_only(serve, out):
    site = serve(tree_site(9))
    done = run(
        "crawl", f" {site.url.removeprefix('http://')} ", "--out", out, "--delay=0", "--max-pages=4"
    )
    assert (done.returncode, done.stdout) == (0, "")
    assert "reached --max-pages" in done.stderr and f"resume {out} --max-pages 8" in done.stderr
    assert len(rows_of("export", out, "--format", "jsonl")) == 4
    assert run("resume", out, "--max-pages", "6", "--quiet").stderr == ""
    assert rows_of("status", out, "--json")[0]["pages"] == 6
    assert rows_of("why", out, site.url + "n8", "--json")[0]["state"] == "queued"


def test_the_summary_suggests_a_wider_scope_when_promising_links_left_it(serve, out):
    site = serve({"/": page("http://elsewhere.example/", text="truffles")})
    done = run("crawl", site.url, "--out", out, "--delay", 0, "--target-text", "truffle")
    assert "--scope web" in done.stderr and "1 promising link left the scope" in done.stderr


def test_a_configuration_file_gives_way_to_options(serve, tmp_path):
    site = serve(tree_site(9))
    config = tmp_path / "crawl.toml"
    config.write_text(f'seeds = ["{site.url}"]\nout = "here"\ndelay = 0\nmax-pages = 5\n')
    assert run("crawl", "--config", config, "--max-pages", 2).returncode == 0
    assert len(rows_of("export", tmp_path / "here")) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--allow", "re:("], "not a valid regular expression"),
        (["--deny", "/private"], "can never match"),
        (["--max-page", "5"], "--max-pages"),
        (["--max-pages", "lots"], "whole number"),
        (["--max-time", "soon"], "not a duration"),
        (["--scope", "domian"], "Did you mean 'domain'?"),
        (["--strategy", "bsf"], "Did you mean"),
        (["--max-finds", "3"], "needs something to find"),
        (["--like", "./missing.html"], "missing.html"),
        (["--seeds", "missing.txt"], "Cannot read the seed list"),
        (["--user-agent", "a\r\nX: y"], "one line"),
        (["--auth", "me:hunter2"], "env:VARIABLE"),
        (["--field", "price=p["], "not a CSS selector"),
        (["mailto:someone@example.org"], "cannot be crawled"),
    ],
)
def test_bad_usage_is_named_and_leaves_nothing_behind(serve, out, arguments, message):
    site = serve({})
    done = run("crawl", site.url, "--out", out, *arguments)
    assert done.returncode == 2
    assert (
        message in done.stderr and "Traceback" not in done.stderr and "hunter2" not in done.stderr
    )
    assert not out.exists() and site.hits == []


def test_a_seed_that_robots_txt_forbids_fails_with_one_message(serve, out):
    site = serve({"/robots.txt": text("User-agent: *\nDisallow: /")})
    done = run("crawl", site.url, "--out", out, "--delay", 0, "--quiet")
    (message,) = done.stderr.splitlines()
    assert done.returncode == 1 and "robots.txt forbids it" in message


def test_an_unreachable_seed_fails_with_one_message(serve, out):
    (site := serve({})).close()
    done = run("crawl", site.url, "--out", out, "--quiet")
    (message,) = done.stderr.splitlines()
    assert done.returncode == 1 and site.url in message and "could not connect" in message


def test_a_folder_that_cannot_be_made_fails_with_one_message(serve, tmp_path):
    (tmp_path / "file").touch()
    done = run("crawl", serve({}).url, "--out", tmp_path / "file" / "crawl")
    (message,) = done.stderr.splitlines()
    assert done.returncode == 1 and "Cannot write to" in message


@pytest.mark.parametrize("command", ["status", "export", "resume", "links", "stop"])
def test_a_missing_folder_is_named(out, command):
    done = run(command, out)
    assert done.returncode == 1 and "does not exist" in done.stderr


def test_a_closed_pipe_ends_an_export_quietly(serve, out):
    run("crawl", serve({"/": "word " * 100_000}).url, "--out", out, "--delay", 0)
    command = [*LAGOTTO, "export", out]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as export:
        export.stdout.close()
        assert export.stderr.read() == b""


def test_the_live_view_shows_finds_as_plain_text(serve, out):
    pty = pytest.importorskip("pty")
    site = serve({"/": page(title="[red]Wren\x1b]0;owned\x07", text="bird")})
    screen, terminal = pty.openpty()
    command = [*LAGOTTO, "crawl", site.url, "--out", out, "--delay=0", "--target-text=bird"]
    shown = b""
    with subprocess.Popen(command, stderr=terminal, env=os.environ | {"TERM": "xterm"}):
        while b"Next:" not in shown:
            shown += os.read(screen, 65536)
    os.close(screen)
    os.close(terminal)
    assert all(word in shown for word in (b"pages/s", b"harvest rate", b"queue", b"[red]Wren"))
    assert b"\x1b]0;" not in shown
    assert "\x1b" not in run("status", out).stdout


def modules_loaded_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "lagotto", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}


HEAVY = {"numpy", "scipy", "onnxruntime", "tantivy", "pyarrow", "ray", "fastapi", "rich"}


def test_help_imports_nothing_heavy():
    assert not modules_loaded_by("--help") & {*HEAVY, "pycurl", "selectolax", "sqlite3"}


def test_a_plain_crawl_loads_no_model_or_index(serve, out):
    loaded = modules_loaded_by("crawl", serve(tree_site(3)).url, "--out", out, "--delay", 0)
    assert "pycurl" in loaded and not loaded & HEAVY


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command):
    assert run(command, "--help").stdout.startswith(f"Usage: lagotto {command}")
