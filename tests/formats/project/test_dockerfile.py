import pytest

from closeout.formats.project.dockerfile import Dockerfile


@pytest.mark.parametrize(
    ("text", "line", "feature"),
    [
        ("FROM a\nRUN <<EOF\nfalse\nEOF", 2, "a here-document"),
        (
            "FROM a\r\n\r\nrun python3 \\\r\n # why\r\n - <<-'PY'\r\n\tRUN --x\r\n\tPY\r\n",
            3,
            "a here-document",
        ),
        ('FROM a\nCOPY <<"a.txt" /\none\na.txt', 2, "a here-document"),
        ("FROM a\nRUN cat << END\none\nEND", 2, "a here-document"),
        ("FROM a\nRUN <<EOF\nnever ended", 2, "a here-document"),
        ("# escape=`\nFROM a\nRUN `\n --mount=type=cache,target=/c make", 3, "`RUN --mount`"),
        ("\ufeffFROM a\nCOPY --chown=1 --chmod=755 a /", 2, "`COPY --chmod`"),
        ("FROM a\nADD --checksum=sha256:0 a /", 2, "`ADD --checksum`"),
        ("FROM a\nADD https://example.invalid/a.git#main /a", 2, "`ADD` of a git repository"),
        ("FROM a\nARG VERSION=1 TARGETARCH", 2, "`TARGETARCH`"),
        ("FROM --platform=$BUILDPLATFORM a", 1, "`BUILDPLATFORM`"),
        ("# syntax=example/nix\nFROM a", 1, "a `# syntax` of its own"),
    ],
)
def test_what_needs_buildkit_is_found_with_its_line(text, line, feature):
    assert list(Dockerfile(text).buildkit_lines()) == [(line, feature)]


def test_look_alikes_do_not_need_it():
    text = """\
# syntax=docker/dockerfile:1
ARG TARGETARCH=amd64
FROM --platform=linux/amd64 a AS one
ARG TARGETARCH
# RUN <<EOF
RUN echo "a <<EOF" '<<EOF' $((1 << 2)) $(( size << bits )) && cat <<<word && tool --mount
RUN ["echo", "<<EOF"]
COPY --from=one --chown=1:1 a /
HEALTHCHECK --interval=5s CMD true
"""
    assert list(Dockerfile(text).buildkit_lines()) == []


def test_images_leave_out_stages_and_the_text_of_here_documents():
    text = """\
# syntax=docker/dockerfile:1
ARG VERSION="3.12"
FROM python:${VERSION}-${KIND:-slim} AS Build
RUN --mount=type=bind,from=tools:1,target=/t python <<ONE <<TWO
from os import path
ONE
from sys import argv
TWO
FROM node AS node
FROM base-$TARGETARCH
FROM scratch
COPY --from=build / /
COPY --from=0 / /
"""
    assert Dockerfile(text).images() == ["docker/dockerfile:1", "python:3.12-slim", "tools:1", "node"]


def test_a_line_can_be_added_after_each_from():
    assert Dockerfile("from \\\n a\nRUN b\nFROM c").text("X") == "from \\\n a\nX\nRUN b\nFROM c\nX\n"
