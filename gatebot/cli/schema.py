"""`gatebot schema`"""

import click

from gatebot.cli.agent import agent_options, print_json
from gatebot.core.manifest import Manifest

_EXAMPLES = """\b
Example:
  gatebot schema > manifest.schema.json"""


@click.command(epilog=_EXAMPLES)
@agent_options
def command(**_: object) -> None:
    """Print the JSON Schema of packets/<id>/manifest.json. It is the same in every workspace."""
    print_json(Manifest.model_json_schema())
