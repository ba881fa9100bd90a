import re
import shutil
from base64 import b64encode

from tests.support.server import Response, Server


def test_a_cold_tiktoken_cache_is_named_with_the_line_that_mends_it(stack):
    project, cache = stack.project, stack.project.path / "tiktoken"
    project.test("""
        import os
        from tiktoken.load import load_tiktoken_bpe

        @pytest.mark.golden([{"id": "a", "input": "a"}])
        def test_it(case, llm):
            assert load_tiktoken_bpe(os.environ["ENCODING"]) == {b"a": 0}
            llm.chat(case.input)
    """)
    with Server() as downloads:
        downloads.respond = lambda request: Response(b64encode(b"a") + b" 0\n")
        project.env["ENCODING"] = f"{downloads.origin}/encodings/cl100k_base.tiktoken"
        project.env["TIKTOKEN_CACHE_DIR"] = str(cache)
        assert project.live().code == project.record().code == 0
        shutil.rmtree(cache)
        detail = project.replay().cases["a"]["detail"]
        assert "tiktoken keeps in a cache" in detail
        assert "differs" not in detail
        assert len(downloads.requests) == 1
        project.ini(re.search("eval_passthrough = .*", detail)[0])
        assert project.replay().counts == (1, 0, 0)
