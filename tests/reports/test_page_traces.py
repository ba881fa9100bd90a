"""The Trace view."""

from playwright.sync_api import expect

from pytest_supportbot_evals.reports.page import fitting
from tests.support.records import case, record
from tests.support.server import completion, failure, tool_call

AGENT = """
    from opentelemetry import trace
    tracer = trace.get_tracer("app")
    TOOLS = [{"type": "function", "function": {"name": "lookup", "description": "Finds orders."}}]

    @recorded
    def stock(item):
        return {"left": 3}

    @pytest.mark.golden([{"id": "a", "input": "Where is order 7?"}])
    def test_agent(case, llm):
        messages = [{"role": "system", "content": "Be brief."}]
        messages.append({"role": "user", "content": case.input})
        with tracer.start_as_current_span("agent"):
            messages.append(llm.chat(messages, tools=TOOLS).message)
            with tracer.start_as_current_span("tool", attributes={"gen_ai.tool.name": "lookup"}):
                stock("kettle")
            messages.append({"role": "tool", "tool_call_id": "1", "content": "in Leeds"})
            llm.chat(messages, tools=TOOLS)
"""


def test_each_span_opens_to_what_it_sent_and_got_back(visit, project):
    replies = iter(
        [
            failure(429, headers={"Retry-After": "0"}),
            completion("", tool_calls=[tool_call("lookup", order=7)]),
            completion("It is in Leeds.", cost=None),
        ]
    )
    project.server.respond = lambda request: next(replies)
    project.test(AGENT)
    project.live("--html=report.html")
    page = visit(project.path / "report.html", "view=trace")
    expect(page.locator(".span", has_text="agent")).to_contain_text("$0.001 (partial)")
    expect(page.locator(".span .name").last).to_have_attribute("style", "--depth:1")
    for span in page.locator("summary.span").all():
        span.click()
    first, tool, function, second = (page.locator(".traffic").nth(n) for n in range(4))
    expect(page.locator(".span .pill")).to_have_text("retried ×1")
    expect(first).to_contain_text("429")
    expect(first.locator(".message .value")).to_have_text(
        ["Be brief.", "Where is order 7?", 'lookup {"order":7}']
    )
    first.get_by_text("Tools: lookup").click()
    expect(first).to_contain_text("Finds orders.")
    expect(tool).to_contain_text("in Leeds")
    expect(function.locator(".value")).to_contain_text(['"item": "kettle"', '"left": 3'])
    second.get_by_text("Earlier messages").click()
    expect(second.locator(".message .value")).to_have_text(
        ["Be brief.", "Where is order 7?", 'lookup {"order":7}', "in Leeds", "It is in Leeds."]
    )


def test_rows_sort_by_time_and_cost_and_each_opens_its_own_trace_in_place(visit, page_of):
    span = {"kind": "model", "parent": None, "start": 0.0, "seconds": 1.0, "cost": 0.1}
    span |= {"input_tokens": 1, "output_tokens": 1}
    rows = [
        case(f"r{n}", latency=n, cost=(n + 10) % 80, spans=[span | {"name": f"call {n}"}])
        for n in range(80)
    ]
    page = visit(page_of(record(rows)), "view=trace")
    page.get_by_role("button", name="Show more").click()
    page.locator(".traced > summary").nth(70).click()
    expect(page.locator(".traced").nth(70).locator(".name")).to_contain_text("call 70")
    expect(page.locator(".traced")).to_have_count(80)
    for order, first in (("time", "r79"), ("cost", "r69")):
        page.select_option("[name=sort]", order)
        expect(page.locator(".traced b").first).to_have_text(first)
    page.get_by_role("searchbox").fill("r33")
    expect(page.locator(".span .name")).to_contain_text(["call 33"])


def test_a_row_with_little_room_keeps_its_timings_and_says_what_it_lost(
    visit, page_of, monkeypatch
):
    monkeypatch.setattr(fitting, "ALL_ROWS_BYTES", 1200)
    span = {"name": "call", "kind": "http", "parent": None, "start": 0.0, "seconds": 1.0}
    span |= {"input_tokens": None, "output_tokens": None, "cost": None}
    spans = [span | {"traffic": {"result": "x" * 500}}] * 8
    page = visit(page_of(record([case("a", spans=spans)])), "view=trace")
    expect(page.locator(".span .name")).to_have_count(8)
    expect(page.locator(".traced")).to_contain_text("The run record has them")
