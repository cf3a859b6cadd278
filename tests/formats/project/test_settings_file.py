"""Which edits of an INI or XML file change the keys that `protect` names."""

import pytest

from closeout.core.model.errors import Unreadable
from closeout.formats.project.settings_file import values_of

FILES = {
    "setup.cfg": "[metadata]\nversion = 1\n[tool:pytest]\naddopts = -q %\n",
    "tox.ini": "[testenv]\ndeps = a==1\ncommands = pytest\n[testenv:old]\ncommands = pytest old\n",
    "pom.xml": '<project xmlns="urn:pom"><build><plugins><plugin><artifactId>surefire</artifactId>'
    "<version>1</version><configuration><skip>false</skip></configuration></plugin></plugins></build></project>",
    "a.csproj": '<Project><ItemGroup><Package Version="1"/><Compile Remove="a.cs"/></ItemGroup></Project>',
}


@pytest.mark.parametrize(
    ("path", "key", "old", "new", "differs"),
    [
        ("setup.cfg", "tool:pytest", "version = 1", "version = 2", False),
        ("setup.cfg", "tool:pytest", "-q", "-k none", True),
        ("setup.cfg", "tool:pytest", "[metadata]", "[DEFAULT]", True),
        ("tox.ini", "**.commands", "a==1", "a==2", False),
        ("tox.ini", "**.commands", "pytest old", "true", True),
        ("pom.xml", "**.surefire.configuration", ">1<", ">2<", False),
        ("pom.xml", "**.surefire.configuration", "<plugins>", "<plugins>\n<!-- a --><plugin/>", False),
        ("pom.xml", "**.surefire.configuration", "false", "true", True),
        ("pom.xml", "project.build.plugins.surefire", ">1<", ">2<", True),
        ("a.csproj", "**.Compile", '"1"', '"2"', False),
        ("a.csproj", "**.Compile", "a.cs", "*.cs", True),
    ],
)
def test_only_the_named_keys_count(path, key, old, new, differs):
    assert old in FILES[path]
    before, after = (values_of([key], path, t.encode()) for t in (FILES[path], FILES[path].replace(old, new)))
    assert (before != after) == differs


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("a.ini", b"a = 1"),
        ("a.ini", b"[a]\n[a]"),
        ("a.xml", b"<a>"),
        ("a.xml", b'<!DOCTYPE a [<!ENTITY b "">]><a/>'),
    ],
)
def test_a_damaged_file_is_unreadable(path, content):
    with pytest.raises(Unreadable, match="cannot be parsed"):
        values_of(["a"], path, content)
