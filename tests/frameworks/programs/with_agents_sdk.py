import json

from agents import (
    Agent,
    Model,
    ModelResponse,
    RunContextWrapper,
    Runner,
    Usage,
    function_tool,
    set_tracing_disabled,
)
from agents.tool_context import ToolContext
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage, ResponseOutputText
from shop import Account, Order, client, serve, tool_call

set_tracing_disabled(True)


class Scripted(Model):
    """Calls the tool that the prompt names, and then repeats its result."""

    async def get_response(self, system_instructions, input, *_, **__):
        last = input[-1]
        if last.get("type") == "function_call_output":
            text = ResponseOutputText(type="output_text", text=last["output"], annotations=[])
            reply = ResponseOutputMessage(
                id="1", type="message", role="assistant", status="completed", content=[text]
            )
        else:
            arguments, call_id = tool_call()
            reply = ResponseFunctionToolCall(
                type="function_call", name=last["content"], arguments=json.dumps(arguments), call_id=call_id
            )
        return ModelResponse([reply], Usage(), None)

    def stream_response(self, *_, **__):
        raise NotImplementedError


@function_tool
@client.guard
def plain(ctx: RunContextWrapper[Account], order: Order) -> str:
    return f"bought {order.symbol} on {ctx.context.name}"


@function_tool
@client.guard
async def awaited(ctx: ToolContext[Account], order: Order) -> str:
    return f"bought {order.symbol} on {ctx.context.name}"


agent = Agent("shop", model=Scripted(), tools=[plain, awaited])
serve(lambda name, account: Runner.run_sync(agent, name, context=account).final_output)
