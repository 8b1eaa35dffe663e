from wetcheck.checks.matching import mismatch


def test_long_values_are_shown_where_they_part():
    kept = {"description": "x" * 400}
    breach = mismatch("own.rule", "differs", "tool look", [kept | {"strict": False}], [kept])
    assert (breach.where, breach.required, breach.got) == ("tool look, /0/strict", "false", "nothing")
    breach = mismatch("own.rule", "differs", "text", "x" * 400 + "a", "x" * 400 + "b")
    assert (breach.required[-3:], breach.got[-3:]) == ('xa"', 'xb"')
