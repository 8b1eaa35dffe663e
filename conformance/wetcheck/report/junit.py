"""JUnit XML: a suite for each topic, and a test case for each case."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from wetcheck.report.causes import Cause, causes, in_order
from wetcheck.report.explanation import explanation
from wetcheck.report.summary import by_topic, caveats, headline, is_known_failure, is_new_failure, scope, title
from wetcheck.results import CaseResult, Results
from wetcheck_io.printable import one_line, printable


def render(results: Results) -> str:
    root = Element("testsuites", name=printable(f"wetcheck: {title(results)}"), time=f"{results.seconds:.3f}")
    found = causes(results)
    root.append(_verdict(results, found))
    # A CI page lists failures in the file's order, so the clearest case of the worst cause comes first.
    worst_first = [*(cause.case for cause in found), *results.cases]
    for topic, cases in by_topic({id(case): case for case in worst_first}.values()).items():
        suite = SubElement(root, "testsuite", name=printable(topic), time=f"{sum(c.seconds for c in cases):.3f}")
        suite.extend(map(_case, cases))
    for element in [root, *root]:
        for attribute, tag in ("tests", "testcase"), ("failures", "failure"), ("errors", "error"):
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    for suite in root:
        suite.set("skipped", str(len(suite.findall(".//skipped"))))
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _case(case: CaseResult) -> Element:
    element = Element("testcase", classname=printable(case.topic), name=printable(case.id), time=f"{case.seconds:.3f}")
    file, _, line = case.location.rpartition(":")
    if file and line.isdigit():
        element.attrib |= {"file": printable(file), "line": line}
    findings = [finding for finding in in_order(case.findings) if not finding.excused]
    details = "\n\n".join(explanation(case, finding) for finding in findings)
    if is_known_failure(case) and case.outcome != "blocked":
        SubElement(element, "skipped", message="a known failure, listed in the baseline")
    elif case.outcome == "fail":
        worst = next((finding for finding in findings if finding.level != "should"), None)
        message = f"{worst.cause}: {worst.message}" if worst else case.note
        SubElement(element, "failure", message=one_line(message)).text = details
    elif case.outcome == "error":
        SubElement(element, "error", message=one_line(case.note)).text = printable(case.note)
    elif case.outcome not in ("pass", "warn"):
        SubElement(element, "skipped", message=one_line(f"{case.outcome}: {case.note}".removesuffix(": ")))
    elif details or case.note:
        SubElement(element, "system-out").text = details or printable(case.note)
    return element


def _verdict(results: Results, found: Sequence[Cause]) -> Element:
    """A test case for the verdict, because a run can fail with no failing case, as with a stale baseline."""
    suite = Element("testsuite", name="wetcheck")
    element = SubElement(suite, "testcase", classname="wetcheck", name="verdict")
    message = one_line("; ".join([headline(results), *caveats(results)[:1]]), 600)
    shown_by_cases = results.verdict == "fails" and any(map(is_new_failure, results.cases))
    if results.verdict != "conforms" and (results.reasons or not shown_by_cases):
        tag = "failure" if results.verdict == "fails" else "error"
        SubElement(element, tag, message=message).text = printable("\n".join(caveats(results)))
    elif shown_by_cases or scope(results):
        SubElement(element, "skipped", message=message)
    lines = [headline(results), *caveats(results), *(f"{cause.harm}: {cause.title}" for cause in found)]
    SubElement(element, "system-out").text = printable("\n".join(lines))
    return suite
