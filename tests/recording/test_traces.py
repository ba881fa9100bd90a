import pytest

APPLICATION = """
    import time
    from opentelemetry import trace
    tracer = trace.get_tracer("app")

    @pytest.mark.golden([{"id": "a", "input": "[[sleep=0.05]]"}])
    def test_agent(case, llm):
        with tracer.start_as_current_span("invoke_agent support"):
            llm.chat(case.input)
            with tracer.start_as_current_span("execute_tool lookup") as span:
                span.set_attribute("gen_ai.tool.name", "lookup")
                llm.chat("nested")
"""
OWN_EXPORTER = """
    def test_exported():
        from conftest import exporter
        assert len(exporter.get_finished_spans()) == 2
"""


@pytest.mark.parametrize("own_exporter", [False, True])
def test_spans_nest_sum_and_replay_with_their_recorded_durations(project, own_exporter):
    project.test(APPLICATION + OWN_EXPORTER * own_exporter)
    if own_exporter:
        project.write(
            "conftest.py",
            """
            import pytest
            from opentelemetry import trace
            from opentelemetry.sdk.trace import TracerProvider, export
            from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
            exporter = InMemorySpanExporter()

            @pytest.fixture(scope="session", autouse=True)
            def tracing():
                trace.set_tracer_provider(provider := TracerProvider())
                provider.add_span_processor(export.SimpleSpanProcessor(exporter))
        """,
        )
    recorded, replayed = project.record(), project.replay()
    spans = recorded.cases["a"]["spans"]
    assert [(s["name"], s["parent"], s["input_tokens"], s["cost"]) for s in spans] == [
        ("invoke_agent support", None, 20, 0.002),
        ("chat m", 0, 10, 0.001),
        ("execute_tool lookup", 0, 10, 0.001),
        ("chat m", 2, 10, 0.001),
    ]
    assert spans[2]["attributes"] == {"gen_ai.tool.name": "lookup"}
    assert (replayed.code, replayed.cases["a"]["spans"]) == (0, spans)


def test_spans_keep_their_errors_with_the_api_alone(project):
    project.write("conftest.py", "import sys\nsys.modules['opentelemetry.sdk'] = None")
    project.test("""
        from opentelemetry import trace
        tracer = trace.get_tracer("app")

        @tracer.start_as_current_span("raises")
        def tool():
            raise KeyError("order")

        @pytest.mark.golden([{"id": "a", "input": "x"}])
        def test_agent(case):
            with tracer.start_as_current_span("agent", attributes={"turn": 1}):
                with pytest.raises(KeyError):
                    tool()
                span = tracer.start_span("unnamed")
                span.update_name("refused")
                span.set_status(trace.StatusCode.ERROR, "over the limit")
                span.end()
    """)
    spans = project.replay().cases["a"]["spans"]
    assert [(s["name"], s["parent"], s.get("error")) for s in spans] == [
        ("agent", None, None),
        ("raises", 0, "KeyError: 'order'"),
        ("refused", 0, "over the limit"),
    ]
    assert spans[0]["attributes"] == {"turn": 1}
