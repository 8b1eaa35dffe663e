"""The `wetcheck run` command that plays some cases again. It names variables in place of URLs and keys."""

import shlex

from wetcheck.planning.plan import Plan


def command(plan: Plan, *selection: str) -> str:
    options, words = plan.options, ["wetcheck run"]
    if not plan.embedded:
        words.append('--base-url "$BASE_URL" --api-key "$API_KEY"')
        words += [f'--header "{name}: {variable}"' for name, variable in plan.additions.header_variables.items()]
        if options.other_api_key:
            words.append('--other-api-key "$OTHER_API_KEY"')
        if plan.mode == "control":
            words.append('--control-url "$CONTROL_URL" --control-token "$CONTROL_TOKEN"')
    values = [
        ("--profile", options.profile_name),
        ("--operator", plan.mode),
        ("--model", options.model),
        ("--embedding-model", options.embedding_model),
        *(("--scenarios", path) for path in options.scenarios),
    ]
    words += [shlex.join([flag, value]) for flag, value in values if value]
    return " ".join([*words, shlex.join(selection)])
