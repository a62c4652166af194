"""Python that may be meant well, but that a simple rule refuses or warns of, with a way out."""

import pytest

from support.programs import load, marked_line, program, refusal_of

REFUSED = [
    ('send(p, len(f"raw/{text}") > 0)  # here', "fn.length()"),
    ('send(p, f"{region}".endswith("europe"))  # here', "env.map("),
    ('send(p, str(Path(f"{region}/a.csv").with_suffix(".txt")))  # here', "env.map("),
    ('send(p, re.sub(r"\\s+", " ", f"a\\n{text}"))  # here', ".replace()"),
    (
        """
        from urllib.parse import urlencode
        ---
        p.web("Ask", "https://example.com?" + urlencode({"a": text, "b": f"x {text}"}))  # here
        """,
        "fn.uri_component(",
    ),
    ('print(f"{region:>20}")  # here', "env.map("),
    (
        """
        match f"raw/{text}":  # here
            case str():
                send(p, 1)
        """,
        "p.if_()",
    ),
    (
        """
        def as_text(value):
            return value if isinstance(value, str) else str(value)  # here
        ---
        send(p, as_text(text))
        """,
        "adf.Value[...]",
    ),
    (
        """
        from datetime import date
        ---
        p.wait("Rest", 1, description=f"Built on {date.today()}")  # here
        """,
        "outside the pipeline's function",
    ),
    (
        """
        try:  # here
            send(p, 1)
        except Exception as error:
            print("skipped", error)
        """,
        "p.try_(",
    ),
]
WARNED = [
    ("import time\n---\nstart = time.time()  # here", "not-known-at-build"),
    ("assert text is not None  # here", "lost-placeholder"),
    (
        """
        class Audit:
            def info(self, p):
                send(p, 1, "Audit")
        ---
        audit_log = Audit()
        if text is None:  # here
            audit_log.info(p)
        """,
        "lost-placeholder",
    ),
]


@pytest.mark.parametrize(("source", "way_out"), REFUSED)
def test_it_is_refused_at_its_line(source, way_out, tmp_path):
    whole = program(source)
    found = refusal_of(whole, tmp_path)
    assert found.location.line == marked_line(whole)
    assert any(way_out in note for note in found.notes), found


@pytest.mark.parametrize(("source", "code"), WARNED)
def test_it_gets_a_warning_at_its_line(source, code, tmp_path):
    whole = program(source)
    (found,) = load(whole, tmp_path).diagnostics
    assert (found.code, found.is_error, found.location.line) == (code, False, marked_line(whole))


def test_a_try_around_a_whole_pipeline_is_about_the_build(tmp_path):
    source = program("""
    try:
        @adf.pipeline
        def other(p):
            p.wait("Rest", 1)
    except Exception:
        other = None
    ---
    p.execute("Other", other())
    """)
    assert load(source, tmp_path).diagnostics == []
