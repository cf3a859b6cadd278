"""Maven and Gradle, with Cucumber for the JVM."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from closeout.workflows.setup.init.calls import Call
from closeout.workflows.setup.init.project import Folder, Keys, Suite, WorkflowStep

_GRADLE_FILES = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
MANIFESTS: Sequence[str] = ("pom.xml", *_GRADLE_FILES)
LOOKED_FOR: Sequence[str] = ("maven: pom.xml", "gradle: build.gradle or settings.gradle")
_SETUP_JAVA = "actions/setup-java@03ad4de0992f5dab5e18fcb136590ce7c4a0ac95 # v5.6.0"
_TESTS = ("**/src/test/", "**/src/*Test/", "**/src/testFixtures/")
_SETTINGS = ("**/junit-platform.properties", "**/cucumber.properties", "**/testng*.xml")
_POM_KEYS = (
    *(
        f"**.maven-{name}-plugin.{key}"
        for name in ("surefire", "failsafe")
        for key in ("configuration", "executions")
    ),
    *("**.skipTests", "**.skipITs", "**.maven.test.skip", "**.maven.test.failure.ignore", "**.argLine"),
    *("**.properties.test", "**.groups", "**.excludedGroups", "**.testSourceDirectory", "**.modules"),
    *("**.defaultGoal", "**.testExcludes", "**.testIncludes", "**.testResources", "!**.version"),
)
_GRADLE_SCRIPTS = ("**/*.gradle", "**/*.gradle.kts")
_GRADLE_KEYS = (
    *(f"**.{name}" for name in ("test", "testing", "check", "task", "tasks", "sourceSets", "testOptions")),
    *("**.gradle", "include", "!**.dependencies"),
)
_MAVEN_PHASES = {"test", "package", "integration-test", "verify", "install", "surefire:test"}
_SKIPS = re.compile(r"-D ?(skipTests|maven\.test\.skip(\.exec)?)(=true)?( |$)")
_GRADLE_TESTS = re.compile(r"test|check|build|(?!clean|compile|assemble|generate)\w+Tests?")
_MESSAGES = "target/closeout-cucumber.ndjson"


def suites(folder: Folder, ci: Sequence[Call]) -> Iterator[Suite]:
    guesses = []
    if folder.has("pom.xml"):
        guesses.append(Call([], "./mvnw" if folder.has("mvnw") else "mvn", ["-B", "verify"]))
    if folder.first(*_GRADLE_FILES):
        guesses.append(Call([], "./gradlew" if folder.has("gradlew") else "gradle", ["test"]))
    whole = [
        call for call in ci if any(call.program == guess.program for guess in guesses) and _is_whole(call)
    ]
    if suite := next(filter(None, (recognise(folder, call) for call in [*whole, *guesses])), None):
        yield replace(
            suite,
            tools=[WorkflowStep(_SETUP_JAVA, {"distribution": "temurin", "java-version": _java(folder)})],
        )


def recognise(folder: Folder, call: Call) -> Suite | None:
    if call.program == "mvn":
        return _maven(folder, call)
    return _gradle(folder, call) if call.program == "gradle" else None


def _is_whole(call: Call) -> bool:
    """It names no single project, and publishes nothing."""
    narrowed = call.has("-pl", "--projects", "--tests") or any(word.startswith(":") for word in call.operands)
    return not narrowed and not re.search(r"(?i)deploy|publish|release|sonar|coveralls", call.text)


def _maven(folder: Folder, call: Call) -> Suite | None:
    default = folder.mentions(r"<defaultGoal>([^<]*)<", "pom.xml")
    goals = call.operands or (default[1].split() if default else [])
    if _MAVEN_PHASES.isdisjoint(goals) or _SKIPS.search(" ".join(call.arguments)):
        return None
    suite = replace(
        folder.suite("maven", call.text, tests=_TESTS),
        protect=[Keys(folder.at("**/pom.xml"), _POM_KEYS), *map(folder.at, (".mvn/*.config", *_SETTINGS))],
        ignore=[folder.at("**/target/")],
    )
    junit = folder.at("**/target/*-reports/TEST-*.xml")
    if not folder.mentions(r"io\.cucumber", "*pom.xml") or not folder.find("*.feature"):
        return suite.reporting(call.text, junit=junit)
    # The project's own list of plugins would replace ours, or ours would replace it.
    if "cucumber.plugin" in call.text or folder.mentions(
        r"PLUGIN_PROPERTY_NAME|cucumber\.plugin", "*.java", "*.kt", "*pom.xml", "*.properties"
    ):
        return _with_own_messages(folder, suite.reporting(call.text, junit=junit))
    run = call.adding(f"-Dcucumber.plugin=message:{_MESSAGES}")
    return suite.reporting(run, junit=junit, cucumber=folder.at(f"**/{_MESSAGES}"))


def _gradle(folder: Folder, call: Call) -> Suite | None:
    words = call.arguments
    left_out = {task for option, task in pairwise(words) if option in ("-x", "--exclude-task")}
    tasks = {word.rpartition(":")[2] for word in call.operands if word not in left_out}
    tasks = set(filter(_GRADLE_TESTS.fullmatch, tasks)) - (
        {"build", "check"} if left_out & {"test", "check"} else set()
    )
    if not tasks or call.has("--dry-run", "-m"):
        return None
    suite = replace(
        folder.suite("gradle", call.text, tests=_TESTS),
        protect=[
            *(Keys(folder.at(path), _GRADLE_KEYS) for path in _GRADLE_SCRIPTS),
            *map(folder.at, _SETTINGS),
        ],
        ignore=[folder.at("**/build/"), folder.at("**/.gradle/"), folder.at(".kotlin/")],
    )
    if all(task.startswith("connected") for task in tasks):  # Tests on a device report elsewhere.
        return suite
    # Gradle rewrites no report of a task that is up to date. Kotlin Multiplatform has no task `test`.
    has_test = tasks & {"test", "check", "build"} and not folder.mentions(
        "(?i)multiplatform", "*.gradle*", "*.toml"
    )
    run = call.adding("cleanTest", at=0) if has_test and not call.has("clean", "cleanTest") else call.text
    suite = suite.reporting(run, junit=folder.at("**/build/test-results/**/TEST-*.xml"))
    uses_cucumber = folder.find("*.feature") and folder.mentions(r"io\.cucumber", "*.gradle*", "*.toml")
    return _with_own_messages(folder, suite) if uses_cucumber else suite


def _with_own_messages(folder: Folder, suite: Suite) -> Suite:
    """Uses the Cucumber report that the project's settings ask for, or says how to get one."""
    if found := folder.mentions(
        r"\bmessage:(\w[\w./-]*\.ndjson)", "*.properties", "*.java", "*.kt", "*pom.xml", "*.gradle*"
    ):
        return replace(suite, reports={**suite.reports, "cucumber": folder.at(f"**/{found[1]}")})
    advice = "To prove an issue's scenarios, add the plugin `message:FILE`, and FILE to `reports.cucumber`."
    return replace(suite, advice=f"{suite.advice} {advice}".strip())


def _java(folder: Folder) -> str:
    """The version that a workflow names, or a newer one than the runners' default that the build asks for."""
    named = folder.upwards()[-1].mentions(r"java-version: *['\"]?(\d+(?:\.\d+)?)", ".github/workflows/*")
    wanted = r"(?:release>|source>|java\.version>|VERSION_|JavaLanguageVersion\.of\(|jvmToolchain\()(2\d)\b"
    found = named or folder.mentions(wanted, *MANIFESTS)
    return found[1].removeprefix("1.") if found else "17"
