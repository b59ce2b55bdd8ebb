"""A Sphinx extension with the directive ``{parameters} CHAPTER``, which lists a chapter's parameters."""

from typing import Any

from docutils import nodes
from sphinx.util.docutils import SphinxDirective

from lipidlab.runner import parameters


class Parameters(SphinxDirective):
    """The list that ``lipidlab params`` prints."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        described = parameters.described(self.arguments[0])
        return self.parse_text_to_nodes(
            "\n\n".join(f"`{name} = {value}`\n: {about}" for name, value, about in described)
        )


def setup(app: Any) -> dict[str, bool]:
    """Register the directive."""
    app.add_directive("parameters", Parameters)
    return {"parallel_read_safe": True}
