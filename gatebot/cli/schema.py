"""Print the JSON Schema of packets/<id>/manifest.json. It is the same in every workspace."""

from gatebot.cli.agents_side import add_agent_options, print_json
from gatebot.cli.parser import Arguments, Parser
from gatebot.core.manifest import Manifest


def add_arguments(parser: Parser) -> None:
    parser.epilog = "Example:\n  gatebot schema > manifest.schema.json"
    add_agent_options(parser)


def run(arguments: Arguments) -> None:
    print_json(Manifest.model_json_schema())
