"""Valid requests that are refused, and invalid ones that are served."""

from wetcheck_server.faults.kinds import GENERATING, Accepting, AppliesTo, LibraryFault, Refusing

CHAT, RESPONSES, MESSAGES = ((api,) for api in GENERATING)


def _holding(request: str, apis: tuple[str, ...] = GENERATING, persona: str | None = None) -> AppliesTo:
    return AppliesTo(apis, request=request, persona=persona)


def _wetware(request: str = "", apis: tuple[str, ...] = GENERATING) -> AppliesTo:
    return _holding(request, apis, "wetware")


FAULTS: dict[str, LibraryFault] = {
    "refuses-type-list": Refusing(_holding(r'"type": ?\['), "A schema whose `type` is a list is refused."),
    "refuses-schema-dialect": Refusing(_holding(r'"\$schema"'), "A schema with `$schema` is refused."),
    "refuses-closed-schema": Refusing(_holding('"additionalProperties"'), "`additionalProperties` is refused."),
    "refuses-property-names": Refusing(_holding('"propertyNames"', CHAT, "openai"), "`propertyNames` is refused."),
    "refuses-developer": Refusing(_holding(r'"role": ?"developer"', CHAT), "The developer role is refused."),
    "refuses-content-parts": Refusing(_holding(r'"content": ?\[', CHAT), "Content as a list of parts is refused."),
    "refuses-null-content": Refusing(_holding(r'"content": ?null', CHAT), "A replayed null content is refused."),
    "refuses-completion-limit": Refusing(
        _holding('"max_completion_tokens"', CHAT, "openai"), "`max_completion_tokens` is refused."
    ),
    "refuses-include-usage": Refusing(_holding('"include_usage"', CHAT, "openai"), "`include_usage` is refused.", 422),
    "refuses-named-choice": Refusing(_holding(r'"tool_choice": ?\{[^}]*"name"'), "A named `tool_choice` is refused."),
    "refuses-store-false": Refusing(_holding(r'"store": ?false', CHAT, "openai"), "Chat refuses `store: false`."),
    "refuses-penalties": Refusing(_holding('_penalty"', CHAT, "openai"), "The penalties are refused.", 422),
    "refuses-json-object": Refusing(_holding('"json_object"'), "JSON-object output is refused."),
    "refuses-namespaces": Refusing(_wetware(r'"type": ?"namespace"', RESPONSES), "A namespace of tools is refused."),
    "refuses-hints": Refusing(_wetware('"(prompt_cache_key|client_metadata|cache_control)"'), "Hints are refused."),
    "refuses-replayed-items": Refusing(_holding('"status"', RESPONSES), "A replayed item's `status` is refused."),
    "refuses-reasoning-item": Refusing(
        _holding(r'"type": ?"reasoning"', RESPONSES, "ollama"), "A replayed reasoning item is refused."
    ),
    "refuses-system-message": Refusing(
        _holding(r'"role": ?"system"', MESSAGES, "anthropic"), "A system role among Messages is refused.", 422
    ),
    "refuses-jpeg": Refusing(_wetware("image/jpeg"), "A JPEG is refused."),
    "refuses-large-requests": Refusing(_wetware(r"\A.{100000}"), "A request of 100 kB is refused.", 413),
    "refuses-empty-tools": Refusing(_wetware(r'"tools": ?\[]'), "An empty list of tools is refused."),
    "refuses-ninth-result": Refusing(_wetware('"call_9"'), "A history may hold only eight calls."),
    "accepts-idle-schemas": Accepting(
        _wetware(r'\A(?=.*"pattern").*"none"'), "Under the tool choice `none`, schemas are not checked."
    ),
    "accepts-second-image": Accepting(_wetware("image/png.*image/svg"), "Only the first image is checked."),
    "accepts-any-key": Accepting(_wetware(), "A wrong key is served.", "^401"),
    "accepts-unknown-model": Accepting(AppliesTo(), "An unknown model is served.", "^404"),
    "accepts-any-size": Accepting(_wetware(), "A request over the limit is served.", "^413"),
    "accepts-no-messages": Accepting(_holding(r'"messages": ?\[]'), "An empty history is served."),
    "accepts-unknown-role": Accepting(AppliesTo(), "An unknown role is served.", r"^400.*\brole\b"),
    "accepts-unmatched-result": Accepting(
        AppliesTo(), "Calls and results need not match.", r"(?i)^400.*(result|call_id)"
    ),
    "accepts-undefined-choice": Accepting(AppliesTo(), "`tool_choice` may name no tool.", "^400.*tool_choice"),
    "accepts-negative-temperature": Accepting(
        _holding(r'"temperature": ?-', MESSAGES, "anthropic"), "A negative temperature is served."
    ),
    "accepts-previous-response": Accepting(
        _holding('"previous_response_id"', RESPONSES), "An unknown `previous_response_id` is ignored.", "^40[04]"
    ),
    "accepts-store": Accepting(_wetware(r'"store": ?true', RESPONSES), "`store: true` is served."),
    "accepts-references": Accepting(_wetware(r'"\$ref"'), "A schema with `$ref` is served."),
    "accepts-hosted-tools": Accepting(_wetware("web_search"), "A hosted tool is ignored."),
    "accepts-thinking": Accepting(_wetware('"thinking"', MESSAGES), "Thinking is ignored."),
    "accepts-remote-images": Accepting(_wetware(r'"(image_)?url": ?"http'), "A remote image is served."),
    "accepts-no-version": Accepting(_wetware(apis=MESSAGES), "No version is needed.", "anthropic-version"),
}
