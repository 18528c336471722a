import asyncio
import uuid
from typing import Annotated

from langchain.agents import create_agent
from langchain.tools import BaseTool, InjectedState, InjectedToolCallId, ToolRuntime, tool
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from shop import Account, Order, client, serve, tool_call


class Scripted(BaseChatModel):
    """Calls the tool, and then repeats its result."""

    tool: str
    _llm_type = "scripted"

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, *_, **__):
        arguments, call_id = tool_call()
        reply = AIMessage("", tool_calls=[{"name": self.tool, "args": arguments, "id": call_id}])
        if isinstance(messages[-1], ToolMessage):
            reply = AIMessage(messages[-1].content)
        return ChatResult(generations=[ChatGeneration(message=reply)])


@tool(description="Buy.")
@client.guard
def plain(order: Order, runtime: ToolRuntime[Account]) -> str:
    return f"bought {order.symbol} on {runtime.context.name}"


@tool(description="Buy.")
@client.guard
async def awaited(order: Order, runtime: ToolRuntime[Account]) -> str:
    return f"bought {order.symbol} on {runtime.context.name}"


@tool(description="Buy.")
@client.guard
def injected(
    order: Order,
    call_id: "Annotated[str, InjectedToolCallId]",
    state: Annotated[dict, InjectedState],
    config: RunnableConfig,
) -> str:
    return f"bought {order.symbol} on {config['configurable']['account']}"


@tool(description="Buy.", response_format="content_and_artifact")
@client.guard
def artifact(order: Order, runtime: ToolRuntime[Account]):
    return f"bought {order.symbol} on {runtime.context.name}", {"receipt": 1}


@tool(description="Buy.", response_format="content_and_artifact")
@client.guard
async def awaited_artifact(order: Order, runtime: ToolRuntime[Account]):
    return f"bought {order.symbol} on {runtime.context.name}", {"receipt": 1}


class Subclass(BaseTool):
    name: str = "subclass"
    description: str = "Buy."
    response_format: str = "content_and_artifact"
    args_schema: type = plain.tool_call_schema
    account: str

    @client.guard
    def _run(self, order: Order, run_manager=None):
        return f"bought {order.symbol} on {self.account}", {"receipt": 1}


def run(name, account):
    tools = [plain, awaited, injected, artifact, awaited_artifact, Subclass(account=account.name)]
    agent = create_agent(Scripted(tool=name), tools, context_schema=Account, checkpointer=InMemorySaver())
    start = {"messages": [{"role": "user", "content": f"Buy. {uuid.uuid4()}"}]}
    config = {"configurable": {"thread_id": str(uuid.uuid4())}}
    if name == "injected":
        config["configurable"]["account"] = account.name
    if name.startswith("awaited"):
        return asyncio.run(agent.ainvoke(start, config, context=account))["messages"][-1].content
    return agent.invoke(start, config, context=account)["messages"][-1].content


serve(run)
