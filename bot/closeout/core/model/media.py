"""The media that a proof file can be."""

from closeout.core.model.policy import Medium

_MEDIA: dict[str, Medium] = {
    "text/markdown": "markdown",
    "text/html": "html",
    "image/svg+xml": "file",  # Markup that can hold scripts, and no record of a screen.
}


def medium_of(content_type: str) -> Medium | None:
    if not content_type:
        return None
    families: dict[str, Medium] = {"image": "image", "video": "video"}
    return _MEDIA.get(content_type) or families.get(content_type.partition("/")[0], "file")
