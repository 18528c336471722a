from pydantic_ai import Agent, RunContext
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import FunctionModel
from shop import Account, Order, client, serve, tool_call


def scripted(messages, _):
    """Calls the tool that the prompt names, and then repeats its result."""
    last = messages[-1].parts[-1]
    if isinstance(last, ToolReturnPart):
        return ModelResponse([TextPart(last.content)])
    arguments, call_id = tool_call()
    # The fields of a lone model are the tool's arguments here.
    return ModelResponse([ToolCallPart(last.content, arguments["order"], call_id)])


agent = Agent(FunctionModel(scripted), deps_type=Account)


@agent.tool
@client.guard
def plain(ctx: RunContext[Account], order: Order) -> str:
    return f"bought {order.symbol} on {ctx.deps.name}"


@agent.tool
@client.guard
async def awaited(ctx: RunContext[Account], order: Order) -> str:
    return f"bought {order.symbol} on {ctx.deps.name}"


serve(lambda name, account: agent.run_sync(name, deps=account).output)
