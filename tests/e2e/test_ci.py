"""Runs what docs/ci.md offers: the hooks, the job and the callers."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

import pytest
import yaml
from harness import ASSAY, ENVIRONMENT, ROOT
from test_cases import edit

EXAMPLES = ROOT / "docs/examples"
GIT = "git", "-c", "user.name=Ann", "-c", "user.email=ann@example.com", "-c", "commit.gpgsign=false"
PATH = {"PATH": f"{ASSAY.parent}:{ENVIRONMENT['PATH']}"}
Result = subprocess.CompletedProcess[str]


def run(*command: object, cwd: Path, stdin: str = "", **variables: str) -> Result:
    return subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=ENVIRONMENT | PATH | variables,
        input=stdin,
        capture_output=True,
        text=True,
        timeout=300,
    )


def commit(folder: Path) -> str:
    for words in ["init"], ["add", "."], ["commit", "-m", "Change"], ["rev-parse", "HEAD"]:
        result = run(*GIT, *words, cwd=folder)
        result.check_returncode()
    return result.stdout.strip()


@pytest.fixture
def repository(tmp_path: Path) -> Path:
    """The example, without its faulty definition, and with a file that is none."""
    folder = Path(shutil.copytree(EXAMPLES / "shop", tmp_path / "repository"))
    (folder / "transforms/total.yaml").unlink()
    (folder / "compose.yaml").write_text("services: {}\n")
    return folder


def test_the_hooks_stop_a_faulty_commit(tmp_path: Path, repository: Path) -> None:
    hooks = tmp_path / "hooks"
    hooks.mkdir()
    shutil.copy(ROOT / ".pre-commit-hooks.yaml", hooks)
    (shown,) = re.findall(
        r"```yaml\n(# .pre-commit.*?)```", (ROOT / "docs/ci.md").read_text(), re.S
    )
    config = yaml.safe_load(shown)
    config["repos"][0] |= {"repo": str(hooks), "rev": commit(hooks)}
    (repository / ".pre-commit-config.yaml").write_text(yaml.dump(config))
    commit(repository)
    home = str(tmp_path / "home")
    run("pre-commit", "install", cwd=repository, PRE_COMMIT_HOME=home).check_returncode()

    def try_commit() -> Result:
        return run(*GIT, "commit", "-am", "Change", cwd=repository, PRE_COMMIT_HOME=home)

    edit(repository / "compose.yaml", "{}", "{a: {}}")
    passed = try_commit()
    assert (passed.returncode, passed.stderr.count("Passed")) == (0, 2), passed.stderr

    edit(repository / "catalog.yaml", "currency: EUR", "currency: GBP")
    refused = try_commit()
    assert (refused.returncode, refused.stderr.count("Failed")) == (1, 2)
    assert "error[CurrencyMismatch]" in refused.stderr


def test_the_job_runs_against_a_daemon(tmp_path: Path, repository: Path, start: Any) -> None:
    served = shutil.copytree(EXAMPLES / "shop", tmp_path / "served") / "assay.yaml"
    served.write_text(served.read_text() + "tokens: [{env: TOKEN}]\n")
    daemon = start("--config", served, env={"TOKEN": "a-token-for-the-job"})
    shutil.rmtree(repository / "data")  # Only the daemon can reach the source.
    (job,) = yaml.safe_load((EXAMPLES / "ci/github.yml").read_text())["jobs"].values()
    values = {"vars.ASSAY_SERVER": daemon.address, "secrets.ASSAY_TOKEN": "a-token-for-the-job"}
    variables = {name: values[value.strip("${ }")] for name, value in job["env"].items()}

    def run_job() -> list[Result]:
        commit(repository)
        return [
            run("bash", "-ec", step["run"], cwd=repository, RUNNER_TEMP=str(tmp_path), **variables)
            for step in job["steps"]
            if "run" in step
        ]

    commit(repository)
    definition = repository / "transforms/total_fixed.yaml"
    edit(definition, "          total:", "          next: {add: [{col: id}, 1]}\n          total:")
    assert [(step.returncode, step.stderr) for step in run_job()] == [(0, "")] * 3

    edit(definition, "next:", "later:")
    edit(definition, "{add: [{col: amount}", "{sub: [{col: amount}")
    check, test, diff = run_job()
    assert [check.returncode, test.returncode, diff.returncode] == [0, 1, 1]
    assert test.stdout.startswith("::error file=transforms/total_fixed.test.yaml,line=13,")
    assert 'BreakingChange: "orders": "next" removed: int64' in diff.stdout

    edit(definition, "col: id", "col: di")
    assert run_job()[0].stdout.startswith("::error file=transforms/total_fixed.yaml,line=6,")


def build_caller(name: str, folder: Path) -> list[object]:
    source = EXAMPLES / "callers" / name
    if source.suffix == ".py":
        return ["python3", source]
    if source.suffix == ".ts":  # Node runs TypeScript itself only from version 22.18 on.
        esbuild = ROOT / "client/web/node_modules/.bin/esbuild"
        run(esbuild, source, "--outfile=check.mjs", cwd=folder).check_returncode()
        return ["node", "check.mjs"]
    if not os.environ.get("ASSAY_ALL_TIERS"):
        pytest.skip("tests/run.sh --all builds the caller in Go")
    run("go", "build", "-o", "check", source, cwd=folder).check_returncode()
    return [folder / "check"]


@pytest.mark.parametrize("name", ["check.py", "check.ts", "check.go"])
def test_a_caller(tmp_path: Path, start: Any, name: str) -> None:
    command = build_caller(name, tmp_path)

    def call(daemon: Any, definition: str) -> tuple[int, str]:
        text = (EXAMPLES / "shop/transforms" / definition).read_text()
        url = f"http://{daemon.address}"
        result = run(*command, url, cwd=tmp_path, stdin=text, no_proxy="127.0.0.1")
        return result.returncode, result.stdout

    daemon = start("--config", EXAMPLES / "shop/assay.yaml")
    refusal = 'CurrencyMismatch: cannot add "shipping" (USD) to "amount" (EUR)\n'
    assert call(daemon, "total.yaml") == (1, refusal)
    assert call(daemon, "total_fixed.yaml") == (0, "")
    status, output = call(start(f"shop={tmp_path / 'nowhere'}"), "total_fixed.yaml")
    assert (status != 0, output) == (True, "")
