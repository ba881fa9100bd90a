ASCII_LOCALE = {"LC_ALL": "C", "LANG": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
SUITE = """
    @pytest.mark.golden("rows.csv", baseline=True)
    def test_chat(case, llm):
        assert exact_match(llm.chat(case.input).text, case.expected)
"""


def test_ids_in_any_script_under_an_ascii_locale(project):
    table = "\ufeffID;Input;Expected\r\n환불-1;a, <<네>>;네\r\n退款;b, <<是>>;否\r\n"
    (project.path / "rows.csv").write_bytes(table.encode())
    project.test(SUITE)
    assert project.record("--snapshot-update", env=ASCII_LOCALE).counts == (1, 1, 0)
    for folder in ("cassettes", "__snapshots__"):
        assert "退款".encode() in b"".join(project.files(folder).values())
    assert project.replay(env=ASCII_LOCALE).code == 0
    run = project.replay("-k", "退款", env={"LC_ALL": "C"})  # Python must decode the argument
    assert (run.code, list(run.cases)) == (0, ["退款"])
    assert run.suite["reasons"] == {"否 read as 是": 1}


def test_a_bad_dataset_is_one_message_and_no_traceback(project):
    project.write("rows.csv", "id,input\na,b\na,c\n")
    project.test(SUITE)
    run = project.replay()
    assert run.code != 0
    assert "rows.csv: the id `a` is on line 2 and again on line 3" in run.out
    assert "load.py" not in run.out


def test_repeats_do_not_share_a_row(project):
    project.rows([{"input": ["hi"], "expected": ["lookup"]}])
    project.test("""
        @pytest.mark.golden("rows.jsonl")
        def test_agent(case):
            case.input.append("more")
            assert exact_match(case.input, ["hi", "more"])
            assert trajectory(["search"], case.expected, equivalent={"lookup": ["search"]})
    """)
    run = project.replay("--eval-repeat=2")
    assert run.counts == (2, 0, 0)
    assert [case["input"] for case in run.record["cases"]] == [["hi"], ["hi"]]
    assert run.suite["tags"]["tier:search"]["passed"] == 2
