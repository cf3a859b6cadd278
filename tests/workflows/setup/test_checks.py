"""Which of a repository's CI checks a policy can safely name."""

import pytest

from closeout.formats.github.workflows import ci_checks, read_workflows


def checks(**files):
    workflows, errors = read_workflows({f".github/workflows/{n}.yml": t.encode() for n, t in files.items()})
    assert errors == []
    return ci_checks(workflows, "main")


@pytest.mark.parametrize(
    ("on", "named"),
    [
        ("[push, pull_request]", True),
        ("{pull_request: {branches: ['ma*'], types: [opened, synchronize]}}", True),
        ("{pull_request: {branches-ignore: ['release/**']}}", True),
        ("{pull_request: {branches: ['**', '!main']}}", False),
        ("{pull_request: {branches-ignore: main}}", False),
        ("{pull_request: {types: [labeled]}}", False),
        ("{pull_request: {paths: [src/**]}}", False),
        ("{pull_request: {paths-ignore: [docs/**]}}", False),
        ("push", False),
    ],
)
def test_triggers(on, named):
    found = checks(ci=f"name: CI\non: {on}\njobs: {{test: {{}}}}")
    assert (found.names, list(found.left_out)) == ((["test"], []) if named else ([], ["CI / test"]))


@pytest.mark.parametrize(
    ("jobs", "names"),
    [
        ("a: {name: Lint}", ["Lint"]),
        ("a: {strategy: {matrix: {os: [x, y]}}}", ["a (*)"]),
        ("a: {strategy: {matrix: {include: [{os: x}]}}}", ["a (*"]),
        ("a: {strategy: {matrix: '${{ fromJSON(vars.M) }}'}}", ["a (*"]),
        ("a: {name: 'Test ${{ matrix.os }}', strategy: {matrix: {os: [x]}}}", ["Test *"]),
        ("a: {name: 'On ${{ matrix.os }} - ${{ matrix.no }}', strategy: {matrix: {os: [x]}}}", ["On * -*"]),
        ("a: {name: '${{ matrix.no }} Test', strategy: {matrix: {os: [x]}}}", ["CI / *Test"]),
        ("a: {name: 'Test ${{ matrix.os }}', strategy: {matrix: '${{ fromJSON(vars.M) }}'}}", ["Test *"]),
        ("""a: {name: "Test ${{ vars.X && 'x' || '' }}"}""", ["Test*"]),
        ("a: {name: '${{ matrix.os }}', strategy: {matrix: {os: [x]}}}", ["CI / *"]),
        ("a: {name: '${{ matrix.os }}', strategy: {matrix: {os: [x]}}}, b: {if: x}", []),
        ("a: {if: x}, b: {needs: a}, c: {needs: [b]}, d: {needs: c, if: '${{ always() }}'}", ["d"]),
        ("a: {needs: b}, b: {needs: a}", []),
        ("a: {continue-on-error: true}", []),
        ("a: {uses: acme/ci/.github/workflows/x.yml@v1}", []),
        ("a: {uses: ./.github/workflows/shared.yml}", ["a / unit"]),
        ("a: {uses: ./.github/workflows/ci.yml}", []),
        ("docs: {}", ["CI / docs"]),
    ],
)
def test_jobs(jobs, names):
    found = checks(
        ci=f"name: CI\non: pull_request\njobs: {{{jobs}}}",
        shared="on: workflow_call\njobs: {unit: {}, slow: {if: inputs.slow}}",
        site="on: {pull_request: {paths: [docs/**]}}\njobs: {docs: {}}",
    )
    assert found.names == names


@pytest.mark.parametrize("text", ["", "[]", "on: [[]]\njobs: [a]", "on: {push: x}\njobs: {a: x}"])
def test_a_file_of_another_shape_names_nothing(text):
    assert checks(ci=text).names == []
