"""`cargo test` and nextest."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from closeout.formats.project.loose import table, text
from closeout.workflows.setup.init.calls import Call
from closeout.workflows.setup.init.project import Folder, Keys, Suite

MANIFESTS: Sequence[str] = ("Cargo.toml",)
LOOKED_FOR: Sequence[str] = ("cargo: Cargo.toml",)
_NEXTEST = ".config/nextest.toml"
_MANIFEST_KEYS = (
    *("**.test", "**.doctest", "**.harness", "package.autotests", "features.default"),
    *("workspace.members", "workspace.default-members", "workspace.exclude"),
    *("**.debug-assertions", "**.overflow-checks"),
    *("!**.dependencies", "!**.dev-dependencies"),  # A crate may be called `harness`.
)
_IN_SOURCES = "Tests inside source files, under `#[cfg(test)]` or in doc comments, cannot be kept."


def suites(folder: Folder, ci: Sequence[Call]) -> Iterator[Suite]:
    """GitHub's runners have rustup, which obeys rust-toolchain.toml."""
    if folder.has("Cargo.toml"):
        whole = (
            c for c in ci if c.arguments[:1] == ["test"] and not c.has("--doc", "--target", "--test", "-p")
        )
        guess = Call(
            [], "cargo", ["test", "--workspace", *(["--locked"] if folder.has("Cargo.lock") else [])]
        )
        yield next(filter(None, (recognise(folder, call) for call in [*whole, guess])))


def recognise(folder: Folder, call: Call) -> Suite | None:
    words = [word for word in call.operands if not word.startswith(("+", "$"))]
    if call.program != "cargo" or call.has("--no-run", "--list") or not _runs_tests(words):
        return None
    suite = replace(
        folder.suite("cargo", call.text, tests=["tests/", "*/tests/", "crates/*/tests/"]),
        protect=[folder.at(".cargo/"), folder.at(_NEXTEST), Keys(folder.at("**/Cargo.toml"), _MANIFEST_KEYS)],
        ignore=[folder.at("target/"), *([] if folder.has("Cargo.lock") else [folder.at("Cargo.lock")])],
        advice=f"For a report and kept tests, use nextest with a `junit.path`. {_IN_SOURCES}",
    )
    profile, profiles = call.value("--profile", "-P") or "default", table(folder.toml(_NEXTEST), "profile")
    paths = (text(table(profiles, name, "junit").get("path")) for name in (profile, "default"))
    if words[0] == "nextest" and (path := next(filter(None, paths), None)):
        report = folder.output(f"target/nextest/{profile}/{path}")
        return replace(suite.reporting(call.text, junit=report), advice=_IN_SOURCES)
    return suite


def _runs_tests(words: Sequence[str]) -> bool:
    match words:
        case ["test" | "t" | "tarpaulin", *_] | ["nextest", "run" | "r", *_]:
            return True
        case ["llvm-cov", *rest]:
            return {"report", "clean", "show-env", "run"}.isdisjoint(rest[:1])
        case ["hack" | "miri" | "insta" | "careful", *rest]:
            return "test" in rest or "nextest" in rest
    return False
