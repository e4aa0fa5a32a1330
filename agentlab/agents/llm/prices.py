"""What a model's answer used and cost."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agentlab.core.records import Usage
from agentlab.gateway.apis import Json
from agentlab.gateway.prices import Price

if TYPE_CHECKING:
    from pydantic_ai.messages import ModelResponse

    from agentlab.agents.llm.answers import Answer

# To find that a model has no price takes a search through every name in the list.
_UNLISTED: set[tuple[str | None, ...]] = set()


def usage_of(answer: Answer, price: Price | None) -> Usage:
    """Read the provider's counts, and price them as the user, the provider or genai-prices does."""
    response = answer.response
    used = response.usage
    if not (used.input_tokens or used.output_tokens):
        return Usage(llm_calls=1)
    details = response.provider_details or {}
    # With the user's own key for the maker, OpenRouter's figure is only its fee.
    cost = None if details.get("is_byok") else details.get("cost")
    if price:
        cost = price.of(used.input_tokens, used.output_tokens, used.cache_read_tokens)
    elif cost is None:
        cost = _listed_cost(response)
    # A stream opens with a count of 0 or 1 for its output, and gives the true one at its end.
    is_open = answer.error and not answer.ending and used.output_tokens <= 1
    is_missing = answer.begun and not used.output_tokens
    written = None if is_open or is_missing else used.output_tokens
    return Usage(1, used.input_tokens or None, written, cost)


def call_of(answer: Answer, usage: Usage) -> Json:
    """Give the fields of an attempt's event that `results.calls` reads."""
    response, used = answer.response, answer.response.usage
    thought = (used.details.get(f"{name}_tokens") for name in ("reasoning", "thoughts", "thinking"))
    return {
        "usage": vars(usage),
        "model": response.model_name,
        "latency_s": round(answer.seconds, 4),
        "cached_tokens": used.cache_read_tokens if usage.input_tokens else None,
        "reasoning_tokens": next((count for count in thought if count is not None), None),
        "tool_calls": len(response.tool_calls),
    }


def _listed_cost(response: ModelResponse) -> float | None:
    model = response.provider_name, response.provider_url, response.model_name
    try:
        return None if model in _UNLISTED else float(response.cost().total_price)
    except LookupError:
        _UNLISTED.add(model)
    except (ValueError, AssertionError):
        pass
    return None
